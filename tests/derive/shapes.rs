//! The shapes of C protocols: a string that selects a variant, a `default:` arm, and a count apart from its list.

use opal_dss::{ErrorKind, Pack, Tail, Unpack};

use crate::support::{pack_error, pinned, pinned_alike, survives, survives_as_view, unpack_error};

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(discriminant = String, framing = bare, view)]
enum Sensor {
    #[dss(id = "f")]
    Frequency(u8),
    Up,
    #[dss(skip)]
    Local,
}

#[test]
fn a_string_selects_the_variant() {
    pinned(&Sensor::Frequency(7), "00000002 6600 07", "04 6600 07");
    pinned(&Sensor::Up, "00000003 757000", "06 757000");
    survives(&vec![Sensor::Up, Sensor::Frequency(1)]);
    survives_as_view(&Sensor::Frequency(7));
    assert_eq!(pack_error(&Sensor::Local).kind(), &ErrorKind::NeverSent);
    let error = unpack_error::<Sensor>("00000002 1b00");
    assert_eq!(
        error.to_string(),
        "sensor: sensor has no variant \"\\u{1b}\", at byte 0"
    );
}

#[test]
fn the_unknown_variant_takes_any_other_discriminant() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = u8, framing = bare, view)]
    enum Order {
        Stop,
        #[dss(unknown)]
        Other {
            code: u8,
            text: String,
        },
        Go,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = String)]
    enum Named {
        Known,
        #[dss(unknown)]
        Other(String, Tail),
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    enum Alone {
        #[dss(unknown)]
        Other(i32),
    }

    let other = |code| Order::Other {
        code,
        text: String::new(),
    };
    pinned_alike(&Order::Go, "01");
    pinned(&other(9), "09 00000001 00", "09 02 00");
    survives_as_view(&other(9));
    survives(&Named::Other("new".into(), Tail(vec![1, 2].into())));
    survives(&vec![Alone::Other(-1), Alone::Other(0)]);
    for error in [
        pack_error(&other(1)),
        pack_error(&Named::Other("known".into(), Tail::default())),
    ] {
        assert!(
            error
                .to_string()
                .contains("other: the unknown variant holds the discriminant of a known one"),
            "{error}"
        );
    }
}

#[test]
fn a_count_can_stand_before_an_earlier_field() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare, view(pack))]
    struct Sample {
        host: u8,
        at: u8,
        #[dss(count = u8, count_before = at)]
        readings: Vec<u8>,
        #[dss(count = i8, count_before = at, as = u8)]
        errors: Vec<u32>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    enum Report {
        Samples {
            at: u64,
            #[dss(count_before = at, each)]
            all: Vec<Sample>,
        },
    }

    let sample = Sample {
        host: 9,
        at: 8,
        readings: vec![5, 6],
        errors: vec![7],
    };
    pinned_alike(&sample, "09 02 01 08 0506 07");
    survives_as_view(&sample);
    survives(&Report::Samples {
        at: 1,
        all: vec![sample.clone(); 2],
    });
    assert_eq!(
        pack_error(&Sample {
            readings: vec![0; 256],
            ..sample
        })
        .path(),
        "sample.readings"
    );
}
