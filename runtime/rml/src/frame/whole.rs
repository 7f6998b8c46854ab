use bytes::{BufMut, Bytes};
use opal_dss::opal::{ProcessName, RmlTag};

use super::handshake::Handshake;
use super::header::{Header, Kind, ModuleName, NameOrder};
use crate::error::{Error, Result};

/// A header and its payload. A clone shares the payload, so relaying copies nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Who sent it to whom, and what it holds.
    pub header: Header,
    /// A packed message or a [`Handshake`], as the header's kind says.
    pub payload: Bytes,
}

impl Frame {
    /// A frame that carries a packed message. It names no routing module.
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

    /// The frame that opens a connection, or answers the one that did.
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
    /// [`Error::TooLarge`] if the payload's length does not fit the header, or the frame does not
    /// fit `out`. Nothing is written then.
    pub fn encode(&self, order: NameOrder, out: &mut impl BufMut) -> Result<()> {
        let header = self.encode_header(order)?;
        let (size, limit) = (Header::LEN + self.payload.len(), out.remaining_mut());
        if size > limit {
            return Err(Error::TooLarge {
                what: "the frame",
                size: size as u64,
                limit,
            });
        }
        out.put_slice(&header);
        out.put_slice(&self.payload);
        Ok(())
    }

    pub(crate) fn encode_header(&self, order: NameOrder) -> Result<[u8; Header::LEN]> {
        let payload_len = u32::try_from(self.payload.len()).map_err(|_| Error::TooLarge {
            what: "the frame's payload",
            size: self.payload.len() as u64,
            limit: u32::MAX as usize,
        })?;
        Ok(self.header.encode(payload_len, order))
    }
}
