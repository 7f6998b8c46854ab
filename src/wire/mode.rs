//! Whether a buffer carries type tags.

use core::fmt;

/// Whether a buffer carries type tags. The mode is not on the wire: both ends must agree on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Mode {
    /// Only counts and values are written. Release builds of the C libraries use this mode.
    #[default]
    Plain,
    /// Type tags are written too, so that unpacking the wrong type is an error. Debug builds of the
    /// C libraries use this mode.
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

/// A mode and a coding as a type. Each `pack` or `unpack` tests the mode once, and the code below
/// it is compiled for that mode.
pub(crate) trait StaticMode: Copy + 'static {
    const MODE: Mode;
    const DESCRIBED: bool = matches!(Self::MODE, Mode::Described);
    /// Whether the coding is `PmixV3`, and not the dialect's default one.
    const IS_V3: bool;
}

macro_rules! static_modes {
    ($($name:ident: $mode:ident, $is_v3:literal;)*) => {$(
        #[derive(Clone, Copy)]
        #[allow(missing_docs, unreachable_pub, reason = "only `Plain` is named by generated code")]
        pub struct $name;

        impl StaticMode for $name {
            const MODE: Mode = Mode::$mode;
            const IS_V3: bool = $is_v3;
        }
    )*};
}

static_modes! {
    Plain: Plain, false;
    Described: Described, false;
    PlainV3: Plain, true;
    DescribedV3: Described, true;
}

/// Evaluates `$body` with `$M<C>` standing for the run-time `$mode` in the coding `C`.
macro_rules! with_static_mode {
    ($mode:expr, $M:ident => $body:expr) => {
        match $mode {
            $crate::wire::mode::Mode::Plain => {
                type $M<C> = <C as $crate::wire::coding::Rules>::Plain;
                $body
            }
            $crate::wire::mode::Mode::Described => {
                type $M<C> = <C as $crate::wire::coding::Rules>::Described;
                $body
            }
        }
    };
}
pub(crate) use with_static_mode;

/// Like `with_static_mode`, but the coding is also chosen at run time, by `$is_v3`. `$M` takes no
/// parameter.
macro_rules! with_any_coding {
    (@ $M:ident = $mode:ty, $body:expr) => {{
        type $M = $mode;
        $body
    }};
    ($D:ty, $is_v3:expr, $mode:expr, $M:ident => $body:expr) => {{
        use $crate::wire::mode::{Described, DescribedV3, Mode, Plain, PlainV3};
        match $mode {
            Mode::Plain if const { <$D>::VARINTS } && $is_v3 => with_any_coding!(@ $M = PlainV3, $body),
            Mode::Described if const { <$D>::VARINTS } && $is_v3 => with_any_coding!(@ $M = DescribedV3, $body),
            Mode::Plain => with_any_coding!(@ $M = Plain, $body),
            Mode::Described => with_any_coding!(@ $M = Described, $body),
        }
    }};
}
pub(crate) use with_any_coding;
