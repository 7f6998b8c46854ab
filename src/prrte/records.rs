//! PRRTE's app, proc, node and map.

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::names::{AppFlags, NodeFlags, NodeState, ProcState};
use crate::pmix::{self, Rank};
use crate::types::{Text, TextList};

/// A program, and how to start it: C's `prte_app_context_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_app", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct App {
    /// The index of this app in its job.
    #[dss(bits = i32)]
    pub idx: u32,
    /// The path of the executable.
    pub app: Text,
    /// How many copies to start.
    pub num_procs: i32,
    /// The rank of the first copy.
    pub first_rank: Rank,
    /// The command line, with the program's name first.
    #[dss(each)]
    pub argv: TextList,
    /// The environment, as `NAME=value` entries.
    #[dss(each)]
    pub env: TextList,
    /// The working directory.
    pub cwd: Text,
    /// Its flags.
    #[dss(bits = i8)]
    pub flags: AppFlags,
    /// Its attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
}

/// A process of a job: C's `prte_proc_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_proc", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Proc {
    /// The job and the rank of the process.
    pub name: pmix::Proc,
    /// The rank of the daemon that hosts it.
    pub parent: Rank,
    /// Its index among the processes of its job on its node.
    pub local_rank: u16,
    /// Its index among the processes of all jobs on its node.
    pub node_rank: u16,
    /// Its state.
    pub state: ProcState,
    /// The index of the app that it runs.
    pub app_idx: u32,
    /// Its index among the processes of that app.
    pub app_rank: Rank,
    /// The processors that it is bound to.
    pub cpuset: Text,
    /// Its attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
}

/// A machine that processes can run on: C's `prte_node_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_node", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Node {
    /// The host name.
    pub name: Text,
    /// How many procs run on it.
    #[dss(bits = Rank)]
    pub num_procs: u32,
    /// The node's flags. Only `OVERSUBSCRIBED` is sent.
    #[dss(mask = NodeFlags::OVERSUBSCRIBED)]
    pub flags: NodeFlags,
    /// Its state.
    pub state: NodeState,
    /// Its attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
}

/// How a job's processes are placed on nodes, given ranks and bound to hardware: C's
/// `prte_job_map_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_map", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Map {
    /// The name of the mapper that was asked for. A mapper is the part of PRRTE that places
    /// processes.
    pub req_mapper: Text,
    /// The name of the mapper that ran.
    pub last_mapper: Text,
    /// How procs are placed, in PRRTE's numbering.
    pub mapping: u16,
    /// How ranks are numbered.
    pub ranking: u16,
    /// What procs are bound to.
    pub binding: u16,
    /// How many nodes the job uses.
    pub num_nodes: u32,
}
