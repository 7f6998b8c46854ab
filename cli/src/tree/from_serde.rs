//! A tree from anything that is `Serialize`, which is how messages describe themselves.

use std::cell::Cell;

use opal_dss::opal::{JobId, ProcessName, Vpid};
use serde::ser::{self, Serialize};
use serde_json::Error;

use super::{Float, Key, Shape, Tree, labels};
use crate::limits;

impl Tree {
    /// The tree of a small value. If there is none, the error is shown in its place.
    pub(crate) fn of(value: &impl Serialize) -> Self {
        let tree = Grower::new().grow(value);
        tree.unwrap_or_else(|error| Shape::Text(error.into()).into())
    }
}

fn process_name(fields: &[(Key, Tree)]) -> Option<ProcessName> {
    let half = |index: usize| match fields.get(index)?.1.shape {
        Shape::Integer(number) => u32::try_from(number).ok(),
        _ => None,
    };
    Some(ProcessName::new(JobId(half(0)?), Vpid(half(1)?)))
}

/// Names a variant as `dss decode` does: in snake case, but for C's `jobid`.
fn arm(name: &str, value: Tree) -> Tree {
    let mut snake = String::new();
    for character in if name == "JobId" { "jobid" } else { name }.chars() {
        if character.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(character.to_ascii_lowercase());
    }
    Shape::Variant(snake.into(), Box::new(value)).into()
}

/// Builds the trees of one message, which share a limit on their size.
pub(crate) struct Grower {
    /// How many more values there may be.
    room: Cell<usize>,
}

impl Grower {
    pub(crate) fn new() -> Self {
        let room = limits::VALUES.into();
        Self { room }
    }

    pub(crate) fn grow(&self, value: &(impl Serialize + ?Sized)) -> Result<Tree, String> {
        // The value itself, and the record that the caller may put it in.
        let tree = self.reserve(2).and_then(|_| self.tree_of(value));
        tree.map_err(|error| error.to_string())
    }

    fn tree_of<T: Serialize + ?Sized>(&self, value: &T) -> Result<Tree, Error> {
        let mut tree = value.serialize(self)?;
        if let Shape::Integer(number) = tree.shape {
            tree.label = labels::of::<T>(number).or(tree.label);
        }
        Ok(tree)
    }

    /// Counts the values of a branch before it is built, so that a long list is refused at once.
    fn reserve(&self, len: usize) -> Result<usize, Error> {
        let left = self.room.get().checked_sub(len).ok_or_else(|| {
            ser::Error::custom(format_args!(
                "over the limit of {} values for a message that is shown whole",
                limits::VALUES
            ))
        })?;
        self.room.set(left);
        Ok(len)
    }

    fn branch<T>(&self, name: Name, len: usize) -> Result<Branch<'_, T>, Error> {
        let parts = Vec::with_capacity(self.reserve(len)?);
        Ok(Branch {
            grower: self,
            name,
            parts,
        })
    }
}

macro_rules! leaves {
    ($($method:ident($($argument:ident: $ty:ty),*) => $shape:expr;)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<Tree, Error> {
            Ok($shape.into())
        }
    )*};
}

macro_rules! branches {
    ($($method:ident($($argument:tt: $ty:ty),*) -> $kind:ident => $name:expr, $len:expr;)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<Self::$kind, Error> {
            self.branch($name, $len)
        }
    )*};
}

type Name = &'static str;

impl<'a> ser::Serializer for &'a Grower {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = Branch<'a, Tree>;
    type SerializeTuple = Branch<'a, Tree>;
    type SerializeTupleStruct = Branch<'a, Tree>;
    type SerializeTupleVariant = Branch<'a, Tree>;
    type SerializeMap = ser::Impossible<Tree, Error>;
    type SerializeStruct = Branch<'a, (Key, Tree)>;
    type SerializeStructVariant = Branch<'a, (Key, Tree)>;

    leaves! {
        serialize_bool(value: bool) => Shape::Bool(value);
        serialize_i8(value: i8) => Shape::Integer(value.into());
        serialize_i16(value: i16) => Shape::Integer(value.into());
        serialize_i32(value: i32) => Shape::Integer(value.into());
        serialize_i64(value: i64) => Shape::Integer(value.into());
        serialize_u8(value: u8) => Shape::Integer(value.into());
        serialize_u16(value: u16) => Shape::Integer(value.into());
        serialize_u32(value: u32) => Shape::Integer(value.into());
        serialize_u64(value: u64) => Shape::Integer(value.into());
        serialize_f32(value: f32) => Shape::Float(Float::Single(value));
        serialize_f64(value: f64) => Shape::Float(Float::Double(value));
        serialize_char(value: char) => Shape::Text(value.to_string().into());
        serialize_str(value: &str) => Shape::Text(value.into());
        serialize_bytes(value: &[u8]) => Shape::Bytes(value.into());
        serialize_none() => Shape::Null;
        serialize_unit() => Shape::Null;
        serialize_unit_struct(_name: Name) => Shape::Null;
        serialize_unit_variant(_name: Name, _index: u32, variant: Name) => arm(variant, Tree::record([]));
    }

    branches! {
        serialize_seq(len: Option<usize>) -> SerializeSeq => "", len.unwrap_or(0);
        serialize_tuple(len: usize) -> SerializeTuple => "", len;
        serialize_tuple_struct(_: Name, len: usize) -> SerializeTupleStruct => "", len;
        serialize_tuple_variant(_: Name, _: u32, name: Name, len: usize) -> SerializeTupleVariant => name, len;
        serialize_struct(name: Name, len: usize) -> SerializeStruct => name, len;
        serialize_struct_variant(_: Name, _: u32, name: Name, len: usize) -> SerializeStructVariant => name, len;
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Error> {
        Err(ser::Error::custom("the wire has no maps"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Tree, Error> {
        self.tree_of(value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<Tree, Error> {
        self.tree_of(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<Tree, Error> {
        self.reserve(1)?;
        Ok(arm(variant, self.tree_of(value)?))
    }
}

pub(crate) struct Branch<'a, T> {
    grower: &'a Grower,
    /// The name of the struct or the variant.
    name: Name,
    parts: Vec<T>,
}

macro_rules! lists {
    ($($kind:ident::$method:ident => $end:expr;)*) => {$(
        impl ser::$kind for Branch<'_, Tree> {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                // A list need not announce its length.
                if self.parts.len() == self.parts.capacity() {
                    self.parts.reserve_exact(self.grower.reserve(self.parts.len() / 8 + 1)?);
                }
                self.grower.tree_of(value).map(|tree| self.parts.push(tree))
            }

            fn end(self) -> Result<Tree, Error> {
                Ok($end(self.name, Shape::List(self.parts).into()))
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element => |_, list| list;
    SerializeTuple::serialize_element => |_, list| list;
    SerializeTupleStruct::serialize_field => |_, list| list;
    SerializeTupleVariant::serialize_field => arm;
}

impl ser::SerializeStruct for Branch<'_, (Key, Tree)> {
    type Ok = Tree;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: Name,
        value: &T,
    ) -> Result<(), Error> {
        // These fields of an attribute, a proc and a node are not sent, so their values say nothing.
        if !matches!(
            (self.name, key),
            ("Attribute", "scope") | ("Proc", "pid") | ("Node", "slots")
        ) {
            self.parts.push((key.into(), self.grower.tree_of(value)?));
        }
        Ok(())
    }

    fn end(self) -> Result<Tree, Error> {
        let name = process_name(&self.parts).filter(|_| self.name == "ProcessName");
        Ok(Tree {
            label: name.map(|name| name.to_string()),
            ..Shape::Record(self.parts).into()
        })
    }
}

impl ser::SerializeStructVariant for Branch<'_, (Key, Tree)> {
    type Ok = Tree;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: Name,
        value: &T,
    ) -> Result<(), Error> {
        self.grower
            .tree_of(value)
            .map(|tree| self.parts.push((key.into(), tree)))
    }

    fn end(self) -> Result<Tree, Error> {
        Ok(arm(self.name, Shape::Record(self.parts).into()))
    }
}
