use bytes::{Buf, BytesMut};

use super::header::{Header, NameOrder};
use super::whole::Frame;
use crate::error::{Error, Result};
use crate::limits::Limits;

/// Cuts one direction of a connection into frames, whatever pieces it arrives in.
///
/// Memory grows with the bytes pushed, never with the length that a header claims.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    framing: Framing,
    pending: BytesMut,
}

impl Decoder {
    /// A decoder with the default limits, which [guesses](NameOrder::guess) the order of names from
    /// the first header.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limit on a payload's length.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.framing.limits = limits;
        self
    }

    /// Sets the order of names, so that it is not guessed.
    #[must_use]
    pub fn with_name_order(mut self, order: NameOrder) -> Self {
        self.framing.order = Some(order);
        self
    }

    /// The order of names, once it is set or guessed.
    pub fn name_order(&self) -> Option<NameOrder> {
        self.framing.order
    }

    /// Adds the next bytes of the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// The bytes pushed that no frame has taken yet.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    /// Takes the next frame, or `None` if more bytes are needed.
    ///
    /// # Errors
    ///
    /// [`Error::BadFrame`] or [`Error::TooLarge`], as soon as the header is whole. A stream has no
    /// marks to resume at, so the bytes stay [pending](Self::pending) and the error repeats.
    pub fn next_frame(&mut self) -> Result<Option<Frame>> {
        self.framing.split_frame(&mut self.pending)
    }

    /// Checks that the stream may end here, once [`next_frame`](Self::next_frame) has given `None`.
    ///
    /// # Errors
    ///
    /// [`Error::Truncated`] if part of a frame is pending.
    pub fn finish(&self) -> Result<()> {
        check_end(&self.pending)
    }
}

/// The decoder without its buffer, since a codec is lent one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Framing {
    pub(super) limits: Limits,
    pub(super) order: Option<NameOrder>,
}

impl Framing {
    pub(super) fn split_frame(&mut self, pending: &mut BytesMut) -> Result<Option<Frame>> {
        let Some((header, rest)) = pending.split_first_chunk() else {
            return Ok(None);
        };
        let order = *self.order.get_or_insert_with(|| NameOrder::guess(header));
        let (header, payload_len) = Header::decode(header, order)?;
        let payload_len = self
            .limits
            .admit("the frame's payload", payload_len.into())?;
        if rest.len() < payload_len {
            return Ok(None);
        }
        pending.advance(Header::LEN);
        Ok(Some(Frame {
            header,
            payload: pending.split_to(payload_len).freeze(),
        }))
    }
}

pub(super) fn check_end(pending: &[u8]) -> Result<()> {
    let payload_len = match pending.first_chunk() {
        Some(header) => Header::decode(header, NameOrder::NATIVE)?.1,
        None if pending.is_empty() => return Ok(()),
        None => 0,
    };
    let expected = Header::LEN as u64 + u64::from(payload_len);
    Err(Error::Truncated {
        received: pending.len(),
        expected,
    })
}
