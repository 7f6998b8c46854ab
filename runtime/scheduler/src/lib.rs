//! A cluster resource manager with the operations of DUCC's scheduler.
//!
//! Heartbeats and jobs go into a [`Scheduler`]; each epoch, an [`Update`] of the shares to start
//! and to stop comes out. The scheduler reads no clock, file or socket. A [`Server`] puts it on a Unix
//! socket, where a [`Client`] reaches it with derived DSS messages.

mod client;
mod cluster;
mod config;
mod epoch;
mod error;
mod job;
mod machine;
mod message;
mod report;
mod scheduler;
mod server;
mod units;
mod wire;

pub use client::{Client, ClientError};
pub use config::{Class, Config, Defaults, Policy};
pub use epoch::Update;
pub use error::Error;
pub use job::{Job, JobSpec, Kind, Progress, Reason, Share, Status};
pub use machine::{Machine, Node};
pub use message::{Admin, Envelope, Reply, Request};
pub use report::{ClassLoad, Load, MachineCount, Occupancy};
pub use scheduler::Scheduler;
pub use server::Server;
pub use units::{JobId, Quanta, Seconds, ShareId};
pub use wire::{load_jobs, save_jobs};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scheduler.md")]
struct Manual;
