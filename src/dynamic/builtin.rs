//! The types that each C library registers.

use bytes::Bytes;

use super::registry::Registry;
use super::ty::Type;
use crate::buffer::Buffer;
use crate::types::{Byte, Envar, Int, Pid, Size, Text, Time, Timeval, Uint};
use crate::wire::dialect::{Dialect, Opal, Pmix};
use crate::{opal, pmix, prrte};

macro_rules! types {
    ($($ty:ty),* $(,)?) => {
        [$(Type::built_in::<$ty>()),*]
    };
}

// These are `#[inline]` so that only a program that calls them pays to compile the schemas.

impl Registry<Opal> {
    /// The 47 types of Open MPI 4.1.
    #[inline]
    pub fn opal() -> Self {
        use opal::*;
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
        ])
    }
}

impl Registry<Pmix> {
    /// The 67 types of libpmix 4.1 to 5, and PRRTE's five objects as messages.
    #[inline]
    pub fn pmix() -> Self {
        use pmix::*;
        with_shared(&types![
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
            StorageMedium,
            StorageAccessibility,
            StoragePersistence,
            StorageAccessType,
            prrte::Job,
            prrte::App,
            prrte::Proc,
            prrte::Node,
            prrte::Map,
        ])
    }
}

fn with_shared<D: Dialect>(own: &[Type<D>]) -> Registry<D> {
    let shared = types![
        Byte,
        bool,
        Text,
        Size,
        Pid,
        Int,
        i8,
        i16,
        i32,
        i64,
        Uint,
        u8,
        u16,
        u32,
        u64,
        f32,
        f64,
        Timeval,
        Time,
        Bytes,
        Buffer<D>,
        Envar,
    ];
    let mut registry = Registry::empty();
    shared.iter().chain(own).for_each(|ty| registry.insert(*ty));
    registry
}
