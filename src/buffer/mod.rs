//! The buffer that owns its bytes.

mod nested;
#[cfg(feature = "std")]
mod stream;

use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use bytes::Bytes;

use crate::error::{Error, ErrorKind, Result, count_mismatch};
use crate::format::Format;
use crate::limits::Limits;
use crate::list::{Together, WriteLoop, pack_call};
use crate::pack::{Encoder, Pack, pack_value};
use crate::pmix::UntypedArray;
use crate::raw::write::WINDOW;
use crate::reader::{Peek, Reader};
use crate::unpack::Unpack;
use crate::view::List;
use crate::wire::coding::Coding;
use crate::wire::dialect::{Dialect, Opal, Pmix};
use crate::wire::encoder::Output;
use crate::wire::framing::Call;
use crate::wire::mode::{Mode, StaticMode, with_static_mode};
use crate::wire::source::{Cost, Settings, Source};

/// A typed buffer: values are packed at its end, and unpacked from its front.
///
/// Every call is all or nothing. A failed pack leaves the bytes as they were, and a failed unpack
/// leaves the position. Two buffers are equal if they hold the same bytes.
///
/// `D` is the [`Dialect`]. The second parameter is needed only for [`PmixV3`](crate::PmixV3).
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
/// assert_eq!(buffer.unpack_vec::<u32>()?, [1, 2, 3]);
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone)]
pub struct Buffer<D: Dialect = Opal, C = D> {
    /// The bytes, unless they are `shared`. Then it is empty, and keeps its capacity for later.
    owned: Vec<u8>,
    shared: Option<Bytes>,
    position: usize,
    spent: Cost,
    pub(crate) settings: Settings,
    mode: Mode,
    dialect: PhantomData<(D, C)>,
}

impl Buffer<Opal> {
    /// An empty DSS buffer with no type tags, as release builds of Open MPI use.
    pub const fn plain() -> Self {
        Self::new(Opal, Mode::Plain)
    }

    /// An empty DSS buffer with type tags, as debug builds of Open MPI use.
    pub const fn described() -> Self {
        Self::new(Opal, Mode::Described)
    }
}

impl Buffer<Pmix> {
    /// Sets the length of a topology's tail. See [`Reader::with_topology_tail`].
    #[must_use]
    pub fn with_topology_tail(mut self, len: u8) -> Self {
        self.settings.topology_tail = len;
        self
    }

    /// Sets the form of an untyped data array, for packing and unpacking.
    #[must_use]
    pub fn with_untyped_array(mut self, form: UntypedArray) -> Self {
        self.settings.has_tag_only_arrays = form == UntypedArray::TagOnly;
        self
    }
}

/// Runs `$body` on an `$out` in the buffer's mode, as one all-or-nothing call.
macro_rules! append {
    ($buffer:expr, $name:expr, |$out:ident| $body:expr) => {
        with_static_mode!($buffer.mode, M => $buffer.append::<M<C>>(
            $name,
            #[inline(always)]
            |$out| $body,
        ))
    };
}

impl<D: Dialect, C: Coding<Dialect = D>> Buffer<D, C> {
    /// An empty buffer of any dialect and mode.
    pub const fn new(_dialect: C, mode: Mode) -> Self {
        Self {
            owned: Vec::new(),
            shared: None,
            position: 0,
            spent: Cost::NOTHING,
            settings: Settings::DEFAULT,
            mode,
            dialect: PhantomData,
        }
    }

    /// A buffer over bytes that were received. They are not copied.
    pub fn from_bytes(dialect: C, mode: Mode, bytes: impl Into<Bytes>) -> Self {
        let mut buffer = Self::new(dialect, mode);
        buffer.load(bytes);
        buffer
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Takes the bytes to be in another mode. It does not convert them.
    #[must_use]
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.settings.limits
    }

    /// The buffer's mode.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Packs one value: a pack call with a count of 1, or a whole message.
    ///
    /// A `Vec` is one value: a call for its length, and then one for its elements. Read it with
    /// `unpack::<Vec<_>>()`. **[`unpack_vec`](Self::unpack_vec) would read only the length**; it goes
    /// with [`pack_slice`](Self::pack_slice).
    #[inline]
    pub fn pack<T: Pack<D> + ?Sized>(&mut self, value: &T) -> Result<()> {
        append!(self, const { T::LAYOUT.name }, |out| pack_value(
            out, value, Call
        ))
    }

    /// Packs a slice as one call, which [`unpack_vec`](Self::unpack_vec) reads.
    #[inline]
    pub fn pack_slice<T: Pack<D>>(&mut self, values: &[T]) -> Result<()> {
        append!(self, const { T::LAYOUT.name }, |out| pack_call(out, values))
    }

    /// Packs an iterator as one call. The count comes first on the wire, so an iterator that does
    /// not know its length is collected, as are names, which go by column.
    pub fn pack_iter<T: Pack<D>>(&mut self, values: impl IntoIterator<Item = T>) -> Result<()> {
        let values = values.into_iter();
        match values.size_hint() {
            (count, Some(most)) if count == most => {
                // A call may be tried again to find the path of an error. This one then has no more.
                let values = Cell::new(Some(values));
                append!(self, const { T::LAYOUT.name }, |out| match values.take() {
                    Some(values) => pack_exactly(out, count, values),
                    None => Ok(()),
                })
            }
            _ => self.pack_slice(&values.collect::<Vec<_>>()),
        }
    }

    /// How many bytes [`pack`](Self::pack) would add. See [`Format::packed_size`].
    pub fn packed_size<T: Pack<D> + ?Sized>(&self, value: &T) -> Result<usize> {
        Format::<D, C>::of(self.mode, self.settings).packed_size(value)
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
        match Output::append(&mut self.owned, self.settings, write) {
            Ok(()) => Ok(()),
            Err(error) => Err(error.at(self.owned.len()).in_field(name)),
        }
    }

    #[cold]
    fn unshare(&mut self) {
        if let Some(shared) = self.shared.take() {
            self.owned = shared.into();
        }
    }

    /// Unpacks one value: a pack call with a count of 1, or a whole message.
    #[inline]
    pub fn unpack<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<T> {
        self.read(Reader::unpack)
    }

    /// Unpacks one value that has to be the last: bytes after it are an error.
    #[inline]
    pub fn unpack_last<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<T> {
        self.read(Reader::unpack_last)
    }

    /// Unpacks a call of any count into a new vector.
    ///
    /// It reads what [`pack_slice`](crate::Buffer::pack_slice) wrote. **After `pack(&vec)` it would
    /// return the length**, as a vector of one number; read that with `unpack::<Vec<_>>()`.
    #[inline]
    pub fn unpack_vec<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<Vec<T>> {
        self.read(Reader::unpack_vec)
    }

    /// Validates a call of any count, and returns its values as a list that reads them on demand.
    #[inline]
    pub fn unpack_list<'a, T: Unpack<'a, D>>(&'a mut self) -> Result<List<'a, T>> {
        self.read(Reader::unpack_list)
    }

    /// Borrows a call of `uint8` from the buffer.
    #[inline]
    pub fn unpack_bytes(&mut self) -> Result<&[u8]> {
        self.read(Reader::unpack_bytes)
    }

    /// Appends a call of any count to a vector of yours, and returns the count.
    #[inline]
    pub fn unpack_extend<'a, T: Unpack<'a, D>>(&'a mut self, into: &mut Vec<T>) -> Result<usize> {
        self.read(|reader| reader.unpack_extend(into))
    }

    /// Unpacks a call into the front of a slice of yours, and returns its count. If they do not all
    /// fit, none is written.
    #[inline]
    pub fn unpack_into<'a, T: Unpack<'a, D>>(&'a mut self, into: &mut [T]) -> Result<usize> {
        self.read(|reader| reader.unpack_into(into))
    }

    /// Tells what the next call holds, and consumes nothing.
    pub fn peek(&self) -> Result<Peek> {
        self.reader().peek()
    }

    /// Unpacks the next value, and consumes nothing.
    pub fn peek_value<'a, T: Unpack<'a, D>>(&'a self) -> Result<T> {
        self.reader().unpack()
    }

    /// Checks that every byte has been read, for a buffer that should hold nothing more.
    pub fn finish(&self) -> Result<()> {
        self.reader().finish()
    }

    /// A reader of the unread bytes, which leaves the buffer's own position alone.
    #[inline]
    pub fn reader(&self) -> Reader<'_, D, C> {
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

    /// Runs several calls on a reader as one: the buffer moves on only if they all succeed.
    #[inline(always)]
    pub fn read<'a, T, E>(
        &'a mut self,
        calls: impl FnOnce(&mut Reader<'a, D, C>) -> Result<T, E>,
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

    /// All the bytes, read or not.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.shared.as_deref().unwrap_or(&self.owned)
    }

    /// The bytes that have not been read.
    pub fn remaining(&self) -> &[u8] {
        self.reader().remaining()
    }

    /// Whether every byte has been read.
    pub fn is_empty(&self) -> bool {
        self.remaining().is_empty()
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Goes back to the first byte.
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
        self.rewind();
    }

    /// Makes room to pack this many more bytes without reallocating.
    pub fn reserve(&mut self, additional: usize) {
        self.unshare();
        // The cursor asks for a little more than it writes.
        self.owned.reserve(additional.saturating_add(4 * WINDOW));
    }

    /// Replaces the contents, with no copy, and reads from their start. Byte objects and nested
    /// buffers that are unpacked then share these bytes.
    pub fn load(&mut self, bytes: impl Into<Bytes>) {
        self.clear();
        self.shared = Some(bytes.into());
    }

    /// Takes out the unread bytes, with no copy, and leaves the buffer empty.
    pub fn unload(&mut self) -> Bytes {
        let all = self
            .shared
            .take()
            .unwrap_or_else(|| core::mem::take(&mut self.owned).into());
        let unread = all.slice(self.position.min(all.len())..);
        self.rewind();
        unread
    }

    /// The unread bytes, with no copy.
    pub fn into_bytes(mut self) -> Bytes {
        self.unload()
    }

    /// Appends the unread bytes of `other`. A buffer with no bytes takes its mode; any other has to
    /// have it already.
    pub fn copy_payload(&mut self, other: &Self) -> Result<()> {
        if !self.as_bytes().is_empty() && self.mode != other.mode {
            return Err(Error::from(ErrorKind::ModeMismatch).at(self.as_bytes().len()));
        }
        self.mode = other.mode;
        self.unshare();
        self.owned.extend_from_slice(other.remaining());
        Ok(())
    }
}

/// Takes a buffer's fields one by one, so that its position can change while values borrow its bytes.
#[inline(always)]
fn source<'a>(
    owned: &'a [u8],
    shared: &'a Option<Bytes>,
    position: usize,
    spent: Cost,
    settings: Settings,
) -> Source<'a> {
    let mut source = Source::new(shared.as_deref().unwrap_or(owned), settings);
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

impl<D: Dialect> Default for Buffer<D> {
    fn default() -> Self {
        Self::new(D::default(), Mode::Plain)
    }
}

/// All the bytes, read or not, as [`as_bytes`](Buffer::as_bytes) gives them.
impl<D: Dialect, C: Coding<Dialect = D>> AsRef<[u8]> for Buffer<D, C> {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

/// The unread bytes, as [`into_bytes`](Buffer::into_bytes) gives them.
impl<D: Dialect, C: Coding<Dialect = D>> From<Buffer<D, C>> for Bytes {
    fn from(buffer: Buffer<D, C>) -> Self {
        buffer.into_bytes()
    }
}

impl<D: Dialect, C: Coding<Dialect = D>> PartialEq for Buffer<D, C> {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl<D: Dialect, C: Coding<Dialect = D>> Eq for Buffer<D, C> {}

impl<D: Dialect, C: Coding<Dialect = D>> fmt::Debug for Buffer<D, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("dialect", &C::default())
            .field("mode", &self.mode)
            .field("position", &self.position)
            .field(
                "bytes",
                &format_args!("b\"{}\"", self.as_bytes().escape_ascii()),
            )
            .finish()
    }
}
