//! `flag`, `none` and `trailing`.

use opal_dss::{Bytes, ErrorKind, Pack, Text, Unpack};

use crate::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Options {
    #[dss(flag = u16)]
    flagged: Option<u8>,
    #[dss(none = -1)]
    reserved: Option<i8>,
    #[dss(trailing)]
    last: Option<u8>,
}

#[test]
fn each_rule_has_its_own_mark() {
    let some = Options {
        flagged: Some(1),
        reserved: Some(2),
        last: Some(3),
    };
    pinned(
        &some,
        "1x13 0001 1x12 01 1x7 02 1x12 03",
        "1x13 01 1x12 01 1x7 02 1x12 03",
    );
    let none = Options {
        flagged: None,
        reserved: None,
        last: None,
    };
    pinned(&none, "1x13 0000 1x7 ff", "1x13 00 1x7 ff");
    assert_eq!(
        unpacked::<Options>("1x13 0200 1x12 01 1x7 02 1x12 03"),
        some
    );
}

#[test]
fn the_reserved_value_is_a_pack_error() {
    let error = pack_error(&Options {
        flagged: None,
        reserved: Some(-1),
        last: None,
    });
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::Reserved, "options.reserved")
    );
}

#[test]
fn the_reserved_value_is_one_of_the_wire_type() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Index(#[dss(as = i8, none = -1)] Option<usize>);

    pinned_alike(&[Index(None), Index(Some(4))], "1x7 ff 1x7 04");
    assert!(matches!(
        unpack_error::<Index>("1x7 fe").kind(),
        ErrorKind::OutOfRange { value: -2, .. }
    ));
}

#[test]
fn a_present_null_differs_from_an_absent_option() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Name {
        #[dss(flag = bool)]
        text: Option<Text>,
    }

    pinned(
        &Name {
            text: Some(Text::NULL),
        },
        "1x2 0c01 1x3 00000000",
        "1x1 01 1x3 00",
    );
    pinned(&Name { text: None }, "1x2 0c00", "1x1 00");
}

#[test]
fn a_trailing_option_ends_with_its_nested_buffer() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Outer(#[dss(nested = Bytes)] Options, u8);

    for last in [None, Some(3)] {
        survives(&Outer(
            Options {
                flagged: None,
                reserved: None,
                last,
            },
            9,
        ));
    }
}
