//! Nodes, and what the scheduler knows of each.

use std::collections::BTreeSet;
use std::sync::Arc;

use opal_dss::{Pack, UnknownFields, Unpack};

use crate::error::{Error, require, require_name};
use crate::units::{KB_PER_GB, Quanta, ShareId};

/// Limits how many shares a single machine can add to an epoch.
const MAX_MEMORY_KB: u64 = 64 * 1024 * KB_PER_GB;

/// A machine's index in the table, which lists machines as they first reported.
pub(crate) type MachineIndex = usize;

/// What a node reports in a heartbeat.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, dialect = opal)]
pub struct Node {
    /// Its identity.
    pub name: String,
    /// Its IP address, for whoever starts the processes.
    pub address: Option<String>,
    /// Its free memory. Running work lowers this, so it is read only while the node has no shares.
    pub memory_kb: u64,
    /// The fields of a later release, which are saved again.
    #[dss(unknown)]
    pub rest: UnknownFields,
}

impl Node {
    /// A node with this much free memory and no address.
    pub fn new(name: impl Into<String>, memory_gb: u32) -> Self {
        Self {
            name: name.into(),
            address: None,
            memory_kb: u64::from(memory_gb) * KB_PER_GB,
            rest: UnknownFields::NONE,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require_name(&self.name, "a node's name")?;
        if let Some(address) = &self.address {
            require_name(address, "a node's address")?;
        }
        require(
            self.memory_kb <= MAX_MEMORY_KB,
            "a node's memory must be at most 64 TB",
        )
    }
}

/// A node and its state.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub struct Machine {
    /// Its name, address and memory.
    pub node: Arc<Node>,
    /// The quanta that it offers.
    pub order: Quanta,
    /// The quanta that its shares take, including those that have been told to stop.
    pub used: Quanta,
    /// The memory that its shares asked for, before rounding to quanta.
    pub committed_kb: u64,
    /// Its shares.
    pub shares: BTreeSet<ShareId>,
    /// Heartbeat periods since it was last heard from.
    pub missed_heartbeats: u32,
    /// False from its death until its next heartbeat.
    pub responsive: bool,
    /// False while an administrator has taken it out of service.
    pub online: bool,
}

impl Machine {
    pub(crate) fn new(node: Arc<Node>, order: Quanta) -> Self {
        Self {
            node,
            order,
            used: Quanta::ZERO,
            committed_kb: 0,
            shares: BTreeSet::new(),
            missed_heartbeats: 0,
            responsive: true,
            online: true,
        }
    }

    /// Whether new work may be placed on it.
    pub fn in_service(&self) -> bool {
        self.online && self.responsive
    }

    /// The quanta that no share takes.
    pub fn free(&self) -> Quanta {
        self.order.saturating_sub(self.used)
    }
}
