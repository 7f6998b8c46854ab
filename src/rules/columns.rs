//! Runs that are laid out column by column, and runs of newtypes.

use alloc::vec::{self, Vec};

use crate::codec::pack::{Encoder, Pack, stream};
use crate::codec::unpack::{
    Cells, Decoder, Run, Unpack, elements, extend_by_run, open_run, take_header, unpack_next,
};
use crate::error::Result;
use crate::raw::kernels;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::input::count_mismatch;
use crate::wire::int::Integer;
use crate::wire::mode::StaticMode;

/// Writes a column whose field has the `bits` rule.
#[hot]
pub fn pack_bits<W: Integer + Pack<D>, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    count: usize,
    column: impl Iterator<Item: Integer>,
    framing: F,
) -> Result<()> {
    out.put_header(const { W::LAYOUT.id }, count, F::FRAME)?;
    stream::<W, D, _, _>(
        out,
        count,
        column.map(|value| W::wrapping_from(value.to_i128())),
        framing,
    )
}

/// Whether a column of `T` can be read in place.
pub const fn has_stride<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>() -> bool
{
    T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_some()
}

/// Passes a column of fixed-width values, and returns its bytes.
#[hot]
pub fn fixed_column<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<Cells<R>> {
    take_header::<T, D, R, F>(input, count)?;
    let run = open_run::<T, D, R, F>(input, count, framing)?;
    Cells::take::<T, D, F>(input, run)
}

/// Reads a column of any other values.
pub fn loose_column<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<vec::IntoIter<T>> {
    take_header::<T, D, R, F>(input, count)?;
    let mut column = Vec::new();
    extend_by_run(input, count, framing, &mut column)?;
    Ok(column.into_iter())
}

/// Builds a value from each of the `rows`, which are made inside the vector kernel so that it
/// knows their widths.
#[hot]
pub fn fill_rows<T, I: Iterator>(
    into: &mut Vec<T>,
    count: usize,
    rows: impl FnOnce() -> I,
    build: impl FnMut(I::Item) -> Result<T>,
) -> Result<()> {
    kernels::for_run(
        count,
        #[inline(always)]
        move || kernels::fill(into, rows(), build),
    )
}

/// Passes a column, and returns its value for the run's current row.
#[inline]
pub fn cell<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    run: &Run,
    framing: F,
) -> Result<T> {
    let value = if const { has_stride::<T, D, R, F>() } {
        fixed_column::<T, D, R, F>(input, run.count, framing)?.get::<T, D, F>(run.index, framing)
    } else if const { T::LAYOUT.by_column && T::LAYOUT.each(R::Mode::MODE, F::FRAME).exact } {
        // The column is made of columns. Reading its last row is what passes it.
        take_header::<T, D, R, F>(input, run.count)?;
        let opened = open_run::<T, D, R, F>(input, run.count, framing)?;
        let row = |input: &mut R, index| {
            unpack_next::<T, D, R, F>(input, &mut Run { index, ..opened }, framing)
        };
        let value = row(&mut input.fork(), run.index)?;
        row(input, run.count.saturating_sub(1))?;
        Some(Ok(value))
    } else {
        loose_column(input, run.count, framing)?
            .nth(run.index)
            .map(Ok)
    };
    value.unwrap_or_else(|| Err(count_mismatch(run.count, run.index + 1)))
}

/// Reads one row by passing all the columns. The input moves on only after the last row.
#[inline]
pub fn row<'de, T, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    run: &mut Run,
    read: impl FnOnce(&mut R, &Run) -> Result<T>,
) -> Result<T> {
    let start = input.remaining();
    let value = read(input, run)?;
    run.index += 1;
    if run.index < run.count {
        input.source().rest = start;
    }
    Ok(value)
}

/// Reads a run of the newtype `T`, which is one run of `W`.
#[hot]
pub fn alias_run<
    'de,
    T: Unpack<'de, D>,
    W: Unpack<'de, D>,
    D: Dialect,
    R: Decoder<'de, D>,
    F: Framing,
    G: Framing,
>(
    input: &mut R,
    count: usize,
    framing: F,
    into: &mut Vec<T>,
    framed: bool,
    wrap: impl FnMut(W) -> Result<T>,
) -> Result<()> {
    if const { !W::LAYOUT.by_column } {
        return elements(input, count, framing, into);
    }
    if framed {
        take_header::<W, D, R, G>(input, count)?;
    }
    let mut inner = Vec::new();
    extend_by_run(input, count, G::NEW, &mut inner)?;
    kernels::fill(into, inner.into_iter(), wrap)
}
