//! What the caller chose for one buffer.

use super::coding::Dialect;
use super::decoder::Read;
use super::encoder::Write;
use super::int::{Numeral, fit};
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) limits: Limits,
    /// How many bytes follow a PMIx topology's XML, if the caller knows.
    pub(crate) topology_tail: Option<u8>,
    pub(crate) untyped_array: Option<UntypedArray>,
}

impl Settings {
    pub(crate) const DEFAULT: Self = Self {
        limits: Limits::DEFAULT,
        topology_tail: None,
        untyped_array: None,
    };
}

/// The layout of a data array that has no type, [`DataArray::Undef`](crate::pmix::DataArray::Undef). It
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

/// Writes the size of an untyped array, or nothing if the setting says so.
pub(crate) fn put_untyped_size<D: Dialect, W: Write<D>>(out: &mut W, size: u64) -> Result<()> {
    match (out.progress().settings.untyped_array, size) {
        (Some(UntypedArray::TagOnly), 0) => {}
        (Some(UntypedArray::TagOnly), _) => return Err(ErrorKind::WouldDrop.into()),
        (None, 1..) if !W::Mode::IS_V3 => return Err(size_in_doubt()),
        _ => {
            out.put_mark(Numeral::size::<D>());
            out.put_int(size);
        }
    }
    Ok(())
}

pub(crate) fn take_untyped_size<'de, D: Dialect, R: Read<'de, D>>(input: &mut R) -> Result<u64> {
    match (input.source().settings.untyped_array, input.rest()) {
        (Some(UntypedArray::TagOnly), _) => Ok(0),
        // An array with no type has no use for a size, so any but 0 is likely the next value's.
        (None, [1..=u8::MAX, ..]) if !R::Mode::IS_V3 => Err(size_in_doubt().at(input.at())),
        _ => {
            let width = input.take_mark(Numeral::size::<D>())?;
            fit(input.take_numeral(Numeral::size::<D>(), width)?)
        }
    }
}

#[cold]
fn size_in_doubt() -> Error {
    ErrorKind::NeedsSetting {
        what: "whether an array with no type has a size",
        setting: "with_untyped_array",
    }
    .into()
}

#[cold]
pub(crate) fn tail_in_doubt() -> Error {
    ErrorKind::NeedsSetting {
        what: "the length of the topology's tail",
        setting: "with_topology_tail",
    }
    .into()
}
