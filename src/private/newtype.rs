//! Runs of newtypes. They are handled value by value, unless the field's type has the `columns`
//! rule.

use alloc::vec::Vec;

use crate::error::Result;
use crate::raw::kernels;
use crate::traits::list::{ReadLoop, Together, WriteLoop};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack, take_header};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;

/// Writes a run of a newtype that has a check or a conversion. `by_column` writes it as a run of
/// the field, if that has the `columns` rule.
#[inline(always)]
pub fn pack_newtypes<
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
    by_column: impl FnOnce(&mut E, I) -> Result<()>,
) -> Result<()> {
    if const { T::LAYOUT.by_column } {
        by_column(out, items)
    } else {
        WriteLoop::<T, Together, D>::rows(out, count, items, framing)
    }
}

/// Runs a check on each value of a run.
#[inline]
pub fn check_each<T>(
    items: impl Iterator<Item = T>,
    check: impl Fn(T) -> Result<()>,
) -> Result<()> {
    items
        .enumerate()
        .try_for_each(|(index, item)| check(item).map_err(|error| error.in_element(index)))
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
    mut wrap: impl FnMut(Result<W>) -> Result<T>,
) -> Result<()> {
    if const { !W::LAYOUT.by_column } {
        return ReadLoop::<T, Together, D>::rows(input, count, framing, into);
    }
    if has_id {
        take_header::<W, D, R, _>(input, count, inner)?;
    }
    let fields = ReadLoop::<W, Together, D>::collect(input, count, inner)?;
    kernels::fill(into, fields.into_iter().enumerate(), |(index, field)| {
        wrap(Ok(field)).map_err(|error| error.in_element(index))
    })
}
