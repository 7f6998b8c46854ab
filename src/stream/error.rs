//! Why a message was not sent or received.

use core::fmt;
use std::io::{self, ErrorKind};

/// An error of a [`Stream`](super::Stream) or a [`Codec`](super::Codec). Each variant says whether
/// the stream can go on.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A time-out or `WouldBlock` before any of the frame had moved. Make the same call again.
    NotReady(io::Error),
    /// A time-out or `WouldBlock` in the middle of a frame, which the stream has kept. After `recv`,
    /// call that again. After `send`, call `flush`: sending again would send the message twice.
    Unfinished(io::Error),
    /// The input ended in the middle of a frame. If it is a file that is still being written, a
    /// later `recv` goes on from there.
    Cut {
        /// The length of the frame with its size in front, or 4 if the size is not all there.
        expected: u64,
        /// How many of those bytes arrived.
        found: u64,
    },
    /// A frame is larger than `max_size`. One that was to be sent is left out. One that arrives
    /// ends the stream, since its size may be no size at all.
    TooLarge {
        /// The frame's size.
        size: usize,
        /// The limit.
        max_size: usize,
    },
    /// The message cannot be packed, or a whole frame arrived and does not unpack. It is left out,
    /// and the stream goes on with the next.
    Message(crate::error::Error),
    /// Any other error of the reader or the writer.
    Io(io::Error),
}

impl Error {
    /// Sorts an error of the reader or the writer.
    pub(super) fn of_io(error: io::Error, is_in_frame: bool) -> Self {
        match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut if is_in_frame => Self::Unfinished(error),
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Self::NotReady(error),
            _ => Self::Io(error),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotReady(error) => write!(f, "the stream is not ready: {error}"),
            Self::Unfinished(error) => write!(f, "the stream has stalled inside a frame: {error}"),
            Self::Cut { expected, found } => write!(
                f,
                "the stream ended inside a frame: expected {expected} bytes, found {found}"
            ),
            Self::TooLarge { size, max_size } => write!(
                f,
                "a frame of {size} bytes is larger than the `max_size` of {max_size}"
            ),
            Self::Message(error) => error.fmt(f),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<crate::error::Error> for Error {
    fn from(error: crate::error::Error) -> Self {
        Self::Message(error)
    }
}

/// Keeps the kind of an I/O error. A cut stream is `UnexpectedEof`, and the rest are `InvalidData`.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error,
            Error::Message(error) => error.into(),
            Error::NotReady(ref cause) | Error::Unfinished(ref cause) => {
                Self::new(cause.kind(), error)
            }
            Error::Cut { .. } => Self::new(ErrorKind::UnexpectedEof, error),
            Error::TooLarge { .. } => Self::new(ErrorKind::InvalidData, error),
        }
    }
}
