//! Cuts the bytes of a stream into messages.

use opal_dss::Bytes;
use opal_dss::bytes::BytesMut;

use super::handshake::{Answer, Hello};
use super::wire::{HeaderLen, Tag, Wire};
use crate::error::{Error, Result};

/// The longest hello that is accepted, as in libpmix.
const MAX_HELLO_LEN: u32 = 128 << 10;

/// The bytes that have come in one direction, and are not yet a whole message.
#[derive(Debug, Default)]
pub(crate) struct Inbox(BytesMut);

pub(crate) struct Frame {
    pub tag: Tag,
    /// The whole frame, header included.
    pub bytes: Bytes,
    pub body: Bytes,
}

impl Inbox {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn hello(&mut self) -> Result<Option<(Hello, Bytes)>> {
        if !self.0.iter().zip(Hello::MARK).all(|(&a, b)| a == b) {
            return Err(Error::Protocol(
                "its first bytes are not a PMIx hello".into(),
            ));
        }
        let [_, _, len, padding, ..] = *self.0.as_chunks().0 else {
            return Ok(None);
        };
        // Only this length is in the sender's byte order, which in a capture need not be ours.
        let native = u32::from_ne_bytes(len);
        let mut readings = [native, native.swap_bytes()].into_iter();
        let Some(len) = readings.find(|&len| len <= MAX_HELLO_LEN) else {
            return Err(too_long("hello", native as usize, MAX_HELLO_LEN as usize));
        };
        let header_len = match padding {
            [0, 0, 0, 0] => HeaderLen::Padded,
            _ => HeaderLen::Packed,
        };
        let Some(bytes) = self.take(header_len as usize + len as usize) else {
            return Ok(None);
        };
        let mut hello: Hello = opal_dss::from_slice(&bytes[header_len as usize..])?;
        hello.header_len = header_len;
        Ok(Some((hello, bytes)))
    }

    pub(crate) fn answer(&mut self, hello: &Hello) -> Option<(Answer, Bytes)> {
        let (answer, len) = Answer::decode(hello, &self.0)?;
        Some((answer, self.take(len)?))
    }

    pub(crate) fn frame(&mut self, wire: Wire, max_len: usize) -> Result<Option<Frame>> {
        let Some((tag, len)) = self.header(wire) else {
            return Ok(None);
        };
        if len > max_len {
            return Err(too_long("message", len, max_len));
        }
        let header_len = wire.header_len as usize;
        Ok(self
            .take(len.saturating_add(header_len))
            .map(|bytes| Frame {
                tag,
                body: bytes.slice(header_len..),
                bytes,
            }))
    }

    /// The tag of the next frame, and the length of its body.
    pub(super) fn header(&self, wire: Wire) -> Option<(Tag, usize)> {
        let words = self.0.get(..wire.header_len as usize)?.as_chunks().0;
        let [tag, len] = [words[1], words[2]].map(u32::from_be_bytes);
        Some((Tag(tag), len as usize))
    }

    pub(super) fn take(&mut self, len: usize) -> Option<Bytes> {
        // Giving the allocation away keeps an idle connection from holding room for its largest message.
        match self.0.len().checked_sub(len)? {
            0 => Some(std::mem::take(&mut self.0).freeze()),
            _ => Some(self.0.split_to(len).freeze()),
        }
    }
}

fn too_long(what: &str, len: usize, max_len: usize) -> Error {
    Error::Protocol(format!(
        "a {what} of {len} bytes is over the limit of {max_len}"
    ))
}
