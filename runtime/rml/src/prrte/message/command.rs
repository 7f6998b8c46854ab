//! Orders for a daemon.

use opal_dss::pmix::{Info, Nspace, Proc, Rank};
use opal_dss::prrte::Job;
use opal_dss::{Bytes, Pack, Size, Text, Unpack};

use super::releases;
use crate::version::Version;

/// A command for a daemon. Nearly all are broadcast in an [`Xcast`](super::Xcast). Each variant's
/// description starts with its number on the wire.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[dss(discriminant = u8, dialect = pmix)]
#[non_exhaustive]
pub enum Command {
    /// 2: kills these processes, or all if there are none. A rank may be the wildcard.
    #[dss(id = 2)]
    Kill(#[dss(count = rest)] Vec<Proc>),
    /// 3: signals processes.
    #[dss(id = 3)]
    Signal {
        /// The job to signal, or the empty name for all.
        job: Nspace,
        /// The signal's number.
        signal: i32,
    },
    /// 4: starts a job's processes.
    #[dss(id = 4)]
    Launch(Box<Launch>),
    /// 7: exits, once the daemon's children have exited.
    #[dss(id = 7)]
    Exit,
    /// 11: does nothing.
    #[dss(id = 11)]
    Nothing,
    /// 19: exits at once.
    #[dss(id = 19)]
    Halt,
    /// 28: kills these processes, because a program has asked to abort them.
    #[dss(id = 28)]
    Abort(#[dss(each)] Vec<Proc>),
    /// 30: starts a job's processes on daemons that outlive their jobs, which PRRTE calls a
    /// distributed virtual machine (DVM).
    #[dss(id = 30)]
    DvmLaunch(Box<Launch>),
    /// 31: asks for the [stack traces](super::StackTraces) of a job.
    #[dss(id = 31)]
    ReportStackTraces(Nspace),
    /// 33: asks for a [`TopologyReport`](super::TopologyReport), before PRRTE 4.1.1.
    #[dss(id = 33)]
    ReportTopology,
    /// 34: forgets a job that has ended, on daemons that outlive their jobs.
    #[dss(id = 34)]
    ForgetJob(Nspace),
    /// 50: names a set of processes.
    #[dss(id = 50)]
    DefineSet {
        /// The name.
        name: Text,
        /// The processes.
        members: Vec<Proc>,
    },
}

impl Command {
    pub(super) fn has_variant(command: u8, version: Version) -> bool {
        match command {
            33 => version.is_before(releases::UNASKED_TOPOLOGIES),
            _ => matches!(command, 2..=4 | 7 | 11 | 19 | 28 | 30 | 31 | 34 | 50),
        }
    }
}

/// The description of a new job that mpirun broadcasts. Each daemon starts the processes whose
/// `parent` is its own rank.
///
/// A process's environment is its app's `env`, changed by the variables in [`setup`](Self::setup), in
/// the job's attributes and in the app's attributes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Launch {
    /// The jobs that run already, if this launch started daemons that do not know of them.
    #[dss(flag = i8, nested = Bytes, count = rest)]
    pub running_jobs: Option<Vec<Nested<RunningJob>>>,
    /// The job.
    pub job: Job,
    /// Settings from PMIx.
    #[dss(nested = Bytes)]
    pub setup: Setup,
}

/// The settings that PMIx has prepared for a job, such as `pmix.envar.set` entries. `None` is sent
/// as no bytes.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
#[dss(dialect = pmix)]
pub struct Setup(#[dss(trailing, count = Size)] pub Option<Vec<Info>>);

/// A value that travels in a byte object of its own.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
#[dss(dialect = pmix)]
pub struct Nested<T>(#[dss(nested = Bytes)] pub T);

/// A job that was launched earlier.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct RunningJob {
    /// The job.
    pub job: Job,
    /// The daemon of each rank.
    #[dss(count = rest)]
    pub daemons: Vec<Rank>,
}
