//! The built-in types of PMIx, the interface between a parallel program and its launcher. They
//! exist only in the [`Pmix`](crate::Pmix) dialect, which includes its older coding,
//! [`PmixV3`](crate::PmixV3).
//!
//! Types that both dialects have, such as [`Text`](crate::Text) and [`Size`](crate::Size), are at
//! the root of the crate. Fields keep the names that they have in C.
//!
//! ```
//! use opal_dss::pmix::{Info, Proc, Rank};
//! use opal_dss::{Buffer, Mode, Pmix};
//!
//! let mut buffer = Buffer::new(Pmix, Mode::Plain);
//! buffer.pack(&Proc::new("job-a", Rank::WILDCARD))?;
//! buffer.pack_slice(&[Info::new("pmix.timeout", 30u32).required(), Info::new("pmix.collect", true)])?;
//!
//! assert_eq!(buffer.unpack::<Proc>()?.nspace.0, "job-a");
//! assert_eq!(buffer.unpack_slice::<Info>()?[0].value.get::<u32>(), Some(30));
//! # Ok::<(), opal_dss::Error>(())
//! ```

mod blobs;
mod codes;
mod data;
mod fabric;
mod pointer;
mod proc;
mod regex;
mod resources;
mod retired;
mod settings;
mod statistics;
mod status;
mod topology;
mod topology_tail;
mod untyped;

pub use self::blobs::{CompressedBytes, CompressedString, InternalBuffer};
pub use self::codes::{
    AllocDirective, Command, CoordKind, DataRange, DataType, DeviceType, InfoDirectives,
    IofChannel, JobState, LinkState, Locality, Persist, ProcState, Rank, ResourceBlockDirective,
    Scope, StorageAccessType, StorageAccessibility, StorageMedium, StoragePersistence,
};
pub use self::data::{
    App, DataArray, Info, KeyValue, PublishedData, Query, RegisteredAttribute, Value,
};
pub use self::fabric::{Coord, DeviceDistance, Endpoint, Geometry};
pub use self::pointer::Pointer;
pub use self::proc::{CpuSet, Nspace, NspaceView, Proc, ProcInfo, ProcView};
pub use self::regex::{Regex, RegexView};
pub use self::resources::{Device, NodePid, ResourceUnit};
pub use self::retired::{InfoArray, Modex};
pub use self::statistics::{DiskStats, NetStats, NodeStats, ProcStats};
pub use self::status::Status;
pub use self::topology::{SupportFlags, SupportFlagsView, Topology};
#[cfg(feature = "pmix-views")]
pub use self::{
    blobs::{CompressedBytesView, CompressedStringView, InternalBufferView},
    data::{
        AppView, DataArrayView, InfoView, KeyValueView, PublishedDataView, QueryView,
        RegisteredAttributeView, ValueView,
    },
    fabric::{CoordView, DeviceDistanceView, EndpointView, GeometryView},
    proc::{CpuSetView, ProcInfoView},
    resources::{DeviceView, NodePidView, ResourceUnitView},
    statistics::{DiskStatsView, NetStatsView, NodeStatsView, ProcStatsView},
    topology::TopologyView,
};
pub use crate::wire::settings::UntypedArray;
