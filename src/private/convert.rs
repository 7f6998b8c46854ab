//! The rules that send a value as another type: `as`, `bits`, `mask` and `exact`.

use alloc::string::{String, ToString};
use core::fmt::Display;

use crate::error::Result;
use crate::pack::Encoder;
use crate::wire::dialect::Dialect;
use crate::wire::int::{Integer, fit};

/// The `as` rule.
#[inline]
pub fn checked<A: Integer, B: Integer>(value: A) -> Result<B> {
    fit(value.to_i128())
}

/// The `bits` rule.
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

/// Makes either of those take a reference, as a conversion to the wire does.
#[inline]
pub fn by_reference<A: Copy, B>(convert: impl Fn(A) -> Result<B>) -> impl Fn(&A) -> Result<B> {
    move |value| convert(*value)
}

/// The `mask` rule.
#[inline]
pub fn masked<T: Integer>(mask: T) -> impl Fn(&T) -> Result<T> {
    move |value| Ok(T::wrapping_from(value.to_i128() & mask.to_i128()))
}

/// Under a mask of one bit, any number but 0 reads as that bit, as it does in C.
#[inline]
pub fn unmasked<T: Integer>(mask: T) -> impl Fn(T) -> Result<T> {
    move |value| {
        if mask.to_i128().count_ones() == 1 && value.to_i128() != 0 {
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

/// A float that can be sent as its IEEE 754 bits.
#[diagnostic::on_unimplemented(message = "`exact` needs `f32` or `f64`, not `{Self}`")]
pub trait Exact: Copy {
    /// The integer of the same width.
    type Bits;

    /// The bits.
    fn to_wire(&self) -> Result<Self::Bits>;

    /// The float.
    fn from_wire(bits: Self::Bits) -> Result<Self>;
}

macro_rules! exact {
    ($($float:ty => $bits:ty),*) => {$(
        impl Exact for $float {
            type Bits = $bits;

            #[inline]
            fn to_wire(&self) -> Result<$bits> {
                Ok(self.to_bits())
            }

            #[inline]
            fn from_wire(bits: $bits) -> Result<Self> {
                Ok(Self::from_bits(bits))
            }
        }
    )*};
}
exact!(f32 => u32, f64 => u64);

/// How `T` prints a number, for the `display` rule.
pub fn label_of<T: Integer + Display>(number: i128) -> String {
    T::wrapping_from(number).to_string()
}
