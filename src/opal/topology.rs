//! A machine's hardware.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use crate::types::{Byte, Text};

/// An hwloc topology. Its parts are kept as they are: their lengths depend on the hwloc release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 25, name = "hwloc_topo", dialect = opal, framing = call)]
pub struct Topology {
    /// The topology as hwloc exports it.
    pub xml: Text,
    /// What hwloc can discover, one byte a feature.
    #[dss(count = call, bits = Byte)]
    pub discovery: Vec<u8>,
    /// How it can bind to processors.
    #[dss(count = call, bits = Byte)]
    pub cpubind: Vec<u8>,
    /// How it can bind memory.
    #[dss(count = call, bits = Byte)]
    pub membind: Vec<u8>,
}
