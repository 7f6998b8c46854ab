//! The random values reach the cases that the laws are about.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::mem::discriminant;

use opal_dss::testing::arbitrary::{Arbitrary, Unstructured};
use opal_dss::{AttributeScope, Text, opal, pmix, prrte};

/// How many different things `observe` sees in many random values.
fn kinds<T: for<'a> Arbitrary<'a> + Debug, K: Eq + Hash>(observe: impl Fn(T) -> K) -> usize {
    let mut random = fastrand::Rng::with_seed(1);
    let seen: HashSet<K> = (0..2000)
        .map(|_| {
            let bytes = [(); 400].map(|()| random.u8(..));
            observe(Unstructured::new(&bytes).arbitrary().unwrap())
        })
        .collect();
    seen.len()
}

#[test]
fn every_arm_comes_up() {
    assert_eq!(kinds(|data: opal::ValueData| discriminant(&data)), 28);
    assert_eq!(kinds(|data: opal::AttributeData| discriminant(&data)), 23);
    assert_eq!(kinds(|value: pmix::Value| discriminant(&value)), 65);
    assert_eq!(kinds(|array: pmix::DataArray| discriminant(&array)), 72);
}

#[test]
fn jobs_come_with_and_without_procs_maps_and_local_attributes() {
    let local = AttributeScope::Local;
    let opal = kinds(|job: opal::Job| {
        let has_local = job.attributes.iter().any(|one| one.scope == local);
        (job.procs().is_empty(), job.map.is_some(), has_local)
    });
    let prrte = kinds(|job: prrte::Job| {
        let has_local = job.attributes.iter().any(|one| one.scope == local);
        (job.procs().is_empty(), job.map.is_some(), has_local)
    });
    assert_eq!((opal, prrte), (8, 8));
}

#[test]
fn text_is_null_empty_long_or_not_utf8() {
    let kind = |text: Text| match text.to_str().map(str::len) {
        _ if text.is_null() => "null",
        None => "not UTF-8",
        Some(0) => "empty",
        Some(1..100) => "short",
        Some(_) => "long",
    };
    assert_eq!(kinds(kind), 5);
}

#[test]
fn input_that_always_nests_stays_within_the_depth_limit() {
    for byte in 0..=u8::MAX {
        let array: pmix::DataArray = Unstructured::new(&[byte; 2000]).arbitrary().unwrap();
        opal_dss::testing::round_trip(opal_dss::Pmix, &array).unwrap();
    }
}
