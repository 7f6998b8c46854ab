//! Whether a buffer carries type tags.

use core::fmt;

/// Whether a buffer carries type tags. The mode is not on the wire: both ends must agree on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Mode {
    /// Counts and values only. Release builds of the C libraries write this.
    #[default]
    Plain,
    /// Type tags too, so that a wrong type is noticed. Debug builds of the C libraries write this.
    Described,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Plain => "plain",
            Self::Described => "described",
        })
    }
}

/// A mode as a type, so that it is tested once a call and compiled in below that.
pub(crate) trait StaticMode: Copy + 'static {
    const MODE: Mode;
    const DESCRIBED: bool = matches!(Self::MODE, Mode::Described);
}

#[derive(Clone, Copy)]
pub(crate) struct Plain;

#[derive(Clone, Copy)]
pub(crate) struct Described;

impl StaticMode for Plain {
    const MODE: Mode = Mode::Plain;
}

impl StaticMode for Described {
    const MODE: Mode = Mode::Described;
}

/// Evaluates `$body` with the type `$M` standing for the run-time `$mode`.
macro_rules! with_static_mode {
    ($mode:expr, $M:ident => $body:expr) => {
        match $mode {
            $crate::wire::mode::Mode::Plain => {
                type $M = $crate::wire::mode::Plain;
                $body
            }
            $crate::wire::mode::Mode::Described => {
                type $M = $crate::wire::mode::Described;
                $body
            }
        }
    };
}
pub(crate) use with_static_mode;
