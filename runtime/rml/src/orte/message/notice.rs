//! Messages that need no answer.

use opal_dss::opal::{ProcessName, Status, Value, Vpid};
use opal_dss::{Int, Pack, Pid, Text, Unpack};

use super::launch::Nested;

/// A daemon's report that it could not start one of its children.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct DaemonFailed {
    /// The child.
    pub daemon: Vpid,
    /// The `waitpid` status of the program, such as ssh, that should have started the child.
    pub wait_status: Int,
}

/// A help message. mpirun shows each topic once, and counts the repeats.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Help {
    /// The help file that it is from.
    pub file: Text,
    /// The topic in that file.
    pub topic: Text,
    /// The text to show.
    #[dss(flag = i8)]
    pub text: Option<Text>,
}

/// A PMIx event, for daemons to pass to their processes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Event {
    /// What happened.
    #[dss(bits = Int)]
    pub code: Status,
    /// The process that raised the event.
    pub source: ProcessName,
    /// The details.
    #[dss(count = Int, each)]
    pub values: Vec<Value>,
}

/// The stack traces of one daemon's processes, which mpirun asks for when a job exceeds its time
/// limit.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct StackTraces {
    /// One trace for each process.
    #[dss(count = rest)]
    pub traces: Vec<Nested<StackTrace>>,
}

/// The stack trace of one process, as `gstack` prints it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct StackTrace {
    /// The process.
    pub name: ProcessName,
    /// Its host's name.
    pub host: Text,
    /// Its process id on that host.
    pub pid: Pid,
    /// The trace, or why there is none.
    #[dss(count = rest)]
    pub lines: Vec<Text>,
}
