//! Typed messages on a socket, a pipe or a file: a blocking [`Stream`], and a [`Codec`] for tokio.
//!
//! Each message is a *frame*: its size as a big-endian `u32`, and then its bytes. [The
//! manual](crate::manual::streams) has examples.

mod blocking;
mod codec;
mod error;
mod frame;
mod inbox;
#[cfg(feature = "tokio")]
mod tokio;

pub use self::blocking::Stream;
pub use self::codec::Codec;
pub use self::error::Error;
pub use self::frame::Frame;

/// The length of the size in front of a frame.
const PREFIX: usize = 4;

/// The most memory that is worth keeping for frames like one of this size.
fn worth_keeping(size: usize) -> usize {
    size.saturating_mul(4).max(1 << 20)
}
