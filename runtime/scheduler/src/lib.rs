//! A cluster resource manager with the operations of DUCC's scheduler.
//!
//! Heartbeats and jobs go into a [`Scheduler`]; each epoch, an [`Update`] of the shares to start
//! and to stop comes out. The scheduler reads no clock, file or socket.

mod cluster;
mod config;
mod epoch;
mod error;
mod job;
mod machine;
mod report;
mod scheduler;
mod units;

pub use config::{Class, Config, Defaults, Policy};
pub use epoch::Update;
pub use error::Error;
pub use job::{Job, JobSpec, Kind, Progress, Reason, Share, Status};
pub use machine::{Machine, Node};
pub use report::{ClassLoad, Load, MachineCount, Occupancy};
pub use scheduler::Scheduler;
pub use units::{JobId, Quanta, Seconds, ShareId};
