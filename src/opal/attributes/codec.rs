//! Packing and unpacking an owned attribute list.

use alloc::vec::Vec;

use super::list::{Attributes, append, first_in};
use super::scan::{self, Entry};
use super::storage::{Short, Spilled, Storage};
use super::view::{AttributesView, has_entry_framing};
use crate::codec::list::{
    Each, GlobalOnly, Length, PackList, Sequence, Spacing, UnpackList, pack_as_list, unpack_as_list,
};
use crate::codec::pack::{Encoder, Pack, pack_value};
use crate::codec::unpack::{Decoder, unpack_value};
use crate::codec::view::Viewable;
use crate::common::AttributeScope;
use crate::error::Result;
use crate::opal::attribute::Attribute;
use crate::opal::scalars::StdCntr;
use crate::raw::sink::Sink;
use crate::rules::lists::filtered;
use crate::wire::dialect::Opal;
use crate::wire::framing::{Framing, Tagged};
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

impl Sequence for Attributes {
    type Item = Attribute;
    type Count = StdCntr;
    type Spacing = Each;
}

impl Viewable for Attributes {
    type View<'a> = AttributesView<'a>;
}

pack_as_list!(impl[] Opal, Attributes, Attribute);
unpack_as_list!(impl['de] 'de, Opal, Attributes, like Self);

impl PackList<Opal> for Attributes {
    const ITEM: Layout = <Attribute as Pack>::LAYOUT;

    #[hot]
    fn item_count(&self) -> usize {
        self.len()
    }

    #[hot]
    fn pack_items<S: Spacing, E: Encoder<Opal>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        pack::<S, E, F>(self, out, framing, |_| true)
    }
}

impl GlobalOnly<Opal> for Attributes {
    #[hot]
    fn global_count(&self) -> usize {
        if self.0.spilled().is_none() {
            self.0.inline_count()
        } else {
            count_globals(self)
        }
    }

    #[hot]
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

/// The usual case, which is inlined into the loop over a job's procs.
#[hot]
fn pack<S: Spacing, E: Encoder<Opal>, F: Framing>(
    list: &Attributes,
    out: &mut E,
    framing: F,
    keep: fn(&Attribute) -> bool,
) -> Result<()> {
    if const { has_entry_framing::<S, F>() } && list.0.spilled().is_none() {
        let (bytes, len) = list.0.inline_bytes();
        if !E::Mode::DESCRIBED {
            out.sink()
                .put_front_of::<{ Short::CAPACITY }>(bytes.bytes(), len);
            return Ok(());
        }
        let [first, second, third] = bytes.words();
        let [a, b, c, ..] = first.to_le_bytes();
        if list.0.inline_count() == 1 && scan::put_tags(out.sink(), [a, b, c]).is_some() {
            let datum = Short::from_words([
                first >> 24 | second << 40,
                second >> 24 | third << 40,
                third >> 24,
            ]);
            out.sink()
                .put_front_of::<{ Short::CAPACITY }>(datum.bytes(), len - 3);
            return Ok(());
        }
    }
    out.detached(|out| pack_any::<S, E, F>(list, out, framing, keep))
}

#[cold]
#[inline(never)]
fn pack_any<S: Spacing, E: Encoder<Opal>, F: Framing>(
    list: &Attributes,
    out: &mut E,
    framing: F,
    keep: fn(&Attribute) -> bool,
) -> Result<()> {
    if let Some(Spilled::Values(values)) = list.0.spilled() {
        return filtered(values, keep).pack_items::<S, E, F>(out, framing);
    }
    if const { !has_entry_framing::<S, F>() } {
        return list
            .iter()
            .collect::<Vec<_>>()
            .pack_items::<S, E, F>(out, framing);
    }
    list.0.with_wire(|mut wire| {
        if !E::Mode::DESCRIBED {
            out.sink().put(wire);
            return Ok(());
        }
        loop {
            if let Some(entry) = scan::entry(wire, false)
                && scan::put_tags(out.sink(), entry.head).is_some()
            {
                out.sink().put_front_of::<16>(entry.onward, entry.datum_len);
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

    #[hot]
    fn no_items() -> Self {
        Self::new()
    }

    #[hot]
    fn unpack_items<S: Spacing, R: Decoder<'de, Opal>, F: Framing>(
        input: &mut R,
        length: Length,
        framing: F,
    ) -> Result<Self> {
        // The usual case, which is inlined into the loop over a job's procs.
        if const { has_entry_framing::<S, F>() }
            && length.known() == 1
            && let Some(entry) = scan::entry(input.remaining(), R::Mode::DESCRIBED)
            && let Some(storage) = inline(entry, input.remaining(), R::Mode::DESCRIBED)
        {
            input.source().admit(1, 1)?;
            input.source().rest = entry.rest();
            return Ok(Self(storage));
        }
        let list = input.detached(|input| unpack_any::<S, R, F>(input, length, framing))?;
        Ok(Self(list.0.in_registers()))
    }
}

/// Stores one short attribute, which starts `whole`, with copies of fixed size.
#[hot]
fn inline(entry: Entry<'_>, whole: &[u8], described: bool) -> Option<Storage> {
    let bytes = if described {
        untagged(entry)
    } else {
        Short::front_of(whole)
    }?;
    Storage::inline(1, 3 + entry.datum_len, bytes)
}

/// The three bytes of the head, then the front of the datum.
#[hot]
fn untagged(entry: Entry<'_>) -> Option<Short> {
    let ([a, b, c], [first, second, third]) = (entry.head, Short::front_of(entry.onward)?.words());
    let head = u64::from_le_bytes([a, b, c, 0, 0, 0, 0, 0]);
    Some(Short::from_words([
        head | first << 24,
        first >> 40 | second << 24,
        second >> 40 | third << 24,
    ]))
}

#[cold]
#[inline(never)]
fn unpack_any<'de, S: Spacing, R: Decoder<'de, Opal>, F: Framing>(
    input: &mut R,
    length: Length,
    framing: F,
) -> Result<Attributes> {
    let (true, Length::Counted(count)) = (const { has_entry_framing::<S, F>() }, length) else {
        return Vec::<Attribute>::unpack_items::<S, R, F>(input, length, framing)
            .map(Attributes::from_iter);
    };
    let start = input.remaining();
    if !R::Mode::DESCRIBED
        && let Some(rest) = scan::pass(start, count, false)
    {
        input.source().admit(count, 1)?;
        input.source().rest = rest;
        let wire = input.state().since(start);
        return input
            .source()
            .charge_heap(wire.len() + size_of::<Spilled>())
            .map(|()| Attributes(Storage::from_wire(count, wire)));
    }
    input.source().admit(count, 3)?;
    let mut wire = Vec::new();
    for index in 0..count {
        let before = wire.len();
        if let Some(entry) = scan::entry(input.remaining(), R::Mode::DESCRIBED) {
            wire.extend_from_slice(&entry.head);
            wire.extend_from_slice(entry.datum());
            input.source().rest = entry.rest();
        } else {
            // Going by way of the value also turns a foreign width or a decimal comma into our own.
            let attribute = unpack_value(input, Tagged).map_err(|error| error.in_element(index))?;
            append(&mut wire, &attribute)?;
        }
        input.source().charge_heap(2 * (wire.len() - before))?;
    }
    Ok(Attributes(Storage::from_wire(count, wire)))
}
