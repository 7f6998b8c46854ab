//! Failures, events, logs and stack traces.

use opal_dss::pmix::{DataRange, Info, Nspace, Proc, Rank, Status};
use opal_dss::{Bytes, Int, Pack, Pid, Size, Text, Unpack};

use super::command::Nested;

/// A daemon's report that it could not start one of its children.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct DaemonFailed {
    /// The child.
    pub daemon: Rank,
    /// The `waitpid` status of the program, such as ssh, that should have started the child.
    pub wait_status: i32,
}

/// A PMIx event, for daemons to pass to their processes. It comes in an xcast.
///
/// A job ends with the code `EVENT_JOB_END`, and its exit status under `pmix.job.term.status`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Event {
    /// The daemon that sent the event, which need not deliver it again. It is `Rank::INVALID` in
    /// the event for the end of a job.
    pub sender: Rank,
    /// What happened.
    pub code: Status,
    /// The process that raised the event.
    pub source: Proc,
    /// Which processes should get the event.
    pub range: DataRange,
    /// The details.
    #[dss(count = Size)]
    pub infos: Vec<Info>,
}

/// Text for mpirun to show or log, such as a help message. From PRRTE 4.1 on, that is a
/// [`LogRequest`].
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(into = Counted, from = Counted, dialect = pmix)]
pub struct Log {
    /// The process that logs.
    pub source: Proc,
    /// What to log, and where: `pmix.log.stderr` holds text for standard error.
    pub data: Vec<Info>,
    /// How to log it.
    pub directives: Vec<Info>,
}

/// The wire layout of a [`Log`], which has both counts before both lists.
#[derive(Pack, Unpack)]
#[dss(dialect = pmix, name = "log")]
struct Counted {
    source: Proc,
    #[dss(as = Size)]
    data_count: usize,
    #[dss(as = Size)]
    directive_count: usize,
    #[dss(nested = Bytes, count_from = data_count, each)]
    data: Vec<Info>,
    #[dss(nested = Bytes, count_from = directive_count, each)]
    directives: Vec<Info>,
}

impl From<Log> for Counted {
    fn from(log: Log) -> Self {
        Self {
            source: log.source,
            data_count: log.data.len(),
            directive_count: log.directives.len(),
            data: log.data,
            directives: log.directives,
        }
    }
}

impl From<Counted> for Log {
    fn from(log: Counted) -> Self {
        Self {
            source: log.source,
            data: log.data,
            directives: log.directives,
        }
    }
}

/// A [`Log`] from PRRTE 4.1 on, which a [`LogReply`] answers.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct LogRequest {
    /// A number that the reply repeats.
    pub request: Int,
    /// The process that logs.
    pub source: Proc,
    /// What to log, and where.
    #[dss(count = Size)]
    pub data: Vec<Info>,
    /// How to log it.
    #[dss(count = Size)]
    pub directives: Vec<Info>,
}

/// mpirun's answer to a [`LogRequest`].
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct LogReply {
    /// The request's number.
    pub request: Int,
    /// Whether it was logged.
    pub status: Status,
}

/// The stack traces of one daemon's processes of a job, which mpirun asks for when the job exceeds
/// its time limit.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct StackTraces {
    /// The job.
    pub job: Nspace,
    /// One trace for each process.
    #[dss(count = rest)]
    pub traces: Vec<Nested<StackTrace>>,
}

/// The stack trace of one process, as `gstack` prints it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct StackTrace {
    /// The process.
    pub name: Proc,
    /// Its host's name.
    pub host: Text,
    /// Its process id on that host.
    pub pid: Pid,
    /// The trace, or why there is none.
    #[dss(count = rest)]
    pub lines: Vec<Text>,
}
