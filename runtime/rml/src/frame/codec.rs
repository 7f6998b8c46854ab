use bytes::BytesMut;
use tokio_util::codec;

use super::decoder::{Framing, check_end};
use super::header::NameOrder;
use super::whole::Frame;
use crate::error::{Error, Result};
use crate::limits::Limits;

/// Reads and writes [`Frame`]s for [`Framed`](tokio_util::codec::Framed). Needs the `tokio` feature.
///
/// The handshake is the caller's first frame each way: see [`Frame::handshake`]. Names are written
/// in the order of the first frame read, and in this machine's until then.
#[derive(Clone, Debug, Default)]
pub struct Codec {
    framing: Framing,
}

impl Codec {
    /// A codec with the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limit on the length of a payload that is read.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.framing.limits = limits;
        self
    }

    /// Sets the order of names for both directions.
    #[must_use]
    pub fn with_name_order(mut self, order: NameOrder) -> Self {
        self.framing.order = Some(order);
        self
    }
}

impl codec::Decoder for Codec {
    type Item = Frame;
    type Error = Error;

    fn decode(&mut self, pending: &mut BytesMut) -> Result<Option<Frame>> {
        self.framing.split_frame(pending)
    }

    fn decode_eof(&mut self, pending: &mut BytesMut) -> Result<Option<Frame>> {
        match self.decode(pending)? {
            None => check_end(pending).map(|()| None),
            frame => Ok(frame),
        }
    }
}

impl codec::Encoder<Frame> for Codec {
    type Error = Error;

    fn encode(&mut self, frame: Frame, out: &mut BytesMut) -> Result<()> {
        frame.encode(self.framing.order.unwrap_or(NameOrder::NATIVE), out)
    }
}
