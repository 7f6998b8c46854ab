//! How much is written in front of a value.

/// What is written in front of a value: [`Bare`], [`Tagged`] or [`Call`]. The trait is sealed.
///
/// A type with no id writes nothing in front of itself, and passes the framing on to its fields.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Framing: StaticFraming + Copy {}

/// The framing that writes nothing in front of a value.
#[derive(Clone, Copy, Debug)]
pub struct Bare;

/// The framing that writes a value's type tag in a described DSS buffer. In other buffers it is the
/// same as [`Bare`].
#[derive(Clone, Copy, Debug)]
pub struct Tagged;

/// The framing of C's `opal_dss.pack`: a count, then the values. In a described buffer, the count
/// and the values each have a type tag in front.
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

/// An internal framing in which a 32-bit number writes its count of 1 and itself with one 64-bit
/// store. That halves the stores of a message, and lets a run of messages become vector code.
#[derive(Clone, Copy)]
pub(crate) struct WithCount;

impl Framing for WithCount {}

impl StaticFraming for WithCount {
    const FRAME: Frame = Frame::Tagged;
    const NEW: Self = Self;
    const WRITES_COUNT: bool = true;
}

/// Evaluates `$body` with `$inner` as the framing for the fields of a type with this layout:
/// `Tagged` if the type has an id, and otherwise `$framing`.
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
