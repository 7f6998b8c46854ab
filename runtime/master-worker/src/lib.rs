//! A master-worker runtime whose messages and saved state are DSS.
//!
//! A [`Master`] keeps work units in a folder, hands them to workers that run real programs, and
//! collects their [`Event`]s. The workers are threads of this process or, with the `mpi` feature,
//! the ranks of an MPI job. The manual is this package's `README.md`.
//!
//! A *unit* is one run of a program, with its arguments and files. A *client* is a named program
//! with its settings. A *subresult* is a file that a program sends before it ends.

mod config;
mod disk;
mod dispatch;
mod error;
mod event;
mod file;
mod handlers;
mod id;
mod master;
#[cfg(feature = "mpi")]
pub mod mpi;
mod protocol;
mod store;
mod unit;
mod worker;

pub use config::{Config, Setting};
pub use error::{Error, Result};
pub use event::{Abort, Capabilities, Event, EventKind, Filter, Outcome};
pub use file::{FileName, Output, Remote, Source};
pub use handlers::{Handled, Handlers};
pub use id::{InstanceId, Ticket, UnitId};
pub use master::Master;
pub use unit::{Spec, State, Unit};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Manual;
