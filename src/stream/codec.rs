//! Turning messages into frames and back, with no I/O.

use core::fmt;
use core::marker::PhantomData;

use bytes::{Bytes, BytesMut};

use super::inbox::Inbox;
use super::{Error, Frame};
use crate::error::Result;
use crate::format::Format;
use crate::reader::Reader;
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::wire::coding::{Coding, Opal};
use crate::wire::source::Origin;

/// Receives messages of the type `In`, and sends those of the type `Out`.
///
/// With the feature `tokio`, it is a `Decoder` and an `Encoder` for `tokio_util`'s `Framed`.
///
/// ```
/// use opal_dss::Opal;
/// use opal_dss::bytes::Buf;
/// use opal_dss::stream::Codec;
///
/// let mut codec = Codec::<(), u8>::new(Opal::PLAIN).with_max_size(1 << 20);
/// let frame = codec.frame(&7)?;
/// assert_eq!(frame.chunk(), [0, 0, 0, 5, 0, 0, 0, 1, 7]);
/// # Ok::<(), opal_dss::stream::Error>(())
/// ```
pub struct Codec<In, Out: ?Sized, C: Coding = Opal> {
    pub(super) format: Format<C>,
    pub(super) max_size: usize,
    pub(super) inbox: Inbox,
    pub(super) outbox: Frame,
    /// The function is kept here so that only a program that reuses messages compiles it.
    old: Option<(In, Reuse<In, C>)>,
    sent: PhantomData<fn(&Out)>,
}

type Reuse<T, C> = fn(&mut Reader<'_, C>, T) -> Result<T>;

impl<In, Out: ?Sized, C: Coding> Codec<In, Out, C> {
    /// Creates a codec for frames of up to 64 MiB. The format's limits apply to each frame anew.
    pub fn new(format: Format<C>) -> Self {
        Self {
            format,
            max_size: 64 << 20,
            inbox: Inbox::default(),
            outbox: Frame::default(),
            old: None,
            sent: PhantomData,
        }
    }

    /// Sets the most bytes that a message may have, in either direction. A frame cannot hold 4 GiB.
    #[must_use]
    pub fn with_max_size(mut self, max_size: usize) -> Self {
        self.max_size = max_size.min(u32::MAX as usize);
        self
    }

    /// Changes the types of the messages, as after a handshake.
    pub fn retyped<NewIn, NewOut: ?Sized>(self) -> Codec<NewIn, NewOut, C> {
        Codec {
            max_size: self.max_size,
            inbox: self.inbox,
            outbox: self.outbox,
            ..Codec::new(self.format)
        }
    }

    /// Packs a message, to be written by a vectored write such as tokio's `write_all_buf`. Unlike
    /// `Framed`, that copies no large `Bytes`.
    pub fn frame(&mut self, message: &Out) -> Result<&mut Frame, Error>
    where
        Out: Pack<C::Dialect>,
    {
        self.outbox.pack(self.format, message, self.max_size)?;
        Ok(&mut self.outbox)
    }

    pub(super) fn split(
        &mut self,
        input: &mut BytesMut,
        arrived: usize,
    ) -> Result<Option<Bytes>, Error> {
        self.inbox.split(input, arrived, self.max_size)
    }
}

impl<In: UnpackOwned<C::Dialect>, Out: ?Sized, C: Coding> Codec<In, Out, C> {
    /// Hands back a message, in whose storage the next one is built. See
    /// [`from_slice_reusing`](crate::from_slice_reusing).
    pub fn reuse(&mut self, old: In) {
        self.old = Some((old, |reader, old| reader.unpack_reusing(old)));
    }

    pub(super) fn unpack(&mut self, frame: Bytes) -> Result<In, Error> {
        let origin = Origin::frame(frame);
        let mut reader = self.format.reader(&origin.bytes);
        reader.source.origin = Some(&origin);
        let message = match self.old.take() {
            Some((old, reuse)) => reuse(&mut reader, old),
            None => reader.unpack(),
        }?;
        reader.finish()?;
        Ok(message)
    }
}

impl<In, Out: ?Sized, C: Coding> fmt::Debug for Codec<In, Out, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Codec")
            .field("format", &self.format)
            .field("max_size", &self.max_size)
            .finish_non_exhaustive()
    }
}
