//! Devices, and where they are in a network.

use alloc::vec::Vec;

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::codes::{CoordView, DeviceType};
use crate::types::{Size, Text};

/// A place in a fabric: C's `pmix_coord_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 47, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack, name = CoordinateView)))]
pub struct Coord {
    /// Whether it is logical or physical.
    pub view: CoordView,
    /// One number for each dimension.
    #[dss(count = Size)]
    pub coord: Vec<u32>,
}

/// The places of a device in a fabric: C's `pmix_geometry_t`.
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
    /// Its place in each view.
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
    /// Its kind.
    pub r#type: DeviceType,
    /// The distance from the nearest processor.
    pub mindist: u16,
    /// The distance from the farthest.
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
