//! Vectors and slices: an `int32` count, then one run.

use alloc::vec::Vec;

use crate::error::Result;
use crate::list::{
    PackList, ReadLoop, Sequence, Spacing, Together, UnpackList, WriteLoop, pack_as_list,
    unpack_as_list,
};
use crate::pack::{Encoder, Pack};
use crate::unpack::{Decoder, Unpack};
use crate::view::{List, Viewable};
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
                    WriteLoop::<T, S, D>::rows(out, self.len(), self.iter(), framing)
                } else {
                    with_inner_framing!(T::LAYOUT, framing, inner => T::pack_slice(out, self, inner))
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
        ReadLoop::<T, S, D>::collect(input, count, framing)
    }
}

pack_as_list!(impl[D: Dialect, T: Pack<D>] D, [T], T);
pack_as_list!(impl[D: Dialect, T: Pack<D>] D, Vec<T>, T);
unpack_as_list!(impl['de, D: Dialect, T: Unpack<'de, D>] 'de, D, Vec<T>, like Self);
unpack_as_list!(impl['de: 'a, 'a, D: Dialect] 'de, D, &'a [u8], like Self);

impl<T: Viewable> Viewable for Vec<T> {
    type View<'a> = List<'a, T::View<'a>>;
}

impl Viewable for &[u8] {
    type View<'a> = &'a [u8];
}

impl<'de: 'a, 'a, D: Dialect> UnpackList<'de, D> for &'a [u8] {
    const ITEM: Layout = <u8 as Unpack<'de, D>>::LAYOUT;
    const IS_INLINED: bool = true;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        _: F,
    ) -> Result<Self> {
        const {
            assert!(
                !S::EACH,
                "a borrowed `&[u8]` has to be one run; use `Vec<u8>` for this rule"
            )
        };
        input.admit(count, 1)?;
        input.take(count)
    }
}
