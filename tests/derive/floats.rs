//! Floats keep every bit, with no rule.

use std::collections::BTreeSet;
use std::ops::Range;

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::{Type, Value};
#[cfg(feature = "pmix")]
use opal_dss::pmix;
use opal_dss::{Buffer, ErrorKind, Opal, Pack, Pmix, Reader, Unpack, from_slice, to_vec};

use crate::support::*;

fn text_of(value: impl Pack) -> String {
    from_slice(&to_vec(&value).unwrap()).unwrap()
}

fn read<T: Sample<Opal>>(text: &str) -> opal_dss::Result<T> {
    from_slice(&to_vec(text).unwrap())
}

#[test]
fn the_text_is_that_of_c_if_that_holds_the_value() {
    assert_eq!(text_of(0.1), "0.100000");
    assert_eq!(text_of(-0.0), "-0.000000");
    assert_eq!(text_of(1e-6), "0.000001");
    assert_eq!(text_of(1_700_000_000.123456), "1700000000.123456");
    assert_eq!(text_of(1e23), "99999999999999991611392.000000");
    assert_eq!(text_of(0.1f32), "0.100000");
    assert_eq!(text_of(100.1f32), "100.099998");
}

#[test]
fn otherwise_it_is_the_shortest_with_no_exponent() {
    assert_eq!(text_of(1e-9), "0.000000001");
    assert_eq!(text_of(-1.5e-6), "-0.0000015");
    assert_eq!(text_of(0.1 + 0.2), "0.30000000000000004");
    assert_eq!(text_of(5e-324), format!("0.{:0>324}", 5));
    assert_eq!(text_of(2.5e-7f32), "0.00000025");
    assert_eq!(text_of(1.0f32 / 3.0), "0.33333334");
}

#[test]
fn a_reader_takes_exponents_and_any_length() {
    for (text, value) in [
        ("1.5e-9", 1.5e-9),
        ("1,5E+3", 1500.0),
        ("+.5", 0.5),
        ("7", 7.0),
    ] {
        assert_eq!(read(text), Ok(value));
    }
    // Only the last digit shows that this is above the tie between two doubles.
    let long = format!("9007199254740993.{:0>5000}", 1);
    assert_eq!(read(&long), Ok(9_007_199_254_740_994.0));
    assert_eq!(read("-INF"), Ok(f32::NEG_INFINITY));
    for refused in ["", ".", "1e", "1e39", "1.5 ", "1,5,", "é"] {
        let error = read::<f32>(refused).unwrap_err();
        assert_eq!(error.kind(), &ErrorKind::BadFloat(refused.into()));
    }
}

#[cfg(feature = "pmix")]
#[test]
fn they_arrive_wherever_they_stand() {
    type Interval = Range<f64>;
    type Reading = Inner<f64>;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Inner<T: Default + PartialEq>(#[dss(none = T::default())] Option<T>);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(exact)]
    struct Outer {
        inner: Reading,
        root: Interval,
        #[dss(into = f64, try_from = f64)]
        length: Metres,
    }

    #[derive(Clone, Debug, PartialEq)]
    struct Metres(f64);

    impl From<Metres> for f64 {
        fn from(length: Metres) -> Self {
            length.0
        }
    }

    impl From<f64> for Metres {
        fn from(length: f64) -> Self {
            Self(length)
        }
    }

    survives(&(
        1e-9,
        2.5e-7f32,
        std::f64::consts::PI,
        f64::MIN_POSITIVE,
        f32::MAX,
    ));
    survives(&Outer {
        inner: Inner(Some(1e-9)),
        root: 1e-9..2e-9,
        length: Metres(1e-9),
    });
    survives_in(Pmix, &pmix::Value::from(1e-9));
}

#[cfg(feature = "dynamic")]
#[test]
fn a_dynamic_float_shows_the_digits_of_its_own_width() {
    let bytes = to_vec(&(1.0f32 / 3.0, 1e-9, 1.5)).unwrap();
    let node = Type::of::<(f32, f64, f64)>()
        .unpack(&mut Reader::plain(&bytes))
        .unwrap();
    assert_eq!(
        node.to_string(),
        "record\n  0: 0.33333334\n  1: 0.000000001\n  2: 1.500000"
    );

    // By way of a double, this text is rounded to the neighbouring float.
    let (text, mut buffer) = (Value::Text("7.038531e-26".into()), Buffer::plain());
    Type::of::<f32>()
        .pack(&mut buffer, &Value::List(vec![text.into()]))
        .unwrap();
    assert_eq!(buffer.unpack(), Ok(7.038531e-26f32));
}

#[test]
fn a_negative_zero_is_not_left_out_as_a_default() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Optional {
        on: bool,
        #[dss(when = *on)]
        text: f64,
        #[dss(when = *on, exact)]
        bits: [f32; 2],
    }

    let off = |text, bit| Optional {
        on: false,
        text,
        bits: [0.0, bit],
    };
    survives_every_store(&off(0.0, 0.0));
    for dropped in [off(-0.0, 0.0), off(0.0, -0.0)] {
        assert_eq!(pack_error(&dropped).kind(), &ErrorKind::WouldDrop);
    }
}

#[test]
fn keys_differ_unless_only_the_payload_of_a_nan_does() {
    #[derive(Debug, Pack, Unpack)]
    struct Level(f64);

    impl Ord for Level {
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            self.0.total_cmp(&other.0)
        }
    }

    impl PartialOrd for Level {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            Some(self.cmp(other))
        }
    }

    impl PartialEq for Level {
        fn eq(&self, other: &Self) -> bool {
            self.cmp(other).is_eq()
        }
    }

    impl Eq for Level {}

    survives(&BTreeSet::from([-1e-9, 1e-9, 2e-9].map(Level)));
    let nans = [0, 1].map(|payload| Level(f64::from_bits(f64::NAN.to_bits() | payload)));
    assert_eq!(
        pack_error(&BTreeSet::from(nans)).kind(),
        &ErrorKind::DuplicateKey
    );
}

#[test]
fn an_exact_float_takes_a_float_or_its_bits_for_none() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(exact, framing = bare)]
    struct Loads {
        #[dss(none = -1.0)]
        float: Option<f32>,
        #[dss(none = !0)]
        bits: Option<f32>,
        #[dss(none = [0.0; 2])]
        array: Option<[f32; 2]>,
    }

    let none = Loads {
        float: None,
        bits: None,
        array: None,
    };
    packs_to(Opal, &none, "bf800000 ffffffff 00000000 00000000");
    survives(&none);
    survives(&Loads {
        float: Some(1e-9),
        bits: Some(-1.0),
        array: Some([0.0, 1e-9]),
    });
    assert_eq!(
        pack_error(&Loads {
            float: Some(-1.0),
            ..none
        })
        .kind(),
        &ErrorKind::Reserved
    );
}
