//! Maps and sets: lists in key order, in which no key repeats.

mod views;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use crate::error::Result;
use crate::traits::list::{
    Elements, PackList, Sequence, Spacing, Together, UnpackList, elements, pack_as_list,
    pack_entries, pack_keys, repeated, unpack_as_list, unpack_through_vec,
};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::{FromView, List, View, Viewable};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::{Keys, Layout};
use crate::wire::stack::apart_if_large;

/// Implements the traits for a map or a set, as a list of `$item` in which no key repeats.
macro_rules! keyed {
    (
        $list:ty, [$key:ident $(, $value:ident)?], [$($hasher:ident)?], $item:ty, $element:ty,
        where [$($key_bounds:tt)*],
        keys: $keys:ident,
        sorted: |$this:ident| $sorted:expr,
        pack: $pack:expr,
        view: $view:expr,
        $(reserve: $reserve:ident,)?
        is_new: |$into:ident, $entry:pat_param| $is_new:expr $(,)?
    ) => {
        impl<$key, $($value,)? $($hasher)?> Sequence for $list {
            type Item = $item;
            type Count = i32;
            type Spacing = Together;
            const KEYS: Option<Keys> = Some(Keys::$keys);
        }

        elements!(impl[$key: Ord + 'e, $($value: 'e,)? $($hasher)?] $list, $element, |$this| $sorted);

        impl<D: Dialect, $key: Pack<D> + Ord, $($value: Pack<D>,)? $($hasher)?> PackList<D> for $list {
            const ITEM: Layout = <$item as Pack<D>>::LAYOUT;

            fn item_count(&self) -> usize {
                self.len()
            }

            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                $pack(out, self.len(), self.in_order(), framing)
            }
        }

        pack_as_list!(impl[D: Dialect, $key: Pack<D> + Ord, $($value: Pack<D>,)? $($hasher)?] D, $list, $item);
        unpack_through_vec!(impl[$key: $($key_bounds)* $(, $value)? $(, $hasher: BuildHasher + Default)?] $list, $item, |input, entries| {
            let mut $into = Self::default();
            input.allocate(table_size::<$item>(entries.len()), || {
                $($into.$reserve(entries.len()).ok()?;)?
                Some(())
            })?;
            for (index, $entry) in entries.into_iter().enumerate() {
                if !$is_new {
                    return Err(repeated(index));
                }
            }
            Ok($into)
        });

        impl<$key: Viewable, $($value: Viewable,)? $($hasher)?> Viewable for $list {
            type View<'a> = List<'a, View<'a, $item>, Self>;
        }

        impl<'de, D: Dialect, $key, $($value: Viewable,)? $($hasher)?> UnpackList<'de, D> for List<'de, View<'de, $item>, $list>
        where
            $key: FromView<'de, View<'de>: Unpack<'de, D>> + Unpack<'de, D> + Ord,
            $(View<'de, $value>: Unpack<'de, D>,)?
        {
            const ITEM: Layout = <View<'de, $item> as Unpack<'de, D>>::LAYOUT;

            fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(input: &mut R, count: usize, framing: F) -> Result<Self> {
                $view(input, count, framing)
            }
        }

        unpack_as_list!(
            impl['de, D: Dialect, T, $key, $($value,)? $($hasher)?] 'de, D, List<'de, T, $list>, like [T],
            where Self: UnpackList<'de, D>
        );

        impl<'a, $key: FromView<'a> + $($key_bounds)*, $($value: FromView<'a>,)? $($hasher: BuildHasher + Default)?> FromView<'a> for $list {
            fn from_view(view: Self::View<'a>) -> Self {
                apart_if_large::<$item, _>(|| view.iter().map(<$item>::from_view).collect())
            }
        }
    };
}

/// An upper bound on the memory that a B-tree or a hash table uses while it grows to `len` entries.
fn table_size<T>(len: usize) -> usize {
    (size_of::<T>() + 8).saturating_mul(len.saturating_mul(4).max(12))
}

keyed! {
    BTreeSet<K>, [K], [], K, &'e K, where [Ord],
    keys: Set,
    sorted: |set| set.iter(),
    pack: pack_keys::<K, S, D, false>,
    view: views::of_set::<K, _, S, D, R, F>,
    is_new: |set, key| set.insert(key),
}

keyed! {
    BTreeMap<K, V>, [K, V], [], (K, V), (&'e K, &'e V), where [Ord],
    keys: Map,
    sorted: |map| map.iter(),
    pack: pack_entries::<K, V, S, D>,
    view: views::of_map::<K, _, _, S, D, R, F>,
    is_new: |map, (key, value)| map.insert(key, value).is_none(),
}

#[cfg(feature = "std")]
mod hashed {
    use std::collections::{HashMap, HashSet};
    use std::hash::{BuildHasher, Hash};

    use super::*;
    use crate::traits::list::sorted;

    keyed! {
        HashSet<K, H>, [K], [H], K, &'e K, where [Eq + Hash],
        keys: Set,
        sorted: |set| sorted(set, |key| *key),
        pack: pack_keys::<K, S, D, false>,
    view: views::of_set::<K, _, S, D, R, F>,
        reserve: try_reserve,
        is_new: |set, key| set.insert(key),
    }

    keyed! {
        HashMap<K, V, H>, [K, V], [H], (K, V), (&'e K, &'e V), where [Eq + Hash],
        keys: Map,
        sorted: |map| sorted(map, |(key, _)| *key),
        pack: pack_entries::<K, V, S, D>,
    view: views::of_map::<K, _, _, S, D, R, F>,
        reserve: try_reserve,
        is_new: |map, (key, value)| map.insert(key, value).is_none(),
    }
}
