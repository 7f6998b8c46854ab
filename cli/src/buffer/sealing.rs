//! Which sealed form a buffer was saved in.

use opal_dss::{Buffer, seal};
use serde::{Deserialize, Serialize};

use super::Speech;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sealing {
    Binary,
    Text,
}

impl Sealing {
    /// The form of a file, unless it is a bare buffer.
    pub(crate) fn of(file: &[u8]) -> Option<Self> {
        // The magic bytes of the binary form start with one that no text does.
        seal::is_sealed(file).then(|| match file[0] {
            0x89 => Self::Binary,
            _ => Self::Text,
        })
    }

    pub(crate) fn apply<D: Speech>(self, buffer: &Buffer<D>) -> Vec<u8> {
        match self {
            Self::Binary => seal::to_bytes(buffer),
            Self::Text => seal::to_text(buffer).into(),
        }
    }
}
