//! The loops that read a list's elements.

use alloc::vec::Vec;
use core::convert::identity;
use core::marker::PhantomData;

use super::Spacing;
use crate::error::{Error, Result};
use crate::raw::kernels;
use crate::traits::unpack::{Decoder, Run, Unpack, unpack_inline, unpack_value};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::{Frame, Framing, with_inner_framing};
use crate::wire::mode::{Mode, StaticMode};
use crate::wire::stack::{holding, is_large};

/// Reads elements of type `T` with the spacing `S`. Their layout chooses the loop.
pub(crate) struct ReadLoop<T, S, D>(PhantomData<(T, S, D)>);

impl<'de, T: Unpack<'de, D>, S: Spacing, D: Dialect> ReadLoop<T, S, D> {
    /// Reads `count` elements, or all to the end, into a new vector.
    #[inline(always)]
    pub(crate) fn collect<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Vec<T>> {
        if const { S::TO_THE_END } {
            return Self::collect_to_the_end(input, framing);
        }
        Self::admit::<R, F>(input, count)?;
        let mut items = input.new_vec(count)?;
        Self::append(input, count, framing, &mut items)?;
        Ok(items)
    }

    /// Reads `count` elements into a vector that has room for them.
    #[inline(always)]
    pub(crate) fn append<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
        into: &mut Vec<T>,
    ) -> Result<()> {
        holding!(
            T,
            input,
            if const { S::EACH } {
                Self::rows(input, count, framing, into)
            } else {
                with_inner_framing!(T::LAYOUT, framing, inner => T::unpack_run(input, count, inner, into))
            }
        )
    }

    fn collect_to_the_end(
        input: &mut impl Decoder<'de, D>,
        framing: impl Framing,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        until_end(input, |input, index| {
            grow_at(input, &mut items, index)?;
            holding!(
                T,
                input,
                unpack_value(input, framing).map(|item| items.push(item))
            )
        })?;
        Ok(items)
    }

    /// Like `collect`, but hands each element to `visit`, and returns their number.
    #[inline(always)]
    pub(crate) fn validate<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
        visit: impl Fn(T),
    ) -> Result<usize> {
        if const { S::TO_THE_END } {
            return until_end(input, |input, _| {
                holding!(
                    T,
                    input,
                    unpack_value::<T, D, R, F>(input, framing).map(&visit)
                )
            });
        }
        Self::admit::<R, F>(input, count)?;
        let nothing = &mut Vec::new();
        holding!(
            T,
            input,
            if const { S::EACH } {
                Self::open(input, Run::new(count), framing, nothing, visit)
            } else {
                with_inner_framing!(T::LAYOUT, framing, inner => {
                    let run = T::open_run(input, count, inner)?;
                    Self::open(input, run, inner, nothing, visit)
                })
            }
        )?;
        Ok(count)
    }

    /// Checks a count before anything is allocated for it.
    #[inline(always)]
    pub(crate) fn admit<R: Decoder<'de, D>, F: Framing>(input: &mut R, count: usize) -> Result<()> {
        input.admit(count, const { Self::least_width(R::Mode::MODE, F::FRAME) })
    }

    /// Reads `count` elements that lie one after another into a vector that has room for them. In a
    /// run, `framing` is that of their fields.
    #[inline(always)]
    pub(crate) fn rows<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
        into: &mut Vec<T>,
    ) -> Result<()> {
        let run = if const { S::EACH } {
            Run::new(count)
        } else {
            T::open_run(input, count, framing)?
        };
        if const {
            Self::cell_width(R::Mode::MODE, F::FRAME) > 0
                || T::LAYOUT.is_dense(R::Mode::MODE, F::FRAME)
        } {
            input.widely(
                count,
                #[inline(always)]
                move |input| Self::open(input, run, framing, into, identity),
            )
        } else {
            Self::open(input, run, framing, into, identity)
        }
    }

    /// Reads an open run, and appends what `keep` makes of each element.
    #[inline(always)]
    pub(super) fn open<K, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        run: Run,
        framing: F,
        into: &mut Vec<K>,
        keep: impl Fn(T) -> K,
    ) -> Result<()> {
        if const { is_large::<T>() } {
            Self::large(input, run, framing, into, keep)
        } else if const { Self::cell_width(R::Mode::MODE, F::FRAME) == 0 } {
            Self::varying(input, run, framing, into, keep)
        } else if const { T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_none() }
            && run.foreign_width.is_some()
        {
            input.rarely(move |input| Self::varying(input, run, framing, into, keep))
        } else {
            Self::fixed(input, Run::new(run.count), framing, into, keep)
        }
    }

    /// The other loops are inlined, and would leave many copies of a large element on the stack.
    #[inline(never)]
    fn large<K>(
        input: &mut impl Decoder<'de, D>,
        mut run: Run,
        framing: impl Framing,
        into: &mut Vec<K>,
        keep: impl Fn(T) -> K,
    ) -> Result<()> {
        (0..run.count).try_for_each(|index| {
            Self::next(input, &mut run, framing)
                .map(|element| into.push(keep(element)))
                .map_err(|error| error.in_element(index))
        })
    }

    /// Each element is read from a slice of constant length, so its bounds checks vanish.
    #[inline(always)]
    fn fixed<K, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        mut run: Run,
        framing: F,
        into: &mut Vec<K>,
        keep: impl Fn(T) -> K,
    ) -> Result<()> {
        let width = const { Self::cell_width(R::Mode::MODE, F::FRAME) };
        let (cells, after) = (input.take(run.count.saturating_mul(width))?, input.rest());
        let first = into.as_ptr_range().end;
        kernels::fill(
            into,
            cells.chunks_exact(width).enumerate(),
            #[inline(always)]
            |(index, cell)| {
                prefetch(first, index, cell, width);
                input.seek(cell);
                match T::unpack_next(input, &mut run, framing) {
                    Ok(element) => Ok(keep(element)),
                    Err(error) => Err(error.in_element(index)),
                }
            },
        )?;
        input.seek(after);
        Ok(())
    }

    #[inline(always)]
    fn varying<K, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        mut run: Run,
        framing: F,
        into: &mut Vec<K>,
        keep: impl Fn(T) -> K,
    ) -> Result<()> {
        let width = const { Self::least_width(R::Mode::MODE, F::FRAME) };
        let first = into.as_ptr_range().end;
        kernels::fill_by_index(
            into,
            run.count,
            #[inline(always)]
            |index| {
                prefetch(first, index, input.rest(), width);
                // After this test, the compiler can drop the bounds checks of the leading fields.
                if const { T::LAYOUT.is_dense(R::Mode::MODE, F::FRAME) && !T::LAYOUT.by_column }
                    && input.rest().len() < width
                {
                    return Err(Self::find_cut(input, run, framing).in_element(index));
                }
                match Self::next(input, &mut run, framing) {
                    Ok(element) => Ok(keep(element)),
                    Err(error) => Err(error.in_element(index)),
                }
            },
        )
    }

    #[inline(always)]
    fn next(input: &mut impl Decoder<'de, D>, run: &mut Run, framing: impl Framing) -> Result<T> {
        if const { S::EACH } {
            unpack_inline(input, framing)
        } else {
            T::unpack_next(input, run, framing)
        }
    }

    /// Reads an element that is known to be truncated, to get an error that names the field.
    #[inline(always)]
    fn find_cut(input: &mut impl Decoder<'de, D>, mut run: Run, framing: impl Framing) -> Error {
        let rest = input.rest();
        let read = if const { S::EACH || T::LAYOUT.id.is_none() } {
            unpack_value::<T, D, _, _>(input, framing).map(drop)
        } else {
            input.apart(move |input| T::unpack_next(input, &mut run, framing).map(drop))
        };
        match read {
            Err(error) => error,
            Ok(()) => input.source().truncated(rest, rest.len() + 1),
        }
    }

    pub(super) const fn least_width(mode: Mode, frame: Frame) -> usize {
        if S::EACH {
            T::LAYOUT.one(mode, frame).least
        } else {
            T::LAYOUT.each(mode, frame).least
        }
    }

    /// The size of every element, or 0 if it varies. For numbers, the run's width tag can override
    /// it.
    const fn cell_width(mode: Mode, frame: Frame) -> usize {
        match T::LAYOUT.stride(mode, frame) {
            _ if S::EACH => 0,
            Some(width) => width,
            None => T::LAYOUT.number_width,
        }
    }
}

/// Makes room for element `index` of a list whose length is not known, by doubling.
pub(super) fn grow_at<'de, T, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    items: &mut Vec<T>,
    index: usize,
) -> Result<()> {
    let more = match index {
        0 => 4,
        4.. if index.is_power_of_two() => index,
        _ => return Ok(()),
    };
    let lacking = (index + more).saturating_sub(items.len());
    input.allocate(more.saturating_mul(size_of::<T>()), || {
        items.try_reserve_exact(lacking).ok()
    })
}

/// Calls `read` with each index until the input ends, and returns how often.
pub(super) fn until_end<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    mut read: impl FnMut(&mut R, usize) -> Result<()>,
) -> Result<usize> {
    let mut count = 0;
    while !input.remaining().is_empty() {
        let at = input.offset();
        input
            .admit(1, 1)
            .and_then(|()| read(input, count))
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

/// Prefetches for a loop that is about to read element `index` of a list from `bytes`.
#[inline]
pub(super) fn prefetch<K>(first: *const K, index: usize, bytes: &[u8], width: usize) {
    let place = first.wrapping_add(index).cast();
    kernels::prefetch(place, size_of::<K>(), bytes.as_ptr(), width);
}
