//! The ways for a list to say how long it is. Each has a function to pack and one to unpack.

use super::{PackList, Spacing, ToTheEnd, Together, UnpackList};
use crate::error::{Result, expect_count};
use crate::traits::pack::{Encoder, Pack, pack_value};
use crate::traits::unpack::{Decoder, Unpack, unpack_value};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Read;
use crate::wire::encoder::Write;
use crate::wire::end::Expectation;
use crate::wire::framing::{Call, Framing};
use crate::wire::int::{Integer, fit, length};

/// Writes a list's count as a `C`, then its elements.
#[inline(always)]
pub fn pack_counted<C: Integer + Pack<D>, S: Spacing, L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
    framing: impl Framing,
) -> Result<()> {
    let count = list.item_count();
    pack_value(out, &count_as::<C>(count)?, framing)?;
    pack_uncounted::<S, L, D, _>(out, list, count, framing)
}

/// Converts a list's length to the type of its count.
#[inline]
pub fn count_as<C: Integer>(count: usize) -> Result<C> {
    length(count as i128)?;
    fit(count as i128)
}

/// Reads a count of type `C`, then that many elements.
#[inline(always)]
pub fn unpack_counted<
    'de,
    C: Integer + Unpack<'de, D>,
    S: Spacing,
    L: UnpackList<'de, D>,
    D: Dialect,
>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<L> {
    let at = input.offset();
    match length(unpack_value::<C, D, _, _>(input, framing)?.to_i128()) {
        Ok(count) => unpack_uncounted::<S, L, D, _>(input, count, framing),
        Err(error) => Err(error.at(at)),
    }
}

/// Writes the elements of a list whose count was an earlier field.
#[inline(always)]
pub fn pack_announced<S: Spacing, L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
    announced: impl Integer,
    framing: impl Framing,
) -> Result<()> {
    let count = list.item_count();
    expect_count(length(announced.to_i128())?, count)?;
    pack_uncounted::<S, L, D, _>(out, list, count, framing)
}

/// Reads the elements of a list whose count was an earlier field.
#[inline(always)]
pub fn unpack_announced<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    announced: impl Integer,
    framing: impl Framing,
) -> Result<L> {
    unpack_uncounted::<S, L, D, _>(input, length(announced.to_i128())?, framing)
}

/// Writes a list as one whole pack call, whose own count is the list's.
#[inline(always)]
pub fn pack_call<L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
) -> Result<()> {
    out.apart(
        #[inline(always)]
        |out| {
            out.put_call(const { L::ITEM.id }, list.item_count())?;
            out.descend()?;
            list.pack_items::<Together, _, _>(out, Call)?;
            out.ascend();
            Ok(())
        },
    )
}

/// Reads one whole pack call.
#[inline(always)]
pub fn unpack_call<'de, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
) -> Result<L> {
    input.apart(
        #[inline(always)]
        |input| {
            let count = input.take_call(const { &L::ITEM.type_name() })?;
            input.descend()?;
            let list = L::unpack_items::<Together, _, _>(input, count, Call)?;
            input.ascend();
            Ok(list)
        },
    )
}

/// Writes elements that a reader takes until the input ends.
#[inline(always)]
pub fn pack_rest<L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
    framing: impl Framing,
) -> Result<()> {
    pack_uncounted::<ToTheEnd, L, D, _>(out, list, list.item_count(), framing)?;
    out.expect(Expectation::End)
}

/// Reads elements until the input ends.
#[inline(always)]
pub fn unpack_rest<'de, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<L> {
    if input.remaining().is_empty() {
        return Ok(L::default());
    }
    input.apart(
        #[inline(always)]
        move |input| unpack_some::<ToTheEnd, L, D, _>(input, 0, framing),
    )
}

/// Writes the elements of a list whose count is elsewhere. An empty list writes nothing, not even a
/// header.
#[inline(always)]
fn pack_uncounted<S: Spacing, L: PackList<D> + ?Sized, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    list: &L,
    count: usize,
    framing: F,
) -> Result<()> {
    out.cursor().forget_room();
    if count == 0 {
        Ok(())
    } else if const { L::IS_INLINED } {
        pack_some::<S, L, D, F>(out, list, framing).inspect(|()| out.cursor().forget_room())
    } else {
        out.apart(
            #[inline(always)]
            move |out| pack_some::<S, L, D, F>(out, list, framing),
        )
    }
}

#[inline(always)]
fn pack_some<S: Spacing, L: PackList<D> + ?Sized, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    list: &L,
    framing: F,
) -> Result<()> {
    if const { !S::EACH && L::ITEM.id.is_some() } {
        out.put_header(const { L::ITEM.id }, list.item_count(), F::FRAME)?;
    }
    out.descend()?;
    list.pack_items::<S, _, F>(out, framing)?;
    out.ascend();
    Ok(())
}

#[inline(always)]
fn unpack_uncounted<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect, F: Framing>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
    framing: F,
) -> Result<L> {
    if count == 0 {
        Ok(L::default())
    } else if const { L::IS_INLINED } {
        unpack_some::<S, L, D, F>(input, count, framing)
    } else {
        input.apart(
            #[inline(always)]
            move |input| unpack_some::<S, L, D, F>(input, count, framing),
        )
    }
}

#[inline(always)]
fn unpack_some<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect, F: Framing>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
    framing: F,
) -> Result<L> {
    if const { !S::EACH && L::ITEM.id.is_some() } {
        input.take_header(const { &L::ITEM.type_name() }, count, F::FRAME)?;
    }
    input.descend()?;
    let list = L::unpack_items::<S, _, F>(input, count, framing)?;
    input.ascend();
    Ok(list)
}
