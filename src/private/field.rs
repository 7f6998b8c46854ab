//! Helpers for one field: error paths, checks, flags, counts and nested buffers.

use crate::error::{Error, Result};
use crate::traits::pack::{Encoder, Pack, pack_value};
use crate::traits::unpack::{Decoder, Unpack, unpack_field, unpack_value};
use crate::wire::blob::{Blob, Envelope};
use crate::wire::coding::Dialect;
use crate::wire::coding::require_variant;
use crate::wire::framing::Framing;
use crate::wire::int::{Integer, fit, length};
use crate::wire::mode::StaticMode;

/// Puts a field's name in the path of an error.
#[inline]
pub fn named<T>(result: Result<T>, name: &'static str) -> Result<T> {
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.in_field(name)),
    }
}

/// Like [`named`], and also sets the error's offset to `at`, where the field starts.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn located<T>(result: Result<T>, name: &'static str, at: usize) -> Result<T> {
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(locate(error, name, at)),
    }
}

#[cold]
#[inline(never)]
fn locate(error: Error, name: &'static str, at: usize) -> Error {
    error.at(at).in_field(name)
}

/// Puts a variant's name in the path of an error in its fields. In a debug build, the closure also
/// keeps the temporaries of all the variants from sharing one huge stack frame.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn in_variant<T>(name: &'static str, fields: impl FnOnce() -> Result<T>) -> Result<T> {
    named(fields(), name)
}

/// Reads a variant that only wraps a value. Like [`in_variant`], it has its own debug stack frame.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unpack_variant<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, E>(
    input: &mut R,
    framing: impl Framing,
    name: &'static str,
    variant: impl FnOnce(T) -> E,
) -> Result<E> {
    unpack_field(input, framing, name).map(variant)
}

/// Runs a user's check. Passing a closure through here lets Rust infer its argument type.
#[inline(always)]
pub fn check<T: ?Sized>(value: &T, check: impl FnOnce(&T) -> Result<()>) -> Result<()> {
    check(value)
}

/// Writes a flag or a discriminant.
#[inline(always)]
pub fn pack_number<C: Integer + Pack<D>, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    number: i128,
    framing: impl Framing,
) -> Result<()> {
    if const { E::Mode::IS_V3 } {
        require_variant::<E::Mode>(C::LAYOUT.id, number)?;
    }
    pack_value(out, &fit::<C>(number)?, framing)
}

/// Reads a flag or a discriminant.
#[inline(always)]
pub fn unpack_number<'de, C: Integer + Unpack<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<i128> {
    Ok(unpack_value::<C, D, _, _>(input, framing)?.to_i128())
}

/// One step in the expression of a `count_from` rule.
#[inline(always)]
pub fn calculate(
    left: Option<i128>,
    operation: fn(i128, i128) -> Option<i128>,
    right: Option<i128>,
) -> Option<i128> {
    operation(left?, right?)
}

/// A cast in the expression of a `count_from` rule, which must not change the number.
#[inline(always)]
pub fn cast(number: Option<i128>, cast: fn(i128) -> i128) -> Option<i128> {
    number.filter(|&number| cast(number) == number)
}

/// Turns the result of a `count_from` expression into a length.
#[inline(always)]
pub fn computed_count(count: Option<i128>) -> Result<usize> {
    length(count.ok_or_else(|| {
        Error::invalid(
            "the count overflows, divides by zero, or does not fit the type that it is cast to",
        )
    })?)
}

/// The `nested` rule: writes what `contents` writes inside an `N`.
#[inline]
pub fn pack_nested<N: Envelope<D>, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    _: F,
    contents: impl FnOnce(&mut E) -> Result<()>,
) -> Result<()> {
    N::BLOB.enclose(out, F::FRAME, contents)
}

/// Reads a field with the `nested` rule. It is an error if `contents` leaves bytes unread.
#[inline]
pub fn unpack_nested<'de, N: Envelope<D>, T, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    _: F,
    contents: impl FnOnce(&mut R) -> Result<T>,
) -> Result<T> {
    N::BLOB.disclose(input, F::FRAME, |input| {
        contents(input).and_then(|value| input.finish().map(|()| value))
    })
}

/// Writes the fields of an extensible type inside a byte object.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pack_extensible<D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    _: F,
    fields: impl FnOnce(&mut E) -> Result<()>,
) -> Result<()> {
    const { Blob::byte_object::<D>() }.enclose(out, F::FRAME, fields)
}

/// Reads the fields of an extensible type from their byte object, and skips any that a newer
/// program added.
#[inline]
pub fn unpack_extensible<'de, T, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    _: F,
    fields: impl FnOnce(&mut R) -> Result<T>,
) -> Result<T> {
    const { Blob::byte_object::<D>() }.disclose(input, F::FRAME, fields)
}
