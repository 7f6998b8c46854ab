//! Runs of newtypes. They are handled value by value, unless the field's type has the `columns`
//! rule.

use alloc::vec::Vec;

use crate::error::Result;
use crate::list::{ReadLoop, Together, WriteLoop};
use crate::pack::{Encoder, Pack};
use crate::raw::kernels;
use crate::unpack::{Decoder, Unpack, take_header};
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;

/// Runs all the checks of a newtype that is about to be written in a run. Its bytes there cannot be
/// read back by themselves, so it is first packed alone, and that is undone.
pub fn check_alone<T: Pack<D>, D: Dialect>(
    out: &mut impl Encoder<D>,
    value: &T,
    framing: impl Framing,
) -> Result<()> {
    let checkpoint = out.checkpoint();
    let written = value.pack_into(out, framing);
    out.restore(checkpoint);
    written
}

/// Writes a run of a newtype that has a check. `as_fields` writes it as a run of the field.
#[inline(always)]
pub fn pack_checked_newtypes<
    'a,
    T: Pack<D> + 'a,
    I: Iterator<Item = &'a T> + Clone,
    D: Dialect,
    E: Encoder<D>,
>(
    out: &mut E,
    count: usize,
    items: I,
    framing: impl Framing,
    as_fields: impl FnOnce(&mut E, I) -> Result<()>,
) -> Result<()> {
    if const { !T::LAYOUT.by_column } {
        return WriteLoop::<T, Together, D>::rows(out, count, items, framing);
    }
    for (index, item) in items.clone().enumerate() {
        check_alone(out, item, framing).map_err(|error| error.in_element(index))?;
    }
    as_fields(out, items)
}

/// Reads a run of the newtype `T`, which is one run of `W` with the framing `inner`.
#[inline(always)]
pub fn unpack_newtypes<
    'de,
    T: Unpack<'de, D>,
    W: Unpack<'de, D>,
    D: Dialect,
    R: Decoder<'de, D>,
>(
    input: &mut R,
    count: usize,
    (framing, inner): (impl Framing, impl Framing),
    has_id: bool,
    into: &mut Vec<T>,
    wrap: impl FnMut(Result<W>) -> Result<T>,
) -> Result<()> {
    if const { !W::LAYOUT.by_column } {
        return ReadLoop::<T, Together, D>::rows(input, count, framing, into);
    }
    if has_id {
        take_header::<W, D, R, _>(input, count, inner)?;
    }
    kernels::fill(
        into,
        ReadLoop::<W, Together, D>::collect(input, count, inner)?
            .into_iter()
            .map(Ok),
        wrap,
    )
}
