//! Guesses at why an input failed to unpack.

use core::fmt;

/// A guess at why an input failed to unpack, based on its first bytes. See [`Error::hint`](super::Error::hint).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hint {
    /// The buffer was read as plain, but starts as a described buffer does.
    LooksDescribed,
    /// The buffer was read as described, but starts as a plain buffer does.
    LooksPlain,
    /// The input starts as a zlib stream does.
    LooksCompressed,
    /// The buffer was read as [`Pmix`](crate::Pmix), but starts as a [`PmixV3`](crate::PmixV3)
    /// buffer does.
    LooksPmixV3,
    /// The buffer was read as [`PmixV3`](crate::PmixV3), but starts as a [`Pmix`](crate::Pmix)
    /// buffer does.
    LooksPmix,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LooksDescribed => f.write_str(
                "the buffer looks described, as a debug build writes it, but was read as plain",
            ),
            Self::LooksPlain => f.write_str("the buffer looks plain, but was read as described"),
            Self::LooksCompressed => {
                f.write_str("the bytes look like a zlib stream; inflate them first")
            }
            Self::LooksPmixV3 => {
                f.write_str("the buffer looks like libpmix 3's, whose integers have a fixed width")
            }
            Self::LooksPmix => f.write_str(
                "the buffer looks like that of libpmix 4.1 or later, but was read as libpmix 3's",
            ),
        }
    }
}
