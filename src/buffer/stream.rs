//! Buffers on a stream, each after its length as a big-endian `u32`.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::{format, vec::Vec};

use bytes::Bytes;

use super::Buffer;
use crate::error::exceeded;
use crate::format::Format;
use crate::limits::Limit;
use crate::raw::store::LARGE;
use crate::wire::coding::Coding;
use crate::wire::end::Sequel;
use crate::wire::source::Origin;

impl<C: Coding> Buffer<C> {
    /// Writes the number of unread bytes as a big-endian `u32`, and then those bytes. If there are
    /// more than `max_size`, it writes nothing and fails with
    /// [`InvalidInput`](ErrorKind::InvalidInput).
    ///
    /// ```
    /// use opal_dss::Buffer;
    ///
    /// let (mut sent, mut received, mut stream) = (Buffer::plain(), Buffer::plain(), Vec::new());
    /// sent.pack("hello")?;
    /// sent.write_to(&mut stream, 1 << 20)?;
    ///
    /// let mut stream = &stream[..];
    /// while received.read_from(&mut stream, 1 << 20)? {
    ///     assert_eq!(received.unpack::<&str>()?, "hello");
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_to(&self, mut stream: impl Write, max_size: usize) -> io::Result<()> {
        let (bytes, max_size) = (self.remaining(), max_size.min(u32::MAX as usize));
        if bytes.len() > max_size {
            return Err(io::Error::new(
                ErrorKind::InvalidInput,
                exceeded(Limit::Size, max_size).at(0),
            ));
        }
        let prefix = (bytes.len() as u32).to_be_bytes();
        // One write for both, so that a socket does not send the prefix alone and then wait.
        let written = loop {
            match stream.write_vectored(&[IoSlice::new(&prefix), IoSlice::new(bytes)]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        stream.write_all(prefix.get(written..).unwrap_or_default())?;
        stream.write_all(
            bytes
                .get(written.saturating_sub(prefix.len())..)
                .unwrap_or_default(),
        )
    }

    /// Replaces the contents with the next buffer that [`write_to`](Self::write_to) wrote to the
    /// stream. Returns `false` if the stream ended cleanly, between two buffers.
    ///
    /// Memory is allocated as bytes arrive, so a false length cannot cause a large allocation. An
    /// unpacked `Bytes` of 16 KiB or more shares that memory.
    ///
    /// # Errors
    ///
    /// [`InvalidData`](ErrorKind::InvalidData) if the length is above `max_size`,
    /// [`UnexpectedEof`](ErrorKind::UnexpectedEof) if the stream ends inside a buffer, or the
    /// stream's own error. The contents are then unchanged. Any error, even a time-out, may leave
    /// the stream in the middle of a buffer, so do not read from it again. A
    /// [`Stream`](crate::stream::Stream) can go on.
    pub fn read_from(&mut self, mut stream: impl Read, max_size: usize) -> io::Result<bool> {
        let Some(size) = read_size(&mut stream, max_size)? else {
            return Ok(false);
        };
        let (believed, mut large) = (self.as_bytes().len(), Vec::new());
        let into = if size < LARGE {
            &mut self.owned
        } else {
            &mut large
        };
        let kept = into.len();
        let read = read_up_to(stream, size, believed, into).and_then(|found| {
            if found < size {
                Err(cut("a buffer", size, found))
            } else {
                Ok(())
            }
        });
        if let Err(error) = read {
            into.truncate(kept);
            return Err(error);
        }
        if size < LARGE {
            self.owned.drain(..kept);
            (self.shared, self.sequel) = (None, Sequel::Anything);
            self.rewind();
        } else {
            self.clear();
            self.shared = Some(Origin::frame(large.into()));
        }
        Ok(true)
    }

    /// A small frame is copied, so that it does not keep all that was read with it alive.
    pub(crate) fn of_frame(format: Format<C>, frame: Bytes) -> Self {
        let mut buffer = Self::new(C::default(), format.mode());
        buffer.settings = format.settings;
        match frame.len() {
            ..LARGE => buffer.owned = frame.to_vec(),
            _ => buffer.shared = Some(Origin::frame(frame)),
        }
        buffer
    }
}

fn read_size(stream: &mut impl Read, max_size: usize) -> io::Result<Option<usize>> {
    let mut prefix = [0; 4];
    match io::copy(&mut stream.take(4), &mut &mut prefix[..])? as usize {
        0 => return Ok(None),
        4 => {}
        found => return Err(cut("a length", 4, found)),
    }
    let size = u32::from_be_bytes(prefix) as usize;
    if size > max_size {
        return Err(io::Error::new(
            ErrorKind::InvalidData,
            exceeded(Limit::Size, max_size).at(0),
        ));
    }
    Ok(Some(size))
}

/// Appends `size` bytes, or as many as there are, and returns how many. It allocates no more than
/// `size`, and no more than twice what has arrived or is `believed` to be coming.
pub(crate) fn read_up_to(
    mut stream: impl Read,
    size: usize,
    believed: usize,
    into: &mut Vec<u8>,
) -> io::Result<usize> {
    const FIRST_STEP: usize = 64;

    let mut found = 0;
    while found < size {
        let step = (size - found).min(found.max(believed.saturating_mul(2)).max(FIRST_STEP));
        into.try_reserve_exact(step)?;
        let count = stream.by_ref().take(step as u64).read_to_end(into)?;
        found += count;
        if count < step {
            break;
        }
    }
    Ok(found)
}

fn cut(part: &str, expected: usize, found: usize) -> io::Error {
    let message =
        format!("the stream ended inside {part}: expected {expected} bytes, found {found}");
    io::Error::new(ErrorKind::UnexpectedEof, message)
}
