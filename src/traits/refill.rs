//! Reading a value into an old one, whose storage it takes over.
//!
//! A refill may leave its place half overwritten, and its error says little. Whoever starts one
//! drops the value after an error, and reads the bytes afresh. So a refill may fail where unpacking
//! would not. If it succeeds, it has the value of unpacking, and has counted the same against the
//! limits.

use core::mem::needs_drop;

use super::unpack::{Decoder, Run, Unpack, take_prefix, unpack_value};
use crate::error::{Error, ErrorKind, Result};
use crate::wire::coding::Dialect;
use crate::wire::framing::{Framing, with_inner_framing};
use crate::wire::header::Prefix;
use crate::wire::mode::StaticMode;
use crate::wire::stack::{Need, is_large, with_room};

/// Whether an old `T` is refilled. It is simply replaced if it has no storage, or goes by column.
pub(crate) const fn is_refilled<'de, T: Unpack<'de, D>, D: Dialect>() -> bool {
    (needs_drop::<T>() || is_large::<T>()) && !T::LAYOUT.by_column
}

/// Reads one value with its framing into `place`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn refill_value<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    place: &mut T,
    framing: F,
) -> Result<()> {
    if const { !is_refilled::<T, D>() } {
        unpack_value(input, framing).map(|value| *place = value)
    } else if const { is_large::<T>() } {
        with_room(
            input,
            const { Need::of_field::<T>(T::LAYOUT.rules) },
            |input| refill_inline(input, place, framing),
        )
    } else if const { T::LAYOUT.is_inlined(R::Mode::MODE, F::FRAME) } {
        refill_inline(input, place, framing)
    } else {
        input.apart(
            #[inline(always)]
            move |input| refill_inline(input, place, framing),
        )
    }
}

#[cold]
pub(crate) fn discard(_: Error) -> bool {
    false
}

/// Ends a chain of calls of `Unpack::refills`.
#[inline(always)]
pub fn refilled(has_succeeded: bool) -> Result<()> {
    if has_succeeded {
        Ok(())
    } else {
        Err(ErrorKind::End.into())
    }
}

#[inline(always)]
pub(crate) fn refill_inline<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    place: &mut T,
    framing: F,
) -> Result<()> {
    if const { Prefix::of::<D, R::Mode>(T::LAYOUT.id, F::FRAME).len > 0 } {
        take_prefix::<T, D, R, F>(input)?;
    }
    with_inner_framing!(T::LAYOUT, framing, inner => {
        let run = &mut T::open_run(input, 1, inner)?;
        place.refill(input, run, inner)
    })
}

/// Reads the next value of an open run into `place`.
#[inline(always)]
pub fn framed_refill<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    place: &mut T,
    run: &mut Run,
    framing: F,
) -> Result<()> {
    with_inner_framing!(T::LAYOUT, framing, inner => place.refill(input, run, inner))
}

/// Drops what `place` holds, for the next value of an open run.
#[inline(always)]
pub fn replace<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    place: &mut T,
    run: &mut Run,
    framing: F,
) -> Result<()> {
    T::unpack_next(input, run, framing).map(|value| *place = value)
}

/// Goes back to `start`, and replaces an enum whose variant has changed.
#[inline(always)]
pub fn replace_variant<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    place: &mut T,
    start: &'de [u8],
    framing: F,
) -> Result<()> {
    input.seek(start);
    input.apart(move |input| replace(input, place, &mut Run::new(1), framing))
}
