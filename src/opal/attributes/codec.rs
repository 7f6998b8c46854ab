//! Packing and unpacking an owned attribute list.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;

use super::list::{Attributes, append, first_in};
use super::scan::{self, Scanned};
use super::storage::{InlineEntries, Spilled, Storage};
use super::view::{AttributesView, has_entry_framing};
use crate::error::Result;
use crate::opal::attribute::Attribute;
use crate::opal::scalars::StdCntr;
use crate::private::{Filtered, GlobalOnly};
use crate::raw::write::WINDOW;
use crate::traits::list::{
    Each, PackList, Sequence, Spacing, UnpackList, pack_as_list, unpack_as_list,
};
use crate::traits::pack::{Encoder, Pack, pack_value};
use crate::traits::unpack::{Decoder, unpack_value};
use crate::traits::view::viewed_as;
use crate::types::AttributeScope;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Opal;
use crate::wire::framing::{Framing, Tagged};
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

impl Sequence for Attributes {
    type Item = Attribute;
    type Count = StdCntr;
    type Spacing = Each;
}

viewed_as!(AttributesView<'a>: Attributes = |view| view.iter().map(Attribute::from_view).collect());

pack_as_list!(impl[] Opal, Attributes, Attribute);
unpack_as_list!(impl['de] 'de, Opal, Attributes, like Self);

impl PackList<Opal> for Attributes {
    const ITEM: Layout = <Attribute as Pack>::LAYOUT;
    const IS_INLINED: bool = true;

    #[inline(always)]
    fn item_count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn pack_items<S: Spacing, E: Encoder<Opal>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        pack::<S, E, F>(self, out, framing, |_| true)
    }
}

impl GlobalOnly<Opal> for Attributes {
    #[inline(always)]
    fn global_count(&self) -> usize {
        if self.0.spilled().is_none() {
            self.0.inline_count()
        } else {
            count_globals(self)
        }
    }

    #[inline(always)]
    fn pack_globals<S: Spacing, E: Encoder<Opal>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        pack::<S, E, F>(self, out, framing, is_global)
    }
}

fn is_global(attribute: &Attribute) -> bool {
    attribute.scope == AttributeScope::Global
}

#[cold]
fn count_globals(list: &Attributes) -> usize {
    list.len()
        - list
            .0
            .values()
            .iter()
            .filter(|attribute| !is_global(attribute))
            .count()
}

/// Packs a list. The fast path here is inlined into the loop over a job's procs.
#[inline(always)]
fn pack<S: Spacing, E: Encoder<Opal>, F: Framing>(
    list: &Attributes,
    out: &mut E,
    framing: F,
    keep: fn(&Attribute) -> bool,
) -> Result<()> {
    if const { has_entry_framing::<S, F>() } && list.0.spilled().is_none() {
        let (bytes, len) = list.0.inline_bytes();
        if !E::Mode::DESCRIBED {
            out.cursor()
                .put_front::<{ InlineEntries::CAPACITY }>(bytes.to_array(), len);
            return Ok(());
        }
        let [first, second, third] = bytes.words();
        let [a, b, c, ..] = first.to_le_bytes();
        if list.0.inline_count() == 1 && scan::put_tags(out.cursor(), [a, b, c]).is_some() {
            let datum = InlineEntries::from_words([
                first >> 24 | second << 40,
                second >> 24 | third << 40,
                third >> 24,
            ]);
            out.cursor()
                .put_front::<{ InlineEntries::CAPACITY }>(datum.to_array(), len - 3);
            return Ok(());
        }
    }
    out.rarely(move |out| pack_any::<S, _, F>(list, out, framing, keep))
}

#[cold]
fn pack_any<S: Spacing, E: Encoder<Opal>, F: Framing>(
    list: &Attributes,
    out: &mut E,
    framing: F,
    keep: fn(&Attribute) -> bool,
) -> Result<()> {
    if let Some(Spilled::Values(values)) = list.0.spilled() {
        return Filtered(values, keep).pack_items::<S, E, F>(out, framing);
    }
    if const { !has_entry_framing::<S, F>() } {
        return list
            .iter()
            .collect::<Vec<_>>()
            .pack_items::<S, E, F>(out, framing);
    }
    list.0.with_wire(|mut wire| {
        if !E::Mode::DESCRIBED {
            out.cursor().put(wire);
            return Ok(());
        }
        loop {
            if let Some(entry) = scan::entry(wire, false)
                && scan::put_tags(out.cursor(), entry.head).is_some()
            {
                out.cursor().put(entry.datum());
                wire = entry.rest();
            } else if let Some((attribute, len)) = first_in(wire) {
                pack_value(out, &attribute, Tagged)?;
                wire = &wire[len..];
            } else {
                return Ok(());
            }
        }
    })
}

impl<'de> UnpackList<'de, Opal> for Attributes {
    const ITEM: Layout = <Vec<Attribute> as UnpackList<'de, Opal>>::ITEM;
    const IS_INLINED: bool = true;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, Opal>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        // The fast path, for one short attribute. It is inlined into the loop over a job's procs.
        if const { has_entry_framing::<S, F>() }
            && count == 1
            && let Some(entry) = scan::entry(input.remaining(), R::Mode::DESCRIBED)
            && let Some(storage) = inline(entry, input.remaining(), R::Mode::DESCRIBED)
        {
            input.admit(1, 1)?;
            input.seek(entry.rest());
            return Ok(Self(storage));
        }
        let list = input.rarely(move |input| unpack_any::<S, _, F>(input, count, framing, None))?;
        Ok(Self(list.0.in_registers()))
    }

    #[inline(always)]
    fn refill_items<S: Spacing, R: Decoder<'de, Opal>, F: Framing>(
        &mut self,
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<()> {
        *self = match self.0.take_spilled() {
            None => Self::unpack_items::<S, R, F>(input, count, framing),
            old => input.rarely(move |input| unpack_any::<S, _, F>(input, count, framing, old)),
        }?;
        Ok(())
    }
}

/// Stores the short attribute at the start of `whole` inline, using only copies of fixed size.
#[inline(always)]
fn inline(entry: Scanned<'_>, whole: &[u8], described: bool) -> Option<Storage> {
    let bytes = if described {
        untagged(entry)
    } else {
        InlineEntries::front_of(whole)
    }?;
    Storage::inline(1, 3 + entry.datum_len, bytes)
}

/// An attribute from a described buffer as plain bytes: its key, its type id and the front of its
/// data.
#[inline(always)]
fn untagged(entry: Scanned<'_>) -> Option<InlineEntries> {
    let ([a, b, c], [first, second, third]) =
        (entry.head, InlineEntries::front_of(entry.onward)?.words());
    let head = u64::from_le_bytes([a, b, c, 0, 0, 0, 0, 0]);
    Some(InlineEntries::from_words([
        head | first << 24,
        first >> 40 | second << 24,
        second >> 40 | third << 24,
    ]))
}

/// `old` is the heap part of a list that is being refilled.
#[cold]
fn unpack_any<'de, S: Spacing, R: Decoder<'de, Opal>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
    mut old: Option<Box<Spilled>>,
) -> Result<Attributes> {
    if const { !has_entry_framing::<S, F>() } {
        return Vec::<Attribute>::unpack_items::<S, R, F>(input, count, framing)
            .map(Attributes::from_iter);
    }
    let mut wire = match old.as_deref_mut() {
        Some(Spilled::Wire { bytes, .. }) => mem::take(bytes),
        _ => Vec::new(),
    };
    let start = input.remaining();
    if !R::Mode::DESCRIBED
        && let Some(rest) = scan::pass(start, count, false)
    {
        input.admit(count, 1)?;
        input.seek(rest);
        if let Some(storage) = Storage::short(count, input.since(start)) {
            return Ok(Attributes(storage));
        }
        input.charge_heap(size_of::<Spilled>())?;
        input.copy_into(&mut wire, input.since(start))?;
    } else {
        untag_all(input, count, &mut wire)?;
    }
    Ok(Attributes(Storage::from_wire_in(old, count, wire)))
}

/// Reads attributes one by one, and replaces the contents of `wire` with their plain bytes.
fn untag_all<'de, R: Decoder<'de, Opal>>(
    input: &mut R,
    count: usize,
    wire: &mut Vec<u8>,
) -> Result<()> {
    input.admit(count, 3)?;
    wire.clear();
    // What counts against the heap limit doubles as a new vector would, whatever this one holds.
    let mut room = 0;
    let mut make_room = |input: &mut R, wire: &mut Vec<u8>, more: usize| {
        if wire.len() + more <= room {
            return Ok(());
        }
        let added = more.max(room);
        room = room.max(wire.len()) + added;
        input.allocate(added, || wire.try_reserve_exact(room - wire.len()).ok())
    };
    for index in 0..count {
        if let Some(entry) = scan::entry(input.remaining(), R::Mode::DESCRIBED) {
            make_room(input, wire, entry.head.len() + entry.datum_len)?;
            wire.extend_from_slice(&entry.head);
            wire.extend_from_slice(entry.datum());
            input.seek(entry.rest());
        } else {
            // Unpacking and packing again also normalises a peer's integer width or decimal comma.
            let start = input.offset();
            let attribute = unpack_value(input, Tagged).map_err(|error| error.in_element(index))?;
            make_room(input, wire, input.offset() - start + WINDOW)?;
            append(wire, &attribute)?;
        }
    }
    if !input.source_mut().keeps(wire.capacity().max(room), room) {
        wire.shrink_to(room);
    }
    Ok(())
}
