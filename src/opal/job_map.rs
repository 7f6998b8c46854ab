//! How a job is placed.

use opal_dss_derive::{Pack, Unpack};

use super::flags::{BindingPolicy, MappingPolicy, RankingPolicy};
use crate::types::Text;

/// How a job's processes are placed on nodes, given ranks and bound to hardware: C's
/// `orte_job_map_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 113, dialect = opal, view(pack))]
pub struct JobMap {
    /// The name of the mapper that was asked for. A mapper is the part of Open MPI that places
    /// processes.
    pub req_mapper: Text,
    /// The name of the mapper that ran.
    pub last_mapper: Text,
    /// How procs are placed.
    pub mapping: MappingPolicy,
    /// How ranks are numbered.
    pub ranking: RankingPolicy,
    /// What procs are bound to.
    pub binding: BindingPolicy,
    /// Procs per resource, such as `2:socket`.
    pub ppr: Text,
    /// How many processors each proc gets.
    pub cpus_per_rank: i16,
    /// Whether mpirun prints the map.
    pub display_map: bool,
    /// How many nodes the job uses.
    #[dss(bits = u32)]
    pub num_nodes: i32,
}
