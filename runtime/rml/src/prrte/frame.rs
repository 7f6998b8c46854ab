use bytes::{BufMut, Bytes};
use opal_dss::pmix::Proc;

use super::tag::Tag;
use crate::error::{Error, Result};
use crate::frame::{
    AnyFrame, Format, Handshake, Kind, ModuleName, NameOrder, Trailer, payload_len, until_nul,
};

/// The 568 bytes before a payload in Open MPI 5. The payload's length is not a field: it is passed
/// to [`encode`](Self::encode), and returned by [`decode`](Self::decode).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Header {
    /// The process that first sent the frame. Relays do not change it.
    pub origin: Proc,
    /// The process that the frame is finally for, which need not be the next hop.
    pub destination: Proc,
    /// Which kind of message the payload is; 0 in handshakes.
    pub tag: Tag,
    /// A sequence number, which is not used over TCP: `u32::MAX` in messages, and 0 in handshakes.
    pub sequence: u32,
    /// The type of the frame.
    pub kind: Kind,
}

impl Header {
    /// The size of a header on the wire.
    pub const LEN: usize = 568;
    /// The size of each of the two names at its front.
    pub const NAME_LEN: usize = Self::NSPACE_LEN + 4;
    /// The size of the namespace in a name, with its NUL and padding.
    pub const NSPACE_LEN: usize = 256;

    /// Reads a header and the length of the payload that follows it.
    ///
    /// # Errors
    ///
    /// [`Error::BadFrame`] if a name or the type is none that PRRTE could have written.
    pub fn decode(bytes: &[u8; Self::LEN]) -> Result<(Self, u32)> {
        let (names, rest) = bytes.split_at(2 * Self::NAME_LEN);
        let (origin, destination) = names.split_at(Self::NAME_LEN);
        let trailer = Trailer::get(rest, NameOrder::NATIVE)?;
        let header = Self {
            origin: get_name(origin)?,
            destination: get_name(destination)?,
            tag: Tag(trailer.tag),
            sequence: trailer.sequence,
            kind: trailer.kind,
        };
        Ok((header, trailer.payload_len))
    }

    /// Writes the header of a payload of `payload_len` bytes.
    ///
    /// # Errors
    ///
    /// [`Error::BadText`] if a namespace is NULL, has a NUL in it, or is longer than 255 bytes.
    pub fn encode(&self, payload_len: u32) -> Result<[u8; Self::LEN]> {
        let mut header = [0; Self::LEN];
        let mut bytes = &mut header[..];
        put_name(&self.origin, &mut bytes)?;
        put_name(&self.destination, &mut bytes)?;
        let trailer = Trailer {
            tag: self.tag.0,
            sequence: self.sequence,
            payload_len,
            kind: self.kind,
            module: ModuleName::default(),
        };
        trailer.put(bytes, NameOrder::NATIVE);
        Ok(header)
    }
}

fn get_name(bytes: &[u8]) -> Result<Proc> {
    let (field, rank) = bytes.split_at(Header::NSPACE_LEN);
    match until_nul(field) {
        nspace if nspace.len() < Header::NSPACE_LEN => {
            Ok(Proc::new(nspace, u32::from_be_bytes(rank.as_chunks().0[0])))
        }
        _ => Err(Error::bad_frame("a namespace does not end in its field")),
    }
}

fn put_name(name: &Proc, bytes: &mut &mut [u8]) -> Result<()> {
    let nspace = name.nspace.0.as_bytes();
    if name.nspace.0.is_null() || nspace.len() >= Header::NSPACE_LEN || nspace.contains(&0) {
        let found = name.nspace.to_string();
        return Err(Error::bad_text(
            "namespace",
            "up to 255 bytes with no NUL",
            &found,
        ));
    }
    bytes.put_slice(nspace);
    bytes.put_bytes(0, Header::NSPACE_LEN - nspace.len());
    bytes.put_u32(name.rank.0);
    Ok(())
}

/// A header and its payload. A clone shares the payload, so relaying copies nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Who sent it to whom, and what it holds.
    pub header: Header,
    /// A packed message or a [`Handshake`], as the header's kind says.
    pub payload: Bytes,
}

impl Frame {
    /// Creates a frame that carries a packed message.
    pub fn message(origin: Proc, destination: Proc, tag: Tag, payload: Bytes) -> Self {
        let header = Header {
            origin,
            destination,
            tag,
            sequence: u32::MAX,
            kind: Kind::Message,
        };
        Self { header, payload }
    }

    /// Creates the frame that each side sends first on a connection.
    pub fn handshake(origin: Proc, destination: Proc, handshake: &Handshake) -> Self {
        let mut frame = Self::message(origin, destination, Tag::INVALID, handshake.encode());
        (frame.header.kind, frame.header.sequence) = (Kind::Ident, 0);
        frame
    }

    /// Appends the frame to `out`, which may be a `Vec<u8>` or a `BytesMut`.
    ///
    /// # Errors
    ///
    /// Those of [`Header::encode`], and [`Error::TooLarge`] if the payload's length does not fit the
    /// header, or the frame does not fit `out`. Nothing is written then.
    pub fn encode(&self, out: &mut impl BufMut) -> Result<()> {
        self.append_to(NameOrder::NATIVE, out)
    }
}

impl AnyFrame for Frame {
    type Name = Proc;
}

/// Ranks in these headers are always big-endian, so the `NameOrder` is ignored.
impl Format for Frame {
    const HEADER_LEN: usize = Header::LEN;

    fn guess_order(_: &[u8]) -> NameOrder {
        NameOrder::NATIVE
    }

    fn from_header(header: &[u8], _: NameOrder) -> Result<(Self, u32)> {
        let (header, payload_len) = Header::decode(&header.as_chunks().0[0])?;
        let payload = Bytes::new();
        Ok((Self { header, payload }, payload_len))
    }

    fn with_payload(self, payload: Bytes) -> Self {
        Self { payload, ..self }
    }

    fn to_header(&self, _: NameOrder) -> Result<impl AsRef<[u8]>> {
        self.header.encode(payload_len(&self.payload)?)
    }

    fn kind(&self) -> Kind {
        self.header.kind
    }

    fn payload(&self) -> &[u8] {
        &self.payload
    }
}
