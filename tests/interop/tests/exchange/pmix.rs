//! The 67 types of libpmix 4.2, against that library.

use std::any::Any;
use std::cell::Cell;

use fastrand::Rng;
use opal_dss::pmix::*;
use opal_dss::testing::arbitrary::Arbitrary;
use opal_dss::{Pack, Pmix};

use crate::common::types::pmix_4_types;
use crate::directions::{CALLS, arms, c_to_rust, random, random_bytes, rust_to_c};

/// libpmix cannot read a filled data array of these types.
pub(crate) const UNREADABLE_ELEMENTS: [&str; 16] = [
    "buffer",
    "command",
    "compressed_byte_object",
    "data_array",
    "data_buffer",
    "devtype",
    "job_state",
    "kval",
    "loctype",
    "proc_stats",
    "regex",
    "stor_access",
    "stor_access_type",
    "stor_medium",
    "stor_persist",
    "topo",
];

macro_rules! tests {
    ($($name:ident: $ty:ty,)*) => {
        mod from_c {
            use super::*;
            $(
                #[test]
                fn $name() {
                    c_to_rust::<$ty, _>(CODING, stringify!($name), CALLS);
                }
            )*
        }

        mod to_c {
            use super::*;
            $(tests!(@to_c $name $ty);)*
        }
    };
    // These are among the oddities.
    (@to_c data_type $ty:ty) => {};
    (@to_c proc_stats $ty:ty) => {};
    (@to_c topo $ty:ty) => {};
    (@to_c byte_object $ty:ty) => { tests!(@to_c byte_object $ty, random_bytes); };
    (@to_c $name:ident $ty:ty) => { tests!(@to_c $name $ty, readable); };
    (@to_c $name:ident $ty:ty, $draw:expr) => {
        #[test]
        fn $name() {
            rust_to_c::<$ty, _>(CODING, stringify!($name), CALLS, $draw);
        }
    };
}
pub(crate) use tests;

const CODING: Pmix = Pmix;
pmix_4_types!(tests);

/// A random value, less what C cannot handle.
pub(crate) fn readable<T: for<'a> Arbitrary<'a> + Any>(rng: &mut Rng) -> T {
    let mut value = random(rng);
    make_readable(&mut value);
    value
}

thread_local! {
    /// The last type id that the test's peer knows. Each test has a thread of its own.
    pub(crate) static LAST_ID: Cell<u16> = const { Cell::new(69) };
}

/// Whether the peer knows the type of this value or data array, whose id follows the count.
fn is_known(union: &impl Pack<Pmix>) -> bool {
    u16::from(Pmix::PLAIN.to_vec(union).unwrap()[1]) <= LAST_ID.get()
}

/// Leaves what libpmix can both read and write. The rest is among the oddities.
fn make_readable(any: &mut dyn Any) {
    if let Some(value) = any.downcast_mut() {
        make_value_readable(value);
    } else if let Some(array) = any.downcast_mut() {
        make_array_readable(array);
    } else if let Some(Info { value, .. }) = any.downcast_mut() {
        make_value_readable(value);
    } else if let Some(KeyValue { value, .. }) = any.downcast_mut() {
        make_value_readable(value);
    } else if let Some(PublishedData { value, .. }) = any.downcast_mut() {
        make_value_readable(value);
    } else if let Some(App { info, .. }) = any.downcast_mut() {
        make_all_readable(info);
    } else if let Some(Query { qualifiers, .. }) = any.downcast_mut() {
        make_all_readable(qualifiers);
    } else if let Some(NodeStats {
        diskstats,
        netstats,
        ..
    }) = any.downcast_mut()
    {
        diskstats.clear();
        netstats.clear();
    } else if let Some(DataType(id)) = any.downcast_mut() {
        *id = 0;
    } else if let Some(RegisteredAttribute { r#type, .. }) = any.downcast_mut() {
        make_readable(r#type);
    } else if let Some(CpuSet(list)) = any.downcast_mut() {
        if !list.is_null() {
            *list = "".into();
        }
    } else if let Some(regex) = any.downcast_mut::<Regex>() {
        let text = regex.as_bytes().escape_ascii().to_string();
        *regex = Regex::new(text.replacen("blob:", "raw:", 1));
    }
}

fn make_all_readable(elements: &mut [impl Any]) {
    elements
        .iter_mut()
        .for_each(|element| make_readable(element));
}

fn make_value_readable(value: &mut Value) {
    match value {
        _ if !is_known(value) => *value = Value::Undef,
        Value::Buffer(_) | Value::ProcStats(_) | Value::Topology(_) => *value = Value::Undef,
        Value::CpuSet(set) => make_readable(set),
        Value::DataArray(array) => make_array_readable(array),
        Value::DataType(id) => make_readable(id),
        Value::RegisteredAttribute(attribute) => make_readable(&mut **attribute),
        Value::NodeStats(statistics) => make_readable(&mut **statistics),
        Value::Regex(regex) => make_readable(regex),
        _ => {}
    }
}

fn make_array_readable(array: &mut DataArray) {
    macro_rules! by_element {
        (repair $($repaired:ident)*; empty $($emptied:ident)*) => {
            match array {
                $(DataArray::$repaired(elements) => make_all_readable(elements),)*
                $(DataArray::$emptied(elements) => elements.clear(),)*
                _ => {}
            }
        };
    }
    if !is_known(array) {
        *array = DataArray::Rank(Vec::new());
    }
    by_element! {
        repair App CpuSet DataType Info NodeStats PublishedData Query RegisteredAttribute Value;
        empty Buffer Command CompressedBytes DataArray DeviceType InternalBuffer JobState KeyValue
            Locality ProcStats Regex StorageAccessibility StorageAccessType StorageMedium
            StoragePersistence Topology
    }
}

#[test]
fn every_arm_of_a_value_goes_each_way_that_c_allows() {
    let calls = 8 * CALLS;
    // All but a data buffer.
    assert_eq!(
        arms(&c_to_rust::<Value, _>(Pmix, "value", calls)).len(),
        61 - 1
    );
    // All but that, a proc's statistics and a topology.
    assert_eq!(
        arms(&rust_to_c::<Value, _>(Pmix, "value", calls, readable)).len(),
        61 - 3
    );
}

#[test]
fn every_arm_of_a_data_array_goes_each_way_that_c_allows() {
    let calls = 12 * CALLS;
    let written = c_to_rust::<DataArray, _>(Pmix, "data_array", calls);
    let read = rust_to_c::<DataArray, _>(Pmix, "data_array", calls, readable);
    let (written, read) = (arms(&written), arms(&read));
    assert_eq!(written.len(), 68);
    assert_eq!(Vec::from_iter(&written - &read), UNREADABLE_ELEMENTS);
}
