//! Writing values.

use core::marker::PhantomData;

use crate::error::Result;
use crate::raw::store::Store;
#[cfg(feature = "dynamic")]
use crate::schema::Schema;
use crate::traits::list::{Together, WriteLoop};
use crate::wire::coding::{Dialect, Opal};
use crate::wire::coding::{lacks, require_type};
use crate::wire::encoder::{Output, Write};
use crate::wire::framing::{Frame, Framing, Tagged, WithCount, with_inner_framing};
use crate::wire::header::Prefix;
use crate::wire::layout::Layout;
use crate::wire::mode::{Mode, StaticMode};
use crate::wire::progress::{Checkpoint, Progress};

/// A type that can be packed (serialized) in the dialect `D`.
///
/// Use `#[derive(Pack)]`, unless you need a layout that no [rule](crate::manual::derive) covers. A
/// type with a hand-written impl has no type id and no schema.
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
    const LAYOUT: Layout = Layout::BY_HAND;

    #[doc(hidden)]
    #[cfg(feature = "dynamic")]
    const SCHEMA: &'static Schema = &Schema::OPAQUE;

    /// Writes the value to `out`. Pass `framing` on to each field, unless the field needs a
    /// particular framing.
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()>;

    /// Writes any bytes that come once before the values of a run, such as a width tag. An empty
    /// run has them too.
    #[doc(hidden)]
    #[inline(always)]
    fn begin_run<E: Encoder<D>, F: Framing>(
        _out: &mut E,
        _count: usize,
        _framing: F,
    ) -> Result<()> {
        Ok(())
    }

    /// Writes one value of a run, after `begin_run`.
    #[doc(hidden)]
    #[inline(always)]
    fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        if const { Self::LAYOUT.is_by_hand() } {
            out.note_loss(|| true);
        }
        self.pack_into(out, framing)
    }

    /// Writes a whole run. Only `columns` types and varints need to override this.
    #[doc(hidden)]
    #[inline(always)]
    fn pack_run<'a, E: Encoder<D>, F: Framing>(
        out: &mut E,
        count: usize,
        items: impl Iterator<Item = &'a Self> + Clone,
        framing: F,
    ) -> Result<()>
    where
        Self: 'a,
    {
        WriteLoop::<Self, Together, D>::rows(out, count, items, framing)
    }

    /// Like `pack_run`, for a slice. Numbers override it with faster code.
    #[doc(hidden)]
    #[inline(always)]
    fn pack_slice<E: Encoder<D>, F: Framing>(out: &mut E, items: &[Self], framing: F) -> Result<()>
    where
        Self: Sized,
    {
        if const { Self::LAYOUT.by_column || !Self::LAYOUT.is_dense(E::Mode::MODE, F::FRAME) } {
            Self::pack_run(out, items.len(), items.iter(), framing)
        } else {
            // Vector code needs the slice itself, not an iterator over it.
            WriteLoop::<Self, Together, D>::rows(out, items.len(), items, framing)
        }
    }
}

/// The output that a hand-written [`Pack`] impl writes to. The trait is sealed.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Encoder<D: Dialect>: Write<D> {
    /// Writes a value with the given framing. If that fails, nothing is written.
    #[inline]
    fn pack<T: Pack<D> + ?Sized>(&mut self, value: &T, framing: impl Framing) -> Result<()> {
        Rollback::unless_it_succeeds(self, |out| pack_value(out, value, framing))
    }

    /// Writes `values` as one run, with one framing for them all. Under [`Call`](crate::Call) this
    /// matches C's `opal_dss.pack`, and under [`Tagged`] its `opal_dss_pack_buffer`.
    ///
    /// The reader has to know the number of values in advance. On an error, nothing is written.
    #[inline]
    fn pack_run<T: Pack<D>>(&mut self, values: &[T], framing: impl Framing) -> Result<()> {
        Rollback::unless_it_succeeds(self, |out| {
            framed_pack_run(out, values.len(), values.iter(), framing)
        })
    }

    /// Returns the buffer's mode.
    fn mode(&self) -> Mode {
        Self::Mode::MODE
    }
}

impl<D: Dialect, M: StaticMode, S: Store> Encoder<D> for Output<'_, D, M, S> {}

/// Restores an output to its checkpoint after an error or a panic.
struct Rollback<'a, D: Dialect, W: Write<D>> {
    out: &'a mut W,
    checkpoint: Option<Checkpoint>,
    dialect: PhantomData<D>,
}

impl<'a, D: Dialect, W: Write<D>> Rollback<'a, D, W> {
    #[inline]
    fn unless_it_succeeds(out: &'a mut W, write: impl FnOnce(&mut W) -> Result<()>) -> Result<()> {
        // A panic would lose the cursor's position, so save it in the store first.
        out.lend();
        out.cursor().resume();
        let mut undo = Self {
            checkpoint: Some(out.checkpoint()),
            out,
            dialect: PhantomData,
        };
        // Hand-written code may recurse with no list or box in between.
        undo.out.descend()?;
        write(undo.out)?;
        undo.out.ascend();
        undo.checkpoint = None;
        Ok(())
    }
}

impl<D: Dialect, W: Write<D>> Drop for Rollback<'_, D, W> {
    #[inline]
    fn drop(&mut self) {
        if let Some(checkpoint) = self.checkpoint {
            self.out.cursor().resume();
            self.out.restore(checkpoint);
        }
    }
}

/// Writes one value with its framing, and puts `name` in the path of an error.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pack_field<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    framing: F,
    name: &'static str,
) -> Result<()> {
    if const { T::LAYOUT.is_inlined(E::Mode::MODE, F::FRAME) } {
        return match pack_inline(out, value, framing) {
            Err(error) if !name.is_empty() => Err(error.in_field(name)),
            result => result,
        };
    }
    let (store, progress) = out.lend();
    let result = pack_apart::<T, D, E::Mode, E::Store, F>(store, progress, value, name);
    out.cursor().resume();
    result
}

/// Like [`pack_field`], but adds no name to the path.
#[inline(always)]
pub fn pack_value<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    framing: F,
) -> Result<()> {
    pack_field(out, value, framing, "")
}

/// The shared, out-of-line code for all fields of a type that is too large to inline.
#[inline(never)]
fn pack_apart<T: Pack<D> + ?Sized, D: Dialect, M: StaticMode, S: Store, F: Framing>(
    store: &mut S,
    progress: &mut Progress,
    value: &T,
    name: &'static str,
) -> Result<()> {
    let mut out = Output::<D, M, S>::at_end(store, progress);
    if let Err(error) = pack_inline(&mut out, value, F::NEW) {
        return Err(error.in_field(name));
    }
    out.commit();
    Ok(())
}

#[inline(always)]
pub(crate) fn pack_inline<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    _: F,
) -> Result<()> {
    // A constant pointer, because rustc walks all that a dead branch of an `if const` would
    // instantiate. Here that is the whole type again for each framing.
    let pack = const {
        if !D::VARINTS && T::LAYOUT.shares_word_with_count(E::Mode::MODE, F::FRAME) {
            pack_with_count::<T, D, E>
        } else if T::LAYOUT.id.is_some() {
            pack_with_id::<T, D, E, F>
        } else {
            pack_without_id::<T, D, E, F>
        }
    };
    pack(out, value)
}

#[inline(always)]
fn pack_with_count<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    value: &T,
) -> Result<()> {
    value.pack_into(out, WithCount)
}

#[inline(always)]
fn pack_with_id<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
) -> Result<()> {
    if const { lacks::<E::Mode>(T::LAYOUT.id) && matches!(F::FRAME, Frame::Call) } {
        return require_type::<E::Mode>(T::LAYOUT.id);
    }
    out.put_prefix(const { Prefix::of::<D, E::Mode>(T::LAYOUT.id, F::FRAME) });
    value.pack_into(out, Tagged)
}

#[inline(always)]
fn pack_without_id<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
) -> Result<()> {
    if const { T::LAYOUT.is_by_hand() } {
        out.note_loss(|| true);
    }
    value.pack_into(out, F::NEW)
}

/// Writes `count` values as one run, with its framing.
#[inline(always)]
pub fn framed_pack_run<'a, T: Pack<D> + ?Sized + 'a, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item = &'a T> + Clone,
    framing: F,
) -> Result<()> {
    out.put_header(const { T::LAYOUT.id }, count, F::FRAME)?;
    with_inner_framing!(T::LAYOUT, framing, inner => T::pack_run(out, count, items, inner))
}

/// Writes the framing and the start of a run. [`framed_pack_next`] writes its values.
#[inline(always)]
pub fn framed_begin_run<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    count: usize,
    framing: F,
) -> Result<()> {
    out.put_header(const { T::LAYOUT.id }, count, F::FRAME)?;
    with_inner_framing!(T::LAYOUT, framing, inner => T::begin_run(out, count, inner))
}

/// Writes one value of a run, after [`framed_begin_run`].
#[inline(always)]
pub fn framed_pack_next<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    framing: F,
) -> Result<()> {
    with_inner_framing!(T::LAYOUT, framing, inner => value.pack_next(out, inner))
}

/// The schema of `T`. Schemas refer to each other through this, so that they can be recursive.
#[cfg(feature = "dynamic")]
pub fn schema_of<T: Pack<D> + ?Sized, D: Dialect>() -> &'static Schema {
    T::SCHEMA
}

/// Declares the `SCHEMA` of an impl, if there are schemas. It may use all their names.
macro_rules! schema {
    ($schema:expr) => {
        #[cfg(feature = "dynamic")]
        #[allow(unused_imports, reason = "each schema uses a few of them")]
        const SCHEMA: &'static $crate::schema::Schema = {
            use $crate::schema::*;
            use $crate::traits::pack::schema_of;
            &$schema
        };
    };
}
pub(crate) use schema;
