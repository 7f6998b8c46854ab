//! The types that each C library registers.

use alloc::vec::Vec;

use bytes::Bytes;

use super::registry::Registry;
use super::ty::Type;
use crate::buffer::Buffer;
use crate::types::{Byte, Envar, Int, Pid, Size, Text, Time, Timeval, Uint};
use crate::wire::coding::{Coding, PmixV3};
use crate::wire::coding::{Dialect, Opal, Pmix};

macro_rules! types {
    ($($ty:ty),* $(,)?) => {
        [$(Type::built_in::<$ty>()),*]
    };
}

// These are `#[inline]` so that only a program that calls them pays to compile the schemas.

#[cfg(feature = "opal")]
impl Registry<Opal> {
    /// Creates a registry of the 47 types of Open MPI 4.1.
    #[inline]
    pub fn opal() -> Self {
        use crate::opal::*;
        with_shared(&types![
            DataType,
            Null,
            ProcStats,
            NodeStats,
            Topology,
            Value,
            ProcessName,
            JobId,
            Vpid,
            Status,
            StdCntr,
            NodeState,
            ProcState,
            JobState,
            ExitCode,
            AppContext,
            Job,
            Node,
            Proc,
            JobMap,
            RmlTag,
            DaemonCmd,
            IofTag,
            Attribute,
            Signature,
            Buffer,
        ])
    }
}

#[cfg(feature = "pmix")]
impl Registry<Pmix> {
    /// Creates a registry of the 71 types of libpmix 4.1 to 6.1, and of PRRTE's job, app, proc,
    /// node and map, which have no ids.
    #[inline]
    pub fn pmix() -> Self {
        use crate::pmix::*;
        use crate::prrte;
        of_pmix(&types![
            Coord,
            RegisteredAttribute,
            Regex,
            JobState,
            LinkState,
            CpuSet,
            Geometry,
            DeviceDistance,
            Endpoint,
            Topology,
            DeviceType,
            Locality,
            CompressedBytes,
            Nspace,
            ProcStats,
            DiskStats,
            NetStats,
            NodeStats,
            Buffer<Pmix>,
            StorageMedium,
            StorageAccessibility,
            StoragePersistence,
            StorageAccessType,
            Device,
            ResourceBlockDirective,
            ResourceUnit,
            NodePid,
            prrte::Job,
            prrte::App,
            prrte::Proc,
            prrte::Node,
            prrte::Map,
        ])
    }
}

#[cfg(feature = "pmix")]
impl Registry<PmixV3> {
    /// Creates a registry of the 46 types of libpmix 3.
    #[inline]
    pub fn pmix_v3() -> Self {
        of_pmix(&types![crate::pmix::Modex, crate::pmix::InfoArray])
    }
}

/// Adds the types that both of PMIx's codings have.
#[cfg(feature = "pmix")]
fn of_pmix<C: Coding<Dialect = Pmix>>(own: &[Type<C>]) -> Registry<C> {
    use crate::pmix::*;
    let common = types![
        Status,
        Value,
        Proc,
        App,
        Info,
        PublishedData,
        InternalBuffer,
        KeyValue,
        Persist,
        Pointer,
        Scope,
        DataRange,
        Command,
        InfoDirectives,
        DataType,
        ProcState,
        ProcInfo,
        DataArray,
        Rank,
        Query,
        CompressedString,
        AllocDirective,
        IofChannel,
    ];
    with_shared(&[&common, own].concat())
}

fn with_shared<D: Dialect, C: Coding<Dialect = D>>(own: &[Type<C>]) -> Registry<C> {
    let shared = types![
        Byte, bool, Text, Size, Pid, Int, i8, i16, i32, i64, Uint, u8, u16, u32, u64, f32, f64,
        Timeval, Time, Bytes, Envar,
    ];
    let mut registry = Registry { types: Vec::new() };
    shared.iter().chain(own).for_each(|ty| registry.insert(*ty));
    registry
}
