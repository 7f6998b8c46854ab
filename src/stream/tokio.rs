//! The codec's impls for `tokio_util`.

use bytes::{BufMut, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use super::frame::prefix;
use super::inbox::expect_end;
use super::{Codec, Error, PREFIX};
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::wire::coding::Coding;

impl<In: UnpackOwned<C::Dialect>, Out: ?Sized, C: Coding> Decoder for Codec<In, Out, C> {
    type Item = In;
    type Error = Error;

    fn decode(&mut self, input: &mut BytesMut) -> Result<Option<In>, Error> {
        match self.split(input, input.len())? {
            Some(frame) => self.unpack(frame).map(Some),
            None => self.inbox.make_room(input).map(|()| None),
        }
    }

    fn decode_eof(&mut self, input: &mut BytesMut) -> Result<Option<In>, Error> {
        match self.split(input, input.len())? {
            Some(frame) => self.unpack(frame).map(Some),
            None => expect_end(input).map(|()| None),
        }
    }
}

/// `Framed` has one buffer for all that it writes, so this copies each `Bytes`, where
/// [`frame`](Codec::frame) does not.
impl<In, Out: Pack<C::Dialect>, C: Coding> Encoder<Out> for Codec<In, Out, C> {
    type Error = Error;

    fn encode(&mut self, message: Out, output: &mut BytesMut) -> Result<(), Error> {
        let mut frame = Unsent {
            start: output.len(),
            output,
        };
        frame.output.put_bytes(0, PREFIX);
        let packed = self.format.append_to(&message, frame.output);
        packed.map_err(|error| error.without_offset().at(0))?;
        let (front, body) = frame.output[frame.start..].split_at_mut(PREFIX);
        front.copy_from_slice(&prefix(body.len(), self.max_size)?);
        frame.start = usize::MAX;
        Ok(())
    }
}

/// Takes a frame back after an error or a panic.
struct Unsent<'a> {
    output: &'a mut BytesMut,
    start: usize,
}

impl Drop for Unsent<'_> {
    fn drop(&mut self) {
        if self.start < self.output.len() {
            // A copy also frees the memory of a frame that was too large.
            *self.output = BytesMut::from(&self.output[..self.start]);
        }
    }
}
