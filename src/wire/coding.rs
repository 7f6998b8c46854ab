//! The ways to spell the types of a dialect in bytes.

use core::fmt::Debug;
use core::hash::Hash;

use super::dialect::{COUNT_TAG, Dialect, Family, Pmix};
use super::mode::{Described, DescribedV3, Mode, Plain, PlainV3, StaticMode};
use crate::error::Hint;

/// How a buffer spells the types of a [`Dialect`]. Each dialect is its own usual coding, and
/// [`PmixV3`] is a second one for [`Pmix`]. The trait is sealed.
///
/// [`Pack`](crate::Pack) and [`Unpack`](crate::Unpack) are implemented for a dialect, and then serve
/// all of its codings. A program compiles only those that it names.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Coding: Modes + Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    /// The dialect whose types it spells.
    type Dialect: Dialect;

    /// Its name in lower case: `opal`, `pmix` or `pmix-v3`.
    fn name() -> &'static str {
        name_of::<Self::Dialect, Self::Plain>()
    }

    /// Judges the mode of a buffer from its first bytes. A buffer that starts with no count, or is
    /// empty, has none.
    fn mode_of(bytes: &[u8]) -> Option<Mode>;
}

/// The buffers of libpmix 2.1 to 3.2 (bfrops v3), which Open MPI 3.1 and 4 bundle: the types of
/// [`Pmix`], with big-endian integers of fixed width.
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

pub(crate) const fn name_of<D: Dialect, M: StaticMode>() -> &'static str {
    if M::IS_V3 { "pmix-v3" } else { D::NAME }
}

/// Stands for a coding in stored bytes, and so never changes.
pub(crate) const fn code_of<D: Dialect, M: StaticMode>() -> u8 {
    if M::IS_V3 { 3 } else { D::CODE }
}

/// What an input that failed to unpack in `mode` appears to be.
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
