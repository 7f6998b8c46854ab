//! A tree from anything that is `Serialize`, which is how messages describe themselves.

use opal_dss::opal::{JobId, ProcessName, Vpid};
use serde::ser::{self, Serialize};
use serde_json::Error;

use super::{Key, Labels, Shape, Tree};

impl Tree {
    /// Builds a tree, and names its numbers as the DSS's types do.
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self::labelled(value, Labels::Opal)
    }

    pub(crate) fn labelled(value: &impl Serialize, labels: Labels) -> Self {
        // Messages are not expected to fail here. If one does, the error is shown in place of the
        // value.
        value
            .serialize(Grower(labels))
            .unwrap_or_else(|error| Shape::Text(error.to_string().into()).into())
    }
}

fn process_name(fields: &[(Key, Tree)]) -> Option<ProcessName> {
    let half = |index: usize| match fields.get(index)?.1.shape {
        Shape::Integer(number) => u32::try_from(number).ok(),
        _ => None,
    };
    Some(ProcessName::new(JobId(half(0)?), Vpid(half(1)?)))
}

/// Puts a variant's name in snake case. That is the schema's name for it, unless the variant declares
/// its own: `JobId` is `job_id` here, and `jobid` in what `dss decode` prints.
fn arm(name: &str, value: Tree) -> Tree {
    let mut snake = String::new();
    for character in name.chars() {
        if character.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(character.to_ascii_lowercase());
    }
    Shape::Variant(snake.into(), Box::new(value)).into()
}

#[derive(Clone, Copy)]
struct Grower(Labels);

macro_rules! leaves {
    ($($method:ident($($argument:ident: $ty:ty),*) => $shape:expr;)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<Tree, Error> {
            Ok($shape.into())
        }
    )*};
}

macro_rules! branches {
    ($($method:ident($($argument:tt: $ty:ty),*) => $name:expr;)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<Branch, Error> {
            Ok(Branch { grower: self, name: $name, elements: Vec::new(), fields: Vec::new() })
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for Grower {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = Branch;
    type SerializeTuple = Branch;
    type SerializeTupleStruct = Branch;
    type SerializeTupleVariant = Branch;
    type SerializeMap = ser::Impossible<Tree, Error>;
    type SerializeStruct = Branch;
    type SerializeStructVariant = Branch;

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
        serialize_f32(value: f32) => Shape::Float(value.into());
        serialize_f64(value: f64) => Shape::Float(value);
        serialize_char(value: char) => Shape::Text(value.to_string().into());
        serialize_str(value: &str) => Shape::Text(value.into());
        serialize_bytes(value: &[u8]) => Shape::Bytes(value.into());
        serialize_none() => Shape::Null;
        serialize_unit() => Shape::Null;
        serialize_unit_struct(_name: Name) => Shape::Null;
        serialize_unit_variant(_name: Name, _index: u32, variant: Name) => arm(variant, Tree::record([]));
    }

    branches! {
        serialize_seq(_: Option<usize>) => "";
        serialize_tuple(_: usize) => "";
        serialize_tuple_struct(_: Name, _: usize) => "";
        serialize_tuple_variant(_: Name, _: u32, name: Name, _: usize) => name;
        serialize_struct(name: Name, _: usize) => name;
        serialize_struct_variant(_: Name, _: u32, name: Name, _: usize) => name;
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Error> {
        Err(ser::Error::custom("the wire has no maps"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Tree, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<Tree, Error> {
        let tree = value.serialize(self)?;
        Ok(match tree.shape {
            Shape::Integer(number) => Tree {
                label: self.0.of_type(name, number).or(tree.label),
                ..tree
            },
            _ => tree,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<Tree, Error> {
        Ok(arm(variant, value.serialize(self)?))
    }
}

struct Branch {
    grower: Grower,
    /// The name of the struct or the variant.
    name: Name,
    elements: Vec<Tree>,
    fields: Vec<(Key, Tree)>,
}

macro_rules! lists {
    ($($kind:ident::$method:ident => $end:expr;)*) => {$(
        impl ser::$kind for Branch {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                value.serialize(self.grower).map(|tree| self.elements.push(tree))
            }

            fn end(self) -> Result<Tree, Error> {
                Ok($end(self.name, Shape::List(self.elements).into()))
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

impl ser::SerializeStruct for Branch {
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
            let mut tree = value.serialize(self.grower)?;
            if let Shape::Integer(number) = tree.shape {
                tree.label = self
                    .grower
                    .0
                    .of_field(self.name, key, number)
                    .or(tree.label);
            }
            self.fields.push((key.into(), tree));
        }
        Ok(())
    }

    fn end(self) -> Result<Tree, Error> {
        let name = process_name(&self.fields).filter(|_| self.name == "ProcessName");
        Ok(Tree {
            label: name.map(|name| name.to_string()),
            ..Shape::Record(self.fields).into()
        })
    }
}

impl ser::SerializeStructVariant for Branch {
    type Ok = Tree;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: Name,
        value: &T,
    ) -> Result<(), Error> {
        value
            .serialize(self.grower)
            .map(|tree| self.fields.push((key.into(), tree)))
    }

    fn end(self) -> Result<Tree, Error> {
        Ok(arm(self.name, Shape::Record(self.fields).into()))
    }
}
