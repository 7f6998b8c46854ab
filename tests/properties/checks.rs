//! The exported checks catch types that break the laws.

use opal_dss::testing::{check_bytes, round_trip};
use opal_dss::{Error, ErrorKind, Opal, Pack, Result, Unpack};

/// Declares a type whose byte is converted by these two functions.
macro_rules! converted {
    ($name:ident, $module:ident, $to_wire:expr, $from_wire:expr) => {
        mod $module {
            use super::*;

            pub(super) fn to_wire(number: &u8) -> Result<u8> {
                $to_wire(*number)
            }

            pub(super) fn from_wire(number: u8) -> Result<u8> {
                $from_wire(number)
            }
        }

        #[derive(Debug, Pack, Unpack)]
        #[dss(dialect = opal)]
        struct $name {
            #[dss(as = u8, with = $module)]
            number: u8,
        }
    };
}

converted!(Drifts, drifts, |number| Ok(number + 1), Ok);
converted!(WriteOnly, write_only, Ok, |_| Err(Error::invalid("no")));
converted!(ReadOnly, read_only, |_| Err(Error::invalid("no")), Ok);

const SEVEN: &[u8] = &[0, 0, 0, 1, 7];

#[test]
#[should_panic(expected = "packing again gives other bytes")]
fn a_value_that_drifts_fails() {
    round_trip(Opal, &Drifts { number: 1 }).unwrap();
}

#[test]
#[should_panic(expected = "what was packed does not unpack")]
fn a_value_that_cannot_be_read_fails() {
    round_trip(Opal, &WriteOnly { number: 1 }).unwrap();
}

#[test]
#[should_panic(expected = "packing again gives other bytes")]
fn bytes_with_no_fixed_point_fail() {
    check_bytes::<Drifts, _>(Opal, SEVEN);
}

#[test]
#[should_panic(expected = "what was read as plain does not pack")]
fn bytes_that_cannot_be_written_again_fail() {
    check_bytes::<ReadOnly, _>(Opal, SEVEN);
}

#[test]
fn a_value_that_packing_refuses_is_an_error() {
    let error = round_trip(Opal, &String::from("a\0b")).unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::InnerNul);
}
