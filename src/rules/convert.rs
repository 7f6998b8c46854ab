//! The rules that send a value as another type: `as`, `bits`, `mask` and `exact`.

use alloc::string::{String, ToString};
use core::fmt::Display;

use crate::error::Result;
use crate::wire::int::{Integer, fit};

#[hot]
pub fn checked<A: Integer, B: Integer>(value: A) -> Result<B> {
    fit(value.to_i128())
}

#[hot]
pub fn same_bits<A: Integer, B: Integer>(value: A) -> Result<B> {
    const {
        assert!(
            A::BITS == B::BITS,
            "`bits` needs two types of the same width; `as` converts with a check"
        )
    };
    Ok(B::wrapping_from(value.to_i128()))
}

#[hot]
pub fn masked<T: Integer>(value: T, mask: T) -> Result<T> {
    Ok(T::wrapping_from(value.to_i128() & mask.to_i128()))
}

/// Under a mask of one bit, any number but 0 reads as that bit, as it does in C.
#[hot]
pub fn unmasked<T: Integer>(value: T, mask: T) -> Result<T> {
    if mask.to_i128().count_ones() == 1 && value.to_i128() != 0 {
        Ok(mask)
    } else {
        masked(value, mask)
    }
}

/// A float that can be sent as its IEEE 754 bits.
#[diagnostic::on_unimplemented(message = "`exact` needs `f32` or `f64`, not `{Self}`")]
pub trait Exact: Copy {
    type Bits;

    fn to_wire(self) -> Result<Self::Bits>;

    fn from_wire(bits: Self::Bits) -> Result<Self>;
}

macro_rules! exact {
    ($($float:ty => $bits:ty),*) => {$(
        impl Exact for $float {
            type Bits = $bits;

            #[hot]
            fn to_wire(self) -> Result<$bits> {
                Ok(self.to_bits())
            }

            #[hot]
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
