//! Devices, and where they are in a network.

use alloc::vec::Vec;

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::codes::{CoordKind, DeviceType};
use crate::types::{Size, Text};

/// A position in a network fabric: C's `pmix_coord_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 47, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Coord {
    /// Whether the position is logical or physical.
    pub view: CoordKind,
    /// One number for each dimension.
    #[dss(count = Size)]
    pub coord: Vec<u32>,
}

/// The positions of a device in a network fabric: C's `pmix_geometry_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 53, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Geometry {
    /// The fabric's index.
    #[dss(bits = Size)]
    pub fabric: u64,
    /// The device's unique name.
    pub uuid: Text,
    /// Its name in the operating system.
    pub osname: Text,
    /// The device's positions, such as a logical and a physical one.
    #[dss(count = Size)]
    pub coordinates: Vec<Coord>,
}

/// How far a device is from a process: C's `pmix_device_distance_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 54, name = "device_dist", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct DeviceDistance {
    /// The device's unique name.
    pub uuid: Text,
    /// Its name in the operating system.
    pub osname: Text,
    /// The kind of device.
    pub r#type: DeviceType,
    /// The distance from the nearest processor.
    pub mindist: u16,
    /// The distance from the farthest processor.
    pub maxdist: u16,
}

/// An address on a device: C's `pmix_endpoint_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 55, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Endpoint {
    /// The device's unique name.
    pub uuid: Text,
    /// Its name in the operating system.
    pub osname: Text,
    /// The address.
    pub endpt: Bytes,
}
