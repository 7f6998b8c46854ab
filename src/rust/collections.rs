//! Lists, maps and sets: an `int32` count, then the elements. Maps and sets are sent in key order.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use crate::codec::list::{
    Length, PackList, Sequence, Spacing, Together, UnpackList, pack_as_list, stream_items,
    unpack_as_list,
};
use crate::codec::pack::{Encoder, Pack, pack_value};
use crate::codec::unpack::{Decoder, Unpack};
use crate::codec::view::{List, Viewable};
use crate::error::{Error, ErrorKind, Result};
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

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

    fn no_items() -> Self {
        &[]
    }

    #[inline]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        length: Length,
        _: F,
    ) -> Result<Self> {
        const {
            assert!(
                !S::EACH,
                "a borrowed `&[u8]` has to be one run; use `Vec<u8>` for this rule"
            )
        };
        input.source().admit(length.known(), 1)?;
        input.source().take(length.known())
    }
}

/// Implements the traits for a map or a set, as a list of `$item` in which no key repeats.
macro_rules! keyed {
    (
        $list:ty, [$key:ident $(, $value:ident)?], [$($hasher:ident)?], $item:ty, $borrowed:ty,
        where [$($key_bounds:tt)*],
        sorted: |$this:ident| $sorted:expr,
        is_new: |$into:ident, $entry:pat_param| $is_new:expr $(,)?
    ) => {
        impl<$key, $($value,)? $($hasher)?> Sequence for $list {
            type Item = $item;
            type Count = i32;
            type Spacing = Together;
        }

        impl<D: Dialect, $key: Pack<D> + Ord, $($value: Pack<D>,)? $($hasher)?> PackList<D> for $list {
            const ITEM: Layout = <$item as Pack<D>>::LAYOUT;

            fn item_count(&self) -> usize {
                self.len()
            }

            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                let $this = self;
                stream_items::<$borrowed, S, D, E>(out, self.len(), $sorted, framing)
            }
        }

        impl<'de, D: Dialect, $key: Unpack<'de, D> + $($key_bounds)*, $($value: Unpack<'de, D>,)? $($hasher: BuildHasher + Default)?>
            UnpackList<'de, D> for $list
        {
            const ITEM: Layout = <$item as Unpack<'de, D>>::LAYOUT;

            fn no_items() -> Self {
                Self::default()
            }

            fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(input: &mut R, length: Length, framing: F) -> Result<Self> {
                let at = input.offset();
                let entries = Vec::<$item>::unpack_items::<S, R, F>(input, length, framing)?;
                input.source().charge_heap(table_size::<$item>(entries.len()))?;
                let mut $into = Self::default();
                for (index, $entry) in entries.into_iter().enumerate() {
                    if !$is_new {
                        return Err(Error::from(ErrorKind::DuplicateKey).in_element(index).at(at));
                    }
                }
                Ok($into)
            }
        }

        pack_as_list!(impl[D: Dialect, $key: Pack<D> + Ord, $($value: Pack<D>,)? $($hasher)?] D, $list, $item);
        unpack_as_list!(
            impl['de, D: Dialect, $key: Unpack<'de, D> + $($key_bounds)*, $($value: Unpack<'de, D>,)? $($hasher: BuildHasher + Default)?]
            'de, D, $list, like Self
        );

        impl<$key: Viewable, $($value: Viewable,)? $($hasher)?> Viewable for $list {
            type View<'a> = List<'a, <$item as Viewable>::View<'a>>;
        }
    };
}

/// The most that a tree or a hash table takes while it grows to `len` entries.
fn table_size<T>(len: usize) -> usize {
    (size_of::<T>() + 8).saturating_mul(len.saturating_mul(4).max(12))
}

keyed! {
    BTreeSet<K>, [K], [], K, K, where [Ord],
    sorted: |set| set.iter(),
    is_new: |set, key| set.insert(key),
}

keyed! {
    BTreeMap<K, V>, [K, V], [], (K, V), Entry<'_, K, V>, where [Ord],
    sorted: |map| map.iter().map(Entry::from),
    is_new: |map, (key, value)| map.insert(key, value).is_none(),
}

/// A pair by reference. Unlike `(&K, &V)`, it counts no depth that reading would not.
struct Entry<'a, K, V>(&'a K, &'a V);

impl<'a, K, V> From<(&'a K, &'a V)> for Entry<'a, K, V> {
    fn from((key, value): (&'a K, &'a V)) -> Self {
        Self(key, value)
    }
}

impl<D: Dialect, K: Pack<D>, V: Pack<D>> Pack<D> for Entry<'_, K, V> {
    const LAYOUT: Layout = <(K, V) as Pack<D>>::LAYOUT;

    #[inline]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        pack_value(out, self.0, framing).map_err(|error| error.in_field("0"))?;
        pack_value(out, self.1, framing).map_err(|error| error.in_field("1"))
    }
}

#[cfg(feature = "std")]
mod hashed {
    use std::collections::{HashMap, HashSet};
    use std::hash::{BuildHasher, Hash};

    use super::*;

    keyed! {
        HashSet<K, H>, [K], [H], K, K, where [Eq + Hash],
        sorted: |set| set.iter().collect::<BTreeSet<_>>().into_iter(),
        is_new: |set, key| set.insert(key),
    }

    keyed! {
        HashMap<K, V, H>, [K, V], [H], (K, V), Entry<'_, K, V>, where [Eq + Hash],
        sorted: |map| map.iter().collect::<BTreeMap<_, _>>().into_iter().map(Entry::from),
        is_new: |map, (key, value)| map.insert(key, value).is_none(),
    }
}
