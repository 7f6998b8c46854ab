//! Random values of PMIx's types.

use alloc::format;

use arbitrary::Result;
use bytes::Bytes;

use super::common::{device_statistics, fitting};
use super::edges::{Dice, drawn, newtypes, records, union};
use crate::pmix::*;
use crate::types::{Size, Text};

newtypes! {
    Status, Rank, Persist, Scope, DataRange, Command, InfoDirectives, DataType, ProcState,
    AllocDirective, IofChannel, JobState, LinkState, DeviceType, Locality, StorageMedium,
    StorageAccessibility, StoragePersistence, StorageAccessType, CoordKind, CompressedString,
    CompressedBytes, CpuSet, ResourceBlockDirective,
}

records! {
    Proc { nspace, rank }
    ProcInfo { proc, hostname, executable_name, pid, state }
    InternalBuffer { mode, bytes }
    Info { key = fitting::<511>, flags, value }
    KeyValue { key, value }
    PublishedData { proc, key = fitting::<511>, value }
    App { cmd, argv, env, cwd, maxprocs, info }
    Query { keys, qualifiers }
    RegisteredAttribute { name, string = fitting::<511>, r#type, description }
    Coord { view, coord }
    Geometry { fabric, uuid, osname, coordinates }
    DeviceDistance { uuid, osname, r#type, mindist, maxdist }
    Endpoint { uuid, osname, endpt }
    Device { uuid, osname, r#type }
    ResourceUnit { r#type, count }
    NodePid { hostname, nodeid, pid }
    Modex { blob }
    InfoArray { array }
    ProcStats {
        node, proc, pid, cmd, state, time, priority, num_threads, pss, vsize, rss, processor,
        sample_time,
    }
    NodeStats {
        node, la, la5, la15, total_mem, free_mem, buffers, cached, swap_cached, swap_total, swap_free,
        mapped, sample_time, diskstats, netstats,
    }
}

device_statistics!();

/// Draws an enum with the variants that values and arrays share, and its own.
macro_rules! data_union {
    ($ty:ty { $fixed:ident $(($value:expr))?; $($own:ident),* }) => {
        union!($ty {
            $fixed $(($value))?; $($own,)* Bool, Byte, String, Size, Pid, Int, Int8, Int16, Int32, Int64, Uint,
            Uint8, Uint16, Uint32, Uint64, Float, Double, Timeval, Time, Status, Proc, ByteObject,
            Persist, Pointer, Scope, DataRange, Command, InfoDirectives, DataType, ProcState,
            DataArray, Rank, CompressedString, AllocDirective, IofChannel, Regex, JobState, LinkState,
            CpuSet, DeviceType, Locality, CompressedBytes, Nspace, StorageMedium,
            StorageAccessibility, StoragePersistence, StorageAccessType, ProcInfo, Envar, Coord,
            RegisteredAttribute, Geometry, DeviceDistance, Endpoint, Topology, ProcStats, DiskStats,
            NetStats, NodeStats, Buffer, Device, ResourceBlockDirective, ResourceUnit, NodePid,
        });
    };
}
data_union!(Value { Undef; });
data_union!(DataArray { Undef(Size(0)); Value, App, Info, PublishedData, InternalBuffer, KeyValue, Query });

drawn! {
    Pointer: |_| Self;
    Nspace: |dice| Self(fitting::<255>(dice)?);
    Regex: |dice| regex(dice)?;
    SupportFlags: |dice| Self(dice.bytes(33)?.iter().map(|flag| flag & 1).collect());
    Topology: |dice| {
        // No tail is longer than this release's, so a reader finds its end whatever follows.
        let release = br#"<info name="hwlocVersion" value="2.11.2"/>"#;
        let xml = match dice.draw::<Text>()? {
            null if null.is_null() => null,
            text => [text.as_bytes(), release].concat().into(),
        };
        let support = if xml.is_null() { SupportFlags::default() } else { dice.draw()? };
        Self { xml, support }
    };
}

fn regex(dice: &mut Dice<'_, '_>) -> Result<Regex> {
    Ok(Regex::new(match dice.up_to(2)? {
        0 => [b"pmix[", &*dice.c_string(100)?, b"]"].concat(),
        1 => [b"raw:", &*dice.c_string(100)?].concat(),
        _ => {
            let body: Bytes = dice.draw()?;
            let head = format!("blob:\0component=zlib:\0size={}:\0", body.len());
            [head.as_bytes(), &body].concat()
        }
    }))
}
