//! The loops over a list's elements. The layout of the element chooses one.
//!
//! | Elements | Loop |
//! |---|---|
//! | Of fixed width | One bounds check for all, and vector instructions |
//! | Dense: they start with many fields of fixed width | One check for those fields, and vector shuffles |
//! | Any others | A plain loop |
//!
//! For a run, the framing is that of the elements' fields. With `each`, it is their own.

use alloc::vec::Vec;
use core::borrow::Borrow;

use super::Spacing;
use crate::error::{Error, ErrorKind, Result, expect_count};
use crate::pack::{Encoder, Pack, pack_inline};
use crate::raw::kernels;
use crate::unpack::{Decoder, Run, Unpack, unpack_inline, unpack_value};
use crate::wire::dialect::Dialect;
use crate::wire::framing::{Framing, with_inner_framing};
use crate::wire::mode::StaticMode;

/// Writes `count` elements that are not laid out by column.
#[inline(always)]
pub(crate) fn pack_elements<
    T: Pack<D> + ?Sized,
    S: Spacing,
    D: Dialect,
    E: Encoder<D>,
    F: Framing,
>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    framing: F,
) -> Result<()> {
    if const { !S::EACH } {
        T::begin_run(out, count, framing)?;
    }
    if const { !S::EACH && T::LAYOUT.stride(E::Mode::MODE, F::FRAME).is_some() } {
        let written = out.put_each(
            count,
            #[inline(always)]
            || const { T::LAYOUT.each(E::Mode::MODE, F::FRAME).least },
            items,
            #[inline(always)]
            move |out, item| item.borrow().pack_next(out, framing),
        )?;
        expect_count(count, written)
    } else if const { T::LAYOUT.is_dense(E::Mode::MODE, F::FRAME) } {
        out.widely(
            count,
            #[inline(always)]
            move |out| pack_loop::<T, S, D, _, F>(out, count, items, framing),
        )
    } else {
        pack_loop::<T, S, D, E, F>(out, count, items, framing)
    }
}

#[inline(always)]
fn pack_loop<T: Pack<D> + ?Sized, S: Spacing, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    framing: F,
) -> Result<()> {
    let mut index = 0;
    for item in items {
        let (item, start): (&T, _) = (item.borrow(), out.position());
        if const { T::LAYOUT.is_dense(E::Mode::MODE, F::FRAME) } {
            kernels::prefetch_past(item);
            kernels::prefetch_past(out.cursor().written().as_ptr_range().end);
        }
        out.cursor().forget_room();
        let written = if const { S::EACH } {
            pack_inline(out, item, framing)
        } else {
            item.pack_next(out, framing)
        };
        if let Err(error) = written {
            return Err(error.in_element(index));
        }
        if const { S::TO_THE_END } && out.position() == start {
            return Err(Error::from(ErrorKind::NoBytes).in_element(index));
        }
        index += 1;
    }
    expect_count(count, index)
}

/// Writes `count` elements that can be visited only once. The framing is their own.
#[inline(always)]
pub(crate) fn stream<T: Pack<D>, S: Spacing, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    framing: impl Framing,
) -> Result<()> {
    if const { S::EACH } {
        return pack_elements::<T, S, D, E, _>(out, count, items, framing);
    }
    with_inner_framing!(T::LAYOUT, framing, inner => if const { T::LAYOUT.by_column } {
        let items: Vec<_> = items.collect();
        expect_count(count, items.len())?;
        T::pack_run(out, count, items.iter().map(Borrow::borrow), inner)
    } else {
        pack_elements::<T, S, D, E, _>(out, count, items, inner)
    })
}

/// Reads `count` elements, and appends what `keep` makes of each to a vector that has room. A view
/// keeps `()`.
#[inline(always)]
pub(crate) fn unpack_elements<
    'de,
    T: Unpack<'de, D>,
    K,
    S: Spacing,
    D: Dialect,
    R: Decoder<'de, D>,
    F: Framing,
>(
    input: &mut R,
    count: usize,
    framing: F,
    into: &mut Vec<K>,
    keep: impl Fn(T) -> K,
) -> Result<()> {
    let run = if const { S::EACH } {
        Run::new(count)
    } else {
        T::open_run(input, count, framing)?
    };
    if const {
        let is_fixed = !S::EACH && T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_some();
        size_of::<K>() > 0 && (is_fixed || T::LAYOUT.is_dense(R::Mode::MODE, F::FRAME))
    } {
        input.widely(
            count,
            #[inline(always)]
            move |input| unpack_loop::<T, K, S, D, _, F>(input, run, framing, into, keep),
        )
    } else {
        unpack_loop::<T, K, S, D, R, F>(input, run, framing, into, keep)
    }
}

#[inline(always)]
fn unpack_loop<
    'de,
    T: Unpack<'de, D>,
    K,
    S: Spacing,
    D: Dialect,
    R: Decoder<'de, D>,
    F: Framing,
>(
    input: &mut R,
    mut run: Run,
    framing: F,
    into: &mut Vec<K>,
    keep: impl Fn(T) -> K,
) -> Result<()> {
    if const { !S::EACH && T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_some() } {
        // Each value is read from a slice of constant length, so its bounds checks vanish.
        let width = const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least };
        let (cells, after) = (input.take(run.count.saturating_mul(width))?, input.rest());
        kernels::fill(
            into,
            cells.chunks_exact(width).enumerate(),
            #[inline(always)]
            |(index, cell)| {
                input.seek(cell);
                kept(T::unpack_next(input, &mut run, framing), index, &keep)
            },
        )?;
        input.seek(after);
        return Ok(());
    }
    kernels::fill_by_index(
        into,
        run.count,
        #[inline(always)]
        |index| {
            // Past this test, the leading fields need none of their own.
            if const { T::LAYOUT.is_dense(R::Mode::MODE, F::FRAME) && !T::LAYOUT.by_column }
                && input.rest().len() < const { least_width::<T, S, D, R, F>() }
            {
                return Err(cut_element::<T, S, D, F>(input, run).in_element(index));
            }
            let element = if const { S::EACH } {
                unpack_inline(input, framing)
            } else {
                T::unpack_next(input, &mut run, framing)
            };
            kept(element, index, &keep)
        },
    )
}

#[inline(always)]
fn kept<T, K>(element: Result<T>, index: usize, keep: &impl Fn(T) -> K) -> Result<K> {
    match element {
        Ok(element) => Ok(keep(element)),
        Err(error) => Err(error.in_element(index)),
    }
}

/// The fewest bytes that an element can have.
pub(crate) const fn least_width<
    'de,
    T: Unpack<'de, D>,
    S: Spacing,
    D: Dialect,
    R: Decoder<'de, D>,
    F: Framing,
>() -> usize {
    if S::EACH {
        T::LAYOUT.one(R::Mode::MODE, F::FRAME).least
    } else {
        T::LAYOUT.each(R::Mode::MODE, F::FRAME).least
    }
}

/// Reads an element that there are too few bytes for, to learn which of its fields is cut.
#[inline(always)]
fn cut_element<'de, T: Unpack<'de, D>, S: Spacing, D: Dialect, F: Framing>(
    input: &mut impl Decoder<'de, D>,
    mut run: Run,
) -> Error {
    let rest = input.rest();
    let read = if const { S::EACH || T::LAYOUT.id.is_none() } {
        unpack_value::<T, D, _, F>(input, F::NEW)
    } else {
        input.apart(move |input| T::unpack_next(input, &mut run, F::NEW))
    };
    match read {
        Err(error) => error,
        Ok(_) => input.source().truncated(rest, rest.len() + 1),
    }
}

/// Reads `count` elements, or all to the end, and keeps none. Returns how many there were. The
/// framing is their own.
#[inline(always)]
pub(crate) fn validate<
    'de,
    T: Unpack<'de, D>,
    S: Spacing,
    D: Dialect,
    R: Decoder<'de, D>,
    F: Framing,
>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<usize> {
    if const { S::TO_THE_END } {
        return until_end(input, |input| {
            unpack_value::<T, D, R, F>(input, framing).map(drop)
        });
    }
    input.admit(count, const { least_width::<T, S, D, R, F>() })?;
    let nothing = &mut Vec::new();
    if const { S::EACH } {
        unpack_elements::<T, (), S, D, R, F>(input, count, framing, nothing, drop)?;
    } else {
        with_inner_framing!(T::LAYOUT, framing, inner => unpack_elements::<T, (), S, D, R, _>(input, count, inner, nothing, drop))?;
    }
    Ok(count)
}

/// Calls `read` until the input ends, and returns how often.
pub(crate) fn until_end<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    mut read: impl FnMut(&mut R) -> Result<()>,
) -> Result<usize> {
    let mut count = 0;
    while !input.remaining().is_empty() {
        let at = input.offset();
        input
            .admit(1, 1)
            .and_then(|()| read(input))
            .map_err(|error| error.in_element(count))?;
        if input.offset() == at {
            return Err(endless(at));
        }
        count += 1;
    }
    Ok(count)
}

#[cold]
pub(crate) fn endless(at: usize) -> Error {
    Error::invalid("an element with no bytes cannot repeat to the end").at(at)
}
