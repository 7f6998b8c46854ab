//! A machine.

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::flags::NodeFlags;
use super::name::Vpid;
use super::states::NodeState;
use crate::types::Text;

/// A machine that processes can run on: C's `orte_node_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 111, dialect = opal, view(pack))]
pub struct Node {
    /// The host name.
    pub name: Text,
    /// How many procs run on it.
    #[dss(bits = Vpid)]
    pub num_procs: u32,
    /// The node's flags. Only `OVERSUBSCRIBED` is sent.
    #[dss(mask = NodeFlags::OVERSUBSCRIBED)]
    pub flags: NodeFlags,
    /// The node's state.
    pub state: NodeState,
    /// The node's attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// How many processes the node has room for. This field is not sent: daemons learn it from the
    /// launch message.
    #[dss(skip)]
    pub slots: u32,
}
