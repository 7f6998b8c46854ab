//! The rules that send a value as another type.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt::{Display, Write};
use core::str::FromStr;

use crate::error::{Error, Result};
use crate::traits::pack::Encoder;
use crate::types::Exact;
use crate::wire::coding::Dialect;
use crate::wire::int::{Integer, fit};

/// Converts an integer for the `as` rule, and fails if it does not fit.
#[inline]
pub fn checked<A: Integer, B: Integer>(value: A) -> Result<B> {
    fit(value.to_i128())
}

/// Reinterprets an integer for the `bits` rule.
#[inline]
pub fn same_bits<A: Integer, B: Integer>(value: A) -> Result<B> {
    const {
        assert!(
            A::BITS == B::BITS,
            "`bits` needs two types of the same width; `as` converts with a check"
        )
    };
    Ok(B::wrapping_from(value.to_i128()))
}

/// Adapts [`checked`] or [`same_bits`] to take a reference, as conversions for packing do.
#[inline]
pub fn by_reference<A: Copy, B>(convert: impl Fn(A) -> Result<B>) -> impl Fn(&A) -> Result<B> {
    move |value| convert(*value)
}

/// Returns the conversion that packs a field with the `mask` rule.
#[inline]
pub fn masked<T: Integer>(mask: T) -> impl Fn(&T) -> Result<T> {
    move |value| Ok(T::wrapping_from(value.to_i128() & mask.to_i128()))
}

/// Returns the conversion that unpacks a field with `mask`. If the mask has one bit, any number but
/// 0 reads as that bit, as it does in C.
#[inline]
pub fn unmasked<T: Integer>(mask: T) -> impl Fn(T) -> Result<T> {
    move |value| {
        // The shift drops the copies of a sign bit.
        if (mask.to_i128() << (i128::BITS - T::BITS)).count_ones() == 1 && value.to_i128() != 0 {
            Ok(mask)
        } else {
            masked(mask)(&value)
        }
    }
}

/// Records the loss of any bits outside the mask.
#[inline(always)]
pub fn note_masked<T: Integer, D: Dialect>(out: &mut impl Encoder<D>, values: &[T], mask: T) {
    out.note_loss(|| {
        values
            .iter()
            .any(|value| value.to_i128() & !mask.to_i128() != 0)
    });
}

/// A float whose IEEE 754 bits are a `B`.
#[diagnostic::on_unimplemented(
    message = "`exact` is for `f32` and `f64`, alone or in options, lists, arrays, tuples and maps",
    label = "`{Self}` is none of those",
    note = "for a type of your own, put `#[dss(exact)]` where it is declared; for a type alias of a container, spell the type out"
)]
pub trait ExactFloat<B>: Sized {
    /// The conversions to the bits and back.
    const CONVERSIONS: Conversions<Self, B>;
}

/// A function to the wire, and one from it.
pub type Conversions<T, B> = (fn(&T) -> Result<B>, fn(B) -> Result<T>);

/// Returns the conversions for the `exact` rule.
#[inline(always)]
pub fn exact<T: ExactFloat<B>, B>() -> Conversions<T, B> {
    T::CONVERSIONS
}

/// Selects `f32` or `f64` by size, which works even if the type has an alias.
pub struct IsSingle<const IS_SINGLE: bool>;

/// The types that the `exact` rule uses for a float.
pub trait Precision {
    /// The integer of the same width.
    type Bits;
    /// The type whose schema describes those bits as a float.
    type Exact;
}

/// What `none` can be for an exact float whose bits are a `B`: a float, or those bits.
#[diagnostic::on_unimplemented(
    message = "`none` has to be a float of the field's type, or its bits"
)]
pub trait ReservedBits<B> {
    /// Returns the bits.
    fn bits(self) -> B;
}

macro_rules! exact {
    ($($float:ty, $bits:ty, $is_single:literal;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ExactFloat<$bits> for $float {
            const CONVERSIONS: Conversions<Self, $bits> = (|float| Ok(float.to_bits()), |bits| Ok(Self::from_bits(bits)));
        }

        impl ReservedBits<$bits> for $float {
            #[inline(always)]
            fn bits(self) -> $bits {
                self.to_bits()
            }
        }

        impl ReservedBits<$bits> for $bits {
            #[inline(always)]
            fn bits(self) -> $bits {
                self
            }
        }

        impl Precision for IsSingle<$is_single> {
            type Bits = $bits;
            type Exact = Exact<$float>;
        }
    )*};
}
exact!(f32, u32, true; f64, u64, false;);

/// Converts a clone, for the `into` rule.
#[inline]
pub fn clone_into<T: Clone + TryInto<W, Error: Display>, W>(value: &T) -> Result<W> {
    try_into(value.clone())
}

/// Like [`clone_into`], for `into` with `try_from`. It also fails if the reader's `try_from` would.
#[inline]
pub fn clone_into_reversibly<
    T: Clone + TryInto<W, Error: Display>,
    W: TryInto<T, Error: Display>,
>(
    value: &T,
) -> Result<W> {
    try_into::<W, T>(clone_into(value)?)?;
    clone_into(value)
}

/// Converts an unpacked value, for the `from` and `try_from` rules.
#[inline]
pub fn try_into<A: TryInto<B, Error: Display>, B>(value: A) -> Result<B> {
    value.try_into().map_err(Error::invalid)
}

/// Formats a value for the `string` rule, and fails if a reader could not parse the text.
pub fn display<T: Display + FromStr<Err: Display>>(value: &T) -> Result<String> {
    let mut text = String::new();
    write!(text, "{value}").map_err(Error::invalid)?;
    text.parse::<T>().map_err(Error::invalid)?;
    Ok(text)
}

/// Parses a value for the `string` rule.
pub fn parse<T: FromStr<Err: Display>>(text: String) -> Result<T> {
    text.parse().map_err(Error::invalid)
}

/// Fills a `Cow` that cannot borrow from the input.
#[inline]
pub fn owned_cow(text: String) -> Result<Cow<'static, str>> {
    Ok(Cow::Owned(text))
}
