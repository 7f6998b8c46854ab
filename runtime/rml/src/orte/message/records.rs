//! Nodes and processes as a reply has them. Unlike the library's records, these have no fields that
//! are not sent, which would read as 0.

use opal_dss::opal::{Attributes, Node, NodeFlags, NodeState, Proc, ProcState, ProcessName, Vpid};
use opal_dss::{Pack, Pid, Text, Unpack};

/// What mpirun tells of a node. It does not tell the number of slots.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(into = Node, from = Node, dialect = opal)]
pub struct NodeInfo {
    /// The host name.
    pub name: Text,
    /// How many processes run on it.
    pub num_procs: u32,
    /// `OVERSUBSCRIBED` or nothing: no other flag is sent.
    pub flags: NodeFlags,
    /// Its state.
    pub state: NodeState,
    /// Its global attributes.
    pub attributes: Attributes,
}

/// A process, and where it runs.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct ProcInfo {
    /// The process.
    pub proc: ProcRecord,
    /// Its process id on its host, or 0 before it has started.
    pub pid: Pid,
    /// Its host's name.
    pub host: Text,
}

/// A process's place in its job, and its state.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(into = Proc, from = Proc, dialect = opal)]
pub struct ProcRecord {
    /// Its job and its rank.
    pub name: ProcessName,
    /// The rank of the daemon that hosts it.
    pub parent: Vpid,
    /// Its index among the processes of its job on its node.
    pub local_rank: u16,
    /// Its index among the processes of all jobs on its node.
    pub node_rank: u16,
    /// Its state.
    pub state: ProcState,
    /// The index of the app that it runs.
    pub app_idx: u32,
    /// Its index among the processes of that app, or -1.
    pub app_rank: i32,
    /// Its global attributes.
    pub attributes: Attributes,
}

/// Converts between `$sent` and the library's `$record`, which has more than these fields.
macro_rules! convert {
    ($sent:ident, $record:ident { $($field:ident),* }) => {
        impl From<$record> for $sent {
            fn from(record: $record) -> Self {
                Self { $($field: record.$field),* }
            }
        }

        impl From<$sent> for $record {
            fn from(sent: $sent) -> Self {
                Self { $($field: sent.$field,)* ..Self::default() }
            }
        }
    };
}

convert! { NodeInfo, Node { name, num_procs, flags, state, attributes } }
convert! {
    ProcRecord, Proc { name, parent, local_rank, node_rank, state, app_idx, app_rank, attributes }
}
