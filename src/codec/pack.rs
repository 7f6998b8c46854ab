//! Writing values.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::marker::PhantomData;

use super::schema::{Schema, Sent};
use super::unpack::Decoder;
use super::{for_records, with_inner_framing};
use crate::error::Result;
use crate::raw::kernels;
use crate::raw::sink::{Sink, Stride};
use crate::wire::dialect::{Dialect, Opal};
use crate::wire::framing::{Frame, Framing};
use crate::wire::input::count_mismatch;
use crate::wire::layout::Layout;
use crate::wire::mode::{Mode, StaticMode};
use crate::wire::output::{Output, Write};

/// A type that can be written in the dialect `D`.
///
/// Derive it. Write it by hand only for a layout that no [rule](crate::guide::derive) covers; such
/// a type is a message, which has no id and no schema.
///
/// ```
/// use opal_dss::{Buffer, Encoder, Framing, Opal, Pack, Result};
///
/// /// Numbers up to a zero, with no count.
/// struct UntilZero(Vec<u16>);
///
/// impl Pack for UntilZero {
///     fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
///         self.0.iter().chain(&[0]).try_for_each(|number| out.pack(number, framing))
///     }
/// }
///
/// let mut buffer = Buffer::plain();
/// buffer.pack(&UntilZero(vec![7]))?;
/// assert_eq!(buffer.as_bytes(), [0, 0, 0, 1, 0, 7, 0, 0, 0, 1, 0, 0]);
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed in the `{D}` dialect",
    label = "not packable in `{D}`",
    note = "the types in `opal_dss::opal` exist only in `Opal`, and those in `pmix` and `prrte` only in `Pmix`",
    note = "a type of your own needs `#[derive(Pack)]`"
)]
pub trait Pack<D: Dialect = Opal> {
    #[doc(hidden)]
    const LAYOUT: Layout = Layout::at_least(0);

    #[doc(hidden)]
    const SCHEMA: &'static Schema = &Schema::OPAQUE;

    /// Writes the value's fields, which take `framing` unless they have a reason not to.
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()>;

    /// Writes what stands once in front of a run, even an empty one.
    #[doc(hidden)]
    #[hot]
    fn begin_run<E: Encoder<D>, F: Framing>(
        _out: &mut E,
        _count: usize,
        _framing: F,
    ) -> Result<()> {
        Ok(())
    }

    /// Writes one value of a run that has begun.
    #[doc(hidden)]
    #[hot]
    fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        self.pack_into(out, framing)
    }

    /// Writes a whole run. Only a type laid out by column needs its own.
    #[doc(hidden)]
    #[inline]
    fn pack_run<'a, E: Encoder<D>, F: Framing>(
        out: &mut E,
        count: usize,
        items: impl Iterator<Item = &'a Self> + Clone,
        framing: F,
    ) -> Result<()>
    where
        Self: 'a,
    {
        elements::<Self, D, E, F>(out, count, items, framing)
    }

    /// Evaluates the type's `number`th `when` rule on the bytes that its operands were sent as.
    #[doc(hidden)]
    fn condition<'x, R: Decoder<'x, D>, F: Framing>(
        _number: usize,
        _sent: Sent<'x>,
        _framing: F,
    ) -> Result<bool> {
        Ok(true)
    }
}

/// What a hand-written [`Pack`] writes to. The trait is sealed.
pub trait Encoder<D: Dialect>: Write<D> {
    /// Writes a value with the given framing.
    #[inline]
    fn pack<T: Pack<D> + ?Sized>(&mut self, value: &T, framing: impl Framing) -> Result<()> {
        // Hand-written code may recurse with no list or box in between.
        self.deeper(|out| pack_value(out, value, framing))
    }

    /// The buffer's mode.
    fn mode(&self) -> Mode {
        Self::Mode::MODE
    }
}

impl<D: Dialect, S: Sink, M: StaticMode> Encoder<D> for Output<S, D, M> {}

/// Writes one value with its framing.
#[hot]
pub fn pack_value<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    framing: F,
) -> Result<()> {
    #[hot]
    fn framed<T: Pack<D> + ?Sized, D: Dialect, F: Framing>(
        out: &mut impl Encoder<D>,
        value: &T,
        framing: F,
    ) -> Result<()> {
        out.put_header(const { T::LAYOUT.id }, 1, F::FRAME)?;
        with_inner_framing!(T::LAYOUT, framing, inner => value.pack_into(out, inner))
    }

    if const { T::LAYOUT.one(E::Mode::MODE, F::FRAME).exact } {
        framed(
            &mut out.slot(const { T::LAYOUT.one(E::Mode::MODE, F::FRAME).least }),
            value,
            framing,
        )
    } else {
        framed(out, value, framing)
    }
}

/// Writes `count` values as one run, with its framing.
#[hot]
pub fn pack_run<'a, T: Pack<D> + ?Sized + 'a, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item = &'a T> + Clone,
    framing: F,
) -> Result<()> {
    out.put_header(const { T::LAYOUT.id }, count, F::FRAME)?;
    with_inner_framing!(T::LAYOUT, framing, inner => T::pack_run(out, count, items, inner))
}

/// Opens a run that [`pack_next`] continues.
#[hot]
pub fn begin_run<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    framing: F,
) -> Result<()> {
    out.put_header(const { T::LAYOUT.id }, count, F::FRAME)?;
    with_inner_framing!(T::LAYOUT, framing, inner => T::begin_run(out, count, inner))
}

#[hot]
pub fn pack_next<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    framing: F,
) -> Result<()> {
    with_inner_framing!(T::LAYOUT, framing, inner => value.pack_next(out, inner))
}

/// Writes a run, with no header, from values that can be visited only once.
#[hot]
pub(crate) fn stream<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    framing: F,
) -> Result<()> {
    with_inner_framing!(T::LAYOUT, framing, inner => if const { T::LAYOUT.by_column } {
        let items: Vec<_> = items.take(count).collect();
        expect_count(count, items.len())?;
        T::pack_run(out, count, items.iter().map(Borrow::borrow), inner)
    } else {
        elements::<T, D, E, _>(out, count, items, inner)
    })
}

/// The loop behind every run that is not laid out by column.
#[inline]
pub(crate) fn elements<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    framing: F,
) -> Result<()> {
    T::begin_run(out, count, framing)?;
    if const { T::LAYOUT.stride(E::Mode::MODE, F::FRAME).is_none() } {
        return pack_all(
            out,
            count,
            items,
            #[inline(always)]
            |out, item: &T| item.pack_next(out, framing),
        );
    }
    let filled = out.sink().put_each::<StrideOf<T, D, E, F>, _>(
        count,
        items,
        #[inline(always)]
        |item, slot| {
            item.borrow()
                .pack_next(&mut Output::<_, D, E::Mode>::over(slot), framing)
        },
    )?;
    expect_count(count, filled)
}

/// The width of each `T` in a run, as a type: the vector loop is compiled apart from its caller,
/// where a plain argument would not be a constant.
struct StrideOf<T: ?Sized, D, E, F>(PhantomData<(*const T, D, E, F)>);

impl<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing> Stride for StrideOf<T, D, E, F> {
    const WIDTH: usize = T::LAYOUT.each(E::Mode::MODE, F::FRAME).least;
}

/// Calls `write` on each of `count` items, and puts the index of one that fails in the path.
#[hot]
pub(crate) fn pack_all<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    write: impl Fn(&mut E, &T) -> Result<()>,
) -> Result<()> {
    for_records::<D, _>(
        count,
        #[inline(always)]
        move || {
            out.detached(
                #[inline(always)]
                |out| {
                    let mut written = 0;
                    for (index, item) in (0..count).zip(items) {
                        if const { T::LAYOUT.each(E::Mode::MODE, Frame::Bare).least >= 16 } {
                            kernels::prefetch_past(item.borrow());
                            kernels::prefetch_past(out.sink().written().as_ptr_range().end);
                        }
                        write(out, item.borrow()).map_err(|error| error.in_element(index))?;
                        written = index + 1;
                    }
                    expect_count(count, written)
                },
            )
        },
    )
}

#[hot]
pub(crate) fn expect_count(expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(count_mismatch(expected, found))
    }
}

/// The schema of `T`. Schemas refer to each other through this, so that they can be recursive.
pub fn schema_of<T: Pack<D> + ?Sized, D: Dialect>() -> &'static Schema {
    T::SCHEMA
}
