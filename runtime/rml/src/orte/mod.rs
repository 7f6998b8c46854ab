//! The control protocol of Open MPI 3.1 and 4, whose runtime is called ORTE.
//!
//! It has the same names as [`prrte`](crate::prrte) for the same things. Only here can a tool join
//! the protocol, with a [`Client`].

mod client;
mod connect;
mod frame;
mod header;
pub mod message;
mod name;
mod router;
pub mod text;
mod uri;

pub use client::Client;
pub use connect::{accept, connect};
pub use frame::Frame;
pub use header::Header;
pub use router::{Phase, Router};
pub use uri::Uri;
