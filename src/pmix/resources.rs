//! The records that libpmix 6 added. Earlier releases cannot read them.

use opal_dss_derive::{Pack, Unpack};

use super::codes::DeviceType;
use crate::types::{Pid, Size, Text};

/// A device: C's `pmix_device_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 70, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Device {
    /// The device's unique name.
    pub uuid: Text,
    /// Its name in the operating system.
    pub osname: Text,
    /// The kind of device.
    pub r#type: DeviceType,
}

/// A number of resources of one kind: C's `pmix_resource_unit_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 72, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct ResourceUnit {
    /// The kind of resource.
    pub r#type: DeviceType,
    /// The number of resources.
    pub count: Size,
}

/// A process by its host and process id, from libpmix 6.1 on: C's `pmix_node_pid_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 73, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct NodePid {
    /// The host's name.
    pub hostname: Text,
    /// The host's number.
    pub nodeid: u32,
    /// The process id on that host.
    pub pid: Pid,
}
