//! Open MPI's control protocol: the messages between mpirun and the daemons that it starts on each
//! node.
//!
//! A process is named by its job's id and its rank, which Open MPI calls a *vpid*. The daemons form
//! a job too, in which mpirun has vpid 0. They exchange *frames* over TCP, and the *tag* in a
//! frame's header says which kind of message it carries. The manual, `docs/rml.md`, defines the
//! other terms.
//!
//! ```no_run
//! use opal_rml::{Client, Options, Uri};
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
//! | Query a running mpirun, end a job, publish a name | [`Client`] |
//! | Exchange frames with mpirun or a daemon | [`Connection`] |
//! | Cut a byte stream into frames | [`frame`] |
//! | Read and write what frames carry | [`message`] |
//! | Expand the compact lists of nodes in a launch message | [`text`] |
//! | Find a daemon's parent, children and next hops | [`routing`] |
//! | Speak to Open MPI 3.1 | Any of the above, with its [`Version`] |
//! | Speak to Open MPI 5 | [`prrte`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` | `Serialize` for headers and messages |
//! | `tokio` | `frame::Codec`, for `tokio-util` |

// Lowest layer first.
mod error;

mod limits;
mod name;
mod payload;
mod uri;
mod version;
mod zlib;

pub mod frame;
pub mod text;

mod connection;
pub mod message;
pub mod routing;

mod client;
pub mod prrte;

pub use opal_dss;
#[cfg(feature = "tokio")]
pub use tokio_util;

pub use crate::client::Client;
pub use crate::connection::{Connection, Options, Receiver, Sender};
pub use crate::error::Error;
pub use crate::limits::Limits;
pub use crate::uri::Uri;
pub use crate::version::Version;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/rml.md")]
struct Manual;
