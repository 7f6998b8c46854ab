//! Unpacking from borrowed bytes.

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::list::{ReadLoop, Together, unpack_call};
use crate::pmix::UntypedArray;
use crate::type_id::TypeId;
use crate::unpack::{Decoder, Unpack, open_run, unpack_next, unpack_value};
use crate::view::List;
use crate::wire::coding::{Coding, diagnose};
use crate::wire::decoder::{Input, Read};
use crate::wire::dialect::{Dialect, Opal, Pmix};
use crate::wire::framing::{Call, Frame, with_inner_framing};
use crate::wire::mode::{Mode, StaticMode, with_static_mode};
use crate::wire::source::{Settings, Source};

/// Unpacks straight from a `&[u8]`. Strings, bytes and views borrow from it.
///
/// Every call is all or nothing: after an error the position is where it was.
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
pub struct Reader<'de, D: Dialect = Opal, C = D> {
    pub(crate) source: Source<'de>,
    mode: Mode,
    dialect: PhantomData<(D, C)>,
}

/// What the next pack call holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Peek {
    /// How many values.
    pub count: usize,
    /// Their type, which only a described buffer tells.
    pub id: Option<TypeId>,
}

impl<'de> Reader<'de, Opal> {
    /// Reads a plain DSS buffer.
    #[inline]
    pub fn plain(bytes: &'de [u8]) -> Self {
        Self::new(Opal, Mode::Plain, bytes)
    }

    /// Reads a fully described DSS buffer.
    #[inline]
    pub fn described(bytes: &'de [u8]) -> Self {
        Self::new(Opal, Mode::Described, bytes)
    }
}

impl Reader<'_, Pmix> {
    /// Sets how many bytes follow the XML of a [`Topology`](crate::pmix::Topology), which does not
    /// say so itself. The default of 32 is right for hwloc 2.4 to 2.10. Later ones write 33.
    #[must_use]
    pub fn with_topology_tail(mut self, len: u8) -> Self {
        self.source.configure(Settings {
            topology_tail: len,
            ..self.source.settings()
        });
        self
    }

    /// Sets what follows the tag of an untyped data array, which libpmix 6.1 has changed.
    #[must_use]
    pub fn with_untyped_array(mut self, form: UntypedArray) -> Self {
        self.source.configure(Settings {
            has_tag_only_arrays: form == UntypedArray::TagOnly,
            ..self.source.settings()
        });
        self
    }
}

/// Runs `$body` on an `$input` in the reader's mode, as one all-or-nothing call.
macro_rules! call {
    ($reader:expr, $name:expr, |$input:ident| $body:expr) => {
        with_static_mode!($reader.mode, M => $reader.commit::<M<C>, _>(
            $name,
            #[inline(always)]
            |$input| $body,
        ))
    };
}

impl<'de, D: Dialect, C: Coding<Dialect = D>> Reader<'de, D, C> {
    /// Reads a buffer of any dialect and mode.
    #[inline]
    pub fn new(_dialect: C, mode: Mode, bytes: &'de [u8]) -> Self {
        Self::over(Source::new(bytes, Settings::DEFAULT), mode)
    }

    #[inline(always)]
    pub(crate) fn over(source: Source<'de>, mode: Mode) -> Self {
        Self {
            source,
            mode,
            dialect: PhantomData,
        }
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.source.configure(Settings {
            limits,
            ..self.source.settings()
        });
        self
    }

    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.source.settings().limits
    }

    /// The mode being read.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// How many bytes have been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.source.offset_of(self.source.rest)
    }

    /// The bytes that have not been read.
    #[inline]
    pub fn remaining(&self) -> &'de [u8] {
        self.source.rest
    }

    /// Whether every byte has been read.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.source.rest.is_empty()
    }

    /// Checks that every byte has been read, for a buffer that should hold nothing more.
    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.source.finish(self.source.rest)
    }

    /// Unpacks one value: a pack call with a count of 1, or a whole message.
    #[inline]
    pub fn unpack<T: Unpack<'de, D>>(&mut self) -> Result<T> {
        call!(self, const { T::LAYOUT.name }, |input| unpack_value(
            input, Call
        ))
    }

    /// Unpacks one value that has to be the last: bytes after it are an error.
    #[inline]
    pub fn unpack_last<T: Unpack<'de, D>>(&mut self) -> Result<T> {
        let mut ahead = self.clone();
        let value = ahead.unpack()?;
        ahead.finish()?;
        *self = ahead;
        Ok(value)
    }

    /// Unpacks a call of any count into a new vector.
    ///
    /// It reads what [`pack_slice`](crate::Buffer::pack_slice) wrote. **After `pack(&vec)` it would
    /// return the length**, as a vector of one number; read that with `unpack::<Vec<_>>()`.
    #[inline]
    pub fn unpack_vec<T: Unpack<'de, D>>(&mut self) -> Result<Vec<T>> {
        call!(self, const { T::LAYOUT.name }, |input| unpack_call(input))
    }

    /// Validates a call of any count, and returns its values as a list that reads them on demand.
    #[inline]
    pub fn unpack_list<T: Unpack<'de, D>>(&mut self) -> Result<List<'de, T>> {
        call!(self, const { T::LAYOUT.name }, |input| unpack_call(input))
    }

    /// Borrows a call of `uint8` from the input.
    #[inline]
    pub fn unpack_bytes(&mut self) -> Result<&'de [u8]> {
        call!(self, "uint8", |input| unpack_call(input))
    }

    /// Appends a call of any count to a vector of yours, and returns the count.
    #[inline]
    pub fn unpack_extend<T: Unpack<'de, D>>(&mut self, into: &mut Vec<T>) -> Result<usize> {
        let mut undo = Undo {
            len: into.len(),
            into,
        };
        let count = call!(self, const { T::LAYOUT.name }, |input| extend(
            input, undo.into
        ))?;
        undo.len += count;
        Ok(count)
    }

    /// Unpacks a call into the front of a slice of yours, and returns its count. If they do not all
    /// fit, none is written.
    #[inline]
    pub fn unpack_into<T: Unpack<'de, D>>(&mut self, into: &mut [T]) -> Result<usize> {
        call!(self, const { T::LAYOUT.name }, |input| fill_slice(
            input, into
        ))
    }

    /// Tells what the next call holds, and consumes nothing.
    pub fn peek(&self) -> Result<Peek> {
        let (mut ahead, described) = (self.clone(), self.mode == Mode::Described);
        call!(ahead, "", |input| {
            Ok(Peek {
                count: input.take_count()?,
                id: described.then(|| input.take_tag()).transpose()?,
            })
        })
    }

    /// Unpacks the next value, and consumes nothing.
    pub fn peek_value<T: Unpack<'de, D>>(&self) -> Result<T> {
        self.clone().unpack()
    }

    /// Moves on only if `read` succeeds.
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
struct Undo<'a, T> {
    into: &'a mut Vec<T>,
    len: usize,
}

impl<T> Drop for Undo<'_, T> {
    fn drop(&mut self) {
        self.into.truncate(self.len);
    }
}

/// Completes the error of a call that began with `rest` unread, at the offset `at`.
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
    // Further in, a wrong type that went unnoticed could make any byte look like a first one.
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
    with_inner_framing!(T::LAYOUT, Call, inner => T::unpack_run(input, count, inner, into))?;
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
        T::LAYOUT.each(R::Mode::MODE, Frame::Call).exact
            || !core::mem::needs_drop::<T>() && !T::LAYOUT.by_column
    } {
        // Such values hold no heap, so reading them twice is cheaper than reading them aside.
        input.look_ahead(|input| ReadLoop::<T, Together, D>::validate(input, count, Call))?;
        let mut run = open_run::<T, D, R, _>(input, count, Call)?;
        for place in into {
            *place = unpack_next(input, &mut run, Call)?;
        }
    } else {
        into.swap_with_slice(&mut ReadLoop::<T, Together, D>::collect(
            input, count, Call,
        )?);
    }
    input.ascend();
    Ok(count)
}
