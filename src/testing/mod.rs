//! Checks for your own types, to call from tests, property tests and fuzz targets.
//!
//! ```
//! use opal_dss::testing::{check_bytes, round_trip};
//! use opal_dss::{Opal, Pack, Pmix, Unpack};
//!
//! #[derive(Debug, PartialEq, Pack, Unpack)]
//! struct Heartbeat {
//!     host: String,
//!     ranks: Vec<u32>,
//! }
//!
//! let sent = Heartbeat { host: "node001".into(), ranks: vec![0, 1] };
//! assert_eq!(round_trip(Opal, &sent)?, sent);
//! check_bytes::<Heartbeat, _>(Pmix, b"any bytes at all");
//! # Ok::<(), opal_dss::Error>(())
//! ```
//!
//! Every built-in type implements [`Arbitrary`](arbitrary::Arbitrary), so a type that holds them can
//! derive it. Their values can always be packed, and include what the wire does not carry: local
//! attributes and skipped fields. A nested buffer is plain, and goes only into a plain one. Which value a given input
//! yields may change in any release.

mod checks;
mod common;
mod draw;
#[cfg(feature = "opal")]
mod opal;
#[cfg(feature = "pmix")]
mod pmix;
#[cfg(feature = "pmix")]
mod prrte;

pub use arbitrary;

pub use self::checks::{check_bytes, round_trip};
