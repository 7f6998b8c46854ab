//! Open MPI's control protocol: the messages between mpirun and the daemons that it starts on each
//! node.
//!
//! A process is named by its job's id and its rank, which Open MPI calls a *vpid*. The daemons form
//! a job too, in which mpirun has vpid 0. They exchange *frames* over TCP, and the *tag* in a
//! frame's header says which kind of message it carries. The page `rml` of `opal_dss::manual`
//! defines the other terms.
//!
//! ```no_run
//! use opal_rml::orte::{Client, Uri};
//! use opal_rml::Options;
//!
//! // Written by `mpirun --report-uri mpirun.uri ...`.
//! let uri = Uri::from_file("mpirun.uri")?;
//! for node in Client::connect(&uri, Options::default())?.nodes()? {
//!     println!("{} runs {} processes", node.name, node.num_procs);
//! }
//! # Ok::<(), opal_rml::Error>(())
//! ```
//!
//! **The protocol has no authentication and no encryption.** Whoever can reach a daemon's port can
//! run programs as its user.
//!
//! | To | Use |
//! |---|---|
//! | Query an mpirun of Open MPI 3.1 or 4, end a job, publish a name | [`orte::Client`] |
//! | Speak to Open MPI 3.1 or 4 as a daemon does | [`orte`], with the peer's [`Version`] |
//! | Speak to Open MPI 5 as a daemon does | [`prrte`], likewise |
//! | Exchange the frames of either | [`Connection`] |
//! | Cut a byte stream into frames | [`frame`] |
//! | Find a daemon's parent, children and next hops | [`routing`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` | `Serialize` for headers and messages |
//! | `tokio` | `frame::Codec`, for `tokio-util` |

// Lowest layer first.
mod error;

mod addresses;
mod forwarded;
mod limits;
mod payload;
mod table;
mod version;
mod zlib;

pub mod frame;

mod connection;
pub mod routing;

pub mod orte;
pub mod prrte;

pub use opal_dss;
#[cfg(feature = "tokio")]
pub use tokio_util;

pub use crate::connection::{Connection, Options, Receiver, Sender};
pub use crate::error::Error;
pub use crate::limits::Limits;
pub use crate::version::Version;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rml.md")]
struct Manual;
