//! `Value` and `DataArray`, and the records that contain a `Value`.

use alloc::boxed::Box;
use alloc::vec::Vec;

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::blobs::{CompressedBytes, CompressedString, InternalBuffer};
use super::codes::*;
use super::fabric::{Coord, DeviceDistance, Endpoint, Geometry};
use super::pointer::Pointer;
use super::proc::{CpuSet, Nspace, Proc, ProcInfo};
use super::regex::Regex;
use super::resources::{Device, NodePid, ResourceUnit};
use super::statistics::{DiskStats, NetStats, NodeStats, ProcStats};
use super::status::Status;
use super::topology::Topology;
use super::untyped::UntypedSize;
use crate::buffer::Buffer;
use crate::macros::arms::{arm_conversions, string_conversions};
use crate::types::{Byte, Envar, Int, Pid, Size, Text, TextList, Time, Timeval, Uint};
use crate::wire::coding::Pmix;

/// Declares [`Value`] and [`DataArray`] from one table of the types: id, name, variant and payload.
macro_rules! unions {
    (
        inline { $($id:literal $name:literal $variant:ident($payload:ty),)* }
        boxed { $($boxed_id:literal $boxed_name:literal $boxed:ident($large:ty),)* }
        only_in_arrays { $($array_id:literal $array_name:literal $array:ident($element:ty),)* }
        // These come last in both enums, so that serde's numbers for the others stay as they are.
        added_in_6 { $($new_id:literal $new_name:literal $new:ident($new_payload:ty as $held:ty),)* }
    ) => {
        /// A single value of any type that C's `pmix_value_t` can hold.
        ///
        /// Build one with `From`, and extract its contents with [`get`](Self::get) or `TryFrom`.
        #[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[dss(id = 21, dialect = pmix, discriminant = DataType)]
        #[cfg_attr(feature = "pmix-views", dss(view(pack)))]
        // With a one-byte discriminant, moving a `Value` copies the next seven bytes in two
        // overlapping halves, which stalls the processor.
        #[repr(u64)]
        #[non_exhaustive]
        pub enum Value {
            /// No value.
            #[default]
            Undef,
            $(#[doc = concat!("One `", $name, "`.")] #[dss(id = $id, name = $name)] $variant($payload),)*
            $(#[doc = concat!("One `", $boxed_name, "`.")] #[dss(id = $boxed_id, name = $boxed_name)] $boxed(Box<$large>),)*
            $(#[doc = concat!("One `", $new_name, "`.")] #[dss(id = $new_id, name = $new_name)] $new($held),)*
        }

        arm_conversions!(Value: $($variant($payload),)* $($boxed($large),)* $($new($new_payload),)*);

        unions!(@array $($id $name $variant($payload),)* $($boxed_id $boxed_name $boxed($large),)* $($array_id $array_name $array($element),)* $($new_id $new_name $new($new_payload),)*);
    };
    (@array $($id:literal $name:literal $variant:ident($element:ty),)*) => {
        /// An array of values of one type: C's `pmix_data_array_t`.
        ///
        /// `From` builds one from a `Vec`, and `TryFrom` takes that out again. libpmix
        /// [cannot read arrays of some types](crate::manual::pmix#what-libpmix-cannot-read).
        #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[dss(id = 39, dialect = pmix, discriminant = DataType)]
        #[cfg_attr(feature = "pmix-views", dss(view(pack)))]
        #[non_exhaustive]
        pub enum DataArray {
            /// An array with no type, which has a size but no elements. See [`UntypedArray`](super::UntypedArray).
            Undef(#[dss(into = UntypedSize, from = UntypedSize)] Size),
            $(#[doc = concat!("Any number of `", $name, "`.")] #[dss(id = $id, name = $name)] $variant(#[dss(count = Size)] Vec<$element>),)*
        }

        arm_conversions!(DataArray: $($variant(Vec<$element>),)*);
    };
}

unions! {
    inline {
        1 "bool" Bool(bool),
        2 "byte" Byte(Byte),
        3 "string" String(Text),
        4 "size" Size(Size),
        5 "pid" Pid(Pid),
        6 "int" Int(Int),
        7 "int8" Int8(i8),
        8 "int16" Int16(i16),
        9 "int32" Int32(i32),
        10 "int64" Int64(i64),
        11 "uint" Uint(Uint),
        12 "uint8" Uint8(u8),
        13 "uint16" Uint16(u16),
        14 "uint32" Uint32(u32),
        15 "uint64" Uint64(u64),
        16 "float" Float(f32),
        17 "double" Double(f64),
        18 "timeval" Timeval(Timeval),
        19 "time" Time(Time),
        20 "status" Status(Status),
        22 "proc" Proc(Proc),
        27 "byte_object" ByteObject(Bytes),
        30 "persist" Persist(Persist),
        31 "pointer" Pointer(Pointer),
        32 "scope" Scope(Scope),
        33 "data_range" DataRange(DataRange),
        34 "command" Command(Command),
        35 "info_directives" InfoDirectives(InfoDirectives),
        36 "data_type" DataType(DataType),
        37 "proc_state" ProcState(ProcState),
        39 "data_array" DataArray(DataArray),
        40 "proc_rank" Rank(Rank),
        42 "compressed_string" CompressedString(CompressedString),
        43 "alloc_directive" AllocDirective(AllocDirective),
        45 "iof_channel" IofChannel(IofChannel),
        49 "regex" Regex(Regex),
        50 "job_state" JobState(JobState),
        51 "link_state" LinkState(LinkState),
        52 "proc_cpuset" CpuSet(CpuSet),
        57 "devtype" DeviceType(DeviceType),
        58 "loctype" Locality(Locality),
        59 "compressed_byte_object" CompressedBytes(CompressedBytes),
        60 "proc_nspace" Nspace(Nspace),
        66 "stor_medium" StorageMedium(StorageMedium),
        67 "stor_access" StorageAccessibility(StorageAccessibility),
        68 "stor_persist" StoragePersistence(StoragePersistence),
        69 "stor_access_type" StorageAccessType(StorageAccessType),
    }
    boxed {
        38 "proc_info" ProcInfo(ProcInfo),
        46 "envar" Envar(Envar),
        47 "coord" Coord(Coord),
        48 "regattr" RegisteredAttribute(RegisteredAttribute),
        53 "geometry" Geometry(Geometry),
        54 "device_dist" DeviceDistance(DeviceDistance),
        55 "endpoint" Endpoint(Endpoint),
        56 "topo" Topology(Topology),
        61 "proc_stats" ProcStats(ProcStats),
        62 "disk_stats" DiskStats(DiskStats),
        63 "net_stats" NetStats(NetStats),
        64 "node_stats" NodeStats(NodeStats),
        65 "data_buffer" Buffer(Buffer<Pmix>),
    }
    only_in_arrays {
        21 "value" Value(Value),
        23 "app" App(App),
        24 "info" Info(Info),
        25 "pdata" PublishedData(PublishedData),
        26 "buffer" InternalBuffer(InternalBuffer),
        28 "kval" KeyValue(KeyValue),
        41 "query" Query(Query),
    }
    added_in_6 {
        70 "device" Device(Device as Box<Device>),
        71 "resblock_directive" ResourceBlockDirective(ResourceBlockDirective as ResourceBlockDirective),
        72 "resource_unit" ResourceUnit(ResourceUnit as ResourceUnit),
        73 "node_pid" NodePid(NodePid as Box<NodePid>),
    }
}

string_conversions!(Value);

impl Value {
    /// Returns a copy of the contents, or `None` if they are not a `T`.
    pub fn get<T: TryFrom<Self>>(&self) -> Option<T> {
        self.clone().try_into().ok()
    }
}

impl<T> From<Vec<T>> for Value
where
    DataArray: From<Vec<T>>,
{
    #[inline]
    fn from(elements: Vec<T>) -> Self {
        Self::DataArray(elements.into())
    }
}

/// A key with a value and flags, which is how PMIx passes options and information: C's
/// `pmix_info_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 24, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Info {
    /// The key: at most 511 bytes, and never NULL.
    #[dss(max_len = 511)]
    pub key: Text,
    /// Flags, such as whether the receiver has to honour the info.
    pub flags: InfoDirectives,
    /// The value.
    pub value: Value,
}

impl Info {
    /// Creates an info with no flags, which the receiver may ignore.
    pub fn new(key: impl Into<Text>, value: impl Into<Value>) -> Self {
        Self {
            key: key.into(),
            flags: InfoDirectives::default(),
            value: value.into(),
        }
    }

    /// Marks the info as one that the receiver has to honour.
    #[must_use]
    #[inline]
    pub fn required(self) -> Self {
        Self {
            flags: self.flags | InfoDirectives::REQD,
            ..self
        }
    }
}

/// A key and its value: C's `pmix_kval_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 28, name = "kval", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct KeyValue {
    /// The key.
    pub key: Text,
    /// The value.
    pub value: Value,
}

/// A value and who published it: C's `pmix_pdata_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 25, name = "pdata", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct PublishedData {
    /// The publisher.
    pub proc: Proc,
    /// The key: at most 511 bytes, and never NULL.
    #[dss(max_len = 511)]
    pub key: Text,
    /// The value.
    pub value: Value,
}

/// A program, and how to start it: C's `pmix_app_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 23, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct App {
    /// The path of the executable.
    pub cmd: Text,
    /// The command line, with the program's name first.
    #[dss(count = Int)]
    pub argv: TextList,
    /// The environment, as `NAME=value` entries.
    pub env: TextList,
    /// The working directory.
    pub cwd: Text,
    /// How many copies to start.
    #[dss(bits = Int)]
    pub maxprocs: i32,
    /// Options for starting this program.
    #[dss(count = Size)]
    pub info: Vec<Info>,
}

impl App {
    /// Creates an app that runs `maxprocs` copies of a command line, whose first word is the
    /// executable.
    pub fn new(argv: impl Into<TextList>, maxprocs: i32) -> Self {
        let argv = argv.into();
        Self {
            cmd: argv.iter().next().unwrap_or_default().into(),
            maxprocs,
            argv,
            ..Self::default()
        }
    }
}

/// A request for information: C's `pmix_query_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 41, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Query {
    /// The keys of the information that is asked for.
    pub keys: TextList,
    /// Infos that narrow the query, such as to one job.
    #[dss(count = Size)]
    pub qualifiers: Vec<Info>,
}

/// The description of a key that a library supports: C's `pmix_regattr_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 48, name = "regattr", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct RegisteredAttribute {
    /// The name of the C macro for the key.
    pub name: Text,
    /// The key itself: at most 511 bytes, and never NULL.
    #[dss(max_len = 511)]
    pub string: Text,
    /// The type of the key's value.
    pub r#type: DataType,
    /// What the key means, as lines of text.
    pub description: TextList,
}
