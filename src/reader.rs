//! Unpacking from borrowed bytes.

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::traits::list::{ReadLoop, Together, unpack_call};
use crate::traits::refill::refill_value;
use crate::traits::unpack::{Decoder, Unpack, framed_open_run, framed_unpack_next, unpack_value};
use crate::traits::view::List;
use crate::type_id::TypeId;
use crate::wire::allocate::Allocate;
use crate::wire::coding::{Coding, diagnose};
use crate::wire::coding::{Dialect, Opal};
use crate::wire::decoder::{Input, Read};
use crate::wire::framing::{Call, Frame};
use crate::wire::mode::{Mode, StaticMode, with_static_mode};
use crate::wire::settings::Settings;
use crate::wire::source::Source;
use crate::wire::stack::{in_own_frame, is_large};

/// The unused capacity that a reused value may keep, besides twice the length of the input.
const SPARE: usize = 1 << 20;

/// A cursor that unpacks values from a `&[u8]`. Strings, bytes and views can borrow from the slice.
///
/// After an error, the position is where it was, so the same bytes can be read again as another
/// type.
///
/// ```
/// use opal_dss::Reader;
///
/// let mut reader = Reader::plain(b"\0\0\0\x01\0\0\0\x03hi\0");
/// assert_eq!(reader.unpack::<&str>()?, "hi");
/// assert!(reader.unpack::<&str>().unwrap_err().is_end());
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader<'de, C: Coding = Opal> {
    pub(crate) source: Source<'de>,
    mode: Mode,
    coding: PhantomData<C>,
}

/// The count and the type of the next call in a buffer, from [`Reader::peek`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Peek {
    /// The number of values in the call.
    pub count: usize,
    /// The type of the values, or `None` in a plain buffer.
    pub id: Option<TypeId>,
}

impl<'de> Reader<'de, Opal> {
    /// Creates a reader of a plain DSS buffer.
    #[inline]
    pub fn plain(bytes: &'de [u8]) -> Self {
        Self::new(Opal, Mode::Plain, bytes)
    }

    /// Creates a reader of a described DSS buffer.
    #[inline]
    pub fn described(bytes: &'de [u8]) -> Self {
        Self::new(Opal, Mode::Described, bytes)
    }
}

/// Runs `$body` with `$input` reading in the reader's mode. If it fails, nothing is consumed.
macro_rules! call {
    ($reader:expr, $name:expr, |$input:ident| $body:expr) => {
        with_static_mode!($reader.mode, M => $reader.commit::<M<C>, _>(
            $name,
            #[inline(always)]
            |$input| $body,
        ))
    };
}

impl<'de, D: Dialect, C: Coding<Dialect = D>> Reader<'de, C> {
    /// Creates a reader for any dialect and mode.
    #[inline]
    pub fn new(_coding: C, mode: Mode, bytes: &'de [u8]) -> Self {
        Self::over(Source::new(bytes, Settings::DEFAULT), mode)
    }

    #[inline(always)]
    pub(crate) fn over(source: Source<'de>, mode: Mode) -> Self {
        Self {
            source,
            mode,
            coding: PhantomData,
        }
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.source.set_limits(limits);
        self
    }

    /// Returns the limits in force.
    pub fn limits(&self) -> Limits {
        self.source.settings.limits
    }

    /// Returns the mode that the bytes are read in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Returns how many bytes have been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.source.offset_of(self.source.rest)
    }

    /// Returns the bytes that have not been read.
    #[inline]
    pub fn remaining(&self) -> &'de [u8] {
        self.source.rest
    }

    /// Returns whether every byte has been read.
    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.source.rest.is_empty()
    }

    /// Checks that every byte has been read, and otherwise fails with [`ErrorKind::TrailingBytes`].
    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.source.finish(self.source.rest)
    }

    /// Unpacks the next value, which [`Buffer::pack`](crate::Buffer::pack) wrote.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::End`] if no bytes are left, [`ErrorKind::Truncated`] if they end inside the
    /// value, and [`ErrorKind::LimitExceeded`] if it is too large or too deep. [The
    /// manual](crate::manual::safety#diagnosis) lists the errors for malformed input. A described
    /// buffer reports a wrong type as [`ErrorKind::TypeMismatch`], but a plain one may return a
    /// wrong value.
    #[inline]
    pub fn unpack<T: Unpack<'de, D>>(&mut self) -> Result<T> {
        call!(self, const { T::LAYOUT.name }, |input| unpack_value(
            input, Call
        ))
    }

    /// Unpacks the next value, and fails with [`ErrorKind::TrailingBytes`] if any bytes follow it.
    #[inline]
    pub fn unpack_last<T: Unpack<'de, D>>(&mut self) -> Result<T> {
        let mut ahead = self.clone();
        let value = ahead.unpack()?;
        ahead.finish()?;
        *self = ahead;
        Ok(value)
    }

    /// Like [`unpack`](Self::unpack), but builds the value in the storage of `old`. See
    /// [`from_slice_reusing`](crate::from_slice_reusing).
    pub fn unpack_reusing<T: Unpack<'de, D>>(&mut self, mut old: T) -> Result<T> {
        self.source.spare = SPARE.saturating_add(self.remaining().len().saturating_mul(2));
        if call!(self, "", |input| refill_value(input, &mut old, Call)).is_ok() {
            return Ok(old);
        }
        drop(old);
        in_own_frame(self, Self::unpack)
    }

    /// Unpacks the values that [`pack_slice`](crate::Buffer::pack_slice) wrote into a new vector.
    #[inline]
    pub fn unpack_slice<T: Unpack<'de, D>>(&mut self) -> Result<Vec<T>> {
        call!(self, const { T::LAYOUT.name }, |input| unpack_call(input))
    }

    /// Like [`unpack_slice`](Self::unpack_slice), but returns a [`List`], which has been validated and
    /// decodes its values as you iterate.
    #[inline]
    pub fn unpack_slice_view<T: Unpack<'de, D>>(&mut self) -> Result<List<'de, T>> {
        call!(self, const { T::LAYOUT.name }, |input| unpack_call(input))
    }

    /// Like `unpack_slice::<u8>()`, but borrows the bytes from the input.
    #[inline]
    pub fn unpack_slice_bytes(&mut self) -> Result<&'de [u8]> {
        call!(self, "uint8", |input| unpack_call(input))
    }

    /// Like [`unpack_slice`](Self::unpack_slice), but appends the values to `into`, and returns their
    /// number.
    #[inline]
    pub fn unpack_slice_extend<T: Unpack<'de, D>>(&mut self, into: &mut Vec<T>) -> Result<usize> {
        let mut undo = Truncation {
            len: into.len(),
            into,
        };
        let count = call!(self, const { T::LAYOUT.name }, |input| extend(
            input, undo.into
        ))?;
        undo.len += count;
        Ok(count)
    }

    /// Like [`unpack_slice`](Self::unpack_slice), but writes the values to the front of `into`, and
    /// returns their number. If they do not all fit, it writes none and fails with
    /// [`ErrorKind::NoRoom`].
    #[inline]
    pub fn unpack_slice_into<T: Unpack<'de, D>>(&mut self, into: &mut [T]) -> Result<usize> {
        call!(self, const { T::LAYOUT.name }, |input| fill_slice(
            input, into
        ))
    }

    /// Returns the count of the next call and, in a described buffer, its type. Nothing is
    /// consumed.
    pub fn peek(&self) -> Result<Peek> {
        let (mut ahead, described) = (self.clone(), self.mode == Mode::Described);
        call!(ahead, "", |input| {
            Ok(Peek {
                count: input.take_count()?,
                id: described.then(|| input.take_tag()).transpose()?,
            })
        })
    }

    /// Unpacks the next value without consuming it.
    pub fn peek_value<T: Unpack<'de, D>>(&self) -> Result<T> {
        self.clone().unpack()
    }

    /// Runs `read`, and advances the position only if it succeeds.
    #[inline(always)]
    pub(crate) fn commit<M: StaticMode, T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Input<'_, 'de, D, M>) -> Result<T>,
    ) -> Result<T> {
        let (rest, mut source) = (self.source.rest, self.source.clone());
        let mut input = Input::new(rest, &mut source);
        match read(&mut input) {
            Ok(value) => {
                (self.source.rest, self.source.spent) = (input.rest(), input.source().spent);
                Ok(value)
            }
            Err(error) => Err(explain::<C>(error, name, rest, self.position(), self.mode)),
        }
    }
}

/// Cuts a vector back to `len` elements, after an error or a panic.
struct Truncation<'a, T> {
    into: &'a mut Vec<T>,
    len: usize,
}

impl<T> Drop for Truncation<'_, T> {
    fn drop(&mut self) {
        self.into.truncate(self.len);
    }
}

/// Adds the offset, the type's name and a hint to the error of a read that began at the offset
/// `at`, with `rest` unread.
#[cold]
#[inline(never)]
fn explain<C: Coding>(
    error: Error,
    name: &'static str,
    rest: &[u8],
    at: usize,
    mode: Mode,
) -> Error {
    if rest.is_empty() && matches!(error.kind(), ErrorKind::Truncated { .. }) {
        return ErrorKind::End.at(at);
    }
    // Only the start of the buffer is sure to be the start of a call, so only it gives a hint.
    let hint = if at == 0 {
        diagnose::<C>(rest, mode)
    } else {
        None
    };
    error.at(at).in_field(name).with_hint(hint)
}

fn extend<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    into: &mut Vec<T>,
) -> Result<usize> {
    let count = input.take_call(const { &T::LAYOUT.type_name() })?;
    input.descend()?;
    ReadLoop::<T, Together, D>::admit::<R, Call>(input, count)?;
    input.reserve(into, count)?;
    ReadLoop::<T, Together, D>::append(input, count, Call, into)?;
    input.ascend();
    Ok(count)
}

fn fill_slice<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    into: &mut [T],
) -> Result<usize> {
    let at = input.offset();
    input.descend()?;
    let count = input.take_call(const { &T::LAYOUT.type_name() })?;
    let room = into.len();
    let into = into
        .get_mut(..count)
        .ok_or_else(|| ErrorKind::NoRoom { count, room }.at(at))?;
    if const {
        let is_exact = T::LAYOUT.each(R::Mode::MODE, Frame::Call).exact;
        (is_exact || !core::mem::needs_drop::<T>() && !T::LAYOUT.by_column) && !is_large::<T>()
    } {
        // These values own no heap memory, so validating and then reading them again is cheaper
        // than a temporary vector.
        input.look_ahead(|input| ReadLoop::<T, Together, D>::validate(input, count, Call, drop))?;
        let mut run = framed_open_run::<T, D, R, _>(input, count, Call)?;
        for place in into {
            *place = framed_unpack_next(input, &mut run, Call)?;
        }
    } else {
        into.swap_with_slice(&mut ReadLoop::<T, Together, D>::collect(
            input, count, Call,
        )?);
    }
    input.ascend();
    Ok(count)
}
