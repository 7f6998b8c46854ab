//! The model of PMIx's types.

use opal_dss::Mode;
use opal_dss::pmix::*;
use serde_json::Value as Json;

use super::cases::{field, hex, string};
use super::model::{
    FromJson, Transmit, build, device_statistics, lossless, newtypes, records, union,
};

newtypes! {
    Status, Rank, Persist, Scope, DataRange, Command, InfoDirectives, DataType, ProcState,
    AllocDirective, IofChannel, JobState, LinkState, DeviceType, Locality, StorageMedium,
    StorageAccessibility, StoragePersistence, StorageAccessType, CoordKind, CompressedString,
    CompressedBytes, Nspace, ResourceBlockDirective,
}

lossless! {
    Pointer: |_| Self;
    Regex: |json| Self::new(string(json));
    CpuSet: |json| Self(build(field(json, "bitmap")));
    InternalBuffer: |json| Self { mode: build(field(json, "type")), bytes: build(json) };
    Topology: |json| {
        let blocks = ["discovery", "cpubind", "membind"].map(|block| hex(field(json, block)));
        Self { xml: build(field(json, "topology")), support: SupportFlags(blocks.concat().into()) }
    };
}

records! {
    Proc { nspace, rank }
    ProcInfo { proc, hostname, executable_name, pid, state }
    Info { key, flags, value }
    KeyValue { key, value }
    PublishedData { proc, key, value }
    App { cmd, argv, env, cwd, maxprocs, info }
    Query { keys, qualifiers }
    RegisteredAttribute { name, string, r#type, description }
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
        sample_time
    }
    NodeStats {
        node, la, la5, la15, total_mem, free_mem, buffers, cached, swap_cached, swap_total, swap_free,
        mapped, sample_time, diskstats, netstats
    }
}

device_statistics!();

/// Adds the arms that values and arrays share.
macro_rules! data_union {
    ($($own:tt)*) => {
        union! {
            $($own)*
            "bool" Bool, "byte" Byte, "string" String, "size" Size, "pid" Pid, "int" Int, "int8" Int8,
            "int16" Int16, "int32" Int32, "int64" Int64, "uint" Uint, "uint8" Uint8, "uint16" Uint16,
            "uint32" Uint32, "uint64" Uint64, "float" Float, "double" Double, "timeval" Timeval,
            "time" Time, "status" Status, "proc" Proc, "byte_object" ByteObject, "persist" Persist,
            "pointer" Pointer, "scope" Scope, "data_range" DataRange, "command" Command,
            "info_directives" InfoDirectives, "data_type" DataType, "proc_state" ProcState,
            "data_array" DataArray, "proc_rank" Rank, "compressed_string" CompressedString,
            "alloc_directive" AllocDirective, "iof_channel" IofChannel, "regex" Regex,
            "job_state" JobState, "link_state" LinkState, "proc_cpuset" CpuSet, "devtype" DeviceType,
            "loctype" Locality, "compressed_byte_object" CompressedBytes, "proc_nspace" Nspace,
            "stor_medium" StorageMedium, "stor_access" StorageAccessibility,
            "stor_persist" StoragePersistence, "stor_access_type" StorageAccessType,
            "proc_info" ProcInfo, "envar" Envar, "coord" Coord, "regattr" RegisteredAttribute,
            "geometry" Geometry, "device_dist" DeviceDistance, "endpoint" Endpoint, "topo" Topology,
            "proc_stats" ProcStats, "disk_stats" DiskStats, "net_stats" NetStats,
            "node_stats" NodeStats, "data_buffer" Buffer, "device" Device,
            "resblock_directive" ResourceBlockDirective, "resource_unit" ResourceUnit, "node_pid" NodePid,
        }
    };
}
data_union!(Value, "data", "undef" => |_| Self::Undef;);
data_union! {
    DataArray, "array", "undef" => |json| Self::Undef(json.get("size").map(build).unwrap_or_default());
    "value" Value, "app" App, "info" Info, "pdata" PublishedData, "buffer" InternalBuffer,
    "kval" KeyValue, "query" Query,
}
