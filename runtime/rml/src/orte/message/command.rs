//! Orders and queries for a daemon.

use opal_dss::opal::{DaemonCmd, Job, JobId, ProcessName, Vpid};
use opal_dss::{Pack, Text, Unpack};

use super::launch::Launch;

/// A command or a query for a daemon, or for mpirun. Each variant's description starts with its
/// number on the wire.
///
/// mpirun trusts its peers, and some of these make it crash or exit. [`Client`](crate::orte::Client)
/// sends only the safe ones.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[dss(discriminant = DaemonCmd, dialect = opal)]
#[non_exhaustive]
pub enum Command {
    /// 1: asks for the receiver's contact URI.
    #[dss(id = 1)]
    Contact,
    /// 2: kills these processes, or all if there are none. A vpid may be the wildcard.
    #[dss(id = 2)]
    Kill(#[dss(count = rest)] Vec<ProcessName>),
    /// 3: signals processes.
    #[dss(id = 3)]
    Signal {
        /// The job to signal, or the wildcard for all.
        job: JobId,
        /// The signal's number.
        signal: i32,
    },
    /// 4: starts a job's processes.
    #[dss(id = 4)]
    Launch(Box<Launch>),
    /// 7: exits, once the daemon's children have exited.
    #[dss(id = 7)]
    Exit,
    /// 14: asks for one job, or with the wildcard for all.
    #[dss(id = 14)]
    JobInfo(JobId),
    /// 15: asks for the node of this name, or with NULL for all.
    #[dss(id = 15)]
    NodeInfo(Text),
    /// 16: asks for processes. There is no answer if the job is unknown.
    #[dss(id = 16)]
    ProcInfo {
        /// The job of the processes.
        job: JobId,
        /// One rank, or the wildcard.
        vpid: Vpid,
    },
    /// 17: starts a job and subscribes to its output, which crashes Open MPI 4.1.4.
    #[dss(id = 17)]
    Spawn(Box<Job>),
    /// 18: ends a job. There is no answer.
    #[dss(id = 18)]
    EndJob(JobId),
    /// 19: exits at once.
    #[dss(id = 19)]
    Halt,
    /// 30: starts a job's processes on daemons that outlive their jobs, which Open MPI calls a
    /// distributed virtual machine (DVM).
    #[dss(id = 30)]
    DvmLaunch(Box<Launch>),
    /// 33: asks for a [`TopologyReport`](crate::orte::message::TopologyReport).
    #[dss(id = 33)]
    ReportTopology,
    /// 5, in Open MPI 3.1 only: starts the daemon's children, with this installation prefix or NULL.
    #[dss(id = 5)]
    TreeSpawn(Text),
}

impl Command {
    /// Returns whether this is a query, which a [`Reply`](crate::orte::message::Reply) answers.
    pub fn is_query(&self) -> bool {
        matches!(
            self,
            Self::Contact | Self::JobInfo(_) | Self::NodeInfo(_) | Self::ProcInfo { .. }
        )
    }

    /// Whether Open MPI 4 has this command, and there is a variant for it.
    pub(super) fn has_variant(command: DaemonCmd) -> bool {
        matches!(command.0, 1..=4 | 7 | 14..=19 | 30 | 33)
    }
}
