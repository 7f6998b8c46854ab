//! The launch message.

use opal_dss::opal::{Job, Topology, Value, Vpid};
use opal_dss::{Buffer, Bytes, Pack, Text, Unpack};

use super::contact::Wireup;
use crate::payload::flag;

/// Tells every daemon about a job, so that each starts its share.
///
/// Ranks are not sent. Unless the job lists its procs, each daemon works them out from
/// [`procs_per_node`](Self::procs_per_node) and the ranking policy in the job's map.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Launch {
    /// The [node regex](crate::text::expand_node_regex), or NULL if the daemons have it already.
    pub node_regex: Text,
    /// The nodes and their daemons, unless they are as in the last launch.
    #[dss(flag = i8)]
    pub node_map: Option<NodeMap>,
    /// The jobs that run already, if this launch started daemons that do not know of them.
    #[dss(flag = i8, nested = Buffer, count = rest)]
    pub running_jobs: Option<Vec<Nested<RunningJob>>>,
    /// The job.
    pub job: Job,
    /// [How many processes](crate::text::expand_procs_per_node) each app has on each node, unless
    /// the job lists them.
    #[dss(when = !job.lists_procs())]
    pub procs_per_node: Option<Text>,
    /// Settings from PMIx, if instant-on support is enabled.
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
    /// Whether a resource manager gave out the nodes.
    #[dss(as = u8, with = flag)]
    pub managed: bool,
    /// The [slots](crate::text::expand_slots) of each node.
    pub slots: Text,
    /// Likewise, 1 for each node whose slots were given and 0 for those that were detected.
    pub slots_given: Text,
    /// A comma list of how many nodes in a row share each topology. NULL if all are alike.
    pub topology_runs: Text,
    /// One entry for each of those runs.
    #[dss(when = !topology_runs.is_null(), nested = Buffer, count = rest)]
    pub topologies: Option<Vec<TopologyRun>>,
    /// Where each daemon listens.
    #[dss(nested = Bytes)]
    pub wireup: Wireup,
}

/// The hardware of some nodes in a row.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct TopologyRun {
    /// Its summary, or NULL for nodes that are not used.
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
