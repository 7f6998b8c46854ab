//! Reading values.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::error::Result;
use crate::traits::list::{ReadLoop, Together};
use crate::traits::refill::{discard, refill_value, replace};
use crate::wire::coding::{Dialect, Opal};
use crate::wire::decoder::{Input, Read};
use crate::wire::framing::{Framing, Tagged, with_inner_framing};
use crate::wire::header::Prefix;
use crate::wire::int::Width;
use crate::wire::layout::Layout;
use crate::wire::mode::{Mode, StaticMode};
use crate::wire::source::Source;
use crate::wire::stack::{Need, is_large, with_room};

/// A type that can be unpacked (deserialized) in the dialect `D`. It may borrow from an input that
/// lives for `'de`.
///
/// Use `#[derive(Unpack)]`, unless you need a layout that no [rule](crate::manual::derive) covers.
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
    const LAYOUT: Layout = Layout::BY_HAND;

    /// Reads a value from `input`. Pass `framing` on to each field, unless the field needs a
    /// particular framing.
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self>;

    /// Reads any bytes that come once before the values of a run, such as a width tag. An empty run
    /// has them too.
    #[doc(hidden)]
    #[inline(always)]
    fn open_run<R: Decoder<'de, D>, F: Framing>(
        _input: &mut R,
        count: usize,
        _framing: F,
    ) -> Result<Run> {
        Ok(Run::new(count))
    }

    /// Reads the next value of an open run.
    #[doc(hidden)]
    #[inline(always)]
    fn unpack_next<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        _run: &mut Run,
        framing: F,
    ) -> Result<Self> {
        Self::unpack_from(input, framing)
    }

    /// Reads a whole run into a vector that has room for it. Only `columns` types and varints need
    /// to override this.
    #[doc(hidden)]
    #[inline(always)]
    fn unpack_run<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
        into: &mut Vec<Self>,
    ) -> Result<()> {
        ReadLoop::<Self, Together, D>::rows(input, count, framing, into)
    }

    /// Like `unpack_next`, but keeps what it can of this value's storage. It is never called on a
    /// `columns` type.
    #[doc(hidden)]
    #[inline(always)]
    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<()> {
        replace(input, self, run, framing)
    }

    /// Refills one value with its framing, and says only whether that succeeded: a chain of these is
    /// little to compile. As a method, it adds no second error for a field that has no impl.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn refills<R: Decoder<'de, D>, F: Framing>(&mut self, input: &mut R, framing: F) -> bool {
        refill_value(input, self, framing).map_or_else(discard, |()| true)
    }

    /// Like `unpack_next`, for a large value that goes into a box. Only arrays override this, to
    /// avoid the stack.
    #[doc(hidden)]
    fn unpack_boxed<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<Box<Self>> {
        input.charge_heap(size_of::<Self>())?;
        with_room(
            input,
            const { Need::on_heap::<Self>(Self::LAYOUT.rules) },
            |input| Self::unpack_next(input, run, framing).map(Box::new),
        )
    }
}

/// A type that can be unpacked without borrowing from the input.
pub trait UnpackOwned<D: Dialect = Opal>: for<'de> Unpack<'de, D> {}

impl<D: Dialect, T: for<'de> Unpack<'de, D>> UnpackOwned<D> for T {}

/// The input that a hand-written [`Unpack`] impl reads from. The trait is sealed.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait Decoder<'de, D: Dialect>: Read<'de, D> {
    /// Reads a value with the given framing. If that fails, nothing is consumed.
    #[inline]
    fn unpack<T: Unpack<'de, D>>(&mut self, framing: impl Framing) -> Result<T> {
        all_or_nothing(self, |input| unpack_value(input, framing))
    }

    /// Reads the `count` values that [`Encoder::pack_run`](crate::Encoder::pack_run) wrote. The
    /// count is checked against the remaining input and the limits before anything is allocated. On
    /// an error, nothing is consumed.
    #[inline]
    fn unpack_run<T: Unpack<'de, D>>(
        &mut self,
        count: usize,
        framing: impl Framing,
    ) -> Result<Vec<T>> {
        all_or_nothing(self, |input| {
            take_header::<T, D, _, _>(input, count, framing)?;
            ReadLoop::<T, Together, D>::collect(input, count, framing)
        })
    }

    /// Reads the next value without consuming it.
    fn peek<T: Unpack<'de, D>>(&self, framing: impl Framing) -> Result<T> {
        self.look_ahead(|input| input.unpack(framing))
    }

    /// Returns the bytes that have not been read.
    #[inline(always)]
    fn remaining(&self) -> &'de [u8] {
        self.rest()
    }

    /// Returns the read position, in bytes from the start of the buffer.
    #[inline(always)]
    fn offset(&self) -> usize {
        self.at()
    }

    /// Returns the buffer's mode.
    fn mode(&self) -> Mode {
        Self::Mode::MODE
    }
}

impl<'de, D: Dialect, M: StaticMode> Decoder<'de, D> for Input<'_, 'de, D, M> {}

#[inline]
fn all_or_nothing<'de, T, D: Dialect, R: Read<'de, D>>(
    input: &mut R,
    read: impl FnOnce(&mut R) -> Result<T>,
) -> Result<T> {
    let (rest, spent) = (input.rest(), input.source().spent);
    // Hand-written code may recurse with no list or box in between.
    input.descend()?;
    let result = read(input);
    if result.is_ok() {
        input.ascend();
    } else {
        input.seek(rest);
        input.source_mut().spent = spent;
    }
    result
}

/// The state of a run that is being read.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub(crate) count: usize,
    /// The index of the next value. Only `columns` types update it.
    pub(crate) index: usize,
    /// The width that the run's tag gives its numbers, if that differs from the width that we
    /// write.
    pub(crate) foreign_width: Option<Width>,
}

impl Run {
    /// A run of which nothing has been read.
    #[inline]
    pub const fn new(count: usize) -> Self {
        Self {
            count,
            index: 0,
            foreign_width: None,
        }
    }
}

/// Reads one value with its framing, and puts `name` in the path of an error.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unpack_field<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    framing: F,
    name: &'static str,
) -> Result<T> {
    if const { is_large::<T>() } {
        return unpack_large(input, framing, name);
    }
    if const { T::LAYOUT.is_inlined(R::Mode::MODE, F::FRAME) } {
        return match unpack_inline(input, framing) {
            Err(error) if !name.is_empty() => Err(error.in_field(name)),
            result => result,
        };
    }
    let result = unpack_apart::<T, D, R::Mode, F>(input.rest(), input.source_mut(), name);
    input.seek(input.source().rest);
    result
}

/// Like [`unpack_field`], but adds no name to the path.
#[inline(always)]
pub fn unpack_value<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    framing: F,
) -> Result<T> {
    unpack_field(input, framing, "")
}

/// Like [`unpack_apart`], for a value whose every copy takes much of the stack.
#[inline(always)]
fn unpack_large<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    framing: F,
    name: &'static str,
) -> Result<T> {
    let at = input.offset();
    let mut read = with_room(
        input,
        const { Need::of_field::<T>(T::LAYOUT.rules) },
        |input| unpack_inline(input, framing),
    );
    if let Err(error) = &mut read {
        *error = error.clone().at(at).in_field(name);
    }
    read
}

/// The shared, out-of-line code for all fields of a type that is too large to inline.
#[inline(never)]
pub(crate) fn unpack_apart<'de, T: Unpack<'de, D>, D: Dialect, M: StaticMode, F: Framing>(
    rest: &'de [u8],
    source: &mut Source<'de>,
    name: &'static str,
) -> Result<T> {
    let mut input = Input::<D, M>::new(rest, source);
    match unpack_inline(&mut input, F::NEW) {
        Ok(value) => {
            input.commit();
            Ok(value)
        }
        // A hand-written impl may return an error with no offset.
        Err(error) if const { T::LAYOUT.is_by_hand() } => {
            Err(error.at(source.offset_of(rest)).in_field(name))
        }
        Err(error) => Err(error.in_field(name)),
    }
}

#[inline(always)]
pub(crate) fn unpack_inline<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    _: F,
) -> Result<T> {
    // A constant pointer compiles sooner than a branch: see `pack_inline`.
    let unpack = const {
        if T::LAYOUT.id.is_some() {
            unpack_with_id::<T, D, R, F>
        } else {
            unpack_without_id::<T, D, R, F>
        }
    };
    unpack(input)
}

#[inline(always)]
fn unpack_with_id<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
) -> Result<T> {
    if const { Prefix::of::<D, R::Mode>(T::LAYOUT.id, F::FRAME).len > 0 } {
        take_prefix::<T, D, R, F>(input)?;
    }
    T::unpack_from(input, Tagged)
}

#[inline(always)]
fn unpack_without_id<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
) -> Result<T> {
    T::unpack_from(input, F::NEW)
}

/// Reads what the framing puts in front of one value.
#[inline(always)]
pub(crate) fn take_prefix<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
) -> Result<()> {
    input.take_prefix(
        const { &Prefix::of::<D, R::Mode>(T::LAYOUT.id, F::FRAME) },
        const {
            if T::LAYOUT.one(R::Mode::MODE, F::FRAME).exact {
                T::LAYOUT.number_width
            } else {
                0
            }
        },
        const { &T::LAYOUT.type_name() },
        F::FRAME,
    )
}

/// Reads what the framing puts in front of `count` values.
#[inline(always)]
pub fn take_header<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    _: F,
) -> Result<()> {
    input.take_header(const { &T::LAYOUT.type_name() }, count, F::FRAME)
}

/// Opens a run whose header has been read.
#[inline(always)]
pub fn framed_open_run<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    count: usize,
    framing: F,
) -> Result<Run> {
    with_inner_framing!(T::LAYOUT, framing, inner => T::open_run(input, count, inner))
}

/// Reads the next value of an open run.
#[inline(always)]
pub fn framed_unpack_next<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
    run: &mut Run,
    framing: F,
) -> Result<T> {
    with_inner_framing!(T::LAYOUT, framing, inner => T::unpack_next(input, run, inner))
}
