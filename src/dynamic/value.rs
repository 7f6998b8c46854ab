//! The dynamic value.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use bytes::Bytes;

use super::deferred::DeferredList;
use crate::error::Error;
use crate::schema::{Schema, VariantId};
use crate::types::Text;

/// A value of a type that is chosen at run time. It shows what is on the wire, so a field that a
/// rule converts appears as the type that it is sent as.
///
/// Formats such as JSON cannot tell all these variants apart, so packing accepts the substitutes
/// noted below. Values compare by their data alone, in a total order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A NULL string, an absent option, or a type with no data.
    Null,
    /// A `bool`.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// An `f32`, whether it is sent as text or [exactly](crate::Exact). When packing, what an `F64`
    /// accepts is accepted too, and rounded.
    F32(f32),
    /// An `f64`, likewise. When packing, an `F32`, an `Int` or a `Text` such as `-nan` is accepted
    /// too, and so are the big-endian `Bytes` of an exact float.
    F64(f64),
    /// A string that is not NULL. When packing, `Bytes` is accepted too.
    Text(Text),
    /// A byte object, a nested buffer, a run of `byte`, or opaque bytes.
    Bytes(Bytes),
    /// The values of a list or of a pack call.
    List(Vec<Node>),
    /// The fields of a struct, without those that a `when` condition left out. When packing, they
    /// can be in any order.
    Record(Vec<Entry>),
    /// A variant of an enum. When packing, a `Record` with one field is accepted too.
    ///
    /// `Some` of a value that would itself look like `None`, such as `Some(None)`, is a variant
    /// named `some`.
    Variant(Box<Entry>),
    /// A long list that has not been decoded. Only [`Type::skim`](super::Type::skim) returns one.
    /// It packs, prints and compares as the `List` would.
    Deferred(Box<DeferredList>),
}

/// A field of a record, or the variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// The name of the field or the variant.
    pub name: Cow<'static, str>,
    /// The value of the field, or the fields of the variant.
    pub node: Node,
}

/// A [`Value`] with its type and the range of bytes that it was read from. `Display` prints it as a
/// tree.
#[derive(Clone, Debug)]
pub struct Node {
    /// The value.
    pub value: Value,
    pub(super) schema: &'static Schema,
    pub(super) range: Range<usize>,
}

/// A failure to unpack a dynamic value, with what had been read by then.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub error: Error,
    /// The fields and elements that were read before the error.
    pub partial: Option<Box<Node>>,
}

impl Node {
    /// Returns the name of the value's type or, for a list, of its elements' type. It may be empty.
    #[inline]
    pub fn type_name(&self) -> &'static str {
        self.schema.name
    }

    /// Returns the range of bytes that the value was read from. That includes a tag or a count in
    /// front, unless other values share it.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Returns the name of a number, such as `RUNNING` for a state, if its type gives it one.
    #[inline]
    pub fn label(&self) -> Option<String> {
        let Value::Int(number) = self.value else {
            return None;
        };
        Some(self.schema.label?(number))
            .filter(|label| label.starts_with(|first: char| first.is_alphabetic()))
    }

    /// Returns the record's field with this name, or the contents of a variant with this name.
    #[inline]
    pub fn field(&self, name: &str) -> Option<&Self> {
        self.value.field(name)
    }

    /// Returns the elements of a [`Value::List`], or an empty slice for any other value.
    #[inline]
    pub fn elements(&self) -> &[Self] {
        if let Value::List(elements) = &self.value {
            elements
        } else {
            &[]
        }
    }
}

/// Creates a node with no type and an empty range, for building a value to pack.
impl From<Value> for Node {
    #[inline]
    fn from(value: Value) -> Self {
        Self {
            value,
            schema: &Schema::OPAQUE,
            range: 0..0,
        }
    }
}

impl From<Error> for Fault {
    #[inline]
    fn from(error: Error) -> Self {
        Self {
            error,
            partial: None,
        }
    }
}

impl From<Fault> for Error {
    #[inline]
    fn from(fault: Fault) -> Self {
        fault.error
    }
}

impl Value {
    /// A record, unless it has no fields.
    #[inline]
    pub(super) fn of_fields(entries: Vec<Entry>) -> Self {
        if entries.is_empty() {
            Self::Null
        } else {
            Self::Record(entries)
        }
    }

    #[inline]
    pub(super) fn entries(&self) -> Option<&[Entry]> {
        match self {
            Self::Record(entries) => Some(entries),
            Self::Variant(entry) => Some(core::slice::from_ref(entry)),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn field(&self, name: &str) -> Option<&Node> {
        let entry = self.entries()?.iter().find(|entry| entry.name == name)?;
        Some(&entry.node)
    }

    /// An integer, or a `bool` as 0 or 1.
    #[inline]
    pub(crate) fn number(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Bool(flag) => Some(flag.into()),
            _ => None,
        }
    }

    /// What selects a variant, if this is a number or a string.
    pub(crate) fn as_variant_id(&self) -> Option<VariantId<'_>> {
        match self {
            Self::Text(text) => str::from_utf8(text.as_bytes()).ok().map(VariantId::Text),
            Self::Bytes(bytes) => str::from_utf8(bytes).ok().map(VariantId::Text),
            number => number.number().map(VariantId::Number),
        }
    }

    /// The value inside the `some` that marks an option as present.
    #[inline]
    pub(super) fn inside_some(&self) -> Option<&Self> {
        match self.entries()? {
            [only] if only.name == "some" => Some(&only.node.value),
            _ => None,
        }
    }

    /// The order of values of different kinds, which is that of their declaration.
    #[inline]
    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::F32(_) => 3,
            Self::F64(_) => 4,
            Self::Text(_) => 5,
            Self::Bytes(_) => 6,
            Self::List(_) | Self::Deferred(_) => 7,
            Self::Record(_) => 8,
            Self::Variant(_) => 9,
        }
    }

    /// What kind of value this is, for an error.
    #[inline]
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a bool",
            Self::Int(_) => "an integer",
            Self::F32(_) | Self::F64(_) => "a float",
            Self::Text(_) => "a string",
            Self::Bytes(_) => "bytes",
            Self::List(_) | Self::Deferred(_) => "a list",
            Self::Record(_) => "a record",
            Self::Variant(_) => "a variant",
        }
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::F32(a), Self::F32(b)) => a.total_cmp(b),
            (Self::F64(a), Self::F64(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => a.cmp(b),
            (Self::Record(a), Self::Record(b)) => a.cmp(b),
            (Self::Variant(a), Self::Variant(b)) => a.cmp(b),
            (Self::Deferred(a), b) => a.to_list().cmp(b),
            (a, Self::Deferred(b)) => a.cmp(&b.to_list()),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl Ord for Node {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.value.cmp(&other.value)
    }
}

macro_rules! equal_by_order {
    ($($ty:ty),*) => {$(
        impl PartialOrd for $ty {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $ty {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $ty {}
    )*};
}
equal_by_order!(Value, Node);
