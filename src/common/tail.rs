//! Opaque bytes at the end of a buffer.

use bytes::Bytes;

use crate::codec::pack::{Encoder, Pack};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{Decoder, Unpack};
use crate::error::Result;
use crate::raw::sink::Sink;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// All the bytes that remain, with no count, tag or length. It has to be packed last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Tail(pub Bytes);

impl<D: Dialect> Pack<D> for Tail {
    const SCHEMA: &'static Schema = &Schema::new(
        &Layout::at_least(0).named::<D>(None, "tail"),
        Shape::Delimited {
            measure: |source| Ok(source.rest.len()),
            text: false,
        },
    );

    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        out.sink().put(&self.0);
        Ok(())
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for Tail {
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let source = input.source();
        let bytes = source.take(source.rest.len())?;
        source.share(bytes).map(Self)
    }
}
