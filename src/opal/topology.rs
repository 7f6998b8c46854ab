//! A machine's hardware.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use crate::types::{Byte, Text};

/// A machine's hardware, as the hwloc library describes it. The fields are not parsed or checked,
/// and the lengths of the three lists depend on the hwloc release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 25, name = "hwloc_topo", dialect = opal, framing = call)]
pub struct Topology {
    /// The topology as hwloc's XML.
    pub xml: Text,
    /// What hwloc can discover on the machine, with one byte for each feature.
    #[dss(count = call, bits = Byte)]
    pub discovery: Vec<u8>,
    /// The ways that hwloc can bind a process to processors, with one byte for each.
    #[dss(count = call, bits = Byte)]
    pub cpubind: Vec<u8>,
    /// The ways that hwloc can bind memory, with one byte for each.
    #[dss(count = call, bits = Byte)]
    pub membind: Vec<u8>,
}
