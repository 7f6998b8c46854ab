//! The buffer that owns its bytes.

mod nested;
#[cfg(feature = "std")]
pub(crate) mod stream;

use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use bytes::Bytes;

use crate::error::{ErrorKind, Result, count_mismatch};
use crate::format::Format;
use crate::limits::Limits;
use crate::raw::write::WINDOW;
use crate::reader::{Peek, Reader};
use crate::traits::list::{Together, WriteLoop, pack_call};
use crate::traits::pack::{Encoder, Pack, pack_value};
use crate::traits::unpack::Unpack;
use crate::traits::view::List;
use crate::wire::coding::Coding;
use crate::wire::coding::{Dialect, Opal};
use crate::wire::encoder::Output;
use crate::wire::end::Sequel;
use crate::wire::framing::Call;
use crate::wire::mode::{Mode, StaticMode, with_static_mode};
use crate::wire::settings::Settings;
use crate::wire::source::{Cost, Origin, Source};

/// A growable buffer: values are packed onto its end, and unpacked from its front.
///
/// A failed pack leaves the bytes as they were, and a failed unpack leaves the read position where
/// it was. Two buffers are equal if they hold the same bytes.
///
/// `C` is the [`Coding`]: [`Opal`], [`Pmix`](crate::Pmix) or [`PmixV3`](crate::PmixV3).
///
/// ```
/// use opal_dss::Buffer;
///
/// let mut buffer = Buffer::described();
/// buffer.pack("ranks")?;
/// buffer.pack_slice(&[1u32, 2, 3])?;
///
/// assert!(buffer.unpack::<u32>().is_err());
/// assert_eq!(buffer.unpack::<String>()?, "ranks");
/// assert_eq!(buffer.unpack_slice::<u32>()?, [1, 2, 3]);
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone)]
pub struct Buffer<C: Coding = Opal> {
    /// The bytes, unless they are in `shared`. Then this is empty, and keeps its capacity for
    /// reuse.
    owned: Vec<u8>,
    shared: Option<Origin>,
    position: usize,
    sequel: Sequel,
    spent: Cost,
    pub(crate) settings: Settings,
    mode: Mode,
    coding: PhantomData<C>,
}

impl Buffer<Opal> {
    /// Creates an empty DSS buffer with no type tags, as release builds of Open MPI use.
    pub const fn plain() -> Self {
        Self::new(Opal, Mode::Plain)
    }

    /// Creates an empty DSS buffer with type tags, as debug builds of Open MPI use.
    pub const fn described() -> Self {
        Self::new(Opal, Mode::Described)
    }
}

/// Runs `$body` with `$out` writing in the buffer's mode. If it fails, nothing is appended.
macro_rules! append {
    ($buffer:expr, $name:expr, |$out:ident| $body:expr) => {
        with_static_mode!($buffer.mode, M => $buffer.append::<M<C>>(
            $name,
            #[inline(always)]
            |$out| $body,
        ))
    };
}

impl<D: Dialect, C: Coding<Dialect = D>> Buffer<C> {
    /// Creates an empty buffer of any dialect and mode.
    pub const fn new(_coding: C, mode: Mode) -> Self {
        Self {
            owned: Vec::new(),
            shared: None,
            position: 0,
            sequel: Sequel::Anything,
            spent: Cost::NOTHING,
            settings: Settings::DEFAULT,
            mode,
            coding: PhantomData,
        }
    }

    /// Creates a buffer that reads `bytes`, without copying them.
    pub fn from_bytes(coding: C, mode: Mode, bytes: impl Into<Bytes>) -> Self {
        let mut buffer = Self::new(coding, mode);
        buffer.load(bytes);
        buffer
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Sets the mode. Bytes that the buffer holds already are not converted.
    #[must_use]
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// Returns the limits in force.
    pub fn limits(&self) -> Limits {
        self.settings.limits
    }

    /// Returns the buffer's mode.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Appends one value, which may be a list. Read it with [`unpack`](Self::unpack).
    ///
    /// # Errors
    ///
    /// Fails if the format cannot hold the value, such as a string with a NUL inside, if a reader
    /// would [misread it](crate::manual::derive#whatever-packs-arrives), or if it nests deeper than
    /// [`Limits::depth`]. After a value that has to come last, such as a [`Tail`](crate::Tail), it
    /// fails with [`ErrorKind::NotLast`] until the buffer is emptied or loaded anew.
    #[inline]
    pub fn pack<T: Pack<D> + ?Sized>(&mut self, value: &T) -> Result<()> {
        append!(self, const { T::LAYOUT.name }, |out| pack_value(
            out, value, Call
        ))
    }

    /// Appends a slice as one call: a count, then the values. Read it with
    /// [`unpack_slice`](Self::unpack_slice). It fails as [`pack`](Self::pack) does.
    #[inline]
    pub fn pack_slice<T: Pack<D>>(&mut self, values: &[T]) -> Result<()> {
        append!(self, const { T::LAYOUT.name }, |out| pack_call(out, values))
    }

    /// Appends the items of an iterator, with the same bytes as [`pack_slice`](Self::pack_slice).
    ///
    /// The count is written first, so the items are collected into a vector unless `size_hint` is
    /// exact. They are also collected if their type has the `columns` rule, as process names do. An
    /// exact `size_hint` that is wrong gives [`ErrorKind::CountMismatch`].
    pub fn pack_iter<T: Pack<D>>(&mut self, values: impl IntoIterator<Item = T>) -> Result<()> {
        let values = values.into_iter();
        match values.size_hint() {
            (count, Some(most)) if count == most => {
                // `append` may run the closure again to find an error's path. The iterator is used
                // up by then, so that run writes nothing and the first error stands.
                let values = Cell::new(Some(values));
                append!(self, const { T::LAYOUT.name }, |out| match values.take() {
                    Some(values) => pack_exactly(out, count, values),
                    None => Ok(()),
                })
            }
            _ => self.pack_slice(&values.collect::<Vec<_>>()),
        }
    }

    /// Returns how many bytes [`pack`](Self::pack) would append. See [`Format::packed_size`].
    pub fn packed_size<T: Pack<D> + ?Sized>(&self, value: &T) -> Result<usize> {
        Format::<C>::of(self.mode, self.settings).packed_size(value)
    }

    #[inline(always)]
    pub(crate) fn append<M: StaticMode>(
        &mut self,
        name: &'static str,
        write: impl Fn(&mut Output<'_, D, M>) -> Result<()>,
    ) -> Result<()> {
        if self.shared.is_some() {
            self.unshare();
        }
        let start = self.owned.len();
        let error = match Output::append(&mut self.owned, self.settings, write) {
            Ok(Sequel::Anything) if self.sequel == Sequel::Anything => return Ok(()),
            Ok(next) => match self.sequel.admit(&self.owned[start..], next) {
                Ok(sequel) => {
                    self.sequel = sequel;
                    return Ok(());
                }
                Err(error) => error,
            },
            Err(error) => error,
        };
        self.owned.truncate(start);
        Err(error.at(start).in_field(name))
    }

    #[cold]
    fn unshare(&mut self) {
        if let Some(shared) = self.shared.take() {
            self.owned = shared.bytes.into();
        }
    }

    /// Unpacks the next value, which [`pack`](Self::pack) wrote. It fails as [`Reader::unpack`]
    /// does.
    #[inline]
    pub fn unpack<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<T> {
        self.read(Reader::unpack)
    }

    /// Unpacks the next value, and fails with [`ErrorKind::TrailingBytes`] if any bytes follow it.
    #[inline]
    pub fn unpack_last<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<T> {
        self.read(Reader::unpack_last)
    }

    /// Like [`unpack`](Self::unpack), but builds the value in the storage of `old`. See
    /// [`from_slice_reusing`](crate::from_slice_reusing).
    pub fn unpack_reusing<'a, T: Unpack<'a, D>>(&'a mut self, old: T) -> Result<T> {
        self.read(|reader| reader.unpack_reusing(old))
    }

    /// Unpacks the values that [`pack_slice`](Self::pack_slice) wrote into a new vector.
    #[inline]
    pub fn unpack_slice<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<Vec<T>> {
        self.read(Reader::unpack_slice)
    }

    /// Like [`unpack_slice`](Self::unpack_slice), but returns a [`List`], which has been validated and
    /// decodes its values as you iterate.
    #[inline]
    pub fn unpack_slice_view<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<List<'a, T>> {
        self.read(Reader::unpack_slice_view)
    }

    /// Like `unpack_slice::<u8>()`, but borrows the bytes from the buffer.
    #[inline]
    pub fn unpack_slice_bytes(&mut self) -> Result<&[u8]> {
        self.read(Reader::unpack_slice_bytes)
    }

    /// Like [`unpack_slice`](Self::unpack_slice), but appends the values to `into`, and returns their
    /// number.
    #[inline]
    pub fn unpack_slice_extend<'a, T: Unpack<'a, D>>(
        &'a mut self,
        into: &mut Vec<T>,
    ) -> Result<usize> {
        self.read(|reader| reader.unpack_slice_extend(into))
    }

    /// Like [`unpack_slice`](Self::unpack_slice), but writes the values to the front of `into`, and
    /// returns their number. If they do not all fit, it writes none and fails with
    /// [`ErrorKind::NoRoom`].
    #[inline]
    pub fn unpack_slice_into<'a, T: Unpack<'a, D>>(&'a mut self, into: &mut [T]) -> Result<usize> {
        self.read(|reader| reader.unpack_slice_into(into))
    }

    /// Returns the count of the next call and, in a described buffer, its type. Nothing is
    /// consumed.
    pub fn peek(&self) -> Result<Peek> {
        self.reader().peek()
    }

    /// Unpacks the next value without consuming it.
    pub fn peek_value<'a, T: Unpack<'a, D>>(&'a self) -> Result<T> {
        self.reader().unpack()
    }

    /// Checks that every byte has been read, and otherwise fails with [`ErrorKind::TrailingBytes`].
    pub fn finish(&self) -> Result<()> {
        self.reader().finish()
    }

    /// Returns a reader of the unread bytes. Using it does not move the buffer's position.
    #[inline]
    pub fn reader(&self) -> Reader<'_, C> {
        Reader::over(
            source(
                &self.owned,
                &self.shared,
                self.position,
                self.spent,
                self.settings,
            ),
            self.mode,
        )
    }

    /// Runs `calls` on a reader of the unread bytes. The buffer's position advances only if it
    /// returns `Ok`, so several values can be unpacked all together or not at all.
    #[inline(always)]
    pub fn read<'a, T, E>(
        &'a mut self,
        calls: impl FnOnce(&mut Reader<'a, C>) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut reader = Reader::over(
            source(
                &self.owned,
                &self.shared,
                self.position,
                self.spent,
                self.settings,
            ),
            self.mode,
        );
        let value = calls(&mut reader)?;
        (self.position, self.spent) = (reader.position(), reader.source.spent);
        Ok(value)
    }

    /// Returns all the bytes, read or not.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.shared
            .as_ref()
            .map_or(&self.owned, |shared| &shared.bytes)
    }

    /// Returns the bytes that have not been read.
    pub fn remaining(&self) -> &[u8] {
        self.reader().remaining()
    }

    /// Returns whether every byte has been read.
    pub fn is_at_end(&self) -> bool {
        self.remaining().is_empty()
    }

    /// Returns how many bytes have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Moves the read position back to the first byte, and resets what has counted against the
    /// limits.
    #[inline]
    pub fn rewind(&mut self) {
        (self.position, self.spent) = (0, Cost::NOTHING);
    }

    /// Empties the buffer, and keeps its allocation for the next message.
    #[inline]
    pub fn clear(&mut self) {
        self.owned.clear();
        if self.shared.is_some() {
            self.shared = None;
        }
        self.sequel = Sequel::Anything;
        self.rewind();
    }

    /// Reserves capacity to pack `additional` more bytes without reallocating.
    pub fn reserve(&mut self, additional: usize) {
        self.unshare();
        // The cursor asks for a little more than it writes.
        self.owned.reserve(additional.saturating_add(4 * WINDOW));
    }

    /// Replaces the contents with `bytes`, without copying them, and rewinds. Any [`Bytes`] or
    /// nested `Buffer` that is then unpacked shares this memory.
    pub fn load(&mut self, bytes: impl Into<Bytes>) {
        self.clear();
        self.shared = Some(bytes.into().into());
    }

    /// Returns the unread bytes without copying them, and leaves the buffer empty.
    pub fn unload(&mut self) -> Bytes {
        let all = self.shared.take().map_or_else(
            || core::mem::take(&mut self.owned).into(),
            |shared| shared.bytes,
        );
        let unread = all.slice(self.position.min(all.len())..);
        self.clear();
        unread
    }

    /// Converts the buffer into its unread bytes, without copying them.
    pub fn into_remaining(mut self) -> Bytes {
        self.unload()
    }

    /// Appends the unread bytes of `other`. If this buffer has no bytes, it takes the mode of
    /// `other`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::ModeMismatch`] if this buffer has bytes and the two modes differ, and
    /// [`ErrorKind::NotLast`] if this buffer ends in a value that has to come last.
    pub fn copy_payload(&mut self, other: &Self) -> Result<()> {
        let end = self.as_bytes().len();
        if end > 0 && self.mode != other.mode {
            return Err(ErrorKind::ModeMismatch.at(end));
        }
        if !other.is_at_end() {
            let sequel = self.sequel.admit(other.remaining(), other.sequel);
            self.sequel = sequel.map_err(|error| error.at(end))?;
        }
        self.mode = other.mode;
        self.unshare();
        self.owned.extend_from_slice(other.remaining());
        Ok(())
    }
}

/// Takes the buffer's fields separately, so that its position can change while values borrow its
/// bytes.
#[inline(always)]
fn source<'a>(
    owned: &'a [u8],
    shared: &'a Option<Origin>,
    position: usize,
    spent: Cost,
    settings: Settings,
) -> Source<'a> {
    let mut source = Source::new(
        shared.as_ref().map_or(owned, |shared| &shared.bytes),
        settings,
    );
    source.rest = &source.rest[position.min(source.rest.len())..];
    (source.spent, source.origin) = (spent, shared.as_ref());
    source
}

fn pack_exactly<T: Pack<D>, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    mut values: impl Iterator<Item = T>,
) -> Result<()> {
    out.put_call(const { T::LAYOUT.id }, count)?;
    out.descend()?;
    WriteLoop::<T, Together, D>::stream(out, count, values.by_ref().take(count), Call)?;
    values
        .next()
        .map_or(Ok(()), |_| Err(count_mismatch(count, count + 1)))
}

impl<C: Coding> Default for Buffer<C> {
    fn default() -> Self {
        Self::new(C::default(), Mode::Plain)
    }
}

/// All the bytes, read or not, as [`as_bytes`](Buffer::as_bytes) gives them.
impl<C: Coding> AsRef<[u8]> for Buffer<C> {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

/// The unread bytes, as [`into_remaining`](Buffer::into_remaining) gives them.
impl<C: Coding> From<Buffer<C>> for Bytes {
    fn from(buffer: Buffer<C>) -> Self {
        buffer.into_remaining()
    }
}

impl<C: Coding> PartialEq for Buffer<C> {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl<C: Coding> Eq for Buffer<C> {}

impl<C: Coding> fmt::Debug for Buffer<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("coding", &C::default())
            .field("mode", &self.mode)
            .field("position", &self.position)
            .field(
                "bytes",
                &format_args!("b\"{}\"", self.as_bytes().escape_ascii()),
            )
            .finish()
    }
}
