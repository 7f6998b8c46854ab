//! The other collections without keys. Each has the layout of a `Vec`.

use alloc::borrow::Cow;
use alloc::collections::{BinaryHeap, LinkedList, VecDeque};
use alloc::vec::Vec;

use crate::error::Result;
use crate::traits::list::{
    Elements, PackList, Sequence, Spacing, Together, WriteLoop, elements, pack_as_list,
    refill_as_vec, sorted, unpack_through_vec,
};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::{FromView, List, Viewable};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::stack::apart_if_large;

macro_rules! queues {
    ($($list:ty, where [$($bound:tt)*], |$this:ident| $in_order:expr, |$input:pat_param, $elements:ident| $build:expr $(, $refill:ident)?;)*) => {$(
        impl<T: $($bound)*> Sequence for $list {
            type Item = T;
            type Count = i32;
            type Spacing = Together;
        }

        elements!(impl[T: 'e + $($bound)*] $list, &'e T, |$this| $in_order);

        impl<D: Dialect, T: Pack<D> + $($bound)*> PackList<D> for $list {
            const ITEM: Layout = T::LAYOUT;

            fn item_count(&self) -> usize {
                self.len()
            }

            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                WriteLoop::<T, S, D>::stream(out, self.len(), self.in_order(), framing)
            }
        }

        pack_as_list!(impl[D: Dialect, T: Pack<D> + $($bound)*] D, $list, T);
        unpack_through_vec!(impl[T: $($bound)*] $list, T, |$input, $elements| $build $(, $refill!(D);)?);

        impl<T: Viewable + $($bound)*> Viewable for $list {
            type View<'a> = List<'a, T::View<'a>>;
        }

        impl<'a, T: FromView<'a> + $($bound)*> FromView<'a> for $list {
            fn from_view(view: Self::View<'a>) -> Self {
                apart_if_large::<T, _>(|| view.iter().map(T::from_view).collect())
            }
        }
    )*};
}

queues! {
    VecDeque<T>, where [Sized], |queue| queue.iter(), |_, elements| Ok(elements.into()), refill_as_vec;
    BinaryHeap<T>, where [Ord], |heap| sorted(heap, |element| *element), |_, elements| Ok(elements.into()), refill_as_vec;
    Cow<'_, [T]>, where [Clone], |slice| slice.iter(), |_, elements| Ok(elements.into());
    LinkedList<T>, where [Sized], |list| list.iter(), |input, elements| {
        input.charge_heap(size_of::<(T, [usize; 2])>().saturating_mul(elements.len()))?;
        Ok(elements.into_iter().collect())
    };
}
