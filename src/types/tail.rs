//! Opaque bytes at the end of a buffer.

use bytes::Bytes;

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::view::viewed_as;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::end::Expectation;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// All the bytes that remain in a buffer, with no count, tag or length in front. It has to be
/// packed last: more bytes in the same `pack` are a [`NotLast`](crate::ErrorKind::NotLast) error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Tail(pub Bytes);

impl<D: Dialect> Pack<D> for Tail {
    const LAYOUT: Layout = Layout::at_least(0).lossless();
    schema!(Schema::new(&Layout::at_least(0).named("tail"), Shape::Tail));

    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        out.cursor().put_shared(&self.0);
        out.expect(Expectation::End)
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for Tail {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let bytes = input.take(input.rest().len())?;
        input.share(bytes).map(Self)
    }

    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        _: &mut Run,
        _: F,
    ) -> Result<()> {
        let bytes = input.take(input.rest().len())?;
        input.share_into(&mut self.0, bytes)
    }
}

/// The view of a [`Tail`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TailView<'a>(pub &'a [u8]);

viewed_as!(TailView<'a>: Tail = |view| Self(Bytes::copy_from_slice(view.0)));

impl<'de, D: Dialect> Unpack<'de, D> for TailView<'de> {
    const LAYOUT: Layout = <Tail as Pack<D>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        input.take(input.rest().len()).map(Self)
    }
}
