//! What a collection has to offer to be sent as a list.

use alloc::vec::Vec;

use crate::error::Result;
use crate::traits::unpack::Decoder;
use crate::wire::coding::Dialect;

/// A collection whose elements can be visited.
pub trait Elements<'a> {
    /// A reference to an element, or for a map a pair of references.
    type Element;

    /// How many there are.
    fn element_count(&self) -> usize;

    /// The elements in the order that they are written. Equal collections give the same order.
    fn in_order(&'a self) -> impl Iterator<Item = Self::Element> + Clone;
}

/// A collection that can be made of the elements that were read.
pub trait FromElements<T>: Sized {
    /// Builds the collection, and counts any memory beyond the vector's against the heap limit.
    fn from_elements<'de, D: Dialect>(
        input: &mut impl Decoder<'de, D>,
        elements: Vec<T>,
    ) -> Result<Self>;
}

/// The elements of a collection that keeps them in no order, sorted.
pub(crate) fn sorted<I: IntoIterator<Item: Clone>, K: Ord>(
    collection: I,
    key: impl FnMut(&I::Item) -> K,
) -> impl Iterator<Item = I::Item> + Clone {
    let mut elements = Vec::from_iter(collection);
    elements.sort_unstable_by_key(key);
    elements.into_iter()
}

/// Implements [`Elements`] for a collection.
macro_rules! elements {
    (impl[$($generics:tt)*] $list:ty, $element:ty, |$this:ident| $in_order:expr) => {
        impl<'e, $($generics)*> $crate::traits::list::Elements<'e> for $list {
            type Element = $element;

            #[inline(always)]
            fn element_count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn in_order(&'e self) -> impl Iterator<Item = $element> + Clone {
                let $this = self;
                $in_order
            }
        }
    };
}
pub(crate) use elements;

/// The `refill_items` of a list that becomes a vector and back with no allocation.
macro_rules! refill_as_vec {
    ($dialect:ty) => {
        fn refill_items<S: Spacing, R: Decoder<'de, $dialect>, F: Framing>(
            &mut self,
            input: &mut R,
            count: usize,
            framing: F,
        ) -> Result<()> {
            let mut items = Vec::from(core::mem::take(self));
            items
                .refill_items::<S, R, F>(input, count, framing)
                .map(|()| *self = items.into())
        }
    };
}
pub(crate) use refill_as_vec;

/// Unpacks a collection as a vector first, and implements [`FromElements`] by `$build`. `$more` are
/// further methods of its `UnpackList`.
macro_rules! unpack_through_vec {
    (impl[$($generics:tt)*] $list:ty, $item:ty, |$input:pat_param, $elements:ident| $build:expr $(, $($more:tt)*)?) => {
        impl<$($generics)*> $crate::traits::list::FromElements<$item> for $list {
            #[inline(always)]
            fn from_elements<'de, D: Dialect>($input: &mut impl Decoder<'de, D>, $elements: Vec<$item>) -> Result<Self> {
                $build
            }
        }

        impl<'de, $($generics)*, D: Dialect> $crate::traits::list::UnpackList<'de, D> for $list
        where
            $item: Unpack<'de, D>,
        {
            const ITEM: Layout = <$item as Unpack<'de, D>>::LAYOUT;

            fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(input: &mut R, count: usize, framing: F) -> Result<Self> {
                let at = input.offset();
                let elements = $crate::traits::list::ReadLoop::<$item, S, D>::collect(input, count, framing)?;
                $crate::traits::list::FromElements::from_elements(input, elements).map_err(|error| error.at(at))
            }

            $($($more)*)?
        }

        $crate::traits::list::unpack_as_list!(impl['de, $($generics)*, D: Dialect] 'de, D, $list, like [$item], where $item: Unpack<'de, D>);
    };
}
pub(crate) use unpack_through_vec;
