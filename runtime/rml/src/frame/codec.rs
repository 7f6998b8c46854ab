use bytes::BytesMut;
use tokio_util::codec;

use super::decoder::Framing;
use super::format::AnyFrame;
use super::header::NameOrder;
use crate::error::{Error, Result};
use crate::limits::Limits;

/// Reads and writes frames for [`Framed`](tokio_util::codec::Framed). Needs the `tokio` feature.
///
/// The codec does not do the handshake: send a [`Handshake`](super::Handshake) first, and expect one back.
/// Names are written in the byte order of the first frame that was read, and in this machine's
/// order until then.
///
/// `F` is [`orte::Frame`](crate::orte::Frame) or [`prrte::Frame`](crate::prrte::Frame).
#[derive(Clone, Debug)]
pub struct Codec<F> {
    framing: Framing<F>,
}

impl<F: AnyFrame> Default for Codec<F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: AnyFrame> Codec<F> {
    /// Creates a codec with the default limits.
    pub fn new() -> Self {
        Self {
            framing: Framing::new(),
        }
    }

    /// Sets the byte order of the names in ORTE's headers, for both directions.
    #[must_use]
    pub fn with_name_order(mut self, order: NameOrder) -> Self {
        self.framing.order = Some(order);
        self
    }

    /// Sets the limit on the length of a payload that is read.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.framing.limits = limits;
        self
    }
}

impl<F: AnyFrame> codec::Decoder for Codec<F> {
    type Item = F;
    type Error = Error;

    fn decode(&mut self, pending: &mut BytesMut) -> Result<Option<F>> {
        self.framing.split_frame(pending)
    }

    fn decode_eof(&mut self, pending: &mut BytesMut) -> Result<Option<F>> {
        match self.decode(pending)? {
            None => self.framing.check_end(pending).map(|()| None),
            frame => Ok(frame),
        }
    }
}

impl<F: AnyFrame> codec::Encoder<F> for Codec<F> {
    type Error = Error;

    fn encode(&mut self, frame: F, out: &mut BytesMut) -> Result<()> {
        frame.append_to(self.framing.order.unwrap_or(NameOrder::NATIVE), out)
    }
}
