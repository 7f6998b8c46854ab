use std::marker::PhantomData;

use bytes::{Buf, BytesMut};

use super::format::AnyFrame;
use super::header::NameOrder;
use crate::error::{Error, Result};
use crate::limits::Limits;

/// Splits the bytes of one direction of a connection into frames. The bytes can arrive in pieces of
/// any size.
///
/// Memory grows with the bytes pushed, never with the length that a header claims.
/// `F` is [`orte::Frame`](crate::orte::Frame) or [`prrte::Frame`](crate::prrte::Frame).
#[derive(Clone, Debug)]
pub struct Decoder<F> {
    framing: Framing<F>,
    pending: BytesMut,
}

impl<F: AnyFrame> Default for Decoder<F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: AnyFrame> Decoder<F> {
    /// Creates a decoder with the default limits. It [guesses](NameOrder::guess) the byte order of
    /// ORTE's names from the first header.
    pub fn new() -> Self {
        Self {
            framing: Framing::new(),
            pending: BytesMut::new(),
        }
    }

    /// Sets the byte order of the names in ORTE's headers, so that it is not guessed.
    #[must_use]
    pub fn with_name_order(mut self, order: NameOrder) -> Self {
        self.settle_order(order);
        self
    }

    /// Returns the byte order of names, once it has been set or guessed.
    pub fn name_order(&self) -> Option<NameOrder> {
        self.framing.order
    }

    pub(crate) fn settle_order(&mut self, order: NameOrder) {
        self.framing.order = Some(order);
    }

    /// Sets the limit on a payload's length.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.framing.limits = limits;
        self
    }

    /// Adds the next bytes of the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// Returns the bytes that have been pushed, but not yet returned in a frame.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    /// Returns the next frame, or `None` if more bytes are needed.
    ///
    /// # Errors
    ///
    /// [`Error::BadFrame`] or [`Error::TooLarge`], as soon as the header is complete. There is no
    /// way to find the next frame after that, so the bytes stay [pending](Self::pending) and the
    /// error repeats.
    pub fn next_frame(&mut self) -> Result<Option<F>> {
        self.framing.split_frame(&mut self.pending)
    }

    /// Checks that the stream may end here, once [`next_frame`](Self::next_frame) has given `None`.
    ///
    /// # Errors
    ///
    /// [`Error::Truncated`] if part of a frame is pending.
    pub fn finish(&self) -> Result<()> {
        self.framing.check_end(&self.pending)
    }
}

/// The decoder's state without its buffer, so that `Codec` can use it on tokio's buffer.
#[derive(Clone, Debug)]
pub(super) struct Framing<F> {
    pub(super) limits: Limits,
    pub(super) order: Option<NameOrder>,
    frame: PhantomData<fn() -> F>,
}

impl<F: AnyFrame> Framing<F> {
    pub(super) fn new() -> Self {
        Self {
            limits: Limits::default(),
            order: None,
            frame: PhantomData,
        }
    }

    pub(super) fn split_frame(&mut self, pending: &mut BytesMut) -> Result<Option<F>> {
        let Some((header, rest)) = pending.split_at_checked(F::HEADER_LEN) else {
            return Ok(None);
        };
        let order = *self.order.get_or_insert_with(|| F::guess_order(header));
        let (frame, payload_len) = F::from_header(header, order)?;
        let payload_len = self
            .limits
            .admit("the frame's payload", payload_len.into())?;
        if rest.len() < payload_len {
            return Ok(None);
        }
        pending.advance(F::HEADER_LEN);
        let payload = pending.split_to(payload_len).freeze();
        Ok(Some(frame.with_payload(payload)))
    }

    pub(super) fn check_end(&self, pending: &[u8]) -> Result<()> {
        let payload_len = match pending.get(..F::HEADER_LEN) {
            Some(header) => F::from_header(header, NameOrder::NATIVE)?.1,
            None if pending.is_empty() => return Ok(()),
            None => 0,
        };
        Err(Error::Truncated {
            received: pending.len(),
            expected: F::HEADER_LEN as u64 + u64::from(payload_len),
        })
    }
}
