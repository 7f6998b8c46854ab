//! Reading values.

use alloc::vec::Vec;

use super::{for_records, with_inner_framing};
use crate::error::Result;
use crate::raw::kernels;
use crate::wire::dialect::{Dialect, Opal};
use crate::wire::framing::Framing;
use crate::wire::input::{Input, Read};
use crate::wire::int::Width;
use crate::wire::layout::Layout;
use crate::wire::mode::{Mode, StaticMode};

/// A type that can be read in the dialect `D`, and may borrow from an input that lives for `'de`.
///
/// Derive it. Write it by hand only for a layout that no [rule](crate::guide::derive) covers.
///
/// ```
/// use opal_dss::{Decoder, Framing, Opal, Reader, Result, Unpack};
///
/// /// Numbers up to a zero, with no count.
/// struct UntilZero(Vec<u16>);
///
/// impl<'de> Unpack<'de> for UntilZero {
///     fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
///         let mut numbers = Vec::new();
///         while let number @ 1.. = input.unpack::<u16>(framing)? {
///             numbers.push(number);
///         }
///         Ok(Self(numbers))
///     }
/// }
///
/// let mut reader = Reader::plain(&[0, 0, 0, 1, 0, 7, 0, 0, 0, 1, 0, 0]);
/// assert_eq!(reader.unpack::<UntilZero>()?.0, [7]);
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked in the `{D}` dialect",
    label = "not unpackable in `{D}`",
    note = "the types in `opal_dss::opal` exist only in `Opal`, and those in `pmix` and `prrte` only in `Pmix`",
    note = "a type of your own needs `#[derive(Unpack)]`"
)]
pub trait Unpack<'de, D: Dialect = Opal>: Sized {
    #[doc(hidden)]
    const LAYOUT: Layout = Layout::at_least(0);

    /// Reads the value's fields, which have `framing` unless they have a reason not to.
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self>;

    /// Reads what stands once in front of a run, even an empty one.
    #[doc(hidden)]
    #[hot]
    fn open_run<R: Decoder<'de, D>, F: Framing>(
        _input: &mut R,
        count: usize,
        _framing: F,
    ) -> Result<Run> {
        Ok(Run::new(count))
    }

    /// Reads the next value of an open run.
    #[doc(hidden)]
    #[hot]
    fn unpack_next<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        _run: &mut Run,
        framing: F,
    ) -> Result<Self> {
        Self::unpack_from(input, framing)
    }

    /// Reads a whole run into a vector that has room for it. Only a type laid out by column needs
    /// its own.
    #[doc(hidden)]
    #[inline]
    fn unpack_run<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
        into: &mut Vec<Self>,
    ) -> Result<()> {
        elements(input, count, framing, into)
    }
}

/// A type that can be unpacked without borrowing from the input.
pub trait UnpackOwned<D: Dialect = Opal>: for<'de> Unpack<'de, D> {}

impl<D: Dialect, T: for<'de> Unpack<'de, D>> UnpackOwned<D> for T {}

/// What a hand-written [`Unpack`] reads from. The trait is sealed.
pub trait Decoder<'de, D: Dialect>: Read<'de, D> {
    /// Reads a value with the given framing. If that fails, nothing is consumed.
    #[inline]
    fn unpack<T: Unpack<'de, D>>(&mut self, framing: impl Framing) -> Result<T> {
        // Hand-written code may recurse with no list or box in between.
        self.detached(|input| input.deeper(|input| unpack_value(input, framing)))
    }

    /// Reads the next value without consuming it.
    fn peek<T: Unpack<'de, D>>(&self, framing: impl Framing) -> Result<T> {
        self.fork().unpack(framing)
    }

    /// The bytes that have not been read.
    #[hot]
    fn remaining(&self) -> &'de [u8] {
        self.state().rest
    }

    /// How far reading has come, in bytes from the start of the buffer.
    #[hot]
    fn offset(&self) -> usize {
        self.state().offset()
    }

    /// The buffer's mode.
    fn mode(&self) -> Mode {
        Self::Mode::MODE
    }
}

impl<'de, D: Dialect, M: StaticMode> Decoder<'de, D> for Input<'de, D, M> {}

/// The state of a run that is being read.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub(crate) count: usize,
    /// Kept up only by types that are laid out by column.
    pub(crate) index: usize,
    /// The width that a run of system-width integers was marked with.
    pub(crate) width: Width,
}

impl Run {
    #[hot]
    pub const fn new(count: usize) -> Self {
        Self {
            count,
            index: 0,
            width: Width::U8,
        }
    }
}

/// Reads one value with its framing.
#[hot]
pub fn unpack_value<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    framing: F,
) -> Result<T> {
    take_header::<T, D, R, F>(input, 1)?;
    with_inner_framing!(T::LAYOUT, framing, inner => T::unpack_from(input, inner))
}

/// Reads what the framing puts in front of `count` values.
#[hot]
pub fn take_header<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
) -> Result<()> {
    input.take_header(
        const { T::LAYOUT.id },
        const { T::LAYOUT.name },
        count,
        F::FRAME,
    )
}

/// Opens a run whose header has been read.
#[hot]
pub fn open_run<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<Run> {
    with_inner_framing!(T::LAYOUT, framing, inner => T::open_run(input, count, inner))
}

#[hot]
pub fn unpack_next<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    run: &mut Run,
    framing: F,
) -> Result<T> {
    with_inner_framing!(T::LAYOUT, framing, inner => T::unpack_next(input, run, inner))
}

/// Appends a run whose header has been read. Its count is checked before anything is allocated.
#[hot]
pub(crate) fn extend_by_run<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
    into: &mut Vec<T>,
) -> Result<()> {
    input.source().admit(
        count,
        const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least },
    )?;
    reserve(input, count, into)?;
    with_inner_framing!(T::LAYOUT, framing, inner => T::unpack_run(input, count, inner, into))
}

/// Makes room for `count` more, at the expense of the heap budget.
#[hot]
pub(crate) fn reserve<'de, T, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
    into: &mut Vec<T>,
) -> Result<()> {
    input
        .source()
        .charge_heap(count.saturating_mul(size_of::<T>()))?;
    if into.capacity() == 0 {
        *into = Vec::with_capacity(count);
    } else {
        into.reserve(count);
    }
    Ok(())
}

/// The loop behind every run that is not laid out by column.
#[inline]
pub(crate) fn elements<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
    into: &mut Vec<T>,
) -> Result<()> {
    let mut run = T::open_run(input, count, framing)?;
    if const { T::LAYOUT.stride(R::Mode::MODE, F::FRAME).is_none() } {
        return unpack_all(
            input,
            count,
            into,
            #[inline(always)]
            move |input| T::unpack_next(input, &mut run, framing),
        );
    }
    let cells = Cells::take::<T, D, F>(input, run)?;
    kernels::for_run(
        count,
        #[inline(always)]
        move || {
            kernels::fill(
                into,
                cells.values::<T, D, F>(framing),
                core::convert::identity,
            )
        },
    )
}

/// Calls `read` `count` times, and puts the index of a call that fails in the path.
#[hot]
pub(crate) fn unpack_all<'de, T, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    count: usize,
    into: &mut Vec<T>,
    mut read: impl FnMut(&mut R) -> Result<T>,
) -> Result<()> {
    for_records::<D, _>(
        count,
        #[inline(always)]
        move || {
            input.detached(
                #[inline(always)]
                |input| {
                    kernels::fill(
                        into,
                        0..count,
                        #[inline(always)]
                        |index| read(input).map_err(|error| error.in_element(index)),
                    )
                },
            )
        },
    )
}

/// The bytes of a run of fixed-width values. Each is read from a slice of constant length, so the
/// loop over them has no bounds checks.
pub struct Cells<R> {
    input: R,
    run: Run,
}

impl<R> Cells<R> {
    #[hot]
    pub(crate) fn take<'de, T: Unpack<'de, D>, D: Dialect, F: Framing>(
        input: &mut R,
        run: Run,
    ) -> Result<Self>
    where
        R: Decoder<'de, D>,
    {
        let width = const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least };
        let bytes = input.source().take(run.count.saturating_mul(width))?;
        Ok(Self {
            input: R::over(input.state().part(bytes)),
            run,
        })
    }

    #[hot]
    pub fn values<'de, T: Unpack<'de, D>, D: Dialect, F: Framing>(
        self,
        framing: F,
    ) -> impl Iterator<Item = Result<T>>
    where
        R: Decoder<'de, D>,
    {
        let width = const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least }.max(1);
        self.input.remaining().chunks_exact(width).enumerate().map(
            #[inline(always)]
            move |(index, cell)| {
                self.read(index, cell, framing)
                    .map_err(|error| error.in_element(index))
            },
        )
    }

    #[hot]
    pub(crate) fn get<'de, T: Unpack<'de, D>, D: Dialect, F: Framing>(
        &self,
        index: usize,
        framing: F,
    ) -> Option<Result<T>>
    where
        R: Decoder<'de, D>,
    {
        let width = const { T::LAYOUT.each(R::Mode::MODE, F::FRAME).least }.max(1);
        Some(self.read(
            index,
            self.input.remaining().chunks_exact(width).nth(index)?,
            framing,
        ))
    }

    #[hot]
    fn read<'de, T: Unpack<'de, D>, D: Dialect>(
        &self,
        index: usize,
        cell: &'de [u8],
        framing: impl Framing,
    ) -> Result<T>
    where
        R: Decoder<'de, D>,
    {
        let source = self
            .input
            .state()
            .part_at(cell, self.input.offset() + index * cell.len());
        unpack_next(&mut R::over(source), &mut { self.run }, framing)
    }
}
