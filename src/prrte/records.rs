//! PRRTE's app, proc, node and map.

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use crate::pmix::{self, Rank};
use crate::types::{Text, TextList};

/// A program, and how to start it: C's `prte_app_context_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_app", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct App {
    /// Its place among the job's apps.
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
    /// Its [flags](super::app_flags).
    #[dss(bits = i8)]
    pub flags: u8,
    /// Its attributes.
    #[dss(global_only)]
    pub attributes: Attributes,
}

/// A process of a job: C's `prte_proc_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_proc", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Proc {
    /// Its job and rank.
    pub name: pmix::Proc,
    /// The rank of the daemon that hosts it.
    pub parent: Rank,
    /// Its place among its job's procs on the node.
    pub local_rank: u16,
    /// Its place among all procs on the node.
    pub node_rank: u16,
    /// Its state: one of [`proc_state`](super::proc_state).
    pub state: u32,
    /// Which of the job's apps it runs.
    pub app_idx: u32,
    /// Its place among that app's procs.
    pub app_rank: Rank,
    /// The processors that it is bound to.
    pub cpuset: Text,
    /// Its attributes.
    #[dss(global_only)]
    pub attributes: Attributes,
}

/// A machine: C's `prte_node_t`.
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
    /// Its [flags](super::node_flags), of which only one is sent.
    #[dss(mask = Node::OVERSUBSCRIBED)]
    pub flags: u8,
    /// Its state: one of [`node_state`](super::node_state).
    pub state: u8,
    /// Its attributes.
    #[dss(global_only)]
    pub attributes: Attributes,
}

impl Node {
    /// The flag of a node that has more procs than slots.
    pub const OVERSUBSCRIBED: u8 = 0x04;
}

/// How a job's procs are placed, numbered and bound: C's `prte_job_map_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_map", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Map {
    /// The mapper that was asked for.
    pub req_mapper: Text,
    /// The mapper that ran.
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
