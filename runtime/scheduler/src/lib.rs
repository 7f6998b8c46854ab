//! A cluster resource manager with the operations of DUCC's scheduler.
//!
//! You tell a [`Scheduler`] about machines and jobs, and it answers with an [`Update`]: the
//! processes to start and to stop. It reads no clock, file or socket. A [`Server`] puts it on a Unix
//! socket, where a [`Client`] reaches it with DSS messages. The manual is this package's `README.md`.
//!
//! | Term | Meaning |
//! |---|---|
//! | Epoch | One round of scheduling |
//! | Share | The memory for one process of a job, on one machine |
//! | Quantum | The unit in which memory is handed out |
//! | Order | The size of a process or a machine, in quanta |
//! | Class | A named set of scheduling rules. Every job is in one |
//! | Allotment | A limit on the memory that one user holds in shares that cannot be preempted |
//! | Investment | The time that a process has spent on its unfinished work items |
//! | Evict | Tell a process to stop. Its share is freed when its exit is reported |
//! | Purge | Free a share at once, because its machine is dead or out of service |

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
#[doc = include_str!("../README.md")]
struct Manual;
