//! A buffer inside a buffer.

use super::owned::Buffer;
use crate::codec::blob::{Envelope, put_blob, take_blob};
use crate::codec::pack::{Encoder, Pack};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{Decoder, Unpack};
use crate::error::Result;
use crate::wire::blob::Blob;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

impl<D: Dialect> Envelope<D> for Buffer<D> {
    const BLOB: Blob = Blob::buffer::<D>();
}

/// All the bytes are sent, even those that have been read, as in C. The mode is not sent.
impl<D: Dialect> Pack<D> for Buffer<D> {
    const LAYOUT: Layout = Self::BLOB.layout::<D>();
    const SCHEMA: &'static Schema =
        &Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::Blob(Self::BLOB));

    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        put_blob(out, Self::BLOB, self.as_bytes())
    }
}

/// It takes the mode and the limits of the buffer around it.
impl<'de, D: Dialect> Unpack<'de, D> for Buffer<D> {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let bytes = take_blob(input, Self::BLOB)?;
        let mut buffer = Self::from_bytes(D::default(), input.mode(), input.source().share(bytes)?);
        buffer.settings = input.state().settings;
        Ok(buffer)
    }
}
