//! Messages on a `Read` and a `Write`.

use core::fmt;
use std::io::{self, ErrorKind, IoSlice, Read, Write};

use bytes::{Buf, Bytes, BytesMut};

use super::inbox::expect_end;
use super::{Codec, Error, PREFIX};
use crate::buffer::Buffer;
use crate::format::Format;
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::wire::coding::{Coding, Opal};

/// `Read` needs memory that is initialised. This much is zeroed at a time, and stays in the cache.
const ZEROED: usize = 256 << 10;

/// The most pieces of a frame that one write is given.
const PIECES: usize = 64;

/// Receives messages of the type `In` from `S`, and sends those of the type `Out` to it.
///
/// It can go on after a time-out or `WouldBlock`, even in the middle of a frame: see [`Error`]. It
/// reads ahead, so `S` needs no `BufReader`. For a stream in one direction, the other type is `()`.
///
/// ```
/// use opal_dss::Opal;
/// use opal_dss::stream::Stream;
///
/// let mut file = Vec::new();
/// Stream::<(), str, _>::new(&mut file, Opal::PLAIN).send("hello")?;
///
/// let mut stream = Stream::<String, (), _>::new(&file[..], Opal::PLAIN);
/// assert_eq!(stream.recv()?.as_deref(), Some("hello"));
/// assert_eq!(stream.recv()?, None);
/// # Ok::<(), opal_dss::stream::Error>(())
/// ```
pub struct Stream<In, Out: ?Sized, S, C: Coding = Opal> {
    io: S,
    codec: Codec<In, Out, C>,
    /// The bytes that have arrived, and then zeros to read into.
    input: BytesMut,
    arrived: usize,
}

impl<In, Out: ?Sized, S, C: Coding> Stream<In, Out, S, C> {
    /// Creates a stream of frames of up to 64 MiB. The format's limits apply to each frame anew.
    pub fn new(io: S, format: Format<C>) -> Self {
        Self {
            io,
            codec: Codec::new(format),
            input: BytesMut::new(),
            arrived: 0,
        }
    }

    /// Sets the most bytes that a message may have, in either direction. A frame cannot hold 4 GiB.
    #[must_use]
    pub fn with_max_size(mut self, max_size: usize) -> Self {
        self.codec = self.codec.with_max_size(max_size);
        self
    }

    /// Changes the types of the messages, as after a handshake. No bytes are lost.
    pub fn retyped<NewIn, NewOut: ?Sized>(self) -> Stream<NewIn, NewOut, S, C> {
        Stream {
            io: self.io,
            codec: self.codec.retyped(),
            input: self.input,
            arrived: self.arrived,
        }
    }

    /// Returns the reader or writer.
    pub fn get_ref(&self) -> &S {
        &self.io
    }

    /// Returns the reader or writer, as for setting a time-out.
    pub fn get_mut(&mut self) -> &mut S {
        &mut self.io
    }

    /// Returns the reader or writer, the bytes that were read ahead, and those of an
    /// [unfinished](Error::Unfinished) `send`.
    pub fn into_parts(mut self) -> (S, Bytes, Bytes) {
        let unsent = self
            .codec
            .outbox
            .copy_to_bytes(self.codec.outbox.remaining());
        (self.io, self.input.split_to(self.arrived).freeze(), unsent)
    }
}

impl<In, Out: ?Sized, S: Read, C: Coding> Stream<In, Out, S, C> {
    /// Returns the next message, or `None` if the input has ended between two frames.
    ///
    /// Before you wait for a non-blocking `S` to be readable, call this until it gives an error:
    /// a message may have been read ahead.
    pub fn recv(&mut self) -> Result<Option<In>, Error>
    where
        In: UnpackOwned<C::Dialect>,
    {
        self.read_frame()?
            .map(|frame| self.codec.unpack(frame))
            .transpose()
    }

    /// Like [`recv`](Self::recv), but builds the message in the storage of `old`. If no frame is
    /// whole yet, `old` is kept for the next `recv`. See
    /// [`from_slice_reusing`](crate::from_slice_reusing).
    pub fn recv_reusing(&mut self, old: In) -> Result<Option<In>, Error>
    where
        In: UnpackOwned<C::Dialect>,
    {
        self.codec.reuse(old);
        self.recv()
    }

    /// Like [`recv`](Self::recv), but returns the frame as it is, to be read as a view or as several
    /// values.
    pub fn recv_buffer(&mut self) -> Result<Option<Buffer<C>>, Error> {
        let format = self.codec.format;
        Ok(self
            .read_frame()?
            .map(|frame| Buffer::of_frame(format, frame)))
    }

    fn read_frame(&mut self) -> Result<Option<Bytes>, Error> {
        loop {
            if let Some(frame) = self.codec.split(&mut self.input, self.arrived)? {
                self.arrived -= PREFIX + frame.len();
                return Ok(Some(frame));
            }
            if self.arrived == self.input.len()
                || self.codec.inbox.is_too_large(&self.input[..self.arrived])
            {
                self.input.truncate(self.arrived);
                self.codec.inbox.make_room(&mut self.input)?;
                self.input
                    .resize(self.input.capacity().min(self.arrived + ZEROED), 0);
            }
            match self.io.read(&mut self.input[self.arrived..]) {
                Ok(0) => return expect_end(&self.input[..self.arrived]).map(|()| None),
                Ok(count) => self.arrived += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::of_io(error, self.arrived > 0)),
            }
        }
    }
}

impl<In, Out: ?Sized, S: Write, C: Coding> Stream<In, Out, S, C> {
    /// Writes a message, and flushes the writer.
    ///
    /// After [`Error::Unfinished`], the stream has the message, and [`flush`](Self::flush) or the
    /// next `send` finishes it. After [`Error::NotReady`], an earlier message is still in the way,
    /// and this one has not been taken.
    pub fn send(&mut self, message: &Out) -> Result<(), Error>
    where
        Out: Pack<C::Dialect>,
    {
        self.write_frame()
            .map_err(|error| Error::of_io(error, false))?;
        self.codec.frame(message)?;
        self.flush()
    }

    /// Writes what is left of an [unfinished](Error::Unfinished) message, and flushes the writer.
    pub fn flush(&mut self) -> Result<(), Error> {
        let flushed = self.write_frame().and_then(|()| self.io.flush());
        flushed.map_err(|error| Error::of_io(error, true))
    }

    fn write_frame(&mut self) -> io::Result<()> {
        let frame = &mut self.codec.outbox;
        while frame.has_remaining() {
            let written = if frame.chunk().len() == frame.remaining() {
                self.io.write(frame.chunk())
            } else {
                let mut pieces = [IoSlice::new(&[]); PIECES];
                let count = frame.chunks_vectored(&mut pieces);
                self.io.write_vectored(&pieces[..count])
            };
            match written {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => frame.advance(count),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl<In, Out: ?Sized, S: fmt::Debug, C: Coding> fmt::Debug for Stream<In, Out, S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("io", &self.io)
            .field("codec", &self.codec)
            .finish_non_exhaustive()
    }
}
