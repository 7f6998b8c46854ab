//! The numbers or strings in front of variants.

use crate::error::{Error, ErrorKind, Result};
use crate::traits::unpack::Decoder;
use crate::wire::coding::Dialect;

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
pub fn never_sent<T>(name: &'static str) -> Result<T> {
    Err(Error::from(ErrorKind::NeverSent).in_field(name))
}

/// Checks that a reader will not take the `unknown` variant for one of the `known` ones.
#[inline]
pub fn is_unlisted<T: PartialEq>(discriminant: T, known: &[T]) -> Result<()> {
    if known.contains(&discriminant) {
        return Err(listed_discriminant());
    }
    Ok(())
}

#[cold]
pub(crate) fn listed_discriminant() -> Error {
    Error::invalid("the unknown variant holds the discriminant of a known one")
}

/// Goes back to `start`, so that the `unknown` variant reads its discriminant as a field.
#[inline]
pub fn unread<'de, D: Dialect>(input: &mut impl Decoder<'de, D>, start: &'de [u8]) {
    input.seek(start);
}
