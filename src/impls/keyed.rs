//! Maps and sets: lists in key order, in which no key repeats.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::cell::Cell;

use crate::error::{Error, ErrorKind, Result};
use crate::list::{
    Elements, PackList, Sequence, Spacing, Together, Unordered, WriteLoop, elements, pack_as_list,
    unpack_through_vec,
};
use crate::pack::{Encoder, Pack, pack_field, pack_value};
use crate::private::{watch, watched};
use crate::unpack::{Decoder, Unpack};
use crate::view::{FromView, List, Viewable};
use crate::wire::dialect::Dialect;
use crate::wire::framing::{Bare, Framing};
use crate::wire::layout::Layout;

/// Implements the traits for a map or a set, as a list of `$item` in which no key repeats.
macro_rules! keyed {
    (
        $list:ty, [$key:ident $(, $value:ident)?], [$($hasher:ident)?], $item:ty, $element:ty,
        where [$($key_bounds:tt)*],
        sorted: |$this:ident| $sorted:expr,
        pack: $pack:ident,
        $(reserve: $reserve:ident,)?
        is_new: |$into:ident, $entry:pat_param| $is_new:expr $(,)?
    ) => {
        impl<$key, $($value,)? $($hasher)?> Sequence for $list {
            type Item = $item;
            type Count = i32;
            type Spacing = Together;
        }

        elements!(impl[$key: Ord + 'e, $($value: 'e,)? $($hasher)?] $list, $element, |$this| $sorted);

        impl<D: Dialect, $key: Pack<D> + Ord, $($value: Pack<D>,)? $($hasher)?> PackList<D> for $list {
            const ITEM: Layout = <$item as Pack<D>>::LAYOUT;

            fn item_count(&self) -> usize {
                self.len()
            }

            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                $pack::<$key, $($value,)? Unordered<S>, D>(out, self.len(), self.in_order(), framing)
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
            type View<'a> = List<'a, <$item as Viewable>::View<'a>>;
        }

        impl<'a, $key: FromView<'a> + $($key_bounds)*, $($value: FromView<'a>,)? $($hasher: BuildHasher + Default)?> FromView<'a> for $list {
            fn from_view(view: Self::View<'a>) -> Self {
                view.iter().map(<$item>::from_view).collect()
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
    sorted: |set| set.iter(),
    pack: pack_keys,
    is_new: |set, key| set.insert(key),
}

keyed! {
    BTreeMap<K, V>, [K, V], [], (K, V), (&'e K, &'e V), where [Ord],
    sorted: |map| map.iter(),
    pack: pack_entries,
    is_new: |map, (key, value)| map.insert(key, value).is_none(),
}

#[cold]
fn repeated(index: usize) -> Error {
    Error::from(ErrorKind::DuplicateKey).in_element(index)
}

fn pack_keys<'a, K: Pack<D> + 'a, S: Spacing, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    keys: impl Iterator<Item = &'a K> + Clone,
    framing: impl Framing,
) -> Result<()> {
    let watching = watch(out, const { K::LAYOUT.may_lose() });
    WriteLoop::<K, S, D>::stream(out, count, keys.clone(), framing)?;
    if watched(out, watching).is_lossy && const { K::LAYOUT.may_lose() } {
        return stay_distinct::<K, D>(out, keys);
    }
    Ok(())
}

fn pack_entries<'a, K: Pack<D> + 'a, V: Pack<D> + 'a, S: Spacing, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    pairs: impl Iterator<Item = (&'a K, &'a V)> + Clone,
    framing: impl Framing,
) -> Result<()> {
    let has_lossy_key = &Cell::new(false);
    let entries = pairs.clone().map(|(key, value)| Entry {
        key,
        value,
        has_lossy_key,
    });
    WriteLoop::<Entry<'_, K, V>, S, D>::stream(out, count, entries, framing)?;
    if const { K::LAYOUT.may_lose() } && has_lossy_key.get() {
        return stay_distinct::<K, D>(out, pairs.map(|(key, _)| key));
    }
    Ok(())
}

/// Checks that the keys still have different bytes, although packing them has lost data.
#[cold]
pub(crate) fn stay_distinct<K: Pack<D>, D: Dialect>(
    out: &mut impl Encoder<D>,
    keys: impl Iterator<Item: Borrow<K>>,
) -> Result<()> {
    let (checkpoint, mut seen) = (out.checkpoint(), BTreeSet::new());
    for (index, key) in keys.enumerate() {
        pack_value(out, key.borrow(), Bare)?;
        if !seen.insert(out.written()?[checkpoint.position..].to_vec()) {
            return Err(repeated(index));
        }
        out.restore(checkpoint);
    }
    Ok(())
}

/// A map entry by reference. `(&K, &V)` would count a level of depth that unpacking does not.
struct Entry<'a, K, V> {
    key: &'a K,
    value: &'a V,
    has_lossy_key: &'a Cell<bool>,
}

impl<D: Dialect, K: Pack<D>, V: Pack<D>> Pack<D> for Entry<'_, K, V> {
    const LAYOUT: Layout = <(K, V) as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        let watching = watch(out, const { K::LAYOUT.may_lose() });
        pack_field(out, self.key, framing, "0")?;
        if watched(out, watching).is_lossy {
            self.has_lossy_key.set(true);
        }
        pack_field(out, self.value, framing, "1")
    }
}

#[cfg(feature = "std")]
mod hashed {
    use std::collections::{HashMap, HashSet};
    use std::hash::{BuildHasher, Hash};

    use super::*;
    use crate::list::sorted;

    keyed! {
        HashSet<K, H>, [K], [H], K, &'e K, where [Eq + Hash],
        sorted: |set| sorted(set, |key| *key),
        pack: pack_keys,
        reserve: try_reserve,
        is_new: |set, key| set.insert(key),
    }

    keyed! {
        HashMap<K, V, H>, [K, V], [H], (K, V), (&'e K, &'e V), where [Eq + Hash],
        sorted: |map| sorted(map, |(key, _)| *key),
        pack: pack_entries,
        reserve: try_reserve,
        is_new: |map, (key, value)| map.insert(key, value).is_none(),
    }
}
