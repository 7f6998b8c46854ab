//! Runs that are laid out column by column.

use alloc::vec::{self, Vec};
use core::slice::ChunksExact;

use crate::error::{Result, count_mismatch};
use crate::raw::kernels;
use crate::traits::list::{ReadLoop, Together, WriteLoop, note_column};
use crate::traits::pack::{Encoder, Pack, framed_pack_run};
use crate::traits::unpack::{
    Decoder, Run, Unpack, framed_open_run, framed_unpack_next, take_header,
};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Input;
use crate::wire::framing::Framing;
use crate::wire::int::Integer;
use crate::wire::mode::StaticMode;

/// Writes one column, with its framing.
#[inline(always)]
pub fn pack_column<'a, T: Pack<D> + 'a, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    mut cells: impl Iterator<Item = &'a T> + Clone,
    framing: impl Framing,
) -> Result<()> {
    if const { !T::LAYOUT.by_column } && out.progress().key_places.is_some() {
        return out.rarely(move |out| note_column::<T, _, D, _>(out, count, &mut cells, framing));
    }
    framed_pack_run(out, count, cells, framing)
}

/// Like [`pack_column`], for cells that are copies of the fields.
#[inline(always)]
pub fn pack_copied_column<T: Pack<D>, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    count: usize,
    mut cells: impl Iterator<Item = T>,
    framing: F,
) -> Result<()> {
    if const { !T::LAYOUT.by_column } && out.progress().key_places.is_some() {
        return out.rarely(move |out| note_column::<T, _, D, _>(out, count, &mut cells, framing));
    }
    out.put_header(const { T::LAYOUT.id }, count, F::FRAME)?;
    WriteLoop::<T, Together, D>::stream(out, count, cells, framing)
}

/// Reinterprets a cell whose field has the `bits` rule.
#[inline(always)]
pub fn cell_bits<W: Integer>(cell: impl Integer) -> W {
    W::wrapping_from(cell.to_i128())
}

/// Whether every `T` in a column has the same size, so that it can be read without a temporary
/// vector.
pub const fn has_stride<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>() -> bool
{
    T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_some()
}

/// The bytes of a column whose values have a fixed size.
#[derive(Clone, Copy)]
pub struct Column<'de> {
    bytes: &'de [u8],
    run: Run,
}

impl<'de> Column<'de> {
    /// Takes the bytes of a column of `T` from the input, without decoding them.
    #[inline(always)]
    pub fn take<T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        take_header::<T, D, R, F>(input, count, framing)?;
        let run = framed_open_run::<T, D, R, F>(input, count, framing)?;
        let width = const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least };
        Ok(Self {
            bytes: input.take(count.saturating_mul(width))?,
            run,
        })
    }

    /// The bytes of each value.
    #[inline(always)]
    pub fn cells<T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
        self,
        _: F,
    ) -> ChunksExact<'de, u8> {
        self.bytes
            .chunks_exact(const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least }.max(1))
    }

    /// Reads one of the cells, and leaves the input where it is.
    #[inline(always)]
    pub fn read<T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
        mut self,
        input: &mut R,
        (index, cell): (usize, &'de [u8]),
        framing: F,
    ) -> Result<T> {
        let cell = &mut Input::<D, R::Mode>::new(cell, input.source_mut());
        framed_unpack_next(cell, &mut self.run, framing).map_err(|error| error.in_element(index))
    }
}

/// Reads a column into a vector, for values that have no fixed size.
pub fn loose_column<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<vec::IntoIter<T>> {
    take_header::<T, D, R, F>(input, count, framing)?;
    ReadLoop::<T, Together, D>::collect(input, count, framing).map(Vec::into_iter)
}

/// Builds a value from each of the `rows`. The iterator is made inside the AVX2 copy of the loop,
/// so that the sizes of the cells are constants there.
#[inline(always)]
pub fn fill_rows<T, I: Iterator>(
    into: &mut Vec<T>,
    count: usize,
    rows: impl FnOnce() -> I,
    build: impl FnMut(I::Item) -> Result<T>,
) -> Result<()> {
    kernels::for_run(
        count,
        rows,
        #[inline(always)]
        move |rows| kernels::fill(into, rows(), build),
    )
}

/// Consumes a whole column, and returns its value for the run's current row.
#[inline]
pub fn cell<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    run: &Run,
    framing: F,
) -> Result<T> {
    let value = if const { has_stride::<T, D, R, F>() } {
        let column = Column::take::<T, D, R, F>(input, run.count, framing)?;
        let cell = column.cells::<T, D, R, F>(framing).nth(run.index);
        cell.map(|cell| column.read(input, (run.index, cell), framing))
    } else if const { T::LAYOUT.by_column && T::LAYOUT.each(R::Mode::MODE, F::FRAME).exact } {
        // The column is itself made of columns. The input moves past it only when its last row is
        // read.
        take_header::<T, D, R, F>(input, run.count, framing)?;
        let (opened, start) = (
            framed_open_run::<T, D, R, F>(input, run.count, framing)?,
            input.rest(),
        );
        let mut row = |index| {
            input.seek(start);
            framed_unpack_next::<T, D, R, F>(input, &mut Run { index, ..opened }, framing)
        };
        let value = row(run.index)?;
        row(run.count.saturating_sub(1))?;
        Some(Ok(value))
    } else {
        loose_column(input, run.count, framing)?
            .nth(run.index)
            .map(Ok)
    };
    value.unwrap_or_else(|| Err(count_mismatch(run.count, run.index + 1)))
}

/// Reads one row, by going through all the columns. The input is rewound after every row but the
/// last.
#[inline]
pub fn row<'de, T, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    run: &mut Run,
    read: impl FnOnce(&mut R, &Run) -> Result<T>,
) -> Result<T> {
    let start = input.rest();
    let value = read(input, run)?;
    run.index += 1;
    if run.index < run.count {
        input.seek(start);
    }
    Ok(value)
}
