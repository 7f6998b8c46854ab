//! Slices and vectors as lists.

use alloc::vec::Vec;
use core::convert::identity;

use super::{
    PackList, Sequence, Spacing, Together, UnpackList, least_width, pack_elements, unpack_elements,
    until_end,
};
use crate::error::Result;
use crate::pack::{Encoder, Pack};
use crate::unpack::{Decoder, Unpack, unpack_run, unpack_value};
use crate::wire::dialect::Dialect;
use crate::wire::framing::{Framing, with_inner_framing};
use crate::wire::layout::Layout;

macro_rules! slices {
    ($($list:ty),*) => {$(
        impl<T> Sequence for $list {
            type Item = T;
            type Count = i32;
            type Spacing = Together;
        }

        impl<D: Dialect, T: Pack<D>> PackList<D> for $list {
            const ITEM: Layout = T::LAYOUT;

            #[inline(always)]
            fn item_count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                if const { S::EACH } {
                    pack_elements::<T, S, D, E, F>(out, self.len(), self.iter(), framing)
                } else {
                    with_inner_framing!(T::LAYOUT, framing, inner => T::pack_run(out, self.len(), self.iter(), inner))
                }
            }
        }
    )*};
}
slices!([T], &[T], Vec<T>);

impl<'de, D: Dialect, T: Unpack<'de, D>> UnpackList<'de, D> for Vec<T> {
    const ITEM: Layout = T::LAYOUT;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        if const { !S::EACH } {
            unpack_run(input, count, framing)
        } else if const { S::TO_THE_END } {
            to_the_end(input, framing)
        } else {
            one_by_one::<T, S, D, R, F>(input, count, framing)
        }
    }
}

#[inline(always)]
fn one_by_one<'de, T: Unpack<'de, D>, S: Spacing, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<Vec<T>> {
    input.admit(count, const { least_width::<T, S, D, R, F>() })?;
    let mut items = input.new_vec(count)?;
    unpack_elements::<T, T, S, D, R, F>(input, count, framing, &mut items, identity)?;
    Ok(items)
}

fn to_the_end<'de, T: Unpack<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    until_end(input, |input| {
        if items.len() == items.capacity() {
            let more = items.len().max(4);
            input.reserve(&mut items, more)?;
        }
        unpack_value(input, framing).map(|item| items.push(item))
    })?;
    Ok(items)
}
