//! Every built-in type. Each macro hands `wire_name: RustType,` pairs to a macro of yours.

/// The 47 types of the DSS, in the order of their ids.
macro_rules! opal_types {
    ($callback:ident) => {
        $callback! {
            byte: opal_dss::Byte,
            bool: bool,
            string: opal_dss::Text,
            size: opal_dss::Size,
            pid: opal_dss::Pid,
            int: opal_dss::Int,
            int8: i8,
            int16: i16,
            int32: i32,
            int64: i64,
            uint: opal_dss::Uint,
            uint8: u8,
            uint16: u16,
            uint32: u32,
            uint64: u64,
            float: f32,
            double: f64,
            timeval: opal_dss::Timeval,
            time: opal_dss::Time,
            byte_object: opal_dss::Bytes,
            data_type: opal_dss::opal::DataType,
            null: opal_dss::opal::Null,
            pstat: opal_dss::opal::ProcStats,
            node_stat: opal_dss::opal::NodeStats,
            hwloc_topo: opal_dss::opal::Topology,
            value: opal_dss::opal::Value,
            buffer: opal_dss::Buffer,
            name: opal_dss::opal::ProcessName,
            jobid: opal_dss::opal::JobId,
            vpid: opal_dss::opal::Vpid,
            status: opal_dss::opal::Status,
            envar: opal_dss::Envar,
            std_cntr: opal_dss::opal::StdCntr,
            node_state: opal_dss::opal::NodeState,
            proc_state: opal_dss::opal::ProcState,
            job_state: opal_dss::opal::JobState,
            exit_code: opal_dss::opal::ExitCode,
            app_context: opal_dss::opal::AppContext,
            job: opal_dss::opal::Job,
            node: opal_dss::opal::Node,
            proc: opal_dss::opal::Proc,
            job_map: opal_dss::opal::JobMap,
            rml_tag: opal_dss::opal::RmlTag,
            daemon_cmd: opal_dss::opal::DaemonCmd,
            iof_tag: opal_dss::opal::IofTag,
            attribute: opal_dss::opal::Attribute,
            signature: opal_dss::opal::Signature,
        }
    };
}
pub(crate) use opal_types;

/// The 44 types that both of PMIx's codings have, in the order of their ids, and then some more.
macro_rules! common_pmix_types {
    ($callback:ident $($more:tt)*) => {
        $callback! {
            bool: bool,
            byte: opal_dss::Byte,
            string: opal_dss::Text,
            size: opal_dss::Size,
            pid: opal_dss::Pid,
            int: opal_dss::Int,
            int8: i8,
            int16: i16,
            int32: i32,
            int64: i64,
            uint: opal_dss::Uint,
            uint8: u8,
            uint16: u16,
            uint32: u32,
            uint64: u64,
            float: f32,
            double: f64,
            timeval: opal_dss::Timeval,
            time: opal_dss::Time,
            status: opal_dss::pmix::Status,
            value: opal_dss::pmix::Value,
            proc: opal_dss::pmix::Proc,
            app: opal_dss::pmix::App,
            info: opal_dss::pmix::Info,
            pdata: opal_dss::pmix::PublishedData,
            buffer: opal_dss::pmix::InternalBuffer,
            byte_object: opal_dss::Bytes,
            kval: opal_dss::pmix::KeyValue,
            persist: opal_dss::pmix::Persist,
            pointer: opal_dss::pmix::Pointer,
            scope: opal_dss::pmix::Scope,
            data_range: opal_dss::pmix::DataRange,
            command: opal_dss::pmix::Command,
            info_directives: opal_dss::pmix::InfoDirectives,
            data_type: opal_dss::pmix::DataType,
            proc_state: opal_dss::pmix::ProcState,
            proc_info: opal_dss::pmix::ProcInfo,
            data_array: opal_dss::pmix::DataArray,
            proc_rank: opal_dss::pmix::Rank,
            query: opal_dss::pmix::Query,
            compressed_string: opal_dss::pmix::CompressedString,
            alloc_directive: opal_dss::pmix::AllocDirective,
            iof_channel: opal_dss::pmix::IofChannel,
            envar: opal_dss::Envar,
            $($more)*
        }
    };
}
pub(crate) use common_pmix_types;

/// The 46 types of libpmix 3.
macro_rules! pmix_v3_types {
    ($callback:ident) => {
        $crate::common::types::common_pmix_types! {
            $callback
            modex: opal_dss::pmix::Modex,
            info_array: opal_dss::pmix::InfoArray,
        }
    };
}
pub(crate) use pmix_v3_types;

/// The 67 types of libpmix 4.2, in the order of their ids, and then some more.
macro_rules! pmix_4_types {
    ($callback:ident $($more:tt)*) => {
        $crate::common::types::common_pmix_types! {
            $callback
            coord: opal_dss::pmix::Coord,
            regattr: opal_dss::pmix::RegisteredAttribute,
            regex: opal_dss::pmix::Regex,
            job_state: opal_dss::pmix::JobState,
            link_state: opal_dss::pmix::LinkState,
            proc_cpuset: opal_dss::pmix::CpuSet,
            geometry: opal_dss::pmix::Geometry,
            device_dist: opal_dss::pmix::DeviceDistance,
            endpoint: opal_dss::pmix::Endpoint,
            topo: opal_dss::pmix::Topology,
            devtype: opal_dss::pmix::DeviceType,
            loctype: opal_dss::pmix::Locality,
            compressed_byte_object: opal_dss::pmix::CompressedBytes,
            proc_nspace: opal_dss::pmix::Nspace,
            proc_stats: opal_dss::pmix::ProcStats,
            disk_stats: opal_dss::pmix::DiskStats,
            net_stats: opal_dss::pmix::NetStats,
            node_stats: opal_dss::pmix::NodeStats,
            data_buffer: opal_dss::Buffer<opal_dss::Pmix>,
            stor_medium: opal_dss::pmix::StorageMedium,
            stor_access: opal_dss::pmix::StorageAccessibility,
            stor_persist: opal_dss::pmix::StoragePersistence,
            stor_access_type: opal_dss::pmix::StorageAccessType,
            $($more)*
        }
    };
}
pub(crate) use pmix_4_types;

/// The 71 types of libpmix 4.1 to 6.1.
macro_rules! pmix_types {
    ($callback:ident) => {
        $crate::common::types::pmix_4_types! {
            $callback
            device: opal_dss::pmix::Device,
            resblock_directive: opal_dss::pmix::ResourceBlockDirective,
            resource_unit: opal_dss::pmix::ResourceUnit,
            node_pid: opal_dss::pmix::NodePid,
        }
    };
}
pub(crate) use pmix_types;

/// PRRTE's objects, which have no ids.
macro_rules! prrte_types {
    ($callback:ident) => {
        $callback! {
            prte_job: opal_dss::prrte::Job,
            prte_app: opal_dss::prrte::App,
            prte_proc: opal_dss::prrte::Proc,
            prte_node: opal_dss::prrte::Node,
            prte_map: opal_dss::prrte::Map,
        }
    };
}
pub(crate) use prrte_types;

/// The DSS types whose view is another type.
macro_rules! opal_views {
    ($callback:ident) => {
        $callback! {
            string: opal_dss::Text,
            byte_object: opal_dss::Bytes,
            value: opal_dss::opal::Value,
            envar: opal_dss::Envar,
            app_context: opal_dss::opal::AppContext,
            job: opal_dss::opal::Job,
            node: opal_dss::opal::Node,
            proc: opal_dss::opal::Proc,
            job_map: opal_dss::opal::JobMap,
            attribute: opal_dss::opal::Attribute,
            signature: opal_dss::opal::Signature,
        }
    };
}
pub(crate) use opal_views;

/// The PMIx types whose view is another type.
macro_rules! pmix_views {
    ($callback:ident) => {
        $callback! {
            string: opal_dss::Text,
            proc: opal_dss::pmix::Proc,
            byte_object: opal_dss::Bytes,
            envar: opal_dss::Envar,
            proc_nspace: opal_dss::pmix::Nspace,
            value: opal_dss::pmix::Value,
            info: opal_dss::pmix::Info,
            data_array: opal_dss::pmix::DataArray,
        }
    };
}
pub(crate) use pmix_views;

/// The `Arbitrary` type that converts into a listed one. That is the type itself, but for `Bytes`.
macro_rules! random {
    (byte_object: $ty:ty) => { Vec<u8> };
    ($name:ident: $ty:ty) => { $ty };
}
pub(crate) use random;
