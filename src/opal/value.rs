//! A keyed value of any of the simple types.

use alloc::boxed::Box;

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::name::ProcessName;
use super::scalars::Status;
use crate::macros::arms::{arm_conversions, string_conversions};
use crate::types::{Byte, Envar, Int, Pid, Size, Text, Timeval, Uint};

/// A string key with typed data: C's `opal_value_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 26, dialect = opal, view(pack))]
pub struct Value {
    /// The key, which says what the data means.
    #[dss(framing = bare)]
    pub key: Text,
    /// The data.
    pub data: ValueData,
}

impl Value {
    /// Creates a keyed value from any data that converts to [`ValueData`].
    pub fn new(key: impl Into<Text>, data: impl Into<ValueData>) -> Self {
        Self {
            key: key.into(),
            data: data.into(),
        }
    }
}

/// Declares an enum with the variants that values and attributes share, followed by its own.
macro_rules! data_union {
    ($(#[$meta:meta])* pub enum $name:ident { $($own:tt)* }) => {
        #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $(#[$meta])*
        #[non_exhaustive]
        pub enum $name {
            /// A raw byte.
            #[dss(id = 1)]
            Byte(Byte),
            /// A `bool`.
            Bool(bool),
            /// A C string.
            String(Text),
            /// C's `size_t`.
            Size(Size),
            /// C's `pid_t`.
            Pid(Pid),
            /// C's `int`.
            Int(Int),
            /// An `int8_t`.
            Int8(i8),
            /// An `int16_t`.
            Int16(i16),
            /// An `int32_t`.
            Int32(i32),
            /// An `int64_t`.
            Int64(i64),
            /// C's `unsigned`.
            Uint(Uint),
            /// A `uint8_t`.
            Uint8(u8),
            /// A `uint16_t`.
            Uint16(u16),
            /// A `uint32_t`.
            Uint32(u32),
            /// A `uint64_t`.
            Uint64(u64),
            /// A float, sent as decimal text.
            Float(f32),
            /// C's `struct timeval`.
            #[dss(id = 18)]
            Timeval(Timeval),
            /// Opaque bytes.
            #[dss(id = 20)]
            ByteObject(#[dss(framing = bare)] Bytes),
            /// The name of a process.
            #[dss(id = 29)]
            Name(ProcessName),
            /// An edit to the environment. Open MPI 3.1 refuses it.
            #[dss(id = 39)]
            Envar(Box<Envar>),
            $($own)*
        }

        arm_conversions! {
            $name: Byte(Byte), Bool(bool), String(Text), Size(Size), Pid(Pid), Int(Int), Int8(i8), Int16(i16),
            Int32(i32), Int64(i64), Uint(Uint), Uint8(u8), Uint16(u16), Uint32(u32), Uint64(u64), Float(f32),
            Timeval(Timeval), ByteObject(Bytes), Name(ProcessName), Envar(Envar),
        }
        string_conversions!($name);
    };
}
pub(super) use data_union;

data_union! {
    /// The data of a [`Value`]. It is sent as a type id, then a value of that type.
    ///
    /// Open MPI writes `Persist`, `Scope`, `DataRange`, `InfoDirectives` and `OpalProcState`, but
    /// cannot read them: do not send them to a C peer.
    #[dss(discriminant = u8, dialect = opal, view(pack))]
    pub enum ValueData {
        /// A double, sent as decimal text.
        #[dss(id = 17)]
        Double(f64),
        /// A pointer, whose address is not sent.
        #[dss(id = 28)]
        Ptr,
        /// The outcome of an operation.
        #[dss(id = 32)]
        Status(#[dss(bits = Int)] Status),
        /// How long published data is kept.
        Persist(u8),
        /// Which processes can read data that a process has shared with `PMIx_Put`.
        Scope(u8),
        /// Which procs can look up published data.
        DataRange(u8),
        /// Flags for a PMIx info, such as whether the receiver has to honour it.
        InfoDirectives(u32),
        /// A proc's state in PMIx's numbering.
        OpalProcState(u8),
    }
}

arm_conversions!(ValueData: Double(f64), Status(Status));
