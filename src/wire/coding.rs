//! Codings: different ways to write the types of one dialect.

use core::fmt::Debug;
use core::hash::Hash;

use super::dialect::{COUNT_TAG, Dialect, Family, Pmix, named};
use super::mode::{Described, DescribedV3, Mode, Plain, PlainV3, StaticMode};
use crate::error::{ErrorKind, Hint, Result};
use crate::type_id::TypeId;

/// A way to write the types of a [`Dialect`] as bytes. Each dialect is its own default coding, and
/// [`PmixV3`] is a second coding for [`Pmix`]. The trait is sealed.
///
/// An impl of [`Pack`](crate::Pack) or [`Unpack`](crate::Unpack) for a dialect works in all of that
/// dialect's codings. A program compiles only the codings that it names.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Coding: Modes + Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    /// The dialect whose types this coding writes.
    type Dialect: Dialect;

    /// Returns the coding's name: `opal`, `pmix` or `pmix-v3`.
    fn name() -> &'static str {
        name_of::<Self::Dialect, Self::Plain>()
    }

    /// Guesses the mode of a buffer from its first bytes. Returns `None` if it is empty, or does
    /// not start as a call does.
    fn mode_of(bytes: &[u8]) -> Option<Mode>;
}

/// The coding of libpmix 2.1 to 3.2, which Open MPI 3.1 and 4 bundle. It has the types of [`Pmix`],
/// but its integers are big-endian and of fixed width. libpmix calls it bfrops v3.
///
/// Its types end at id 46. Packing a later one is the error [`ErrorKind::NotInCoding`].
///
/// ```
/// use opal_dss::pmix::Proc;
/// use opal_dss::{Buffer, Mode, Pmix, PmixV3};
///
/// let mut buffer: Buffer<Pmix, PmixV3> = Buffer::new(PmixV3, Mode::Plain);
/// buffer.pack(&Proc::new("a", 300))?;
/// assert_eq!(buffer.as_bytes(), b"\0\0\0\x01\0\0\0\x02a\0\0\0\x01\x2c");
/// assert_eq!(buffer.unpack::<Proc>()?.rank.0, 300);
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PmixV3;

/// The two modes of a coding, as the types that an encoder and a decoder are compiled for.
pub(crate) trait Modes {
    type Plain: StaticMode;
    type Described: StaticMode;
}

impl<D: Dialect> Modes for D {
    type Plain = Plain;
    type Described = Described;
}

impl<D: Dialect> Coding for D {
    type Dialect = D;

    fn mode_of(bytes: &[u8]) -> Option<Mode> {
        D::detect_mode(bytes)
    }
}

impl Modes for PmixV3 {
    type Plain = PlainV3;
    type Described = DescribedV3;
}

impl Coding for PmixV3 {
    type Dialect = Pmix;

    fn mode_of(bytes: &[u8]) -> Option<Mode> {
        match *bytes {
            [0, COUNT_TAG, ..] => Some(Mode::Described),
            [0, ..] => Some(Mode::Plain),
            _ => None,
        }
    }
}

/// Whether integers of 16 bits and more are varints rather than big-endian.
pub(crate) const fn has_varints<D: Dialect, M: StaticMode>() -> bool {
    D::VARINTS && !M::IS_V3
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

pub(crate) const fn name_of<D: Dialect, M: StaticMode>() -> &'static str {
    if M::IS_V3 { "pmix-v3" } else { D::NAME }
}

/// The number of a coding in sealed buffers. It is stored, so it must never change.
pub(crate) const fn code_of<D: Dialect, M: StaticMode>() -> u8 {
    if M::IS_V3 { 3 } else { D::CODE }
}

/// Guesses from its first bytes why an input failed to unpack in `mode`.
#[cold]
pub(crate) fn diagnose<C: Coding>(bytes: &[u8], mode: Mode) -> Option<Hint> {
    let is_pmix = <C::Dialect as super::dialect::Rules>::FAMILY == Family::Pmix;
    match *bytes {
        [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Some(Hint::LooksCompressed),
        [0, 0 | COUNT_TAG, 0, ..] if is_pmix && !C::Plain::IS_V3 => Some(Hint::LooksPmixV3),
        [1..=u8::MAX, ..] if C::Plain::IS_V3 => Pmix::detect_mode(bytes).map(|_| Hint::LooksPmix),
        _ => match C::mode_of(bytes).filter(|&looks| looks != mode)? {
            Mode::Plain => Some(Hint::LooksPlain),
            Mode::Described => Some(Hint::LooksDescribed),
        },
    }
}
