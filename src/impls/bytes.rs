//! `Bytes`, which is C's byte object, and its borrowed form.

use core::ops::Deref;

use bytes::{Bytes, BytesMut};

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::view::viewed_as;
use crate::wire::allocate::Allocate;
use crate::wire::blob::{Blob, Envelope};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A byte object (a length, then that many bytes) borrowed from the input. It is the view of
/// [`Bytes`].
///
/// A `&[u8]` is a list of `uint8` instead, like a `Vec<u8>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BytesRef<'a>(pub &'a [u8]);

impl Deref for BytesRef<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0
    }
}

macro_rules! byte_objects {
    ($($ty:ty: $put:ident),*) => {$(
        impl<D: Dialect> Pack<D> for $ty {
            const LAYOUT: Layout = Blob::byte_object::<D>().layout::<D>().lossless();
            schema!(Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::Blob(Blob::byte_object::<D>())));

            #[inline]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                const { Blob::byte_object::<D>() }.$put(out, self)
            }
        }
    )*};
}
byte_objects!(Bytes: put_shared, BytesMut: put, BytesRef<'_>: put);

viewed_as!(ordered BytesRef<'a>: BytesRef<'s> = |bytes| bytes, Bytes = |bytes| Self::copy_from_slice(&bytes), BytesMut = |bytes| bytes.0.into());

impl<'de: 'a, 'a, D: Dialect> Unpack<'de, D> for BytesRef<'a> {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    #[inline]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        const { Blob::byte_object::<D>() }.take(input).map(Self)
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for Bytes {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    #[inline]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let BytesRef(bytes) = BytesRef::unpack_from(input, framing)?;
        input.share(bytes)
    }

    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        _: &mut Run,
        framing: F,
    ) -> Result<()> {
        let BytesRef(bytes) = BytesRef::unpack_from(input, framing)?;
        input.share_into(self, bytes)
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for BytesMut {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    #[inline]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let BytesRef(bytes) = BytesRef::unpack_from(input, framing)?;
        // The `Bytes` is the only owner of the vector, so neither conversion copies it.
        Ok(Bytes::from(input.copy(bytes)?).into())
    }

    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        _: &mut Run,
        framing: F,
    ) -> Result<()> {
        let BytesRef(bytes) = BytesRef::unpack_from(input, framing)?;
        input.copy_into_mut(self, bytes)
    }
}

impl<D: Dialect> Envelope<D> for Bytes {
    const BLOB: Blob = Blob::byte_object::<D>();
}
