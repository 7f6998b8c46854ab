//! Vector kernels, which take long runs, against scalar code: one value at a time, and a model.

#![no_main]

use std::fmt::Debug;

use fuzz_checks::seeds;
use opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_dss::{
    Buffer, Dialect, ErrorKind, Mode, Opal, Pack, Pmix, Reader, Text, Timeval, UnpackOwned,
};

libfuzzer_sys::fuzz_target!(
    init: {
        let vectors = seeds::vectors().into_iter().filter(|vector| vector.bytes.len() > 32);
        seeds::write(vectors.enumerate().map(|(index, vector)| [vec![index as u8, 0], vector.bytes].concat()));
    },
    |input: &[u8]| {
        if let [choice, skew, bytes @ ..] = input {
            CHECKS[usize::from(*choice) % CHECKS.len()](bytes, usize::from(skew % 32));
        }
    }
);

macro_rules! integers {
    ($int:ty, $on_pmix:expr) => {
        |bytes, skew| {
            let (words, _) = bytes.as_chunks();
            let values: Vec<$int> = words
                .iter()
                .map(|word| <$int>::from_be_bytes(*word))
                .collect();
            check_run(Opal, &values, words.as_flattened(), skew);
            let varints: Vec<u8> = values.iter().flat_map(|&value| $on_pmix(value)).collect();
            check_run(Pmix, &values, &varints, skew);
            check_raw::<$int, _>(Pmix, bytes, skew);
        }
    };
}

/// Each takes the bytes, and how far to move them from where a buffer starts.
const CHECKS: &[fn(&[u8], usize)] = &[
    integers!(u8, |value| [value]),
    integers!(i8, |value| [value as u8]),
    integers!(u16, |value| varint(u64::from(value))),
    integers!(u32, |value| varint(u64::from(value))),
    integers!(u64, varint),
    integers!(i16, |value| zigzag(i64::from(value))),
    integers!(i32, |value| zigzag(i64::from(value))),
    integers!(i64, zigzag),
    |bytes, skew| check_raw::<bool, _>(Pmix, bytes, skew),
    |bytes, skew| check_raw::<Timeval, _>(Opal, bytes, skew),
    |bytes, skew| check_raw::<Text, _>(Pmix, bytes, skew),
    names,
    inner_nul,
];

/// Seven bits a byte, but eight in the ninth.
fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 && bytes.len() < 8 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn zigzag(number: i64) -> Vec<u8> {
    varint(((number << 1) ^ (number >> 63)) as u64)
}

/// `skew` bytes, and then a plain call of this count and these contents.
fn call<D: Dialect>(skew: usize, count: usize, contents: &[u8]) -> Vec<u8> {
    let count = match D::NAME {
        "opal" => (count as u32).to_be_bytes().to_vec(),
        _ => zigzag(count as i64),
    };
    [&vec![0; skew], &count, contents].concat()
}

fn check_run<T, D: Dialect>(dialect: D, values: &[T], contents: &[u8], skew: usize)
where
    T: Pack<D> + UnpackOwned<D> + Clone + Debug + Default + PartialEq,
{
    let expected = call::<D>(skew, values.len(), contents);
    let mut buffer = Buffer::from_bytes(dialect, Mode::Plain, vec![0; skew]);
    buffer.pack_slice(values).unwrap();
    assert_eq!(buffer.as_bytes(), expected);

    let reader = Reader::new(dialect, Mode::Plain, &expected[skew..]);
    assert_eq!(reader.clone().unpack_vec::<T>().unwrap(), values);
    let mut storage = vec![T::default(); values.len()];
    assert_eq!(reader.clone().unpack_into(&mut storage), Ok(values.len()));
    assert_eq!(storage, values);
}

/// A run reads as many values as single calls do, and the same ones, and then fails as they do.
fn check_raw<T, D: Dialect>(dialect: D, bytes: &[u8], skew: usize)
where
    T: Pack<D> + UnpackOwned<D> + Debug + PartialEq,
{
    let (mut singles, mut rest) = (Vec::<T>::new(), &bytes[..bytes.len().min(1024)]);
    let bytes = rest;
    loop {
        let one = call::<D>(0, 1, rest);
        let mut reader = Reader::new(dialect, Mode::Plain, &one);
        let Ok(value) = reader.unpack() else { break };
        singles.push(value);
        rest = &rest[rest.len() - reader.remaining().len()..];
    }

    let run = call::<D>(skew, singles.len(), bytes);
    let mut reader = Reader::new(dialect, Mode::Plain, &run[skew..]);
    assert_eq!(reader.unpack_vec::<T>().unwrap(), singles);
    assert_eq!(reader.remaining(), rest);

    let too_long = call::<D>(skew, singles.len() + 1, bytes);
    let mut reader = Reader::new(dialect, Mode::Plain, &too_long[skew..]);
    reader.unpack_vec::<T>().unwrap_err();
}

/// Names go by column.
fn names(bytes: &[u8], skew: usize) {
    let (words, _) = bytes[..bytes.len() / 8 * 8].as_chunks();
    let (jobs, ranks) = words.split_at(words.len() / 2);
    let name = |(job, rank): (&[u8; 4], &[u8; 4])| {
        ProcessName::new(
            JobId(u32::from_be_bytes(*job)),
            Vpid(u32::from_be_bytes(*rank)),
        )
    };
    let names: Vec<_> = jobs.iter().zip(ranks).map(name).collect();
    check_run(Opal, &names, words.as_flattened(), skew);
}

/// The search for a NUL takes a word at a time.
fn inner_nul(bytes: &[u8], skew: usize) {
    let text = bytes.get(skew..).unwrap_or_default();
    let packed = Buffer::plain().pack(&Text::from(text));
    let expected = text.contains(&0).then_some(ErrorKind::InnerNul);
    assert_eq!(packed.err().map(|error| error.kind().clone()), expected);

    let len = (text.len() as u32 + 1).to_be_bytes();
    let wire = call::<Opal>(0, 1, &[&len, text, &[0]].concat());
    let read = Reader::plain(&wire).unpack::<Text>();
    assert_eq!(read.err().map(|error| error.kind().clone()), expected);
}
