//! Codings, which turn the types of a dialect into bytes, and all that they differ in.

use core::fmt::Debug;
use core::hash::Hash;

use super::mode::{Described, DescribedV3, Mode, Plain, PlainV3, StaticMode};
use super::type_names;
use crate::error::{ErrorKind, Hint, Result};
use crate::type_id::{TypeId, TypeName};

/// A way to write the types of a [`Dialect`] as bytes: [`Opal`], [`Pmix`] or [`PmixV3`]. The trait
/// is sealed, so that more can be added.
///
/// An impl of [`Pack`](crate::Pack) or [`Unpack`](crate::Unpack) for a dialect works in all of that
/// dialect's codings. A program compiles only the codings that it names.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Coding: Rules + Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    /// The dialect whose types this coding writes.
    type Dialect: Dialect;

    /// The coding's name: `opal`, `pmix` or `pmix-v3`.
    const NAME: &'static str;

    /// Guesses the mode of a buffer from its first bytes. Returns `None` if it is empty, or does
    /// not start as a call does.
    fn detect_mode(bytes: &[u8]) -> Option<Mode>;
}

/// A set of types, with their ids and their framing: [`Opal`] or [`Pmix`]. Each is also its own
/// usual [`Coding`].
pub trait Dialect: Coding<Dialect = Self> {}

/// The dialect of Open MPI 3.1 to 4.1, which calls it the DSS. Integers are big-endian, and tags
/// take one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Opal;

/// The dialect of libpmix 4.1 to 6.1, in which integers and tags have a variable length. For
/// libpmix 3, see [`PmixV3`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pmix;

/// The coding of libpmix 2.1 to 3.2, which Open MPI 3.1 and 4 bundle. It has the types of [`Pmix`],
/// but its integers are big-endian and of fixed width. libpmix calls it bfrops v3.
///
/// Its types end at id 46. Packing a later one is the error [`ErrorKind::NotInCoding`].
///
/// ```
/// use opal_dss::{Buffer, Mode, PmixV3};
///
/// let mut buffer = Buffer::new(PmixV3, Mode::Plain);
/// buffer.pack(&300u32)?;
/// assert_eq!(buffer.as_bytes(), [0, 0, 0, 1, 0, 0, 1, 44]);
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PmixV3;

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

/// The choices that make a coding. All are constants, so none is tested at run time.
pub(crate) trait Rules {
    /// The two modes, as the types that an encoder and a decoder are compiled for.
    type Plain: StaticMode;
    type Described: StaticMode;

    const FAMILY: Family;
    /// The number of the coding in sealed buffers. It is stored, so it must never change.
    const CODE: u8;
    /// Whether integers of 16 bits and more are varints rather than big-endian.
    const VARINTS: bool;
    /// Whether a tag is a `u16` rather than a `u8`.
    const WIDE_TAGS: bool;
    /// Whether a described buffer tags the fields of a record, as well as each call.
    const TAGS_FIELDS: bool;
}

impl Rules for Opal {
    type Plain = Plain;
    type Described = Described;

    const FAMILY: Family = Family::Opal;
    const CODE: u8 = 1;
    const VARINTS: bool = false;
    const WIDE_TAGS: bool = false;
    const TAGS_FIELDS: bool = true;
}

impl Coding for Opal {
    type Dialect = Self;
    const NAME: &'static str = "opal";

    fn detect_mode(bytes: &[u8]) -> Option<Mode> {
        match *bytes.first()? {
            COUNT_TAG => Some(Mode::Described),
            ..COUNT_TAG => Some(Mode::Plain),
            _ => None,
        }
    }
}

impl Dialect for Opal {}

impl Rules for Pmix {
    type Plain = Plain;
    type Described = Described;

    const FAMILY: Family = Family::Pmix;
    const CODE: u8 = 2;
    const VARINTS: bool = true;
    const WIDE_TAGS: bool = true;
    const TAGS_FIELDS: bool = false;
}

impl Coding for Pmix {
    type Dialect = Self;
    const NAME: &'static str = "pmix";

    fn detect_mode(bytes: &[u8]) -> Option<Mode> {
        match *bytes.first()? {
            COUNT_TAG => Some(Mode::Described),
            // An odd zigzag number is negative, and so no count.
            first => (first & 1 == 0).then_some(Mode::Plain),
        }
    }
}

impl Dialect for Pmix {}

impl Rules for PmixV3 {
    type Plain = PlainV3;
    type Described = DescribedV3;

    const FAMILY: Family = Family::Pmix;
    const CODE: u8 = 3;
    const VARINTS: bool = false;
    const WIDE_TAGS: bool = true;
    const TAGS_FIELDS: bool = false;
}

impl Coding for PmixV3 {
    type Dialect = Pmix;
    const NAME: &'static str = "pmix-v3";

    fn detect_mode(bytes: &[u8]) -> Option<Mode> {
        match *bytes {
            [0, COUNT_TAG, ..] => Some(Mode::Described),
            [0, ..] => Some(Mode::Plain),
            _ => None,
        }
    }
}

// An encoder or a decoder knows its dialect `D`, and finds its coding from its mode `M`.

pub(crate) const fn has_varints<D: Dialect, M: StaticMode>() -> bool {
    if M::IS_V3 {
        PmixV3::VARINTS
    } else {
        D::VARINTS
    }
}

pub(crate) const fn name_of<D: Dialect, M: StaticMode>() -> &'static str {
    if M::IS_V3 { PmixV3::NAME } else { D::NAME }
}

pub(crate) const fn code_of<D: Dialect, M: StaticMode>() -> u8 {
    if M::IS_V3 { PmixV3::CODE } else { D::CODE }
}

/// Whether this is a built-in type that came after the coding.
#[inline(always)]
pub(crate) const fn lacks<M: StaticMode>(id: Option<TypeId>) -> bool {
    M::IS_V3 && matches!(id, Some(TypeId(47..=73)))
}

/// Checks that the coding has the type, which is about to be sent as a call or in a value.
#[inline(always)]
pub(crate) fn require_type<M: StaticMode>(id: Option<TypeId>) -> Result<()> {
    match id {
        Some(id) if lacks::<M>(Some(id)) => Err(ErrorKind::NotInCoding(named::<Pmix>(id)).into()),
        _ => Ok(()),
    }
}

/// Like [`require_type`], for a discriminant of the type `of`. Those of values and arrays are type
/// ids.
#[inline(always)]
pub(crate) fn require_variant<M: StaticMode>(of: Option<TypeId>, number: i128) -> Result<()> {
    const DATA_TYPE: TypeId = TypeId(36);

    require_type::<M>(
        u16::try_from(number)
            .ok()
            .filter(|_| of == Some(DATA_TYPE))
            .map(TypeId),
    )
}

/// Guesses from its first bytes why an input failed to unpack in `mode`.
#[cold]
pub(crate) fn diagnose<C: Coding>(bytes: &[u8], mode: Mode) -> Option<Hint> {
    match *bytes {
        [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Some(Hint::LooksCompressed),
        [0, 0 | COUNT_TAG, 0, ..] if C::VARINTS => Some(Hint::LooksPmixV3),
        [1..=u8::MAX, ..] if C::Plain::IS_V3 => Pmix::detect_mode(bytes).map(|_| Hint::LooksPmix),
        _ => match C::detect_mode(bytes).filter(|&looks| looks != mode)? {
            Mode::Plain => Some(Hint::LooksPlain),
            Mode::Described => Some(Hint::LooksDescribed),
        },
    }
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
