//! The two wire formats, and all that they differ in.

use core::fmt::Debug;
use core::hash::Hash;

use super::mode::Mode;
use super::type_names;
use crate::type_id::{TypeId, TypeName};

/// A wire format: [`Opal`] or [`Pmix`]. The trait is sealed, so that more can be added.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Dialect: Rules + Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    /// The dialect's name in lower case.
    const NAME: &'static str;

    /// Guesses the mode of a buffer from its first byte. Returns `None` if it is empty, or does not
    /// start as a call does.
    fn detect_mode(bytes: &[u8]) -> Option<Mode> {
        match *bytes.first()? {
            COUNT_TAG => Some(Mode::Described),
            first => Self::starts_a_count(first).then_some(Mode::Plain),
        }
    }
}

/// The dialect of Open MPI 3.1 to 4.1, which calls it the DSS. Integers are big-endian, and tags
/// take one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Opal;

/// The dialect of libpmix 4.1 to 6.1, in which integers and tags have a variable length. For
/// libpmix 3, see [`PmixV3`](crate::PmixV3).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pmix;

/// The tag in front of each call's count: int32, in both dialects.
pub(crate) const COUNT_TAG: u8 = 9;

/// Which numbering of types a dialect uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Opal,
    Pmix,
}

impl Family {
    pub(crate) const fn pick<T: Copy>(self, opal: T, pmix: T) -> T {
        match self {
            Self::Opal => opal,
            Self::Pmix => pmix,
        }
    }
}

/// The choices that make a dialect. All are constants, so none is tested at run time.
pub(crate) trait Rules {
    const FAMILY: Family;
    /// The number of the dialect in sealed buffers. It is stored, so it must never change.
    const CODE: u8;
    /// Whether integers of 16 bits and more are varints in the dialect's default coding.
    const VARINTS: bool;
    /// Whether a tag is a `u16` rather than a `u8`.
    const WIDE_TAGS: bool;
    /// Whether a described buffer tags the fields of a record, as well as each call.
    const TAGS_FIELDS: bool;

    /// Whether a plausible count can begin with this byte.
    fn starts_a_count(byte: u8) -> bool;
}

impl Rules for Opal {
    const FAMILY: Family = Family::Opal;
    const CODE: u8 = 1;
    const VARINTS: bool = false;
    const WIDE_TAGS: bool = false;
    const TAGS_FIELDS: bool = true;

    fn starts_a_count(byte: u8) -> bool {
        byte < COUNT_TAG
    }
}

impl Dialect for Opal {
    const NAME: &'static str = "opal";
}

impl Rules for Pmix {
    const FAMILY: Family = Family::Pmix;
    const CODE: u8 = 2;
    const VARINTS: bool = true;
    const WIDE_TAGS: bool = true;
    const TAGS_FIELDS: bool = false;

    fn starts_a_count(byte: u8) -> bool {
        // An odd zigzag number is negative.
        byte & 1 == 0
    }
}

impl Dialect for Pmix {
    const NAME: &'static str = "pmix";
}

/// An id with the name that the C library gives it.
pub(crate) fn named<D: Dialect>(id: TypeId) -> TypeName {
    let names = D::FAMILY.pick(type_names::OPAL, type_names::PMIX);
    TypeName {
        id,
        name: names
            .iter()
            .find(|(known, _)| *known == id.0)
            .map(|(_, name)| *name),
    }
}
