//! A machine.

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::flags::NodeFlags;
use super::name::Vpid;
use super::states::NodeState;
use crate::types::Text;

/// A machine: C's `orte_node_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 111, dialect = opal, view(pack))]
pub struct Node {
    /// The host name.
    pub name: Text,
    /// How many procs run on it.
    #[dss(bits = Vpid)]
    pub num_procs: u32,
    /// Its flags, of which only one is sent.
    #[dss(mask = NodeFlags::OVERSUBSCRIBED)]
    pub flags: NodeFlags,
    /// Its state.
    pub state: NodeState,
    /// Its attributes.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// How many procs it has room for. Daemons learn that from the node map, so it is not sent.
    #[dss(skip)]
    pub slots: u32,
}
