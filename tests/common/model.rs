//! How the vectors spell each type, and what is left of a value after the wire.
//!
//! None of its answers comes from packing or unpacking, so they can be held against the code that does.

use std::fmt::Debug;

use opal_dss::{
    Buffer, Byte, Bytes, Coding, Dialect, Envar, Format, Int, Mode, Pack, Pid, Size, Text,
    TextList, Time, Timeval, Uint,
};
use serde_json::Value as Json;

use super::cases::{hex, list};

pub(crate) trait FromJson {
    /// Builds a value from its spelling in the vectors, and panics on any other.
    fn from_json(json: &Json) -> Self;
}

pub(crate) trait Transmit: Clone {
    /// Drops what is not sent, and gives each nested buffer this mode.
    fn transmit(&mut self, _mode: Mode) {}

    fn as_transmitted(&self, mode: Mode) -> Self {
        let mut value = self.clone();
        value.transmit(mode);
        value
    }

    /// The value itself, unless it holds a nested buffer of the other mode, which would be refused.
    fn packable_in<C: Coding>(&self, coding: C, mode: Mode) -> Self
    where
        Self: Pack<C::Dialect>,
    {
        match Format::new(coding, mode).to_vec(self) {
            Ok(_) => self.clone(),
            Err(_) => self.as_transmitted(mode),
        }
    }
}

/// Like `assert_eq!`, but NaN equals itself and 0.0 differs from -0.0.
#[track_caller]
pub(crate) fn assert_same<T: Debug + PartialEq>(found: &T, expected: &T) {
    let (found_text, expected_text) = (format!("{found:?}"), format!("{expected:?}"));
    assert!(
        found_text == expected_text && (found == expected || found_text.contains("NaN")),
        "   found {found_text}\nexpected {expected_text}"
    );
}

pub(crate) fn build<T: FromJson>(json: &Json) -> T {
    T::from_json(json)
}

/// Types that arrive as they were sent.
macro_rules! lossless {
    ($($ty:ty: |$json:pat_param| $value:expr;)*) => {$(
        impl FromJson for $ty {
            fn from_json($json: &serde_json::Value) -> Self {
                $value
            }
        }

        impl Transmit for $ty {}
    )*};
}
pub(super) use lossless;

macro_rules! newtypes {
    ($($ty:ty),* $(,)?) => {
        lossless! { $($ty: |json| Self(build(json));)* }
    };
}
pub(super) use newtypes;

/// Records whose keys are their fields' names. After a `;` come the fields that stay home, and
/// after a `=>` whatever else is lost.
macro_rules! records {
    ($($ty:ty { $($field:ident),* $(; $($home:ident),*)? } $(=> $lose:expr;)?)*) => {$(
        impl FromJson for $ty {
            fn from_json(json: &Json) -> Self {
                Self {
                    $($field: build(super::cases::field(json, stringify!($field))),)*
                    $($($home: Default::default(),)*)?
                }
            }
        }

        impl Transmit for $ty {
            fn transmit(&mut self, mode: Mode) {
                $(self.$field.transmit(mode);)*
                $($(self.$home = Default::default();)*)?
                $(($lose as fn(&mut Self))(self);)?
            }
        }
    )*};
}
pub(super) use records;

macro_rules! device_statistics {
    () => {
        records! {
            DiskStats {
                disk, num_reads_completed, num_reads_merged, num_sectors_read, milliseconds_reading,
                num_writes_completed, num_writes_merged, num_sectors_written, milliseconds_writing,
                num_ios_in_progress, milliseconds_io, weighted_milliseconds_io
            }
            NetStats {
                net_interface, num_bytes_recvd, num_packets_recvd, num_recv_errs, num_bytes_sent,
                num_packets_sent, num_send_errs
            }
        }
    };
}
pub(super) use device_statistics;

/// An enum that is spelled as a `type` and, under `$key`, its data.
macro_rules! union {
    ($ty:ty, $key:literal, $odd_name:literal => $odd:expr; $($name:literal $variant:ident,)*) => {
        impl FromJson for $ty {
            fn from_json(json: &Json) -> Self {
                // libpmix 6.1 has a NULL array, which is an untyped one here.
                match json.get("type").map_or($odd_name, super::cases::string) {
                    $odd_name => ($odd as fn(&Json) -> Self)(json),
                    $($name => Self::$variant(build(super::cases::field(json, $key))),)*
                    other => panic!("{} has no arm `{other}`", stringify!($ty)),
                }
            }
        }

        impl Transmit for $ty {
            fn transmit(&mut self, mode: Mode) {
                match self {
                    $(Self::$variant(data) => data.transmit(mode),)*
                    _ => {}
                }
            }
        }
    };
}
pub(super) use union;

macro_rules! exact {
    ($($ty:ty),*) => {
        lossless! { $($ty: |json| serde_json::from_value(json.clone()).unwrap();)* }
    };
}
exact!(bool, i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! floats {
    ($($ty:ty),*) => {
        lossless! {$(
            $ty: |json| match json.as_str() {
                Some(text) => text.parse().unwrap(),
                None => json.as_f64().unwrap() as Self,
            };
        )*}
    };
}
floats!(f32, f64);

newtypes!(Byte, Size, Pid, Int, Uint, Time);

lossless! {
    Bytes: |json| hex(json).into();
    Text: |json| match json {
        Json::Null => Self::NULL,
        Json::String(text) => text.into(),
        not_utf8 => hex(not_utf8).into(),
    };
    TextList: |json| build::<Vec<Text>>(json).into_iter().collect();
}

records! {
    Timeval { tv_sec, tv_usec }
    Envar { envar, value, separator }
}

impl<D: Dialect> FromJson for Buffer<D> {
    fn from_json(json: &Json) -> Self {
        Self::from_bytes(D::default(), Mode::Plain, hex(json))
    }
}

impl<D: Dialect> Transmit for Buffer<D> {
    fn transmit(&mut self, mode: Mode) {
        *self = Self::from_bytes(D::default(), mode, self.as_bytes().to_vec());
    }
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::new(),
            Json::String(_) => build(&hex(json).into()),
            _ => list(json).iter().map(build).collect(),
        }
    }
}

impl<T: Transmit> Transmit for Vec<T> {
    fn transmit(&mut self, mode: Mode) {
        self.iter_mut().for_each(|element| element.transmit(mode));
    }
}

impl<T: FromJson> FromJson for Option<T> {
    fn from_json(json: &Json) -> Self {
        (!json.is_null()).then(|| build(json))
    }
}

impl<T: FromJson> FromJson for Box<T> {
    fn from_json(json: &Json) -> Self {
        Self::new(build(json))
    }
}

impl<T: Transmit> Transmit for Box<T> {
    fn transmit(&mut self, mode: Mode) {
        T::transmit(self, mode);
    }
}
