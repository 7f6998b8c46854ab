//! Reads and prints a document.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::io;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;

use super::model::{Document, Id, Ty, VERSION};
use super::primitive::Primitive;

pub(super) fn parse(json: &str) -> Result<Document, String> {
    #[derive(Deserialize)]
    #[serde(expecting = "a schema file, as `Type::to_json` writes")]
    struct Versioned {
        version: u32,
    }

    let json = json.strip_prefix('\u{feff}').unwrap_or(json);
    // Its messages quote the file.
    let refusal =
        |error: serde_json::Error| super::tokens::printable(&format!("not a schema file: {error}"));
    let Versioned { version } = serde_json::from_str(json).map_err(refusal)?;
    if version != VERSION {
        return Err(format!(
            "the schema file has version {version}, and this release reads version {VERSION}"
        ));
    }
    let mut document: Document = serde_json::from_str(json).map_err(refusal)?;
    document.types.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(document)
}

pub(super) fn print(document: &Document) -> String {
    let mut json = Vec::new();
    let mut printer = serde_json::Serializer::with_formatter(&mut json, Lines::default());
    document
        .serialize(&mut printer)
        .expect("a vector takes any bytes");
    String::from_utf8_lossy(&json).into_owned() + "\n"
}

/// Gives a line to each part of the document, and to each type, variant and field.
#[derive(Default)]
struct Lines {
    /// For each open array or object, whether its members have lines of their own.
    open: Vec<bool>,
    follows_list_key: bool,
}

impl Lines {
    fn begin(
        &mut self,
        out: &mut (impl io::Write + ?Sized),
        has_lines: bool,
        bracket: &[u8],
    ) -> io::Result<()> {
        self.open.push(has_lines);
        self.follows_list_key = false;
        out.write_all(bracket)
    }

    fn member(&mut self, out: &mut (impl io::Write + ?Sized), is_first: bool) -> io::Result<()> {
        self.follows_list_key = false;
        out.write_all(if is_first { b"" } else { b"," })?;
        match self.open.last() {
            Some(true) => self.new_line(out),
            _ => out.write_all(if is_first { b"" } else { b" " }),
        }
    }

    fn end(&mut self, out: &mut (impl io::Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        if self.open.pop() == Some(true) {
            self.new_line(out)?;
        }
        out.write_all(bracket)
    }

    fn new_line(&self, out: &mut (impl io::Write + ?Sized)) -> io::Result<()> {
        let indent = 2 * self.open.iter().filter(|has_lines| **has_lines).count();
        write!(out, "\n{:indent$}", "")
    }
}

impl serde_json::ser::Formatter for Lines {
    fn begin_array<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, self.follows_list_key, b"[")
    }

    fn begin_array_value<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        self.member(out, is_first)
    }

    fn end_array<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, b"]")
    }

    fn begin_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, self.open.is_empty(), b"{")
    }

    fn begin_object_key<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        self.member(out, is_first)
    }

    fn begin_object_value<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, b"}")
    }

    fn write_string_fragment<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        self.follows_list_key =
            matches!(text, "types" | "struct" | "columns" | "variants" | "fields");
        out.write_all(text.as_bytes())
    }
}

/// A type with a name is that name, and any other is an object with one key.
impl Serialize for Ty {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Primitive(primitive) => json.serialize_str(primitive.name()),
            Self::Named(name) => json.serialize_str(name),
            _ => Self::serialize(self, json),
        }
    }
}

impl<'de> Deserialize<'de> for Ty {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(TyVisitor)
    }
}

struct TyVisitor;

impl<'de> Visitor<'de> for TyVisitor {
    type Value = Ty;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a type, or an object such as {\"list\": ..}")
    }

    fn visit_str<E>(self, name: &str) -> Result<Ty, E> {
        Ok(Primitive::named(name).map_or_else(|| Ty::Named(name.to_string()), Ty::Primitive))
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Ty, A::Error> {
        Ty::deserialize(MapAccessDeserializer::new(object))
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => json.serialize_i128(*number),
            Self::Text(text) => json.serialize_str(text),
            Self::Other => json.serialize_unit(),
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        match Json::deserialize(json)? {
            Json::Null => Ok(Self::Other),
            Json::String(text) => Ok(Self::Text(text)),
            other => integer(&other)
                .map(Self::Number)
                .ok_or_else(|| de::Error::custom("expected an integer, a string or null")),
        }
    }
}

/// An integer, or a `bool` as 0 or 1.
pub(super) fn integer(json: &Json) -> Option<i128> {
    let signed = json.as_i64().map(i128::from);
    signed
        .or(json.as_u64().map(i128::from))
        .or(json.as_bool().map(i128::from))
}
