//! The messages on the socket: a client sends an [`Envelope`], and gets a [`Reply`].

use std::sync::Arc;
use std::time::Duration;

use opal_dss::{Bytes, Pack, UnknownVariant, Unpack};

use crate::config::{Class, Defaults};
use crate::epoch::Update;
use crate::error::Error;
use crate::job::{Job, JobSpec, Progress, Share};
use crate::machine::{Machine, Node};
use crate::report::{Load, Occupancy};
use crate::units::{JobId, Quanta, ShareId};

/// A request and who makes it.
#[derive(Clone, derive_more::Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
pub struct Envelope {
    /// The caller.
    pub user: String,
    /// The caller's secret. It is checked only for [`Request::Admin`].
    #[debug(skip)]
    pub credential: Bytes,
    /// What is asked.
    pub request: Request,
}

/// An operation of the [`Scheduler`](crate::Scheduler). The answer is [`Reply::Done`] unless
/// another is named. A variant's number is its place in the list, so new ones go last.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub enum Request {
    /// Runs an epoch: [`Reply::Update`].
    Schedule,
    /// Queues a job.
    Submit(JobSpec),
    /// Gives back the jobs of the last update, after a restart.
    Recover(Vec<Arc<Job>>),
    /// A job has ended.
    Complete(JobId),
    /// A process has exited.
    Exited(JobId, ShareId),
    /// A process has finished initializing, which took this long.
    Initialized(JobId, ShareId, Duration),
    /// Reports how much work a job has left.
    Progress(JobId, Progress),
    /// Stores a text that describes a job's state.
    State(JobId, String),
    /// A node is alive.
    Heartbeat(Node),
    /// A node has missed this many heartbeats.
    Missed(String, u32),
    /// These nodes are dead.
    Death(Vec<String>),
    /// Asks for [`Reply::Status`].
    Status,
    /// Asks for [`Reply::Defaults`].
    Defaults,
    /// Asks for the [`Reply::ShareOrder`] of a process of this many GB.
    ShareOrder(u32),
    /// Asks for a [`Reply::Class`].
    Class(String),
    /// Asks for a [`Reply::Job`].
    Job(JobId),
    /// Asks for a [`Reply::Share`].
    Share(ShareId),
    /// Asks for a [`Reply::Machine`].
    Machine(String),
    /// Asks for [`Reply::Load`].
    Load,
    /// Asks for [`Reply::Occupancy`].
    Occupancy,
    /// Something that only administrators may ask.
    Admin(Admin),
    /// Runs an epoch whose jobs the client will save: [`Reply::Update`].
    ///
    /// If that would replace the list of an earlier run, no epoch runs and the error is
    /// [`Error::NotRecovered`].
    ScheduleToSave {
        /// The file's absolute path. The server only remembers it, and never opens it.
        file: String,
        /// Whether the file already has contents.
        exists: bool,
    },
    /// A request from a newer client.
    #[dss(unknown)]
    Unknown(UnknownVariant),
}

/// An operation that only administrators may ask for. If the configuration names none, anyone may.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub enum Admin {
    /// Allows scheduling, even if the jobs of an earlier run have not been recovered.
    Start,
    /// Ends scheduling until the next start.
    Stop,
    /// With `true`, no epoch runs until recovery. With `false`, epochs may run without it.
    SetRecovery(bool),
    /// Takes these nodes out of service.
    VaryOff(Vec<String>),
    /// Puts these nodes back in service.
    VaryOn(Vec<String>),
    /// Reads the configuration file again, and recovers the running work under it.
    Reconfigure,
    /// Ends the server.
    Shutdown,
    /// A request from a newer client.
    #[dss(unknown)]
    Unknown(UnknownVariant),
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub enum Reply {
    /// It was carried out.
    Done,
    /// It was turned down.
    Failed(Error),
    /// What an epoch decided.
    Update(Update),
    /// The state of the scheduler.
    Status {
        /// Whether an epoch can run now.
        ready: bool,
        /// Whether epochs are held back until recovery.
        must_recover: bool,
    },
    /// The default classes and the default size of a job.
    Defaults(Defaults),
    /// The quanta that the process would take.
    ShareOrder(Quanta),
    /// The class, if it exists.
    Class(Option<Class>),
    /// The job, if it exists.
    Job(Option<Box<Job>>),
    /// The share, if it exists.
    Share(Option<Share>),
    /// The machine, if it exists.
    Machine(Option<Machine>),
    /// Totals for the cluster and for each class.
    Load(Load),
    /// Every machine with its shares.
    Occupancy(Vec<Occupancy>),
    /// A reply from a newer server.
    #[dss(unknown)]
    Unknown(UnknownVariant),
}
