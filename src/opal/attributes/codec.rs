//! Packing and unpacking an owned attribute list.

use alloc::vec::Vec;

use super::list::{Attributes, INLINE, Storage, append};
use super::scan::{self, Entry};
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
use crate::raw::source::Source;
use crate::rules::lists::filtered;
use crate::wire::dialect::Opal;
use crate::wire::framing::{Framing, Tagged};
use crate::wire::input::{Input, Read};
use crate::wire::layout::Layout;
use crate::wire::mode::{Plain, StaticMode};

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
        match &self.0 {
            Storage::Empty => 0,
            Storage::Inline { count, .. } => usize::from(*count),
            _ => count_globals(self),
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
#[inline(always)]
fn pack<S: Spacing, E: Encoder<Opal>, F: Framing>(
    list: &Attributes,
    out: &mut E,
    framing: F,
    keep: fn(&Attribute) -> bool,
) -> Result<()> {
    if let (true, Storage::Inline { count, len, bytes }) =
        (const { has_entry_framing::<S, F>() }, &list.0)
    {
        if !E::Mode::DESCRIBED {
            out.sink().put_front(bytes, usize::from(*len));
            return Ok(());
        }
        if *count == 1
            && scan::entry(bytes, false)
                .and_then(|entry| entry.put_described(out.sink()))
                .is_some()
        {
            return Ok(());
        }
    }
    out.detached(|out| pack_any::<S, E, F>(list, out, framing, keep))
}

#[inline(never)]
fn pack_any<S: Spacing, E: Encoder<Opal>, F: Framing>(
    list: &Attributes,
    out: &mut E,
    framing: F,
    keep: fn(&Attribute) -> bool,
) -> Result<()> {
    if let Storage::Values(values) = &list.0 {
        return filtered(values, keep).pack_items::<S, E, F>(out, framing);
    }
    if const { !has_entry_framing::<S, F>() } {
        return list
            .iter()
            .collect::<Vec<_>>()
            .pack_items::<S, E, F>(out, framing);
    }
    let mut wire = list.0.wire();
    if !E::Mode::DESCRIBED {
        out.sink().put(wire);
        return Ok(());
    }
    while !wire.is_empty() {
        wire = match scan::entry(wire, false)
            .filter(|entry| entry.put_described(out.sink()).is_some())
        {
            Some(entry) => entry.rest(),
            None => describe_slowly(out, wire)?,
        };
    }
    Ok(())
}

/// Describes the attribute at the front of `wire` by way of its value, and returns what follows it.
fn describe_slowly<'a>(out: &mut impl Encoder<Opal>, wire: &'a [u8]) -> Result<&'a [u8]> {
    let input = &mut Input::<Opal, Plain>::over(Source::trusted(wire, 0));
    pack_value(
        out,
        &unpack_value::<Attribute, _, _, _>(input, Tagged)?,
        Tagged,
    )?;
    Ok(input.remaining())
}

impl<'de> UnpackList<'de, Opal> for Attributes {
    const ITEM: Layout = <Vec<Attribute> as UnpackList<'de, Opal>>::ITEM;

    #[inline(always)]
    fn no_items() -> Self {
        Self::new()
    }

    #[inline(always)]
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
        input.detached(|input| unpack_any::<S, R, F>(input, length, framing))
    }
}

/// Stores one short attribute, which starts `whole`, with copies of fixed size.
#[inline(always)]
fn inline(entry: Entry<'_>, whole: &[u8], described: bool) -> Option<Storage> {
    let len = Some(3 + entry.datum_len).filter(|&len| len <= INLINE)?;
    let mut bytes = *whole.first_chunk::<INLINE>()?;
    if described {
        bytes[..3].copy_from_slice(&[entry.key[0], entry.key[1], entry.arm]);
        bytes[3..].copy_from_slice(entry.onward.get(..INLINE - 3)?);
    }
    Some(Storage::Inline {
        count: 1,
        len: len as u8,
        bytes,
    })
}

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
            .charge_heap(wire.len())
            .map(|()| Attributes(Storage::from_wire(count, wire.into())));
    }
    input.source().admit(count, 3)?;
    let mut wire = Vec::new();
    for index in 0..count {
        let before = wire.len();
        if let Some(entry) = scan::entry(input.remaining(), R::Mode::DESCRIBED) {
            wire.extend_from_slice(&[entry.key[0], entry.key[1], entry.arm]);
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
