use bytes::{BufMut, Bytes};
use opal_dss::opal::{ProcessName, RmlTag};

use super::header::Header;
use crate::error::Result;
use crate::frame::{AnyFrame, Format, Handshake, Kind, ModuleName, NameOrder, payload_len};

/// A header and its payload. A clone shares the payload, so relaying copies nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Who sent it to whom, and what it holds.
    pub header: Header,
    /// A packed message or a [`Handshake`], as the header's kind says.
    pub payload: Bytes,
}

impl Frame {
    /// Creates a frame that carries a packed message. It names no routing module.
    pub fn message(
        origin: ProcessName,
        destination: ProcessName,
        tag: RmlTag,
        payload: Bytes,
    ) -> Self {
        let (sequence, kind, module) = (u32::MAX, Kind::Message, ModuleName::default());
        Self {
            header: Header {
                origin,
                destination,
                tag,
                sequence,
                kind,
                module,
            },
            payload,
        }
    }

    /// Creates the frame that each side sends first on a connection.
    pub fn handshake(origin: ProcessName, destination: ProcessName, handshake: &Handshake) -> Self {
        let mut frame = Self::message(origin, destination, RmlTag::INVALID, handshake.encode());
        frame.header.kind = Kind::Ident;
        frame.header.sequence = 0;
        frame
    }

    /// Appends the frame to `out`, which may be a `Vec<u8>` or a `BytesMut`.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`](crate::Error::TooLarge) if the payload's length does not fit the header,
    /// or the frame does not fit `out`. Nothing is written then.
    pub fn encode(&self, order: NameOrder, out: &mut impl BufMut) -> Result<()> {
        self.append_to(order, out)
    }
}

impl AnyFrame for Frame {
    type Name = ProcessName;
}

impl Format for Frame {
    const HEADER_LEN: usize = Header::LEN;

    fn guess_order(header: &[u8]) -> NameOrder {
        NameOrder::guess(&header.as_chunks().0[0])
    }

    fn from_header(header: &[u8], order: NameOrder) -> Result<(Self, u32)> {
        let (header, payload_len) = Header::decode(&header.as_chunks().0[0], order)?;
        let payload = Bytes::new();
        Ok((Self { header, payload }, payload_len))
    }

    fn with_payload(self, payload: Bytes) -> Self {
        Self { payload, ..self }
    }

    fn to_header(&self, order: NameOrder) -> Result<impl AsRef<[u8]>> {
        Ok(self.header.encode(payload_len(&self.payload)?, order))
    }

    fn kind(&self) -> Kind {
        self.header.kind
    }

    fn payload(&self) -> &[u8] {
        &self.payload
    }
}
