//! `%f` text against the standard library's formatting and parsing.

#![no_main]

use std::fmt::Debug;
use std::str::FromStr;

use fuzz_checks::seeds;
use opal_dss::{Buffer, Mode, Pack, Reader, Text, UnpackOwned};

libfuzzer_sys::fuzz_target!(
    init: {
        let floats = seeds::vectors().into_iter().filter(|vector| {
            let is_float = matches!(vector.type_name.as_str(), "float" | "double");
            is_float && (vector.dialect, vector.mode) == ("opal", Mode::Plain)
        });
        let texts = floats.flat_map(|vector| Reader::plain(&vector.bytes).unpack_vec::<Text>().unwrap());
        seeds::write(texts.map(|text| text.as_bytes().to_vec()));
    },
    |input: &[u8]| {
        check_reading::<f32>(input);
        check_reading::<f64>(input);
        if let Some(&bits) = input.first_chunk() {
            let (bits, shift) = (u64::from_le_bytes(bits), input.len() % 64);
            check_writing(f64::from_bits(bits));
            check_writing(f32::from_bits(bits as u32));
            // Few bit patterns are near a tie at the sixth decimal, or halfway between two floats.
            let tie = ((bits >> shift) as f64 + 0.5) / 1e6;
            let float = ((bits >> shift) as f64 / 1e6) as f32;
            let halfway = f64::from(float).midpoint(float.next_up().into());
            for value in [tie.next_down(), tie, tie.next_up(), (bits >> shift) as f64 / 128.0, halfway] {
                check_writing(value);
                check_writing(-value as f32);
                check_reading::<f32>(format!("{value:.6}").as_bytes());
            }
        }
    }
);

trait Float: Pack + UnpackOwned + FromStr + Into<f64> + Copy + Debug {}

impl Float for f32 {}

impl Float for f64 {}

fn check_writing<T: Float>(value: T) {
    let wide: f64 = value.into();
    let expected = match (wide.is_nan(), wide.is_sign_negative()) {
        (true, true) => "-nan".into(),
        (true, false) => "nan".into(),
        (false, _) => format!("{wide:.6}"),
    };
    let mut buffer = Buffer::plain();
    buffer.pack(&value).unwrap();
    assert_eq!(buffer.unpack::<&str>().unwrap(), expected, "{value:?}");
    check_reading::<T>(expected.as_bytes());
}

fn check_reading<T: Float>(text: &[u8]) {
    let len = (text.len() as u32 + 1).to_be_bytes();
    let expected = parse::<T>(text);
    // The fast reader looks past the text, so it is tried with and without bytes there.
    for after in [&[][..], b"0123456789.01234"] {
        let bytes = [&[0, 0, 0, 1], &len, text, &[0], after].concat();
        let found = Reader::plain(&bytes).unpack::<T>().ok();
        // Text longer than any that `%f` writes may be refused.
        if found.is_some() || text.len() <= format!("{:.6}", f64::MIN).len() - 2 {
            let bits = |value: T| value.into().to_bits();
            let text = text.escape_ascii();
            assert_eq!(found.map(bits), expected.map(bits), "{text}: {found:?}");
        }
    }
}

/// A sign; then `inf`, `nan`, or digits with at most one dot or comma between them.
fn parse<T: Float>(text: &[u8]) -> Option<T> {
    let text = str::from_utf8(text).ok()?.replace(',', ".");
    let value: T = text.parse().ok()?;
    let unsigned = text.strip_prefix('-').unwrap_or(&text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_number = unsigned.split('.').all(is_digits) && value.into().is_finite();
    (is_number || unsigned == "inf" || unsigned == "nan").then_some(value)
}
