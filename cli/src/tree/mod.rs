//! Values of any type, in the one shape that all output is made from.

mod env;
mod float;
mod from_serde;
mod labels;
mod outline;

use std::borrow::Cow;
use std::ops::Range;

use opal_dss::dynamic::{DeferredList, Entry, Node, Value};
use serde::ser::{self, Serialize, SerializeSeq, Serializer};

pub use env::Env;
pub(crate) use from_serde::Grower;
pub(crate) use outline::Outline;

use self::float::Float;
use crate::text::Hex;

/// The one key of the JSON object that stands for bytes, and for text that is not UTF-8.
pub(crate) const HEX_KEY: &str = "hex";

pub(crate) type Key = Cow<'static, str>;

#[derive(Clone, Debug)]
pub struct Tree {
    pub shape: Shape,
    /// What the value is called: the name of a state, say, or a process name as logs spell it.
    pub label: Option<String>,
    /// Where it lies in its buffer, if that is known.
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Null,
    Bool(bool),
    Integer(i128),
    Float(Float),
    Text(Vec<u8>),
    Bytes(Vec<u8>),
    /// This many bytes that are not to be shown.
    Hidden(usize),
    List(Vec<Tree>),
    /// A long list, whose elements become trees one at a time.
    Deferred(Box<DeferredList>),
    Record(Vec<(Key, Tree)>),
    /// One arm of a union, by name.
    Variant(Key, Box<Tree>),
}

impl Tree {
    pub(crate) fn record<const N: usize>(fields: [(&'static str, Self); N]) -> Self {
        Shape::Record(fields.map(|(key, value)| (key.into(), value)).into()).into()
    }
}

impl From<Shape> for Tree {
    fn from(shape: Shape) -> Self {
        Self {
            shape,
            label: None,
            range: 0..0,
        }
    }
}

impl From<&Node> for Tree {
    fn from(node: &Node) -> Self {
        let field = |entry: &Entry| (entry.name.clone(), Self::from(&entry.node));
        let shape = match &node.value {
            Value::Bool(value) => Shape::Bool(*value),
            Value::Int(number) => Shape::Integer(*number),
            Value::F32(number) => Shape::Float(Float::Single(*number)),
            Value::F64(number) => Shape::Float(Float::Double(*number)),
            Value::Text(text) => Shape::Text(text.as_bytes().to_vec()),
            Value::Bytes(bytes) => Shape::Bytes(bytes.to_vec()),
            Value::List(elements) => Shape::List(elements.iter().map(Self::from).collect()),
            Value::Deferred(list) if list.count() == 0 => Shape::List(Vec::new()),
            Value::Deferred(list) => Shape::Deferred(list.clone()),
            Value::Record(entries) => Shape::Record(entries.iter().map(field).collect()),
            Value::Variant(entry) => {
                Shape::Variant(entry.name.clone(), Box::new((&entry.node).into()))
            }
            _ => Shape::Null,
        };
        Self {
            shape,
            label: node.label(),
            range: node.range(),
        }
    }
}

/// Serializes for JSON. Labels are left out, so that a number is always written as a number.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match &self.shape {
            Shape::Null => json.serialize_unit(),
            Shape::Bool(value) => json.serialize_bool(*value),
            Shape::Integer(number) => json.serialize_i128(*number),
            Shape::Float(float) => float.serialize(json),
            Shape::Text(bytes) | Shape::Bytes(bytes) => {
                match (&self.shape, str::from_utf8(bytes)) {
                    (Shape::Text(_), Ok(text)) => json.serialize_str(text),
                    _ => json.collect_map([(HEX_KEY, format_args!("{}", Hex(bytes)))]),
                }
            }
            Shape::Hidden(len) => json.collect_map([("hidden", len)]),
            Shape::List(elements) => json.collect_seq(elements),
            Shape::Deferred(list) => serialize_deferred(list, json),
            Shape::Record(fields) => {
                json.collect_map(fields.iter().map(|(key, value)| (key, value)))
            }
            Shape::Variant(name, value) => json.collect_map([(name, value)]),
        }
    }
}

/// Serializes a node as its `Tree` would be, without the cost of building the tree.
pub(crate) struct Json<'a>(pub &'a Node);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match &self.0.value {
            Value::Int(number) => json.serialize_i128(*number),
            Value::List(elements) => json.collect_seq(elements.iter().map(Json)),
            Value::Deferred(list) => serialize_deferred(list, json),
            Value::Record(entries) => {
                json.collect_map(entries.iter().map(|entry| (&entry.name, Json(&entry.node))))
            }
            Value::Variant(entry) => json.collect_map([(&entry.name, Json(&entry.node))]),
            _ => Tree::from(self.0).serialize(json),
        }
    }
}

fn serialize_deferred<S: Serializer>(list: &DeferredList, json: S) -> Result<S::Ok, S::Error> {
    let mut array = json.serialize_seq(Some(list.count()))?;
    for element in list.elements() {
        array.serialize_element(&Json(&element.map_err(ser::Error::custom)?))?;
    }
    array.end()
}
