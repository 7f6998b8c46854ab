//! What the frames of ORTE and PRRTE have in common: the handshake, and an incremental decoder. This
//! module does no I/O.
//!
//! ```
//! use opal_rml::orte::Frame;
//! use opal_rml::frame::{Decoder, Handshake, NameOrder};
//! use opal_rml::opal_dss::opal::{JobId, ProcessName, Vpid};
//!
//! let daemon = |vpid| ProcessName { jobid: JobId(0x1234_0000), vpid: Vpid(vpid) };
//! let hello = Frame::handshake(daemon(1), daemon(0), &Handshake::current());
//! let mut wire = Vec::new();
//! hello.encode(NameOrder::BigEndian, &mut wire)?;
//!
//! let mut decoder = Decoder::new();
//! decoder.push(&wire[..10]);
//! assert_eq!(decoder.next_frame()?, None);
//! decoder.push(&wire[10..]);
//! assert_eq!(decoder.next_frame()?, Some(hello));
//! # Ok::<(), opal_rml::Error>(())
//! ```

#[cfg(feature = "tokio")]
mod codec;
mod decoder;
mod format;
mod handshake;
mod header;

#[cfg(feature = "tokio")]
pub use codec::Codec;
pub use decoder::Decoder;
pub use format::AnyFrame;
pub(crate) use format::{Format, Trailer, payload_len};
pub use handshake::Handshake;
pub(crate) use header::until_nul;
pub use header::{Kind, ModuleName, NameOrder};
