//! PMIx with no libpmix: the protocol between an MPI process and the launcher that started it.
//!
//! Each process of a job is a *rank*. A rank connects to a *server* on its own node, learns its number
//! and the size of the job, and exchanges network addresses with the other ranks through that server.
//!
//! | To | Use |
//! |---|---|
//! | Start MPI programs from your own launcher | [`Job`], and `Server` (Linux only) |
//! | Do so with your own sockets | [`core::Core`] |
//! | Be a rank under mpirun or another launcher | [`Client`] |
//! | List the jobs and processes of a running Open MPI 5 | [`Tool`] |
//! | Read and write the messages, or follow a packet capture | [`message`] |
//!
//! The manual is the page `pmix_server` of `opal_dss::manual`, and the example `run` is a small
//! mpirun. The feature `serde` adds `Serialize` for the messages.

// Lowest layer first.
mod error;
mod key;
mod uri;

pub mod message;

mod client;
mod job;

pub mod core;
#[cfg(target_os = "linux")]
mod server;

pub use opal_dss;
pub use opal_dss::pmix::Rank;

pub use crate::client::{Client, Tool};
pub use crate::core::event::{Ending, Event, Stream};
pub use crate::core::limits::Limits;
pub use crate::core::parcel::Parcel;
pub use crate::core::spawn::Spawn;
pub use crate::error::{Error, Result};
pub use crate::job::{Job, Node, NodeId, Program};
#[cfg(target_os = "linux")]
pub use crate::server::{Options, Server};
pub use crate::uri::Uri;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, target_os = "linux"))]
#[doc = include_str!("../../../docs/pmix-server.md")]
struct Manual;
