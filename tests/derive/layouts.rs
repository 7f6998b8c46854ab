//! The default layouts of Rust's own types. Stored bytes depend on them, so they never change.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use opal_dss::{Buffer, Bytes, BytesRef, ErrorKind, Opal, Pack, Pmix, Tail, TextList, Unpack};

use crate::support::*;

#[test]
fn integers_and_bool() {
    pinned_alike(&-2i8, "1x7 fe");
    pinned(&-2i16, "1x8 fffe", "1x8 03");
    pinned(&-2i32, "1x9 fffffffe", "1x9 03");
    pinned(&-2i64, "1x10 fffffffffffffffe", "1x10 03");
    pinned_alike(&200u8, "1x12 c8");
    pinned(&300u16, "1x13 012c", "1x13 ac02");
    pinned(&300u32, "1x14 0000012c", "1x14 ac02");
    pinned(
        &u64::MAX,
        "1x15 ffffffffffffffff",
        "1x15 ffffffffffffffffff",
    );
    pinned(&true, "1x2 0c 01", "1x1 01");
}

#[test]
fn wide_integers_and_durations_are_pairs() {
    pinned(
        &(1u128 << 64 | 2),
        "1x15 0000000000000001 1x15 0000000000000002",
        "1x15 01 1x15 02",
    );
    pinned(
        &(-1i128 << 64 | 2),
        "1x10 ffffffffffffffff 1x15 0000000000000002",
        "1x10 01 1x15 02",
    );
    pinned(
        &Duration::new(3, 4),
        "1x15 0000000000000003 1x14 00000004",
        "1x15 03 1x14 04",
    );
    let error = unpack_error::<Duration>("1x15 0000000000000003 1x14 3b9aca00");
    assert!(matches!(
        error.kind(),
        ErrorKind::OutOfRange {
            value: 1_000_000_000,
            ..
        }
    ));
}

#[test]
fn floats_are_text_with_six_decimals() {
    pinned(
        &1.5f32,
        "1x16 00000009 312e353030303030 00",
        "1x16 12 312e353030303030 00",
    );
    pinned(
        &-2f64,
        "1x17 0000000a 2d322e303030303030 00",
        "1x17 14 2d322e303030303030 00",
    );
}

#[test]
fn strings_and_paths() {
    let (opal, pmix) = ("1x3 00000003 686900", "1x3 06 686900");
    pinned(&String::from("hi"), opal, pmix);
    pinned(&PathBuf::from("hi"), opal, pmix);
    packs_to(
        Opal,
        &("hi", Cow::from("hi"), Path::new("hi")),
        &[opal; 3].join(" "),
    );
    packs_to(
        Pmix,
        &("hi", Cow::from("hi"), Path::new("hi")),
        &[pmix; 3].join(" "),
    );
    pinned(&String::new(), "1x3 00000001 00", "1x3 02 00");
    assert_eq!(
        unpack_error::<String>("1x3 00000000").kind(),
        &ErrorKind::NullString
    );
    assert_eq!(
        unpack_error::<String>("1x3 00000002 ff00").kind(),
        &ErrorKind::NotUtf8
    );
}

#[test]
fn bytes_and_tails() {
    let (opal, pmix) = ("1x20 00000002 00ff", "1x27 02 00ff");
    pinned(&Bytes::from_static(b"\0\xff"), opal, pmix);
    packs_to(Opal, &BytesRef(b"\0\xff"), opal);
    packs_to(Pmix, &BytesRef(b"\0\xff"), pmix);
    pinned_alike(&(1u8, Tail(Bytes::from_static(b"\0\xff"))), "1x12 01 00ff");
}

#[test]
fn a_list_is_a_count_and_one_run() {
    let (opal, pmix) = ("1x9 00000002 2x13 0001 0002", "1x9 04 2x13 01 02");
    pinned(&vec![1u16, 2], opal, pmix);
    packs_to(Opal, &[1u16, 2][..], opal);
    packs_to(Pmix, &[1u16, 2][..], pmix);
    pinned(&Vec::<u16>::new(), "1x9 00000000", "1x9 00");
    pinned(
        &TextList::from(["a"]),
        "1x9 00000001 1x3 00000002 6100",
        "1x9 02 1x3 04 6100",
    );
    pinned(
        &vec![vec![7u8], vec![]],
        "1x9 00000002 1x9 00000001 1x12 07 1x9 00000000",
        "1x9 04 1x9 02 1x12 07 1x9 00",
    );
}

#[test]
fn sets_and_maps_go_in_key_order() {
    let (opal, pmix) = ("1x9 00000003 3x12 010203", "1x9 06 3x12 010203");
    pinned(&BTreeSet::from([3u8, 1, 2]), opal, pmix);
    pinned(&HashSet::from([3u8, 1, 2]), opal, pmix);

    let entries = "1x12 01 1x7 0b 1x12 02 1x7 0a";
    let (opal, pmix) = (
        format!("1x9 00000002 {entries}"),
        format!("1x9 04 {entries}"),
    );
    pinned(&BTreeMap::from([(2u8, 10i8), (1, 11)]), &opal, &pmix);
    pinned(&HashMap::from([(2u8, 10i8), (1, 11)]), &opal, &pmix);

    let error = unpack_error::<BTreeSet<u8>>("1x9 00000002 2x12 0101");
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::DuplicateKey, "[1]")
    );
}

#[test]
fn arrays_tuples_and_pointers_add_nothing() {
    pinned_alike(&[1u8, 2, 3], "3x12 010203");
    pinned_alike(&[0u8; 0], "0x12");
    pinned_alike(&(1u8, (), (2i8,)), "1x12 01 1x7 02");
    pinned_alike(&(Box::new(1u8), Arc::new(2u8)), "1x12 01 1x12 02");
    pinned(
        &vec![Box::new(true), Box::new(false)],
        "1x9 00000002 2x2 0c 0100",
        "1x9 04 2x1 0100",
    );
}

#[test]
fn an_option_is_a_flag_and_the_value() {
    pinned_alike(&None::<Option<u8>>, "1x7 00");
    pinned_alike(&Some(None::<u8>), "1x7 01 1x7 00");
    pinned_alike(&Some(Some(5u8)), "1x7 01 1x7 01 1x12 05");
    assert_eq!(unpacked::<Option<u8>>("1x7 ff 1x12 05"), Some(5));
}

#[test]
fn in_a_record_the_parts_have_tags_and_no_counts() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150)]
    struct Record(Vec<u8>, Option<u8>, [u8; 2], BTreeMap<u8, i8>, Duration);

    pinned(
        &Record(
            vec![1, 2],
            Some(3),
            [4, 5],
            [(6, 7)].into(),
            Duration::new(8, 9),
        ),
        "1x150 t9 00000002 t12 0102 t7 01 t12 03 t12 0405 t9 00000001 t12 06 t7 07 t15 0000000000000008 t14 00000009",
        "1x150 04 0102 01 03 0405 02 06 07 08 09",
    );
}

#[test]
fn a_slice_of_messages_has_a_count_call() {
    for mode in MODES {
        let mut buffer = Buffer::new(Opal, mode);
        buffer.pack_slice(&[(1u8,), (2,)]).unwrap();
        assert_eq!(
            buffer.as_bytes(),
            bytes::<Opal>(mode, "1x9 00000002 1x12 01 1x12 02")
        );
        assert_eq!(buffer.unpack_slice::<(u8,)>().unwrap(), [(1,), (2,)]);
    }
}
