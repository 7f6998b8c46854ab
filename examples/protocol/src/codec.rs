//! Messages on a stream, each after its length.

use std::io;
use std::marker::PhantomData;

use opal_dss::bytes::{BufMut, BytesMut};
use opal_dss::{Pack, UnpackOwned};
use tokio_util::codec::{Decoder, Encoder, LengthDelimitedCodec};

/// Sends anything that packs, and receives `In`.
pub(crate) struct Codec<In>(LengthDelimitedCodec, PhantomData<In>);

impl<In> Default for Codec<In> {
    fn default() -> Self {
        Self(LengthDelimitedCodec::new(), PhantomData)
    }
}

impl<In, Out: Pack> Encoder<Out> for Codec<In> {
    type Error = io::Error;

    fn encode(&mut self, message: Out, stream: &mut BytesMut) -> io::Result<()> {
        let size = opal_dss::packed_size(&message)?;
        stream.put_u32(size.try_into().map_err(io::Error::other)?);
        Ok(opal_dss::append_to(&message, stream)?)
    }
}

impl<In: UnpackOwned> Decoder for Codec<In> {
    type Item = In;
    type Error = io::Error;

    fn decode(&mut self, stream: &mut BytesMut) -> io::Result<Option<In>> {
        let frame = self.0.decode(stream)?;
        Ok(frame
            .map(|frame| opal_dss::from_slice(&frame))
            .transpose()?)
    }
}
