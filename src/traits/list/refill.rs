//! Reading a list into an old one. Each function here mirrors one in `count` or in `read`.

use alloc::vec::Vec;
use core::convert::identity;

use super::read::{grow_at, prefetch, until_end};
use super::{ReadLoop, Spacing, ToTheEnd, Together, UnpackList};
use crate::error::Result;
use crate::traits::refill::{is_refilled, refill_inline, refill_value};
use crate::traits::unpack::{Decoder, Run, Unpack, unpack_value};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::{Call, Framing, with_inner_framing};
use crate::wire::int::{Integer, length};
use crate::wire::mode::StaticMode;
use crate::wire::stack::holding;

/// Reads a count of type `C`, then that many elements.
#[inline(always)]
pub fn refill_counted<
    'de,
    C: Integer + Unpack<'de, D>,
    S: Spacing,
    L: UnpackList<'de, D>,
    D: Dialect,
>(
    input: &mut impl Decoder<'de, D>,
    list: &mut L,
    framing: impl Framing,
) -> Result<()> {
    let count = unpack_value::<C, D, _, _>(input, framing)?;
    refill_announced::<S, L, D>(input, list, count, framing)
}

/// Reads the elements of a list whose count has been read.
#[inline(always)]
pub fn refill_announced<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    list: &mut L,
    announced: impl Integer,
    framing: impl Framing,
) -> Result<()> {
    let count = length(announced.to_i128())?;
    if count == 0 {
        list.empty(input)
    } else if const { L::IS_INLINED } {
        refill_some::<S, L, D, _>(input, list, count, framing)
    } else {
        input.apart(
            #[inline(always)]
            move |input| refill_some::<S, L, D, _>(input, list, count, framing),
        )
    }
}

/// Reads one whole pack call.
pub fn refill_call<'de, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    list: &mut L,
) -> Result<()> {
    let count = input.take_call(const { &L::ITEM.type_name() })?;
    input.descend()?;
    list.refill_items::<Together, _, _>(input, count, Call)
        .map(|()| input.ascend())
}

/// Reads elements until the input ends.
pub fn refill_rest<'de, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    list: &mut L,
    framing: impl Framing,
) -> Result<()> {
    if input.remaining().is_empty() {
        return list.empty(input);
    }
    refill_some::<ToTheEnd, L, D, _>(input, list, 0, framing)
}

#[inline(always)]
fn refill_some<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect, F: Framing>(
    input: &mut impl Decoder<'de, D>,
    list: &mut L,
    count: usize,
    framing: F,
) -> Result<()> {
    if const { !S::EACH && L::ITEM.id.is_some() } {
        input.take_header(const { &L::ITEM.type_name() }, count, F::FRAME)?;
    }
    input.descend()?;
    list.refill_items::<S, _, F>(input, count, framing)
        .map(|()| input.ascend())
}

impl<'de, T: Unpack<'de, D>, S: Spacing, D: Dialect> ReadLoop<T, S, D> {
    /// Reads `count` elements, or all to the end, into an old vector.
    #[inline(always)]
    pub(crate) fn refill<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        items: &mut Vec<T>,
        count: usize,
        framing: F,
    ) -> Result<()> {
        if const { S::TO_THE_END } {
            return Self::refill_to_the_end(input, items, framing);
        }
        Self::admit::<R, F>(input, count)?;
        if const { !is_refilled::<T, D>() } {
            items.clear();
            input.refit(items, count)?;
            return Self::append(input, count, framing, items);
        }
        items.truncate(count);
        input.refit(items, count)?;
        holding!(
            T,
            input,
            if const { S::EACH } {
                Self::refill_rows(input, items, Run::new(count), framing)
            } else {
                with_inner_framing!(T::LAYOUT, framing, inner => {
                    let run = T::open_run(input, count, inner)?;
                    Self::refill_rows(input, items, run, inner)
                })
            }
        )
    }

    /// Refills the elements that there are, and appends the rest of the run.
    #[inline(always)]
    fn refill_rows(
        input: &mut impl Decoder<'de, D>,
        items: &mut Vec<T>,
        mut run: Run,
        framing: impl Framing,
    ) -> Result<()> {
        Self::overwrite(input, items, run, framing)?;
        run.count -= items.len();
        if run.count == 0 {
            return Ok(());
        }
        input.apart(
            #[inline(always)]
            move |input| Self::open(input, run, framing, items, identity),
        )
    }

    /// Refills each of `items` from an open run.
    #[inline(always)]
    pub(crate) fn overwrite<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        items: &mut [T],
        mut run: Run,
        framing: F,
    ) -> Result<()> {
        if const { !S::EACH && T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_some() } {
            let width = const { Self::least_width(R::Mode::MODE, F::FRAME) };
            let (cells, after) = (input.take(items.len().saturating_mul(width))?, input.rest());
            for (item, cell) in items.iter_mut().zip(cells.chunks_exact(width)) {
                input.seek(cell);
                item.refill(input, &mut run, framing)?;
            }
            input.seek(after);
            return Ok(());
        }
        for item in items {
            let width = const { Self::least_width(R::Mode::MODE, F::FRAME) };
            prefetch(item, 0, input.rest(), width);
            if const { S::EACH } {
                refill_inline(input, item, framing)?;
            } else {
                item.refill(input, &mut run, framing)?;
            }
        }
        Ok(())
    }

    fn refill_to_the_end(
        input: &mut impl Decoder<'de, D>,
        items: &mut Vec<T>,
        framing: impl Framing,
    ) -> Result<()> {
        let count = until_end(input, |input, index| {
            grow_at(input, items, index)?;
            holding!(
                T,
                input,
                match items.get_mut(index) {
                    Some(item) => refill_value(input, item, framing),
                    None => unpack_value(input, framing).map(|item| items.push(item)),
                }
            )
        })?;
        items.truncate(count);
        let bytes = |count: usize| count.saturating_mul(size_of::<T>());
        if !input
            .source_mut()
            .keeps(bytes(items.capacity()), bytes(count))
        {
            items.shrink_to(2 * count);
        }
        Ok(())
    }
}
