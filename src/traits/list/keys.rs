//! Writes sets and maps, and refuses two keys that differ in memory but not on the wire.
//!
//! That can happen only if packing a key loses data. For such a type, the place of each key is noted
//! as it is written, and the bytes there are compared if anything was lost.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::marker::PhantomData;
use core::ops::Range;

use super::{Spacing, Together, WriteLoop};
use crate::error::{Error, ErrorKind, Result};
use crate::traits::pack::{Encoder, Pack, pack_field};
use crate::traits::watch::{watch, watched};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// Writes the keys of a set. `IS_LOSSY` says that they have lost data already, in a conversion.
#[inline(always)]
pub(crate) fn pack_keys<K: Pack<D>, S: Spacing, D: Dialect, const IS_LOSSY: bool>(
    out: &mut impl Encoder<D>,
    count: usize,
    keys: impl Iterator<Item: Borrow<K>>,
    framing: impl Framing,
) -> Result<()> {
    if const { !IS_LOSSY && !K::LAYOUT.may_lose() } {
        return WriteLoop::<K, S, D>::stream(out, count, keys, framing);
    }
    keep_distinct(out, count, IS_LOSSY, |out| {
        if const { K::LAYOUT.by_column && !S::EACH } {
            // Each column notes its own cells, with `note_column`.
            return WriteLoop::<K, S, D>::stream(out, count, keys, framing);
        }
        let keys = keys.map(|key| Noted(key, PhantomData));
        WriteLoop::<Noted<_, K>, S, D>::stream(out, count, keys, framing)
    })
}

/// Writes the entries of a map.
#[inline(always)]
pub(crate) fn pack_entries<K: Pack<D>, V: Pack<D>, S: Spacing, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    pairs: impl Iterator<Item = (impl Borrow<K>, impl Borrow<V>)>,
    framing: impl Framing,
) -> Result<()> {
    let entries = pairs.map(|(key, value)| Pair(key, value, PhantomData));
    let write =
        |out: &mut _| WriteLoop::<Pair<_, _, K, V>, S, D>::stream(out, count, entries, framing);
    if const { K::LAYOUT.may_lose() } {
        keep_distinct(out, count, false, write)
    } else {
        write(out)
    }
}

/// Writes one column of a set's keys, and notes the place of each cell.
pub(crate) fn note_column<T: Pack<D>, B: Borrow<T>, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    count: usize,
    cells: &mut dyn Iterator<Item = B>,
    framing: F,
) -> Result<()> {
    out.put_header(const { T::LAYOUT.id }, count, F::FRAME)?;
    let cells = cells.map(|cell| Noted(cell, PhantomData));
    WriteLoop::<Noted<B, T>, Together, D>::stream(out, count, cells, framing)
}

#[inline]
fn keep_distinct<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    count: usize,
    is_lossy: bool,
    write: impl FnOnce(&mut E) -> Result<()>,
) -> Result<()> {
    let watching = watch(out, true);
    out.progress().key_places = Some(Vec::new());
    let written = write(out);
    let places = out.progress().key_places.take().unwrap_or_default();
    written?;
    if (watched(out, watching).is_lossy || is_lossy) && count > 1 {
        return refuse_repeats(out.written()?, &places, count);
    }
    Ok(())
}

/// `places` has those of all `count` keys, or of all their cells in one column after another.
#[cold]
fn refuse_repeats(bytes: &[u8], places: &[Range<usize>], count: usize) -> Result<()> {
    let mut seen = BTreeSet::new();
    let is_repeated = |&index: &usize| {
        let cells = places.iter().skip(index).step_by(count);
        !seen.insert(Vec::from_iter(cells.map(|place| &bytes[place.clone()])))
    };
    (0..count)
        .find(is_repeated)
        .map_or(Ok(()), |index| Err(repeated(index)))
}

#[cold]
pub(crate) fn repeated(index: usize) -> Error {
    Error::from(ErrorKind::DuplicateKey).in_element(index)
}

/// Writes an element whose key ends where `write` says. Nothing inside it is one of these keys, so
/// the places are put aside meanwhile.
#[inline(always)]
fn note_key<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    write: impl FnOnce(&mut E) -> Result<usize>,
) -> Result<()> {
    let (start, mut places) = (out.position(), out.progress().key_places.take());
    let end = write(out)?;
    places.get_or_insert_default().push(start..end);
    out.progress().key_places = places;
    Ok(())
}

/// A `K`, or a reference to one, that notes its place.
struct Noted<B, K>(B, PhantomData<K>);

impl<D: Dialect, B: Borrow<K>, K: Pack<D>> Pack<D> for Noted<B, K> {
    const LAYOUT: Layout = K::LAYOUT;

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        note_key(out, |out| {
            self.0
                .borrow()
                .pack_into(out, framing)
                .map(|()| out.position())
        })
    }

    #[inline(always)]
    fn begin_run<E: Encoder<D>, F: Framing>(out: &mut E, count: usize, framing: F) -> Result<()> {
        K::begin_run(out, count, framing)
    }

    #[inline(always)]
    fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        note_key(out, |out| {
            self.0
                .borrow()
                .pack_next(out, framing)
                .map(|()| out.position())
        })
    }
}

/// An entry of a map, which may borrow. `(&K, &V)` would count a level of depth that unpacking does
/// not.
struct Pair<A, B, K, V>(A, B, PhantomData<(K, V)>);

impl<D: Dialect, A: Borrow<K>, B: Borrow<V>, K: Pack<D>, V: Pack<D>> Pack<D> for Pair<A, B, K, V> {
    const LAYOUT: Layout = <(K, V) as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        let (key, value): (&K, &V) = (self.0.borrow(), self.1.borrow());
        if const { !K::LAYOUT.may_lose() } {
            pack_field(out, key, framing, "0")?;
            return pack_field(out, value, framing, "1");
        }
        note_key(out, |out| {
            pack_field(out, key, framing, "0")?;
            let end = out.position();
            pack_field(out, value, framing, "1").map(|()| end)
        })
    }
}
