//! The data array with no type, which libpmix 6.1 has changed.

use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Schema, Shape};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::types::Size;
use crate::wire::dialect::{Dialect, Pmix};
use crate::wire::framing::{Bare, Framing};
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

/// The layout of a data array that has no type, [`DataArray::Undef`](super::DataArray::Undef). It
/// depends on the libpmix release, and cannot be detected from the bytes.
///
/// If neither is chosen, a size of 0 is written and read, and any other is the error
/// [`ErrorKind::NeedsSetting`]. Every release reads an empty array of a real type, so send that if you can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UntypedArray {
    /// A size follows the array's type tag. libpmix reads this up to 6.0.
    #[default]
    Sized,
    /// Nothing follows the tag. libpmix 6.1 reads this, and writes it for a NULL array. Packing a
    /// size other than 0 is an error.
    TagOnly,
}

/// The size of an untyped array, which is sent or not as the buffer's setting says.
pub(crate) struct UntypedSize(pub(crate) Size);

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

impl UntypedSize {
    pub(crate) fn put<D: Dialect, E: Encoder<D>>(&self, out: &mut E) -> Result<()> {
        match out.progress().settings.has_tag_only_arrays {
            None if self.0 != Size(0) && !E::Mode::IS_V3 => Err(in_doubt()),
            None | Some(false) => self.0.pack_into(out, Bare),
            Some(true) if self.0 == Size(0) => Ok(()),
            Some(true) => Err(ErrorKind::WouldDrop.into()),
        }
    }

    pub(crate) fn take<'de, D: Dialect, R: Decoder<'de, D>>(input: &mut R) -> Result<Self> {
        let (at, setting) = (
            input.offset(),
            input.source().settings().has_tag_only_arrays,
        );
        if setting == Some(true) {
            return Ok(Self(Size(0)));
        }
        // An array with no type has no use for a size, so any but 0 is likely the next value's.
        let is_zero = input.rest().first().is_none_or(|&first| first == 0);
        if setting.is_none() && !is_zero && !R::Mode::IS_V3 {
            return Err(in_doubt().at(at));
        }
        Size::unpack_from(input, Bare).map(Self)
    }
}

#[cold]
fn in_doubt() -> Error {
    ErrorKind::NeedsSetting {
        what: "whether an array with no type has a size",
        setting: "with_untyped_array",
    }
    .into()
}

impl Pack<Pmix> for UntypedSize {
    const LAYOUT: Layout = Layout::at_least(0).lossless();
    const SCHEMA: &'static Schema =
        &Schema::new(&Layout::at_least(0).named("size"), Shape::UntypedSize);

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        self.put(out)
    }
}

impl<'de> Unpack<'de, Pmix> for UntypedSize {
    const LAYOUT: Layout = <Self as Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        Self::take(input)
    }
}
