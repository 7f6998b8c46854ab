use std::fmt;
use std::str::FromStr;

use bytes::{Buf, BufMut};
use opal_dss::opal::{JobId, ProcessName, RmlTag, Vpid};

use super::format::Trailer;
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

    /// Guesses the byte order of a header's names: the one that makes their local job numbers and
    /// vpids smaller. The guess is certain for a handshake between daemons, whose local job number
    /// is 0.
    pub fn guess(header: &[u8; Header::LEN]) -> Self {
        let oddness = |order: Self| {
            let mut bytes = &header[..];
            let [a, b] = [order.get_name(&mut bytes), order.get_name(&mut bytes)];
            let local_jobs = u32::from(a.jobid.local()) + u32::from(b.jobid.local());
            (local_jobs, u64::from(a.vpid.0) + u64::from(b.vpid.0))
        };
        let other = Self::NATIVE.opposite();
        if oddness(other) < oddness(Self::NATIVE) {
            other
        } else {
            Self::NATIVE
        }
    }

    pub(crate) const fn opposite(self) -> Self {
        match self {
            Self::LittleEndian => Self::BigEndian,
            Self::BigEndian => Self::LittleEndian,
        }
    }

    pub(super) fn get(self, bytes: &mut &[u8]) -> u32 {
        match self {
            Self::LittleEndian => bytes.get_u32_le(),
            Self::BigEndian => bytes.get_u32(),
        }
    }

    pub(super) fn put(self, value: u32, bytes: &mut &mut [u8]) {
        match self {
            Self::LittleEndian => bytes.put_u32_le(value),
            Self::BigEndian => bytes.put_u32(value),
        }
    }

    fn get_name(self, bytes: &mut &[u8]) -> ProcessName {
        ProcessName {
            jobid: JobId(self.get(bytes)),
            vpid: Vpid(self.get(bytes)),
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
    pub(super) const FIELD_LEN: usize = 32;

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

/// The 64 bytes before a payload in Open MPI 3.1 and 4. The payload's length is not a field: it is
/// passed to [`encode`](Self::encode), and returned by [`decode`](Self::decode).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Header {
    /// The process that first sent the frame. Relays do not change it.
    pub origin: ProcessName,
    /// The process that the frame is finally for, which need not be the next hop.
    pub destination: ProcessName,
    /// Which kind of message the payload is; 0 in handshakes.
    pub tag: RmlTag,
    /// A sequence number, which is not used over TCP: `u32::MAX` in messages, and 0 in handshakes.
    pub sequence: u32,
    /// The type of the frame.
    pub kind: Kind,
    /// The routing module that relays should use for the frame.
    pub module: ModuleName,
}

impl Header {
    /// The size of a header on the wire.
    pub const LEN: usize = 64;

    /// Reads a header and the length of the payload that follows it.
    ///
    /// # Errors
    ///
    /// [`Error::BadFrame`] if the type or the module name is none that Open MPI could have written.
    pub fn decode(bytes: &[u8; Self::LEN], order: NameOrder) -> Result<(Self, u32)> {
        let mut bytes = &bytes[..];
        let origin = order.get_name(&mut bytes);
        let destination = order.get_name(&mut bytes);
        let trailer = Trailer::get(bytes, order)?;
        let header = Self {
            origin,
            destination,
            tag: RmlTag(trailer.tag),
            sequence: trailer.sequence,
            kind: trailer.kind,
            module: trailer.module,
        };
        Ok((header, trailer.payload_len))
    }

    /// Writes the header of a payload of `payload_len` bytes.
    pub fn encode(&self, payload_len: u32, order: NameOrder) -> [u8; Self::LEN] {
        let mut header = [0; Self::LEN];
        let mut bytes = &mut header[..];
        for name in [self.origin, self.destination] {
            order.put(name.jobid.0, &mut bytes);
            order.put(name.vpid.0, &mut bytes);
        }
        let trailer = Trailer {
            tag: self.tag.0,
            sequence: self.sequence,
            payload_len,
            kind: self.kind,
            module: self.module,
        };
        trailer.put(bytes, order);
        header
    }
}
