//! Vector kernels, which take long runs, against scalar code: one value at a time, and a model.
//!
//! The kernels are vector code only in an optimised build with no debug assertions, which
//! `.ci/fuzz` makes for this target.

#![no_main]

use std::fmt::Debug;

use opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_dss::{
    Buffer, Dialect, Error, ErrorKind, Mode, Opal, Pack, Pmix, Reader, Text, Timeval, UnpackOwned,
};
use opal_dss_fuzz::seed;

libfuzzer_sys::fuzz_target!(init: seed(seeds()), |input: &[u8]| {
    if let [choice, skew, bytes @ ..] = input {
        let checks = CHECKS.as_flattened();
        checks[usize::from(*choice) % checks.len()](bytes, usize::from(skew % 64));
    }
});

/// Takes the bytes, and an offset that shifts them from the start of their buffer.
type Check = fn(&[u8], usize);

/// A run of integers in each dialect, and any bytes as a run of them in PMIx.
macro_rules! integers {
    ($int:ty, $put_in_pmix:expr) => {
        [
            |bytes, skew| {
                let (words, _) = bytes.as_chunks();
                let values = Vec::from_iter(words.iter().copied().map(<$int>::from_be_bytes));
                check_run(Opal, &values, words.as_flattened(), skew);
            },
            |bytes, skew| {
                let (words, _) = bytes.as_chunks();
                let values = Vec::from_iter(words.iter().copied().map(<$int>::from_be_bytes));
                let mut contents = Vec::new();
                for &value in &values {
                    $put_in_pmix(&mut contents, value.into());
                }
                check_run(Pmix, &values, &contents, skew);
            },
            |bytes, skew| check_raw::<$int, _>(Pmix, bytes, skew),
        ]
    };
}

const CHECKS: &[[Check; 3]] = &[
    integers!(u8, Vec::<u8>::push),
    integers!(i8, |out: &mut Vec<u8>, value: i8| out.push(value as u8)),
    integers!(u16, put_varint),
    integers!(u32, put_varint),
    integers!(u64, put_varint),
    integers!(i16, put_zigzag),
    integers!(i32, put_zigzag),
    integers!(i64, put_zigzag),
    [
        |bytes, skew| check_raw::<bool, _>(Pmix, bytes, skew),
        |bytes, skew| check_raw::<Timeval, _>(Opal, bytes, skew),
        |bytes, skew| check_raw::<Text, _>(Pmix, bytes, skew),
    ],
    [names, inner_nul_in_packing, inner_nul_in_unpacking],
];

/// For each check, runs of small and of large numbers that are long enough for the widest kernel.
fn seeds() -> impl Iterator<Item = Vec<u8>> {
    (0..CHECKS.as_flattened().len() as u8).flat_map(|choice| {
        [0x01, 0x7f, 0xff].map(|mask| {
            let bytes = (0..600u32).map(|index| (index * 37) as u8 & mask);
            [choice, 0].into_iter().chain(bytes).collect()
        })
    })
}

/// Writes a varint: seven bits a byte, but eight in the ninth.
fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    let ninth = out.len() + 8;
    while number >= 0x80 && out.len() < ninth {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn put_zigzag(out: &mut Vec<u8>, number: i64) {
    put_varint(out, ((number << 1) ^ (number >> 63)) as u64);
}

/// `skew` bytes, and then a plain call of this count and these contents.
fn call<D: Dialect>(skew: usize, count: usize, contents: &[u8]) -> Vec<u8> {
    let mut call = vec![0; skew];
    match D::NAME {
        "opal" => call.extend((count as u32).to_be_bytes()),
        _ => put_zigzag(&mut call, count as i64),
    }
    call.extend(contents);
    call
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
    assert_eq!(reader.clone().unpack_slice::<T>().unwrap(), values);
    let mut storage = vec![T::default(); values.len()];
    assert_eq!(
        reader.clone().unpack_slice_into(&mut storage),
        Ok(values.len())
    );
    assert_eq!(storage, values);
}

/// A run reads as many values as single calls do, and the same ones, and then fails as they do.
fn check_raw<T, D: Dialect>(dialect: D, bytes: &[u8], skew: usize)
where
    T: Pack<D> + UnpackOwned<D> + Debug + PartialEq,
{
    // Each single call is made in place, by writing its count over bytes that have been read.
    let count = call::<D>(0, 1, &[]);
    let (mut wire, mut position) = ([&count, bytes].concat(), 0);
    let mut singles = Vec::<T>::new();
    loop {
        wire[position..][..count.len()].copy_from_slice(&count);
        let mut reader = Reader::new(dialect, Mode::Plain, &wire[position..]);
        let Ok(value) = reader.unpack() else { break };
        singles.push(value);
        position += reader.position() - count.len();
    }

    let run = call::<D>(skew, singles.len(), bytes);
    let mut reader = Reader::new(dialect, Mode::Plain, &run[skew..]);
    assert_eq!(reader.unpack_slice::<T>().unwrap(), singles);
    assert_eq!(reader.remaining(), &bytes[position..]);

    let too_long = call::<D>(skew, singles.len() + 1, bytes);
    let mut reader = Reader::new(dialect, Mode::Plain, &too_long[skew..]);
    reader.unpack_slice::<T>().unwrap_err();
}

/// A run of process names is sent as two columns: all job ids, and then all ranks.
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

/// The search for a NUL takes a block at a time.
fn inner_nul_in_packing(bytes: &[u8], skew: usize) {
    let text = bytes.get(skew..).unwrap_or_default();
    assert_finds_nul(text, Buffer::plain().pack(&Text::from(text)).err());
}

fn inner_nul_in_unpacking(text: &[u8], skew: usize) {
    let len = (text.len() as u32 + 1).to_be_bytes();
    let wire = call::<Opal>(skew, 1, &[&len, text, &[0]].concat());
    assert_finds_nul(text, Reader::plain(&wire[skew..]).unpack::<Text>().err());
}

fn assert_finds_nul(text: &[u8], error: Option<Error>) {
    let expected = text.contains(&0).then_some(&ErrorKind::InnerNul);
    assert_eq!(error.as_ref().map(Error::kind), expected);
}
