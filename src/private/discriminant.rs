//! The numbers in front of variants.

use crate::error::{Error, ErrorKind, Result};

/// Wraps the `id` of a variant, to convert it to `i128`. Trait methods cannot be called in a
/// constant, so each type that an id can have gets an inherent `number`.
pub struct Constant<T>(pub T);

macro_rules! constants {
    ($($int:ty)*) => {$(
        impl Constant<$int> {
            /// The number.
            pub const fn number(self) -> i128 {
                self.0 as i128
            }
        }
    )*};
}
constants!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

/// Whether no earlier number equals the one at `index`.
pub const fn is_first(numbers: &[i128], index: usize) -> bool {
    let mut earlier = 0;
    while numbers[earlier] != numbers[index] {
        earlier += 1;
    }
    earlier == index
}

/// The error for a discriminant that the enum does not have.
#[cold]
pub fn unknown_variant(of: &'static str, found: i128, at: usize) -> Error {
    ErrorKind::UnknownVariant { of, found }.at(at)
}

/// Returns the error for packing a variant with `skip`, typed as the discriminant that it replaces.
#[cold]
pub fn never_sent(name: &'static str) -> Result<i128> {
    Err(Error::from(ErrorKind::NeverSent).in_field(name))
}
