//! The JSON that `decode` writes and `encode` reads.

use std::borrow::Cow;
use std::fmt::{self, Formatter};

use opal_dss::dynamic::{Entry, Value};
use opal_dss::{Buffer, ErrorKind};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeSeq, Serializer};
use serde::{Deserialize, Serialize};

use super::unsaid::{ArrayForm, Unsaid};
use super::{Dialect, Mode, Reading, Sealing, Speech};
use crate::form::{as_text, hex};
use crate::tree::{HEX_KEY, Json};

const UNCONVERTED: &str = "it holds a nested buffer, whose bytes cannot be converted to another \
    mode or dialect\nConvert those bytes by themselves, and then edit \"mode\" or \"dialect\" in the JSON.";

/// Deeper than any value that the library reads, and far too shallow to overflow the stack.
const MAX_DEPTH: usize = 512;

#[derive(Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with \"calls\", as `dss decode --json` writes"
)]
pub struct Document<C> {
    pub dialect: Option<Dialect>,
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sealed: Option<Sealing>,
    /// Whether the buffer is a frame of a stream, with its size in front.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub framed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topology_tail: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untyped_array: Option<ArrayForm>,
    calls: C,
    /// Marks a document that holds only what came before a fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with \"type\" and \"values\""
)]
pub struct Call<V> {
    #[serde(rename = "type")]
    type_name: Cow<'static, str>,
    values: V,
}

impl<'a, D: Speech> Document<&'a Reading<D>> {
    pub fn of(reading: &'a Reading<D>, unsaid: Unsaid, sealed: Option<Sealing>) -> Self {
        Self {
            dialect: Some(D::DIALECT),
            mode: Some(reading.buffer.mode().into()),
            sealed,
            framed: false,
            topology_tail: unsaid.topology_tail,
            untyped_array: unsaid.untyped_array,
            calls: reading,
            error: reading.fault.as_ref().map(ToString::to_string),
        }
    }

    pub fn framed(self, framed: bool) -> Self {
        Self { framed, ..self }
    }
}

/// Serializes as an array with one element for each pack call.
impl<D: Speech> Serialize for Reading<D> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let mut array = json.serialize_seq(None)?;
        self.for_each_call(
            |call| {
                array.serialize_element(&Call {
                    type_name: call.ty.name().into(),
                    values: Json(&call.node),
                })
            },
            ser::Error::custom,
        )?;
        array.end()
    }
}

impl Document<Vec<Call<Parsed>>> {
    /// Reads one document, or several whose buffers can be told apart in one file.
    pub fn parse(file: &[u8]) -> Result<Vec<Self>, String> {
        let (text, is_malformed) = as_text(file);
        if is_malformed {
            let line = text
                .split('\u{fffd}')
                .next()
                .unwrap_or_default()
                .split('\n')
                .count();
            return Err(format!("line {line} is not UTF-8: save the JSON as UTF-8"));
        }
        let mut parser = serde_json::Deserializer::from_str(&text);
        parser.disable_recursion_limit();
        let documents: Vec<Self> = parser
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(|error| format!("bad JSON: {error}"))?;
        if let Some(error) = documents
            .iter()
            .find_map(|document| document.error.as_ref())
        {
            return Err(format!(
                "this is only the part of a buffer before a fault ({error})\nTo encode that part, remove \"error\"."
            ));
        }
        let is_series = documents.iter().all(|document| document.framed)
            || documents
                .iter()
                .all(|document| document.sealed.is_some() && !document.framed);
        match documents.len() {
            0 => Err("bad JSON: the file is empty".into()),
            2.. if !is_series => Err("the JSON has several buffers, which would run together\nGive each of them \"framed\": true, or each a \"sealed\".".into()),
            _ => Ok(documents),
        }
    }

    pub fn pack<D: Speech>(&self, mode: Mode) -> Result<Buffer<D>, String> {
        let under = |topology_tail| {
            let untyped_array = self.untyped_array.or(Some(ArrayForm::Sized));
            self.pack_under(
                Unsaid {
                    topology_tail,
                    untyped_array,
                },
                mode,
            )
        };
        // JSON from release 0.1 leaves out a tail of 32 bytes, whatever its XML says.
        under(self.topology_tail).or_else(|problem| match self.topology_tail {
            None => under(Some(32)).map_err(|_| problem),
            Some(_) => Err(problem),
        })
    }

    fn pack_under<D: Speech>(&self, unsaid: Unsaid, mode: Mode) -> Result<Buffer<D>, String> {
        let mut buffer = D::configure(Buffer::new(D::default(), mode.into()), unsaid);
        let mut types = Vec::new();
        for (index, call) in self.calls.iter().enumerate() {
            let ty =
                D::find(&call.type_name).map_err(|problem| format!("calls[{index}]: {problem}"))?;
            ty.pack(&mut buffer, &call.values.0).map_err(|error| {
                let advice = match error.kind() {
                    ErrorKind::CountMismatch { .. } => {
                        "\nA count and its list have to be edited together."
                    }
                    ErrorKind::NeedsSetting { .. } => {
                        "\nHere, that is \"topology_tail\" in the JSON."
                    }
                    _ => "",
                };
                format!("calls[{index}]: {}: {}{advice}", error.path(), error.kind())
            })?;
            types.push(ty);
        }
        let is_converted = self.mode.is_some_and(|own| own != mode)
            || self.dialect.is_some_and(|own| own != D::DIALECT);
        if is_converted && Reading::of(buffer.clone(), Some(&types)).has_nested_buffer() {
            return Err(UNCONVERTED.into());
        }
        Ok(buffer)
    }
}

/// An untyped value read from JSON. Packing converts it to the type that its call names.
pub struct Parsed(Value);

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Depth(0).deserialize(json).map(Self)
    }
}

#[derive(Clone, Copy)]
struct Depth(usize);

impl<'de> DeserializeSeed<'de> for Depth {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        if self.0 > MAX_DEPTH {
            return Err(de::Error::custom(format_args!(
                "nested more than {MAX_DEPTH} deep"
            )));
        }
        json.deserialize_any(Self(self.0 + 1))
    }
}

impl<'de> Visitor<'de> for Depth {
    type Value = Value;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Int(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::F64(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let mut elements = Vec::new();
        while let Some(value) = array.next_element_seed(self)? {
            elements.push(value.into());
        }
        elements.shrink_to_fit();
        Ok(Value::List(elements))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(name) = object.next_key::<String>()? {
            entries.push(Entry {
                name: name.into(),
                node: object.next_value_seed(self)?.into(),
            });
        }
        if let [Entry { name, node }] = &entries[..]
            && let Value::Text(digits) = &node.value
            && name == HEX_KEY
        {
            let bytes = hex::read_digits(digits.to_str().unwrap_or_default());
            return bytes
                .map(|bytes| Value::Bytes(bytes.into()))
                .map_err(de::Error::custom);
        }
        entries.shrink_to_fit();
        Ok(Value::Record(entries))
    }
}
