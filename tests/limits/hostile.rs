//! Inputs made to cost as much memory as they can.

use std::collections::{BTreeMap, HashSet};

use opal_dss::dynamic::Type;
use opal_dss::opal::{self, Attributes};
use opal_dss::{
    Buffer, Bytes, Dialect, Limit, Mode, Opal, Pack, Pmix, Reader, Text, TextList, Unpack,
    UnpackOwned, pmix,
};

use crate::limits::meter::measure;
use crate::limits::support::*;

/// Room for an error and its path, and nothing more.
const AN_ERROR: usize = 512;

const COUNT: usize = 10_000;

/// Reads the bytes both ways within the promised memory, and tells whether the typed way succeeded.
#[track_caller]
fn stays_in_bounds<T: Pack<D> + UnpackOwned<D>, D: Dialect>(
    dialect: D,
    wire: &[u8],
) -> Result<(), opal_dss::Error> {
    let reader = || Reader::new(dialect, Mode::Plain, wire);
    let (outcome, typed) = measure(|| reader().unpack::<T>().map(drop));
    let (_, dynamic) = measure(|| Type::of::<T>().unpack(&mut reader()).is_ok());
    let allowed = 256 * wire.len() + (1 << 20);
    assert!(
        typed.peak <= allowed && dynamic.peak <= allowed,
        "{allowed} allowed: {typed:?}, {dynamic:?}"
    );
    outcome
}

/// The same, for the bytes of `value` read as a `T`.
#[track_caller]
fn read_as<T: Pack<Pmix> + UnpackOwned<Pmix>>(value: &impl Pack<Pmix>) -> Option<Limit> {
    stopped_by(stays_in_bounds::<T, _>(
        Pmix,
        &packed(Pmix, Mode::Plain, value),
    ))
}

#[test]
fn the_smallest_built_in_values_are_read_within_the_bound() {
    let values = pmix::Value::from(vec![pmix::Value::Undef; COUNT]);
    let infos = pmix::Value::from(vec![pmix::Info::new("", pmix::Value::Undef); COUNT]);
    let boxes = pmix::Value::from(vec![
        pmix::Value::from(Buffer::new(Pmix, Mode::Plain));
        COUNT
    ]);
    let apps = pmix::Value::from(vec![pmix::App::default(); COUNT]);
    for value in [values, infos, boxes, apps] {
        assert_eq!(read_as::<pmix::Value>(&value), None);
    }
    let pointer = opal::Attribute::new(
        opal::AttributeKey(1),
        opal::AttributeData::Ptr,
        Default::default(),
    );
    let mut job = job(0, false);
    job.attributes.extend(vec![pointer; COUNT]);
    job.info_cache = vec![opal::Value::new(Text::NULL, opal::ValueData::Ptr); COUNT];
    assert_eq!(
        stays_in_bounds::<opal::Job, _>(Opal, &packed(Opal, Mode::Plain, &job)),
        Ok(())
    );
}

#[test]
fn types_far_larger_in_memory_than_on_the_wire_hit_the_limit() {
    #[derive(Pack, Unpack)]
    #[dss(framing = bare)]
    struct Padded {
        byte: u8,
        #[dss(skip, default = [0; 4096])]
        _scratch: [u8; 4096],
    }

    #[derive(Pack, Unpack)]
    #[dss(framing = bare)]
    struct Bare<T>(T, ());

    let bytes: Vec<_> = (0..COUNT).map(|_| Bare(0u8, ())).collect();
    assert_eq!(read_as::<Vec<Padded>>(&bytes), Some(Limit::Expansion));
    assert_eq!(read_as::<Vec<Box<Padded>>>(&bytes), Some(Limit::Expansion));
    assert_eq!(
        read_as::<Vec<Bare<Option<[u64; 512]>>>>(&bytes),
        Some(Limit::Expansion)
    );
}

#[test]
fn small_maps_and_sets_are_charged_for_their_tables() {
    let maps = vec![BTreeMap::from([(0u8, None::<u8>)]); COUNT];
    assert_eq!(read_as::<Vec<BTreeMap<u8, Option<u8>>>>(&maps), None);
    assert_eq!(
        read_as::<Vec<BTreeMap<u8, Option<[u64; 32]>>>>(&maps),
        Some(Limit::Expansion)
    );
    assert_eq!(
        read_as::<HashSet<u32>>(&(0..COUNT as u32).collect::<Vec<_>>()),
        None
    );
}

#[test]
fn lists_inside_lists_cannot_each_claim_the_same_bytes() {
    // Each level is a data array that claims 32,768 values, of which the first is another.
    let wire = [
        &[2][..],
        &[39, 21, 0x80, 0x80, 0x02].repeat(60),
        &[0; 32_768],
    ]
    .concat();
    assert_eq!(
        stopped_by(stays_in_bounds::<pmix::Value, _>(Pmix, &wire)),
        Some(Limit::Expansion)
    );
}

#[test]
fn a_first_column_does_not_buy_room_for_the_others() {
    #[derive(Pack, Unpack)]
    #[dss(id = 150, columns)]
    struct Wide(u8, u8, u8, u8, u8, u8, u8, u8);

    let mut buffer = Buffer::plain();
    buffer.pack_slice(&[0u8; COUNT]).unwrap();
    assert!(stays_in_bounds::<Wide, _>(Opal, buffer.as_bytes()).is_err());
}

fn allocates_only_its_error<T: Pack<Opal> + UnpackOwned>(wire: &[u8]) {
    let (refused, typed) = measure(|| Reader::plain(wire).unpack::<T>().is_err());
    assert!(
        refused && typed.peak <= AN_ERROR,
        "{}: {typed:?}",
        std::any::type_name::<T>()
    );
    let (refused, dynamic) = measure(|| Type::of::<T>().unpack(&mut Reader::plain(wire)).is_err());
    assert!(
        refused && dynamic.peak <= 4096,
        "{}: {dynamic:?}",
        std::any::type_name::<T>()
    );
}

#[test]
fn a_bad_length_is_refused_before_anything_is_allocated_for_it() {
    let (one, filler) = ([0, 0, 0, 1], [b'a'; 65_536]);
    for length in [u32::MAX, 0x7fff_ffff, 65_537, 65_536] {
        let string = [&one[..], &length.to_be_bytes(), &filler].concat();
        allocates_only_its_error::<String>(&string);
        allocates_only_its_error::<Text>(&string);
        allocates_only_its_error::<TextList>(&[&one[..], &one, &string].concat());
        allocates_only_its_error::<Attributes>(
            &[&one[..], &one, &one, &[0, 1, 3], &string[4..]].concat(),
        );
    }
    for length in [u32::MAX, 0x7fff_ffff] {
        let length = length.to_be_bytes();
        allocates_only_its_error::<Bytes>(&[one, length].concat());
        allocates_only_its_error::<Vec<u64>>(&[one, length, length].concat());
        allocates_only_its_error::<TextList>(&[one, length, length].concat());
        allocates_only_its_error::<Attributes>(&[one, length].concat());
    }
}

#[test]
fn a_stream_takes_memory_as_bytes_arrive() {
    let (result, usage) =
        measure(|| Buffer::plain().read_from(&b"\xff\xff\xff\xffonly this"[..], usize::MAX));
    assert!(result.is_err() && usage.peak <= AN_ERROR, "{usage:?}");
}
