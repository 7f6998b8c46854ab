//! Vectors and slices: an `int32` count, then one run.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::error::Result;
use crate::traits::list::{
    FromElements, PackList, ReadLoop, Sequence, Spacing, Together, UnpackList, WriteLoop, elements,
    pack_as_list, refill_as_vec, unpack_as_list,
};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::{FromView, List, Viewable, viewed_as};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::{Framing, with_inner_framing};
use crate::wire::layout::Layout;
use crate::wire::stack::apart_if_large;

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
slices!([T], &[T], Vec<T>, Box<[T]>);

elements!(impl[T: 'e] [T], &'e T, |slice| slice.iter());
elements!(impl[T: 'e] Vec<T>, &'e T, |vec| vec.iter());

impl<T> FromElements<T> for Vec<T> {
    #[inline(always)]
    fn from_elements<'de, D: Dialect>(
        _: &mut impl Decoder<'de, D>,
        elements: Self,
    ) -> Result<Self> {
        Ok(elements)
    }
}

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

    #[inline(always)]
    fn refill_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<()> {
        ReadLoop::<T, S, D>::refill(input, self, count, framing)
    }

    #[inline(always)]
    fn empty(&mut self, input: &mut impl Decoder<'de, D>) -> Result<()> {
        self.clear();
        input.refit(self, 0)
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>> UnpackList<'de, D> for Box<[T]> {
    const ITEM: Layout = T::LAYOUT;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        ReadLoop::<T, S, D>::collect(input, count, framing).map(Self::from)
    }

    refill_as_vec!(D);
}

pack_as_list!(impl[D: Dialect, T: Pack<D>] D, [T], T);
pack_as_list!(impl[D: Dialect, T: Pack<D>] D, Vec<T>, T);
unpack_as_list!(impl['de, D: Dialect, T: Unpack<'de, D>] 'de, D, Vec<T>, like Self);
unpack_as_list!(impl['de: 'a, 'a, D: Dialect] 'de, D, &'a [u8], like Self);

impl<T: Viewable> Viewable for Vec<T> {
    type View<'a> = List<'a, T::View<'a>>;
}

impl<'a, T: FromView<'a>> FromView<'a> for Vec<T> {
    fn from_view(view: Self::View<'a>) -> Self {
        apart_if_large::<T, _>(|| {
            // In a debug build, `collect` would keep seven copies of an element on the stack.
            let mut items = Vec::with_capacity(view.len());
            for item in view {
                items.push(T::from_view(item));
            }
            items
        })
    }
}

viewed_as!(&'a [u8]: &'s [u8] = |bytes| bytes);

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
