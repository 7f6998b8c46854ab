//! Reads the views of sets and maps, and refuses a repeated key as the owned types do.
//!
//! Keys are written in order, so it is usually enough that each is less than the next. If that does
//! not show without allocating, the keys are read a second time as their owned type.

use alloc::collections::{BTreeMap, BTreeSet};
use core::cell::Cell;
use core::convert::identity;
use core::marker::PhantomData;
use core::mem::needs_drop;

use crate::error::Result;
use crate::traits::list::{Spacing, UnpackList};
use crate::traits::unpack::{Decoder, Unpack, unpack_value};
use crate::traits::view::{FromView, List};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Read;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

pub(super) fn of_set<'de, K, C, S: Spacing, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<List<'de, K::View<'de>, C>>
where
    K: FromView<'de, View<'de>: Unpack<'de, D>> + Unpack<'de, D> + Ord,
{
    distinct::<K, BTreeSet<K>, _, C, S, D>(input, count, framing, identity)
}

pub(super) fn of_map<'de, K, V, C, S: Spacing, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<List<'de, (K::View<'de>, V), C>>
where
    K: FromView<'de, View<'de>: Unpack<'de, D>> + Unpack<'de, D> + Ord,
    V: Unpack<'de, D>,
{
    distinct::<K, BTreeMap<K, Dropped<V>>, _, C, S, D>(input, count, framing, |(key, _)| key)
}

/// `Keys` is a collection with the same bytes, which owns its keys.
fn distinct<'de, K: FromView<'de> + Ord, Keys, T, C, S: Spacing, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
    framing: impl Framing,
    key_of: impl Fn(T) -> K::View<'de>,
) -> Result<List<'de, T, C>>
where
    Keys: UnpackList<'de, D>,
    T: Unpack<'de, D>,
{
    let (start, spent) = (input.rest(), input.source().spent);
    let (last, is_ascending) = (Cell::new(None), Cell::new(true));
    let list = List::validated::<S, D, _, _>(input, count, framing, |element| {
        let key = key_of(element);
        if last.take().is_some_and(|last| !is_before::<K>(last, &key)) {
            is_ascending.set(false);
        }
        last.set(Some(key));
    })?;
    if !is_ascending.get() && !input.source().is_validated {
        input.look_ahead(|input| {
            input.seek(start);
            // The maps inside these values have been checked. Doing so again would double the time
            // with each level.
            let source = input.source_mut();
            (source.spent, source.is_validated) = (spent, true);
            Keys::unpack_items::<S, _, _>(input, count, framing).map(drop)
        })?;
    }
    Ok(list)
}

fn is_before<'de, K: FromView<'de> + Ord>(first: K::View<'de>, second: &K::View<'de>) -> bool {
    if const { needs_drop::<K>() } {
        K::is_before(&first, second)
    } else {
        K::from_view(first) < K::from_view(second.clone())
    }
}

/// A `V` that has been read and dropped.
struct Dropped<V>(PhantomData<V>);

impl<'de, D: Dialect, V: Unpack<'de, D>> Unpack<'de, D> for Dropped<V> {
    const LAYOUT: Layout = Layout::record(&[(&V::LAYOUT, None)]);

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        unpack_value::<V, D, R, F>(input, framing).map(|_| Self(PhantomData))
    }
}
