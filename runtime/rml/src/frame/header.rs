//! The fields of a header that ORTE and PRRTE have in common.

use std::fmt;
use std::str::FromStr;

use bytes::{Buf, BufMut};

use crate::error::{Error, Result};

/// The byte order of the names and the sequence number in a header.
///
/// Open MPI writes them in host order, unless it was built with heterogeneous support: then names
/// are big-endian. Nothing on the wire says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameOrder {
    /// Least significant byte first.
    LittleEndian,
    /// Most significant byte first.
    BigEndian,
}

impl NameOrder {
    /// This machine's order, which an ordinary build of Open MPI uses here.
    pub const NATIVE: Self = if cfg!(target_endian = "big") {
        Self::BigEndian
    } else {
        Self::LittleEndian
    };

    pub(crate) const fn opposite(self) -> Self {
        match self {
            Self::LittleEndian => Self::BigEndian,
            Self::BigEndian => Self::LittleEndian,
        }
    }

    pub(crate) fn get(self, bytes: &mut &[u8]) -> u32 {
        match self {
            Self::LittleEndian => bytes.get_u32_le(),
            Self::BigEndian => bytes.get_u32(),
        }
    }

    pub(crate) fn put(self, value: u32, bytes: &mut &mut [u8]) {
        match self {
            Self::LittleEndian => bytes.put_u32_le(value),
            Self::BigEndian => bytes.put_u32(value),
        }
    }
}

/// The type of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Kind {
    /// The frame carries one side's [`Handshake`](crate::frame::Handshake).
    Ident = 1,
    /// The frame asks who is listening. It is answered with the names swapped, and the connection
    /// is closed.
    Probe = 2,
    /// The frame tests that a peer can be reached.
    Ping = 3,
    /// The frame carries a message, whose kind is given by the header's tag.
    Message = 4,
}

impl Kind {
    pub(super) fn from_byte(byte: u8) -> Result<Self> {
        [Self::Ident, Self::Probe, Self::Ping, Self::Message]
            .into_iter()
            .find(|&kind| kind as u8 == byte)
            .ok_or_else(|| Error::bad_frame(format!("frame type {byte} is not one of 1 to 4")))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ident => "ident",
            Self::Probe => "probe",
            Self::Ping => "ping",
            Self::Message => "message",
        })
    }
}

/// The name of the routing module that relays should use for a frame: up to 31 visible ASCII
/// characters. The default is empty, as in handshakes, and is accepted in any frame.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ModuleName([u8; Self::FIELD_LEN]);

impl ModuleName {
    /// The size of the field in a header, with its NUL and padding.
    pub const FIELD_LEN: usize = 32;

    /// Returns the name as text.
    pub fn as_str(&self) -> &str {
        str::from_utf8(until_nul(&self.0)).unwrap_or_default()
    }

    pub(crate) fn new(name: &[u8]) -> Option<Self> {
        (name.len() < Self::FIELD_LEN && name.iter().all(u8::is_ascii_graphic)).then(|| {
            let mut field = [0; Self::FIELD_LEN];
            field[..name.len()].copy_from_slice(name);
            Self(field)
        })
    }
}

pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl FromStr for ModuleName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::new(name.as_bytes()).ok_or_else(|| {
            Error::bad_text("routing module", "up to 31 visible ASCII characters", name)
        })
    }
}

impl fmt::Debug for ModuleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for ModuleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for ModuleName {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
