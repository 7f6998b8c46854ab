//! The numbers in front of variants.

use crate::error::{Error, ErrorKind, Result};

/// Whether no earlier number equals the one at `index`.
pub const fn is_first(numbers: &[i128], index: usize) -> bool {
    let mut earlier = 0;
    while numbers[earlier] != numbers[index] {
        earlier += 1;
    }
    earlier == index
}

/// Returns the error for packing a variant with `skip`, typed as the discriminant that it replaces.
#[cold]
pub fn never_sent(name: &'static str) -> Result<i128> {
    Err(Error::from(ErrorKind::NeverSent).in_field(name))
}
