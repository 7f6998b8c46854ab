//! Fields that may be absent: `none`, `trailing` and `when`.

use crate::error::{Error, ErrorKind, Result};
use crate::traits::pack::Encoder;
use crate::traits::watch::rehearse;
use crate::wire::coding::Dialect;
use crate::wire::end::Expectation;

/// Returns the value to send for an option with the `none` rule.
#[inline]
pub fn or_reserved<'a, T: PartialEq>(value: &'a Option<T>, none: &'a T) -> Result<&'a T> {
    let sent = value.as_ref().unwrap_or(none);
    // NaN does not equal itself, so `None` can be misread too.
    if (sent == none) == value.is_none() {
        Ok(sent)
    } else {
        Err(misread_option(value.is_some()))
    }
}

/// The error for an option with `none` whose `Some` would be read as `None`, or the reverse.
#[cold]
pub(super) fn misread_option(is_some: bool) -> Error {
    if is_some {
        ErrorKind::Reserved.into()
    } else {
        Error::invalid("the value reserved for None does not arrive equal to itself")
    }
}

/// The reverse of [`or_reserved`].
#[inline]
pub fn unless_reserved<T: PartialEq>(value: T, none: T) -> Option<T> {
    (value != none).then_some(value)
}

/// Records whether bytes have to follow a `trailing` option, which is how a reader tells `Some`
/// from `None`.
#[inline(always)]
pub fn trailing<D: Dialect>(out: &mut impl Encoder<D>, is_some: bool) -> Result<()> {
    out.expect(if is_some {
        Expectation::MoreBytes
    } else {
        Expectation::End
    })
}

/// The value of an option whose condition holds.
#[inline]
pub fn present<T>(value: &Option<T>) -> Result<&T> {
    value.as_ref().ok_or_else(|| ErrorKind::Missing.into())
}

/// Checks that an option or a list whose condition is false is empty, as the reader's will be.
#[inline]
pub fn omit(is_empty: bool) -> Result<()> {
    if is_empty {
        Ok(())
    } else {
        Err(ErrorKind::WouldDrop.into())
    }
}

/// Like [`omit`] for any other type, which has to equal its default.
#[inline]
pub fn omit_default<T: Default + PartialEq>(value: &T) -> Result<()> {
    omit(*value == T::default())
}

/// Like [`omit_default`], for a type whose equal values may differ, as -0.0 does from 0.0. The value
/// also has to have the default's bytes, or like it have none because `write` refuses it.
pub fn omit_same_bytes<T: Default + PartialEq, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    value: &T,
    write: impl Fn(&mut E, &T) -> Result<()>,
) -> Result<()> {
    omit_default(value)?;
    // It may still differ in what is never sent.
    out.note_loss(|| true);
    let mut bytes_of = |value: &T| rehearse(out, |out| write(out, value)).ok();
    omit(bytes_of(value) == bytes_of(&T::default()))
}
