//! Packing and unpacking a single value, without a `Buffer`.

use alloc::vec::Vec;
use core::marker::PhantomData;

use bytes::BytesMut;

use crate::error::{ErrorKind, Result};
use crate::limits::Limits;
use crate::raw::store::{Counter, Stage, Staged, Store};
use crate::reader::Reader;
use crate::traits::pack::{Pack, pack_value};
use crate::traits::unpack::Unpack;
use crate::wire::coding::{Coding, PmixV3};
use crate::wire::coding::{Dialect, Opal, Pmix};
use crate::wire::encoder::Output;
use crate::wire::framing::Call;
use crate::wire::mode::{Mode, Plain, StaticMode, with_static_mode};
use crate::wire::settings::Settings;
use crate::wire::source::Source;

/// Packs a value into a new vector, as a plain DSS buffer. For other dialects and modes, see
/// [`Format`]. It fails as [`Buffer::pack`](crate::Buffer::pack) does.
///
/// ```
/// let bytes = opal_dss::to_vec(&("node001", 4u16))?;
/// assert_eq!(opal_dss::from_slice(&bytes), Ok(("node001", 4u16)));
/// # Ok::<(), opal_dss::Error>(())
/// ```
pub fn to_vec<T: Pack + ?Sized>(value: &T) -> Result<Vec<u8>> {
    // Naming `Plain` as a type keeps the code for described mode out of the program.
    let mut bytes = Vec::new();
    append::<T, Opal, Plain>(value, &mut bytes, Settings::DEFAULT).map(|()| bytes)
}

/// Unpacks one value from a plain DSS buffer. It fails as [`Reader::unpack`] does, and with
/// [`ErrorKind::TrailingBytes`] if any bytes follow the value.
pub fn from_slice<'de, T: Unpack<'de>>(bytes: &'de [u8]) -> Result<T> {
    Opal::PLAIN.from_slice(bytes)
}

/// Like [`from_slice`], but builds the value in the strings, lists, options and boxes of `old`, so
/// that a steady stream of like messages allocates nothing.
///
/// The value or the error is that of `from_slice`, and nothing of `old` shows in it. [The
/// manual](crate::manual::streams#reusing-a-message) says what is reused.
///
/// ```
/// let mut hosts = vec![String::new()];
/// for sent in [["node001", "node002"], ["node003", "node004"]] {
///     let bytes = opal_dss::to_vec(&sent[..])?;
///     hosts = opal_dss::from_slice_reusing(&bytes, hosts)?;
///     assert_eq!(hosts, sent);
/// }
/// # Ok::<(), opal_dss::Error>(())
/// ```
pub fn from_slice_reusing<'de, T: Unpack<'de>>(bytes: &'de [u8], old: T) -> Result<T> {
    Opal::PLAIN.from_slice_reusing(bytes, old)
}

/// Packs a value into the front of a slice, as a plain DSS buffer, and returns its size. See
/// [`Format::to_slice`].
pub fn to_slice<T: Pack + ?Sized>(value: &T, slice: &mut [u8]) -> Result<usize> {
    Opal::PLAIN.to_slice(value, slice)
}

/// Appends a value to a `BytesMut`, as a plain DSS buffer. See [`Format::append_to`].
pub fn append_to<T: Pack + ?Sized>(value: &T, bytes: &mut BytesMut) -> Result<()> {
    after(bytes, |store| {
        append::<T, Opal, Plain>(value, store, Settings::DEFAULT)
    })
}

/// Returns the size of a value as a plain DSS buffer. See [`Format::packed_size`].
pub fn packed_size<T: Pack + ?Sized>(value: &T) -> Result<usize> {
    Opal::PLAIN.packed_size(value)
}

/// A coding, a mode and limits, with methods to pack or unpack a single value.
///
/// ```
/// use opal_dss::{Limits, Opal, Pmix};
///
/// assert_eq!(Pmix::PLAIN.to_vec(&300u32)?, [2, 0xac, 2]);
///
/// let mut limits = Limits::default();
/// limits.elements = 2;
/// let strict = Opal::DESCRIBED.with_limits(limits);
/// let bytes = strict.to_vec(&vec![1u8, 2, 3])?;
/// assert!(strict.from_slice::<Vec<u8>>(&bytes).is_err());
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Format<C: Coding = Opal> {
    mode: Mode,
    pub(crate) settings: Settings,
    coding: PhantomData<C>,
}

macro_rules! formats {
    ($($coding:ident),*) => {$(
        impl $coding {
            /// The plain format of this coding, which has no type tags.
            pub const PLAIN: Format<Self> = Format::new(Self, Mode::Plain);
            /// The described format of this coding, which has type tags.
            pub const DESCRIBED: Format<Self> = Format::new(Self, Mode::Described);
        }
    )*};
}
formats!(Opal, Pmix, PmixV3);

impl<D: Dialect, C: Coding<Dialect = D>> Format<C> {
    /// Creates a format of any dialect and mode, with the default limits.
    pub const fn new(_coding: C, mode: Mode) -> Self {
        Self::of(mode, Settings::DEFAULT)
    }

    pub(crate) const fn of(mode: Mode, settings: Settings) -> Self {
        Self {
            mode,
            settings,
            coding: PhantomData,
        }
    }

    /// Replaces the default limits.
    #[must_use]
    pub const fn with_limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Returns the format's mode.
    pub const fn mode(self) -> Mode {
        self.mode
    }

    /// Packs a value into a new vector. It fails as [`Buffer::pack`](crate::Buffer::pack) does.
    pub fn to_vec<T: Pack<D> + ?Sized>(self, value: &T) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append(value, &mut bytes).map(|()| bytes)
    }

    /// Unpacks one value. It fails as [`Reader::unpack`] does, and with
    /// [`ErrorKind::TrailingBytes`] if any bytes follow the value.
    #[allow(
        clippy::wrong_self_convention,
        reason = "other serializers use this name"
    )]
    #[inline]
    pub fn from_slice<'de, T: Unpack<'de, D>>(self, bytes: &'de [u8]) -> Result<T> {
        self.reader(bytes).unpack_last()
    }

    /// Like [`from_slice`](Self::from_slice), but builds the value in the storage of `old`. See
    /// [`from_slice_reusing`].
    #[allow(clippy::wrong_self_convention, reason = "it goes with `from_slice`")]
    pub fn from_slice_reusing<'de, T: Unpack<'de, D>>(self, bytes: &'de [u8], old: T) -> Result<T> {
        let mut reader = self.reader(bytes);
        let value = reader.unpack_reusing(old)?;
        reader.finish().map(|()| value)
    }

    #[inline(always)]
    pub(crate) fn reader(self, bytes: &[u8]) -> Reader<'_, C> {
        Reader::over(Source::new(bytes, self.settings), self.mode)
    }

    /// Packs a value straight into the front of a slice, such as a registered MPI buffer, and
    /// returns its size. The rest of the slice is not touched.
    ///
    /// A slice that is too short gives [`ErrorKind::SliceTooSmall`]. After any error, even one that
    /// a hand-written impl goes on from, the slice may hold anything.
    ///
    /// ```
    /// let mut registered = [0xff; 8];
    /// assert_eq!(opal_dss::to_slice(&7u16, &mut registered)?, 6);
    /// assert_eq!(registered, [0, 0, 0, 1, 0, 7, 0xff, 0xff]);
    /// assert!(opal_dss::to_slice(&7u64, &mut registered).is_err());
    /// # Ok::<(), opal_dss::Error>(())
    /// ```
    pub fn to_slice<T: Pack<D> + ?Sized>(self, value: &T, slice: &mut [u8]) -> Result<usize> {
        let stage = &mut Stage::new();
        let store = &mut Staged::in_slice(slice, stage);
        match (self.append(value, store), store.flush()) {
            (Ok(()), Some(bytes)) => Ok(bytes.len()),
            (Err(error), Some(_)) => Err(error),
            // The slice is too short, or a rule has to read the bytes back.
            (_, None) => self.to_slice_by_copy(value, slice),
        }
    }

    #[cold]
    fn to_slice_by_copy<T: Pack<D> + ?Sized>(self, value: &T, slice: &mut [u8]) -> Result<usize> {
        let room = slice.len();
        let too_small = |needed| ErrorKind::SliceTooSmall { needed, room }.at(0);
        if let Some(size) = self.count(value).filter(|&size| size > room) {
            return Err(too_small(size));
        }
        let mut bytes = BytesMut::new();
        self.append_to(value, &mut bytes)?;
        let front = slice.get_mut(..bytes.len());
        front
            .ok_or_else(|| too_small(bytes.len()))?
            .copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    /// Appends a value to a `BytesMut`, such as the write buffer of a tokio codec. After an error,
    /// `bytes` has the contents that it had before. It grows only if the value does not fit.
    ///
    /// The value is packed as a whole buffer. What `bytes` holds already is taken for a header or
    /// for earlier frames, which you have to keep apart from it.
    pub fn append_to<T: Pack<D> + ?Sized>(self, value: &T, bytes: &mut BytesMut) -> Result<()> {
        after(bytes, |store| self.append(value, store))
    }

    /// Returns how many bytes the value packs to, or the error that packing it would give.
    ///
    /// The bytes are only counted, and not stored. The exception is a value with a rule that has to
    /// [read its bytes back](crate::manual::derive#whatever-packs-arrives), which is packed into a
    /// temporary vector.
    pub fn packed_size<T: Pack<D> + ?Sized>(self, value: &T) -> Result<usize> {
        match self.count(value) {
            Some(size) => Ok(size),
            None => self.to_vec(value).map(|bytes| bytes.len()),
        }
    }

    /// Returns the packed size, or `None` if packing fails or a rule needs to read the bytes back.
    fn count<T: Pack<D> + ?Sized>(self, value: &T) -> Option<usize> {
        let counter = &mut Counter::default();
        self.append(value, counter).ok().map(|()| counter.len())
    }

    #[inline]
    pub(crate) fn append<T: Pack<D> + ?Sized>(
        self,
        value: &T,
        store: &mut impl Store,
    ) -> Result<()> {
        with_static_mode!(self.mode, M => append::<T, D, M<C>>(value, store, self.settings))
    }
}

/// Lets `write` append to `bytes`.
#[inline]
fn after(bytes: &mut BytesMut, write: impl FnOnce(&mut Staged<'_>) -> Result<()>) -> Result<()> {
    let stage = &mut Stage::new();
    let store = &mut Staged::after(bytes, stage);
    write(store).map(|()| _ = store.flush())
}

fn append<T: Pack<D> + ?Sized, D: Dialect, M: StaticMode>(
    value: &T,
    store: &mut impl Store,
    settings: Settings,
) -> Result<()> {
    match Output::<D, M, _>::append(store, settings, |out| pack_value(out, value, Call)) {
        Ok(_) => Ok(()),
        Err(error) => Err(error.at(store.len()).in_field(const { T::LAYOUT.name })),
    }
}
