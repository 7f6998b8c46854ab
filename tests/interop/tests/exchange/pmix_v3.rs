//! The types that both of PMIx's codings have, against libpmix with its v3 coding forced.

use std::any::Any;

use fastrand::Rng;
use opal_dss::PmixV3;
use opal_dss::pmix::{DataArray, Value};
use opal_dss::testing::arbitrary::Arbitrary;

use crate::common::types::common_pmix_types;
use crate::directions::{CALLS, arms, c_to_rust, random_bytes, rust_to_c};
use crate::pmix::{self, LAST_ID, tests};

const CODING: PmixV3 = PmixV3;
common_pmix_types!(tests);

fn readable<T: for<'a> Arbitrary<'a> + Any>(rng: &mut Rng) -> T {
    LAST_ID.set(46);
    pmix::readable(rng)
}

#[test]
fn every_arm_of_a_value_goes_each_way() {
    let written = c_to_rust::<Value, _>(CODING, "value", 8 * CALLS);
    let read = rust_to_c::<Value, _>(CODING, "value", 8 * CALLS, readable);
    assert_eq!((arms(&written).len(), arms(&read).len()), (38, 38));
}

#[test]
fn every_arm_of_a_data_array_goes_each_way_that_c_allows() {
    let written = c_to_rust::<DataArray, _>(CODING, "data_array", 12 * CALLS);
    let read = rust_to_c::<DataArray, _>(CODING, "data_array", 12 * CALLS, readable);
    let (written, read) = (arms(&written), arms(&read));
    assert_eq!(written.len(), 45);
    assert_eq!(
        Vec::from_iter(&written - &read),
        ["buffer", "command", "data_array", "kval"]
    );
}
