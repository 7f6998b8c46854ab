//! News that needs no answer.

use opal_dss::opal::{ProcessName, Status, Value, Vpid};
use opal_dss::{Int, Pack, Text, Unpack};

/// A daemon could not start one of its children.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct DaemonFailed {
    /// The child.
    pub daemon: Vpid,
    /// How the launch agent ended, as `waitpid` gives it.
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
    /// Who says so.
    pub source: ProcessName,
    /// The details.
    #[dss(count = Int, each)]
    pub values: Vec<Value>,
}
