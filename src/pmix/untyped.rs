//! The data array with no type, which libpmix 6.1 has changed.

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Unpack};
use crate::types::Size;
use crate::wire::coding::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::settings::{put_untyped_size, take_untyped_size};

/// The size of an untyped array, which is sent or not as the buffer's setting says.
pub(crate) struct UntypedSize(Size);

impl From<Size> for UntypedSize {
    #[inline]
    fn from(size: Size) -> Self {
        Self(size)
    }
}

impl From<UntypedSize> for Size {
    #[inline]
    fn from(UntypedSize(size): UntypedSize) -> Self {
        size
    }
}

impl Pack<Pmix> for UntypedSize {
    const LAYOUT: Layout = Layout::at_least(0).lossless();
    schema!(Schema::new(
        &Layout::at_least(0).named("size"),
        Shape::UntypedSize
    ));

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        put_untyped_size(out, self.0.0)
    }
}

impl<'de> Unpack<'de, Pmix> for UntypedSize {
    const LAYOUT: Layout = <Self as Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        take_untyped_size(input).map(|size| Self(Size(size)))
    }
}
