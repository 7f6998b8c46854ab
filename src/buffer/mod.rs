//! The buffer, and the reader over borrowed bytes.

mod nested;
mod owned;
mod reader;
#[cfg(feature = "std")]
mod stream;

pub use self::owned::Buffer;
pub use self::reader::{Peek, Reader};
