//! How much is written in front of a value.

/// How much is written in front of a value: [`Bare`], [`Tagged`] or [`Call`]. The trait is sealed.
///
/// A type with no id has nothing to put in front, and hands the framing on to its fields.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Framing: StaticFraming + Copy {}

/// The value alone.
#[derive(Clone, Copy, Debug)]
pub struct Bare;

/// The value after its type tag, in a described DSS buffer. Elsewhere it is the same as [`Bare`].
#[derive(Clone, Copy, Debug)]
pub struct Tagged;

/// A whole pack call: a count and the values, each after a tag if the buffer is described.
#[derive(Clone, Copy, Debug)]
pub struct Call;

/// A framing as a value, for layouts and schemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// [`Bare`].
    Bare,
    /// [`Tagged`].
    Tagged,
    /// [`Call`].
    Call,
}

pub(crate) trait StaticFraming {
    const FRAME: Frame;
    const NEW: Self;
    const WRITES_COUNT: bool = false;
}

macro_rules! framings {
    ($($name:ident)*) => {$(
        impl Framing for $name {}

        impl StaticFraming for $name {
            const FRAME: Frame = Frame::$name;
            const NEW: Self = Self;
        }
    )*};
}
framings!(Bare Tagged Call);

/// Tells a number to write its own count. That halves the stores of a message, and lets a run of
/// them become vector code.
#[derive(Clone, Copy)]
pub(crate) struct WithCount;

impl Framing for WithCount {}

impl StaticFraming for WithCount {
    const FRAME: Frame = Frame::Tagged;
    const NEW: Self = Self;
    const WRITES_COUNT: bool = true;
}

/// Evaluates `$body` with `$inner` as the framing for the fields of a type with this layout: tagged
/// under an id, and otherwise that of the type itself.
macro_rules! with_inner_framing {
    ($layout:expr, $framing:expr, $inner:ident => $body:expr) => {
        if const { $layout.id.is_some() } {
            let $inner = $crate::wire::framing::Tagged;
            $body
        } else {
            let $inner = $framing;
            $body
        }
    };
}
pub(crate) use with_inner_framing;
