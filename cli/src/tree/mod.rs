//! Values of any type, in the one shape that all output is made from.

mod env;
mod exact;
mod from_serde;
mod labels;
mod outline;

use std::borrow::Cow;
use std::ops::Range;

use opal_dss::Pack;
use opal_dss::dynamic::{Deferred, Entry, Node, Value};
use serde::ser::{self, Serialize, SerializeSeq, Serializer};

pub use env::Env;
pub(crate) use from_serde::Grower;
pub(crate) use labels::Labels;
pub(crate) use outline::Outline;

use self::exact::ExactFloat;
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
    /// A float that is sent as text.
    Float(f64),
    Exact(ExactFloat),
    Text(Vec<u8>),
    Bytes(Vec<u8>),
    /// This many bytes that are not to be shown.
    Hidden(usize),
    List(Vec<Tree>),
    /// A long list, whose elements become trees one at a time.
    Deferred(Box<Deferred>),
    Record(Vec<(Key, Tree)>),
    /// One arm of a union, by name.
    Variant(Key, Box<Tree>),
}

impl Tree {
    pub(crate) fn record<const N: usize>(fields: [(&'static str, Self); N]) -> Self {
        Shape::Record(fields.map(|(key, value)| (key.into(), value)).into()).into()
    }
}

impl Shape {
    /// A float by way of the text that it is sent as, so that a single-precision 0.1 is not
    /// 0.10000000149011612.
    fn float(number: f64, text: Option<String>) -> Self {
        let short = text.and_then(|text| text.parse::<f64>().ok());
        // `dss encode` reads a double and rounds that, which for a few texts gives another `f32`.
        Self::Float(
            short
                .filter(|&short| f64::from(short as f32) == number)
                .unwrap_or(number),
        )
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
            Value::Int(number) => {
                ExactFloat::of(node).map_or(Shape::Integer(*number), Shape::Exact)
            }
            Value::Float(number) => Shape::float(*number, node.float_text()),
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

/// The text that a float is sent as.
fn wire_text(number: impl Pack) -> String {
    let text = opal_dss::to_vec(&number).and_then(|bytes| opal_dss::from_slice(&bytes));
    text.expect("a float is packed as a string")
}

/// Serializes for JSON. Labels are left out, so that a number is always written as a number.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match &self.shape {
            Shape::Null => json.serialize_unit(),
            Shape::Bool(value) => json.serialize_bool(*value),
            Shape::Integer(number) => json.serialize_i128(*number),
            Shape::Float(number) if number.is_finite() => json.serialize_f64(*number),
            Shape::Float(number) => json.serialize_str(&wire_text(number)),
            Shape::Exact(float) => float.serialize(json),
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
            Value::Int(number) if self.0.exact_float().is_none() => json.serialize_i128(*number),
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

fn serialize_deferred<S: Serializer>(list: &Deferred, json: S) -> Result<S::Ok, S::Error> {
    let mut array = json.serialize_seq(Some(list.count()))?;
    for element in list.elements() {
        array.serialize_element(&Json(&element.map_err(ser::Error::custom)?))?;
    }
    array.end()
}
