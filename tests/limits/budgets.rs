//! Each limit stops each entry point, and the defaults stop no real job.

use std::collections::HashSet;

use opal_dss::dynamic::Type;
use opal_dss::opal::{Job, JobView};
use opal_dss::pmix::{DataArray, Pointer};
use opal_dss::{
    Buffer, Bytes, Dialect, Error, ErrorKind, Limit, Limits, Mode, Opal, Pack, Pmix, Reader, Text,
    TextList, Unpack, UnpackOwned,
};

use crate::limits::meter::{measure, with_ceiling};
use crate::limits::support::*;

#[derive(Clone, Default, Pack, Unpack)]
#[dss(id = 150)]
struct Sample {
    rows: Vec<Vec<Option<Box<[u64; 4]>>>>,
}

/// What stops each way to read one call of `Sample`.
fn at_every_entry<D: Dialect>(
    dialect: D,
    mode: Mode,
    wire: &[u8],
    limits: Limits,
) -> Vec<Option<Limit>> {
    let reader = || Reader::new(dialect, mode, wire).with_limits(limits);
    let buffer = || Buffer::from_bytes(dialect, mode, wire.to_vec()).with_limits(limits);
    let mut streamed = Buffer::new(dialect, mode).with_limits(limits);
    let framed = [&(wire.len() as u32).to_be_bytes(), wire].concat();
    assert!(streamed.read_from(&framed[..], wire.len()).unwrap());
    let outer = packed(dialect, mode, &buffer());
    let mut nested: Buffer<D> = Buffer::from_bytes(dialect, mode, outer)
        .with_limits(limits)
        .unpack()
        .unwrap();
    vec![
        stopped_by(reader().unpack::<Sample>()),
        stopped_by(reader().unpack_last::<Sample>()),
        stopped_by(reader().unpack_slice::<Sample>()),
        stopped_by(reader().unpack_slice_view::<Sample>()),
        stopped_by(reader().unpack_slice_extend::<Sample>(&mut Vec::new())),
        stopped_by(reader().unpack_slice_into(&mut [Sample::default()])),
        stopped_by(buffer().unpack::<Sample>()),
        stopped_by(buffer().unpack_slice::<Sample>()),
        stopped_by(buffer().unpack_slice_extend::<Sample>(&mut Vec::new())),
        stopped_by(buffer().unpack_slice_into(&mut [Sample::default()])),
        stopped_by(buffer().read(Reader::unpack::<Sample>)),
        stopped_by(streamed.unpack::<Sample>()),
        stopped_by(nested.unpack::<Sample>()),
        stopped_by(Type::of::<Sample>().unpack(&mut buffer().reader())),
    ]
}

fn each_limit_stops_reading<D: Dialect>(dialect: D, mode: Mode) {
    // Without the 1 MiB that every input earns, no expansion would be too small.
    let boxes_past_a_mib = (1 << 20) / size_of::<Box<u8>>() + 10_000;
    let large = packed(
        dialect,
        mode,
        &Sample {
            rows: vec![vec![None; boxes_past_a_mib]],
        },
    );
    let small = packed(
        dialect,
        mode,
        &Sample {
            rows: vec![vec![Some(Box::new([0; 4])); 10]],
        },
    );
    for (wire, limits, expected) in [
        (&small, Limits::default(), None),
        (
            &small,
            limits(|limits| limits.depth = 2),
            Some(Limit::Depth),
        ),
        (
            &small,
            limits(|limits| limits.elements = 10),
            Some(Limit::Elements),
        ),
        (
            &small,
            limits(|limits| limits.heap = 300),
            Some(Limit::Heap),
        ),
        (
            &large,
            limits(|limits| limits.expansion = 0),
            Some(Limit::Expansion),
        ),
    ] {
        let found = at_every_entry(dialect, mode, wire, limits);
        assert!(
            found.iter().all(|limit| *limit == expected),
            "{dialect:?}, {mode}, {expected:?}: {found:?}"
        );
    }
}

fn depth_stops_packing<D: Dialect>(dialect: D, mode: Mode) {
    let (sample, ty) = (
        Sample {
            rows: vec![vec![Some(Box::new([0; 4]))]],
        },
        Type::of::<Sample>(),
    );
    let call = ty
        .unpack(&mut Reader::new(
            dialect,
            mode,
            &packed(dialect, mode, &sample),
        ))
        .unwrap();
    for (depth, expected) in [(2, Some(Limit::Depth)), (4, None)] {
        let mut buffer =
            Buffer::new(dialect, mode).with_limits(limits(|limits| limits.depth = depth));
        let found = [
            stopped_by(buffer.packed_size(&sample)),
            stopped_by(buffer.pack(&sample)),
            stopped_by(buffer.pack_slice(std::slice::from_ref(&sample))),
            stopped_by(buffer.pack_iter([sample.clone()])),
            stopped_by(ty.pack(&mut buffer, &call.value)),
        ];
        assert_eq!(
            (found, buffer.as_bytes().is_empty()),
            ([expected; 5], expected.is_some())
        );
    }
}

#[test]
fn every_limit_applies_at_every_entry_point() {
    for mode in MODES {
        each_limit_stops_reading(Opal, mode);
        each_limit_stops_reading(Pmix, mode);
        depth_stops_packing(Opal, mode);
        depth_stops_packing(Pmix, mode);
    }
}

#[test]
fn the_defaults_are_those_of_the_manual() {
    for limits in [
        Buffer::plain().limits(),
        Reader::new(Pmix, Mode::Plain, &[]).limits(),
    ] {
        assert_eq!(
            (limits.depth, limits.elements, limits.expansion),
            (64, 1 << 30, 256)
        );
        assert_eq!(
            limits.heap,
            usize::try_from(8u64 << 30).unwrap_or(usize::MAX)
        );
    }
}

#[test]
fn the_calls_on_one_input_share_its_budget() {
    let mut buffer = Buffer::plain().with_limits(limits(|limits| limits.elements = 5));
    buffer.pack(&([1u8; 3], [2u8; 3], [3u8; 2])).unwrap();
    for _ in 0..2 {
        assert_eq!(stopped_by(buffer.unpack_slice::<u8>()), None);
        assert_eq!(
            stopped_by(buffer.unpack_slice::<u8>()),
            Some(Limit::Elements)
        );
        assert_eq!(
            stopped_by(buffer.reader().unpack_slice_bytes()),
            Some(Limit::Elements)
        );
        assert_eq!(buffer.position(), 7);
        buffer.rewind();
    }
}

#[test]
fn a_run_of_pointers_is_bounded_though_it_has_no_bytes() {
    let (call, array) = (
        [0xfe, 0xff, 0xff, 0xff, 0x03, 1],
        [2, 31, 0xff, 0xff, 0xff, 0xff, 0x01, 1],
    );
    let reader = |wire| Reader::new(Pmix, Mode::Plain, wire);
    let (found, usage) = measure(|| {
        [
            stopped_by(reader(&call).unpack_slice::<Pointer>()),
            stopped_by(reader(&call).unpack_slice_view::<Pointer>()),
            stopped_by(reader(&array).unpack::<DataArray>()),
            stopped_by(Type::of::<Pointer>().unpack(&mut reader(&call))),
            stopped_by(Type::of::<DataArray>().unpack(&mut reader(&array))),
        ]
    });
    assert_eq!(found, [Some(Limit::Expansion); 5]);
    assert!(usage.peak <= (1 << 20) + 256 * array.len(), "{usage:?}");

    let real = DataArray::from(vec![Pointer; 10_000]);
    assert_eq!(
        Reader::new(Pmix, Mode::Plain, &packed(Pmix, Mode::Plain, &real)).unpack(),
        Ok(real)
    );
}

#[test]
fn many_small_runs_of_pointers_add_up() {
    let wire = packed(Pmix, Mode::Plain, &vec![vec![Pointer; 10_000]; 20]);
    let result: Result<Vec<Vec<Pointer>>, Error> = Reader::new(Pmix, Mode::Plain, &wire).unpack();
    assert_eq!(stopped_by(result), Some(Limit::Expansion));
}

#[test]
fn a_job_of_a_million_procs_passes() {
    let mut buffer = Buffer::plain();
    buffer.pack(&job(1_000_000, false)).unwrap();
    assert_eq!(
        buffer.reader().unpack::<JobView>().unwrap().procs().len(),
        1_000_000
    );
    assert_eq!(
        buffer.unpack::<Job>().unwrap().procs()[999_999].name.vpid.0,
        999_999
    );
}

/// A million would take gigabytes as a tree, so this reads a hundredth under a hundredth of the limits.
#[test]
fn a_job_of_a_million_procs_would_pass_as_a_dynamic_value() {
    let wire = packed(Opal, Mode::Plain, &job(10_000, true));
    let scaled = limits(|limits| {
        (limits.heap, limits.elements) = (limits.heap / 100, limits.elements / 100)
    });
    assert_eq!(
        stopped_by(Type::of::<Job>().unpack(&mut Reader::plain(&wire).with_limits(scaled))),
        None
    );
}

#[test]
fn a_buffer_in_a_list_has_the_readers_limits() {
    let chosen = limits(|limits| limits.depth = 5);
    let mut outer = Buffer::new(Pmix, Mode::Plain);
    outer.pack_slice(&[Buffer::new(Pmix, Mode::Plain)]).unwrap();
    let list = outer
        .reader()
        .with_limits(chosen)
        .unpack_slice_view::<Buffer<Pmix>>();
    assert_eq!(list.unwrap().iter().next().unwrap().limits(), chosen);
}

#[track_caller]
fn reports_a_refused_allocation<T: Pack + UnpackOwned>(value: &T) {
    let wire = packed(Opal, Mode::Plain, value);
    let error = with_ceiling(50_000, || Reader::plain(&wire).unpack::<T>().err()).unwrap();
    assert!(
        matches!(error.kind(), ErrorKind::OutOfMemory { bytes } if *bytes > 25_000),
        "{error}"
    );
}

#[test]
fn an_allocation_that_fails_is_an_error() {
    #[derive(Pack, Unpack)]
    struct Ruled {
        #[dss(as = u8)]
        wide: Vec<u64>,
        #[dss(count = rest)]
        rest: Vec<u64>,
    }

    let text = "a".repeat(60_000);
    reports_a_refused_allocation(&text);
    reports_a_refused_allocation(&Text::from(&*text));
    reports_a_refused_allocation(&TextList::from_iter([&*text]));
    reports_a_refused_allocation(&Bytes::from(text));
    reports_a_refused_allocation(&vec![0u8; 60_000]);
    reports_a_refused_allocation(&vec![None::<u64>; 9000]);
    reports_a_refused_allocation(&Box::new([0u64; 9000]));
    reports_a_refused_allocation(&HashSet::<u64>::from_iter(0..9000));
    reports_a_refused_allocation(&job(9000, false));
    for (wide, rest) in [(9000, 0), (0, 9000)] {
        reports_a_refused_allocation(&Ruled {
            wide: vec![0; wide],
            rest: vec![0; rest],
        });
    }
}

/// On 32 bits, the size of this claim does not fit in an `isize`.
#[test]
fn a_claim_beyond_the_address_space_is_an_error() {
    let mut wire = packed(Opal, Mode::Plain, &3_000_000i32);
    wire.resize(4_000_000, 0);
    let unlimited = limits(|limits| (limits.heap, limits.expansion) = (usize::MAX, usize::MAX));
    let mut reader = Reader::plain(&wire).with_limits(unlimited);
    let error = with_ceiling(1 << 20, || {
        reader.unpack_slice::<Option<[u8; 1000]>>().err()
    })
    .unwrap();
    assert!(
        matches!(error.kind(), ErrorKind::OutOfMemory { .. }),
        "{error}"
    );
}

#[test]
fn boxes_and_trees_inside_a_serde_field_count() {
    use std::collections::{BTreeMap, BTreeSet, HashMap};

    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Serialize};

    #[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    struct Page(Option<[[u64; 32]; 4]>);

    #[derive(Pack, Unpack)]
    struct Through<T: Serialize + DeserializeOwned>(#[dss(serde)] Vec<T>);

    /// Reads a list of elements with these bytes, under a limit that it only just may not keep.
    #[track_caller]
    fn keeps_the_limit<T: Serialize + DeserializeOwned>(element: &[u8]) {
        let bytes = [Pmix::PLAIN.to_vec(&500).unwrap(), element.repeat(500)].concat();
        let read = |heap| {
            let limits = limits(|limits| (limits.heap, limits.expansion) = (heap, usize::MAX));
            measure(|| {
                Pmix::PLAIN
                    .with_limits(limits)
                    .from_slice::<Through<T>>(&bytes)
                    .map(drop)
            })
        };
        let (unlimited, usage) = read(usize::MAX);
        assert_eq!(unlimited, Ok(()));
        assert_eq!(stopped_by(read(usage.peak - 1).0), Some(Limit::Heap));
    }

    let (none, one) = (&[2, 0][..], &[2, 2][..]);
    keeps_the_limit::<Box<Page>>(none);
    keeps_the_limit::<Option<Box<Page>>>(&[&[2, 1], none].concat());
    keeps_the_limit::<Vec<Page>>(&[one, none].concat());
    keeps_the_limit::<BTreeSet<Page>>(&[one, none].concat());
    keeps_the_limit::<BTreeMap<u8, Page>>(&[one, none, none].concat());
    keeps_the_limit::<HashMap<u8, Page>>(&[one, none, none].concat());

    let honest = Through(vec![None::<[u64; 16]>; 50_000]);
    assert!(Pmix::PLAIN.to_vec(&honest).is_ok());
}

#[test]
fn the_dynamic_reader_takes_whatever_the_rust_type_does() {
    #[derive(Clone, Pack, Unpack)]
    struct Inner {
        kind: u8,
        #[dss(when = *kind == 1)]
        code: Option<u8>,
        unit: (),
    }

    #[derive(Clone, Pack, Unpack)]
    #[dss(id = 150)]
    struct Exit {
        inner: Inner,
        none: [u8; 0],
    }

    let inner = Inner {
        kind: 0,
        code: None,
        unit: (),
    };
    let bytes = opal_dss::to_vec(&vec![Exit { inner, none: [] }; 10_000])
        .unwrap()
        .repeat(2);
    let (ty, reader) = (Type::of::<Vec<Exit>>(), &mut Reader::plain(&bytes));
    assert_eq!(ty.unpack(reader).unwrap().elements().len(), 10_000);
    assert_eq!(ty.skim(reader).unwrap().range().end, bytes.len());

    // Only the absolute limit can stop the tree, and skimming needs far less of that.
    let small = || Reader::plain(&bytes).with_limits(limits(|limits| limits.heap = 1 << 20));
    assert_eq!(stopped_by(ty.unpack(&mut small())), Some(Limit::Heap));
    assert_eq!(stopped_by(ty.skim(&mut small())), None);
}
