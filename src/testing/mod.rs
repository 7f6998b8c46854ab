//! Checks for your own types, to call from tests, property tests and fuzz targets.
//!
//! ```
//! use opal_dss::testing::{self, round_trip};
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
//!
//! // Draws hundreds of values from the schema, and damages their bytes.
//! # #[cfg(feature = "dynamic")]
//! testing::check::<Heartbeat, _>(Pmix);
//! # Ok::<(), opal_dss::Error>(())
//! ```
//!
//! Every built-in type implements [`Arbitrary`](arbitrary::Arbitrary), so a type that holds them can
//! derive it. Their values can always be packed, and include what the wire does not carry: local
//! attributes and skipped fields. A nested buffer is plain, and goes only into a plain one. Which value a given input
//! yields may change in any release.

mod checks;
mod common;
#[cfg(feature = "dynamic")]
mod drawn;
mod edges;
#[cfg(feature = "opal")]
mod opal;
#[cfg(feature = "pmix")]
mod pmix;
#[cfg(feature = "pmix")]
mod prrte;
#[cfg(feature = "dynamic")]
mod values;
#[cfg(feature = "schema")]
mod versions;

pub use arbitrary;

pub use self::checks::{check_bytes, round_trip};
#[cfg(feature = "proptest")]
pub use self::drawn::strategy;
#[cfg(feature = "dynamic")]
pub use self::drawn::{check, draw, fuzz};
#[cfg(feature = "schema")]
pub use self::versions::{assert_compatible, check_upgrade};
