//! The launch message.

use opal_dss::opal::{Job, Topology, Value, Vpid};
use opal_dss::{Buffer, Bytes, Pack, Text, Unpack};

use super::contact::Wireup;
use crate::payload::flag;

/// The description of a new job that mpirun broadcasts, so that each daemon starts the processes of
/// its node.
///
/// Ranks are not sent. Unless the job lists its procs, each daemon works them out from
/// [`procs_per_node`](Self::procs_per_node) and the ranking policy in the job's map.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Launch {
    /// The [node regex](crate::orte::text::expand_node_regex), or NULL if the daemons have it already.
    pub node_regex: Text,
    /// The nodes and their daemons, or `None` if they have not changed since the last launch.
    #[dss(flag = i8)]
    pub node_map: Option<NodeMap>,
    /// The jobs that run already, if this launch started daemons that do not know of them.
    #[dss(flag = i8, nested = Buffer, count = rest)]
    pub running_jobs: Option<Vec<Nested<RunningJob>>>,
    /// The job.
    pub job: Job,
    /// [How many processes](crate::orte::text::expand_procs_per_node) each app has on each node, unless
    /// the job lists them.
    #[dss(when = !job.lists_procs())]
    pub procs_per_node: Option<Text>,
    /// Settings that PMIx has prepared for the job, if Open MPI's "instant on" support is enabled.
    #[dss(trailing, nested = Buffer, count = rest)]
    pub instant_on: Option<Vec<Value>>,
}

/// The nodes of a launch, in the order of the node regex. Node 0 is mpirun's.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct NodeMap {
    /// Whether processes may run on mpirun's node.
    #[dss(as = u8, with = flag)]
    pub mpirun_is_allocated: bool,
    /// Whether a resource manager, such as Slurm, allocated the nodes.
    #[dss(as = u8, with = flag)]
    pub managed: bool,
    /// The [slots](crate::orte::text::expand_slots) of each node.
    pub slots: Text,
    /// In the same notation, 1 for each node whose slots were given, and 0 where they were
    /// detected.
    pub slots_given: Text,
    /// The nodes in groups of neighbours with the same hardware, as a comma list of the groups'
    /// sizes. It is NULL if all nodes are alike.
    pub topology_runs: Text,
    /// The hardware of each group in `topology_runs`.
    #[dss(when = !topology_runs.is_null(), nested = Buffer, count = rest)]
    pub topologies: Option<Vec<TopologyRun>>,
    /// Where each daemon listens.
    #[dss(nested = Bytes)]
    pub wireup: Wireup,
}

/// The hardware of a group of neighbouring nodes in a [`NodeMap`].
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct TopologyRun {
    /// A summary of the hardware, or NULL for nodes that are not used.
    pub signature: Text,
    /// The hardware, unless the signature is NULL.
    #[dss(when = !signature.is_null())]
    pub topology: Option<Topology>,
}

/// A value that travels in a buffer of its own.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
#[dss(dialect = opal)]
pub struct Nested<T>(#[dss(nested = Buffer)] pub T);

/// A job that was launched earlier.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct RunningJob {
    /// The job.
    pub job: Job,
    /// The daemon of each rank.
    #[dss(count = rest)]
    pub daemons: Vec<Vpid>,
}
