//! The checks that draw their own values.

use std::net::IpAddr;
use std::num::NonZero;
use std::time::SystemTime;

use opal_dss::testing::{check, check_upgrade, fuzz, round_trip, strategy};
use opal_dss::{Error, Opal, Pack, Pmix, PmixV3, Result, Unpack, opal, pmix};
use proptest::prelude::*;

use crate::schemas::format::Everything;

fn require(holds: bool) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::invalid("it is refused"))
    }
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(check = |picky| require(picky.first < picky.last))]
struct Picky {
    #[dss(string)]
    addresses: [IpAddr; 2],
    letter: char,
    slots: NonZero<u8>,
    at: SystemTime,
    first: u32,
    last: u32,
    #[dss(count_from = first * 2)]
    readings: Vec<u16>,
}

#[test]
fn values_are_found_for_every_rule() {
    check::<Everything, _>(Opal);
    check::<Everything, _>(Pmix);
    check::<Picky, _>(PmixV3);
    check::<opal::Job, _>(Opal);
    check::<pmix::Info, _>(Pmix);
}

/// Reads 3 as 4, and so never arrives as it was sent.
#[derive(Debug, Pack, Unpack)]
struct Faulty(u8, Vec<Option<(String, Drifting)>>);

#[derive(Debug, Pack, Unpack)]
struct Drifting(#[dss(as = u8, with = drifting)] u8);

mod drifting {
    pub(super) fn to_wire(number: &u8) -> opal_dss::Result<u8> {
        Ok(*number)
    }

    pub(super) fn from_wire(number: u8) -> opal_dss::Result<u8> {
        Ok(if matches!(number, 3 | 4) {
            number + 1
        } else {
            number
        })
    }
}

#[test]
#[should_panic = "packing again gives other bytes"]
fn a_fault_deep_in_a_value_is_found() {
    check::<Faulty, _>(Opal);
}

#[test]
#[should_panic = "packing again gives other bytes"]
fn random_input_to_the_fuzz_target_finds_it_too() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        fuzz::<Faulty, _>(Opal, &[(); 60].map(|()| random.u8(..)));
    }
}

#[test]
#[should_panic = "only 0 of 256 drawn values decode in plain mode"]
fn a_check_that_tests_nothing_fails() {
    #[derive(Debug, Pack, Unpack)]
    struct Signed(#[dss(check = |key| require(key == "secret"))] String);

    check::<Signed, _>(Opal);
}

#[test]
#[should_panic = "ticket.jobs is packed by hand or by serde"]
fn a_field_with_no_schema_is_named() {
    #[derive(Debug, Pack, Unpack)]
    struct Ticket {
        #[dss(serde)]
        jobs: Vec<u8>,
    }

    check::<Ticket, _>(Opal);
}

#[test]
#[should_panic = "a value does not arrive, old to new"]
fn an_upgrade_is_held_to_code_that_only_looks_the_same() {
    macro_rules! version {
        ($name:ident, $most:literal) => {
            #[derive(Debug, Pack, Unpack)]
            #[dss(check = Self::fits)]
            struct $name(u8);

            impl $name {
                fn fits(&self) -> Result<()> {
                    require(self.0 <= $most)
                }
            }
        };
    }
    version!(Old, 200);
    version!(New, 100);

    check_upgrade::<Old, New, _>(Opal);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_strategy_gives_values_that_arrive(sent in strategy::<Picky, _>(Opal)) {
        prop_assert_eq!(round_trip(Opal, &sent)?, sent);
    }
}
