//! A field that is sent through serde: as raw bytes, and as random values.

#![no_main]

use std::collections::BTreeMap;

use arbitrary::{Arbitrary, Unstructured};
use opal_dss::dynamic::Type;
use opal_dss::{Dialect, ErrorKind, Format, Limits, Mode, Opal, Pack, Pmix, Reader, Unpack};
use serde::{Deserialize, Serialize};

#[derive(Debug, Arbitrary, Pack, Unpack)]
struct Message {
    #[dss(serde)]
    body: Model,
    after: u8,
}

/// Every part of serde's data model.
#[derive(Debug, Arbitrary, Serialize, Deserialize)]
enum Model {
    Unit,
    Signed(i8, i16, i32, i64, i128),
    Unsigned(u8, u16, u32, u64, u128),
    Others {
        flag: bool,
        letter: char,
        single: f32,
        double: f64,
        nothing: (),
        marker: Marker,
    },
    Text(String),
    Bytes(std::ffi::CString),
    Optional(Option<Box<Model>>),
    List(Vec<Model>),
    Units(Vec<()>),
    Map(BTreeMap<u8, Model>),
    Record(Record),
}

#[derive(Debug, Arbitrary, Serialize, Deserialize)]
struct Marker;

#[derive(Debug, Arbitrary, Serialize, Deserialize)]
struct Record {
    pair: Pair,
    array: [u16; 3],
}

#[derive(Debug, Arbitrary, Serialize, Deserialize)]
struct Pair(u8, Box<Model>);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choices, bytes @ ..] = input else { return };
    let mode = [Mode::Plain, Mode::Described][usize::from(choices & 1)];
    match choices >> 1 & 3 {
        0 => raw_bytes(Opal, mode, bytes),
        1 => raw_bytes(Pmix, mode, bytes),
        2 => random_value(Opal, mode, bytes),
        _ => random_value(Pmix, mode, bytes),
    }
});

fn raw_bytes<D: Dialect>(dialect: D, mode: Mode, bytes: &[u8]) {
    let mut limits = Limits::default();
    limits.elements = bytes.len() + 64;
    let mut reader = Reader::new(dialect, mode, bytes).with_limits(limits);
    let dynamic = Type::of::<Message>().unpack(&mut reader.clone());
    match reader.unpack::<Message>() {
        Ok(message) => {
            assert_eq!(dynamic.unwrap().range(), 0..reader.position());
            arrives(Format::new(dialect, mode), &message);
        }
        Err(error) => {
            assert!(
                dynamic.is_err() && reader.position() == 0 && error.offset() <= Some(bytes.len()),
                "{error}"
            );
        }
    }
}

fn random_value<D: Dialect>(dialect: D, mode: Mode, bytes: &[u8]) {
    if let Ok(message) = Message::arbitrary_take_rest(Unstructured::new(bytes)) {
        arrives(Format::new(dialect, mode), &message);
    }
}

fn arrives<D: Dialect>(format: Format<D>, sent: &Message) {
    let bytes = match format.to_vec(sent) {
        Ok(bytes) => bytes,
        Err(error) => {
            let is_due = matches!(
                error.kind(),
                ErrorKind::InnerNul | ErrorKind::LimitExceeded { .. }
            );
            return assert!(is_due, "{error}: {sent:?}");
        }
    };
    // The values are compared as text, so that NaN equals itself. Packing again compares its bits.
    let arrived: Message = format.from_slice(&bytes).unwrap();
    assert_eq!(format!("{arrived:?}"), format!("{sent:?}"));
    let mut slice = vec![0; bytes.len()];
    assert_eq!(format.to_slice(&arrived, &mut slice), Ok(bytes.len()));
    assert_eq!(slice, bytes);
}
