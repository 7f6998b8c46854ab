//! `Serialize` and `Deserialize` for the types with private storage. The other types derive them.

use alloc::vec::Vec;
use core::fmt;

use bytes::Bytes;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::buffer::Buffer;
use crate::types::{Text, TextList, TextRef};
use crate::wire::coding::Coding;
use crate::wire::mode::Mode;

/// Text that is not NULL. It is a string if the format is human-readable and it is UTF-8, and
/// otherwise bytes.
struct Contents<T>(T);

impl Serialize for Contents<&[u8]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(self.0) {
            Ok(text) if serializer.is_human_readable() => serializer.serialize_str(text),
            _ => serializer.serialize_bytes(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Contents<Text> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = if deserializer.is_human_readable() {
            deserializer.deserialize_any(TextVisitor)
        } else {
            deserializer.deserialize_bytes(TextVisitor)
        };
        text.map(Self)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or bytes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Text, E> {
        Ok(text.into())
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text, E> {
        Ok(bytes.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Text, A::Error> {
        Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(bytes)).map(Text::from)
    }
}

impl Serialize for TextRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.map(Contents).serialize(serializer)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_text_ref().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Contents<Self>>::deserialize(deserializer)?.map_or(Self::NULL, |text| text.0))
    }
}

impl Serialize for TextList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|entry| Contents(entry.as_bytes())))
    }
}

impl<'de> Deserialize<'de> for TextList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<Contents<Text>>::deserialize(deserializer)?
            .into_iter()
            .map(|entry| entry.0)
            .collect())
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "Buffer")]
struct Stored {
    mode: Mode,
    bytes: Bytes,
}

impl<C: Coding> Serialize for Buffer<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored {
            mode: self.mode(),
            bytes: Bytes::copy_from_slice(self.as_bytes()),
        }
        .serialize(serializer)
    }
}

impl<'de, C: Coding> Deserialize<'de> for Buffer<C> {
    fn deserialize<S: Deserializer<'de>>(deserializer: S) -> Result<Self, S::Error> {
        Stored::deserialize(deserializer)
            .map(|stored| Self::from_bytes(C::default(), stored.mode, stored.bytes))
    }
}
