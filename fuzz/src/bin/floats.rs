//! The text of floats against the standard library's formatting and parsing.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use opal_dss::{Buffer, Pack, Reader, UnpackOwned};
use opal_dss_fuzz::seed;

libfuzzer_sys::fuzz_target!(init: seed(seeds()), |input: &[u8]| {
    if let [choice, bytes @ ..] = input {
        CHECKS[usize::from(*choice) % CHECKS.len()](bytes);
    }
});

const CHECKS: [fn(&[u8]); 6] = [
    check_reading::<f32>,
    check_reading::<f64>,
    |bytes| check_writing(f32::from_bits(word(bytes) as u32)),
    |bytes| check_writing(f64::from_bits(word(bytes))),
    |bytes| check_near_a_tie(word(bytes) >> (bytes.len() % 64)),
    |bytes| check_halfway(word(bytes) >> (bytes.len() % 64)),
];

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let values = [
        0.0,
        -1.5,
        1e-6,
        123456.789,
        1e15,
        1e38,
        f64::MIN,
        f64::INFINITY,
        f64::NAN,
    ];
    let texts = values.map(|value| format!("{value:.6}").to_lowercase());
    texts.into_iter().flat_map(|text| {
        (0..CHECKS.len() as u8).map(move |choice| [&[choice], text.as_bytes()].concat())
    })
}

fn word(bytes: &[u8]) -> u64 {
    bytes.first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// Checks values near a rounding tie at the sixth decimal, which random bits seldom hit.
fn check_near_a_tie(number: u64) {
    let tie = (number as f64 + 0.5) / 1e6;
    for value in [tie.next_down(), tie, tie.next_up(), number as f64 / 128.0] {
        check_in_both_widths(value);
    }
}

/// Checks a value halfway between two `f32`s, which random bits seldom hit.
fn check_halfway(millionths: u64) {
    let float = (millionths as f64 / 1e6) as f32;
    check_in_both_widths(f64::from(float).midpoint(float.next_up().into()));
}

fn check_in_both_widths(value: f64) {
    check_writing(value);
    check_writing(-value as f32);
    check_reading::<f32>(format!("{value:.6}").as_bytes());
}

trait Float: Pack + UnpackOwned + FromStr + Into<f64> + Copy + Debug + Display {}

impl Float for f32 {}

impl Float for f64 {}

fn check_writing<T: Float>(value: T) {
    let wide: f64 = value.into();
    let six = match (wide.is_nan(), wide.is_sign_negative()) {
        (true, true) => "-nan".into(),
        (true, false) => "nan".into(),
        (false, _) => format!("{wide:.6}"),
    };
    let mut buffer = Buffer::plain();
    buffer.pack(&value).unwrap();
    let text = buffer.unpack::<&str>().unwrap();
    let holds = |text: &str| parse::<T>(text.as_bytes()).map(bits) == Some(bits(value));
    if wide.is_nan() || holds(&six) {
        assert_eq!(text, six, "{value:?}");
    } else {
        // Two shortest texts can be equally near the number.
        assert!(
            holds(text) && text.len() == value.to_string().len(),
            "{value:?} is {text}"
        );
    }
    check_reading::<T>(text.as_bytes());
    check_reading::<T>(six.as_bytes());
}

fn bits(value: impl Float) -> u64 {
    value.into().to_bits()
}

fn check_reading<T: Float>(text: &[u8]) {
    let len = (text.len() as u32 + 1).to_be_bytes();
    let expected = parse::<T>(text);
    // The fast reader looks past the text, so it is tried with and without bytes there.
    for after in [&[][..], b"0123456789.01234"] {
        let bytes = [&[0, 0, 0, 1], &len, text, &[0], after].concat();
        let found = Reader::plain(&bytes).unpack::<T>().ok();
        let text = text.escape_ascii();
        assert_eq!(found.map(bits), expected.map(bits), "{text}: {found:?}");
    }
}

/// The reference parser. A comma is a dot, and only a word stands for infinity.
fn parse<T: Float>(text: &[u8]) -> Option<T> {
    let text = str::from_utf8(text).ok()?.replace(',', ".");
    let value: T = text.parse().ok()?;
    (!value.into().is_infinite() || text.to_lowercase().contains("inf")).then_some(value)
}
