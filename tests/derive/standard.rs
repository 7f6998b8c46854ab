//! The golden bytes of the standard library's types.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, LinkedList, VecDeque};
use std::ffi::{CString, OsString};
use std::marker::PhantomData;
use std::net::{IpAddr, SocketAddr};
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::Bound;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use opal_dss::bytes::BytesMut;
use opal_dss::{Bytes, ErrorKind, Exact, Mode, Opal, Pack, Size, Unpack};

use crate::support::*;

/// Pins a value's bytes in the DSS and in PMIx, and takes it through its view.
macro_rules! golden {
    ($($value:expr => $opal:literal, $pmix:literal;)*) => {$(
        pinned(&$value, $opal, $pmix);
        survives_as_view(&$value);
    )*};
}

/// A value has the bytes of one whose own are pinned elsewhere.
macro_rules! like {
    ($($value:expr => $twin:expr;)*) => {$(
        packs_like(&$value, &$twin);
        survives(&$value);
        survives_as_view(&$value);
    )*};
}

#[test]
fn numbers() {
    golden! {
        300usize => "1x4 0f 000000000000012c", "1x4 ac02";
        vec![1usize, 2] => "1x9 00000002 2x4 0f 0000000000000001 0000000000000002", "1x9 04 2x4 01 02";
        -2isize => "1x10 fffffffffffffffe", "1x10 03";
        'é' => "1x14 000000e9", "1x14 e901";
        NonZero::new(7u16).unwrap() => "1x13 0007", "1x13 07";
        Exact(1.5f32) => "1x14 3fc00000", "1x14 808080fe03";
    }
    like! {
        vec![NonZero::<usize>::MIN; 2] => vec![Size(1); 2];
        vec![Wrapping(3usize); 2] => vec![Size(3); 2];
        (Reverse(1u8), Saturating(2i16)) => (1u8, 2i16);
    }
}

#[test]
fn numbers_that_the_type_cannot_hold_are_refused() {
    let out_of_range = |value, target| ErrorKind::OutOfRange { value, target };
    assert_eq!(
        unpack_error::<char>("1x14 0000d800").kind(),
        &out_of_range(0xd800, "char")
    );
    assert_eq!(
        unpack_error::<NonZero<u8>>("1x12 00").kind(),
        &out_of_range(0, "NonZero")
    );
    let time = unpack_error::<SystemTime>("1x10 0000000000000000 1x14 3b9aca00");
    assert!(matches!(time.kind(), ErrorKind::OutOfRange { .. }));
    assert_eq!(unpacked::<usize>("1x4 0e 00000005"), 5);
    let wide = opal_dss::from_slice::<usize>(&packed(Opal, Mode::Plain, &Size(1 << 40)));
    assert_eq!(wide.ok(), usize::try_from(1u64 << 40).ok());
}

#[test]
fn results_ranges_and_bounds() {
    golden! {
        Ok::<u8, i8>(7) => "1x9 00000000 1x12 07", "1x9 00 1x12 07";
        Err::<u8, i8>(7) => "1x9 00000001 1x7 07", "1x9 02 1x7 07";
        [Bound::Unbounded, Bound::Included(1u8), Bound::Excluded(2)] =>
            "1x9 00000000 1x9 00000001 1x12 01 1x9 00000002 1x12 02", "1x9 00 1x9 02 1x12 01 1x9 04 1x12 02";
        (1u8..2, 3u8..=4, 5u8.., ..6u8, ..=7u8, ..) =>
            "1x12 01 1x12 02 1x12 03 1x12 04 1x12 05 1x12 06 1x12 07",
            "1x12 01 1x12 02 1x12 03 1x12 04 1x12 05 1x12 06 1x12 07";
    }
    let mut spent = 1u8..=1;
    spent.next();
    assert!(
        pack_error(&spent)
            .to_string()
            .contains("iterated to its end")
    );
}

#[test]
fn addresses_and_times() {
    golden! {
        IpAddr::from([10, 0, 0, 1]) => "1x9 00000004 1x14 0a000001", "1x9 08 1x14 81808050";
        "[fe80::1%9]:80".parse::<SocketAddr>().unwrap() =>
            "1x9 00000006 16x12 fe800000000000000000000000000001 1x13 0050 1x14 00000000 1x14 00000009",
            "1x9 0c 16x12 fe800000000000000000000000000001 1x13 50 1x14 00 1x14 09";
        SocketAddr::from(([0, 0, 0, 1], 80)) => "1x9 00000004 1x14 00000001 1x13 0050", "1x9 08 1x14 01 1x13 50";
        UNIX_EPOCH + Duration::new(2, 100) => "1x10 0000000000000002 1x14 00000064", "1x10 04 1x14 64";
        UNIX_EPOCH - Duration::new(0, 999_999_900) => "1x10 ffffffffffffffff 1x14 00000064", "1x10 01 1x14 64";
    }
}

#[test]
fn collections_are_lists() {
    let mut wrapped = VecDeque::from([2u16]);
    wrapped.push_front(1);
    like! {
        wrapped.clone() => vec![1u16, 2];
        LinkedList::from([1u16, 2]) => vec![1u16, 2];
        (Box::<[u16]>::from([1, 2]), Rc::<[u16]>::from([3]), Arc::<[u16]>::from([])) => (vec![1u16, 2], vec![3u16], vec![0u16; 0]);
        Cow::<[u16]>::Borrowed(&[1, 2]) => vec![1u16, 2];
    }
    let heap = BinaryHeap::from([2u16, 3, 1]);
    packs_like(&heap, &vec![1u16, 2, 3]);
    assert_eq!(
        recast::<BinaryHeap<u16>, _>(Opal, Mode::Plain, &heap).into_sorted_vec(),
        [1, 2, 3]
    );
}

#[test]
fn collections_take_list_rules() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct Queues(
        #[dss(count = u8)] VecDeque<u8>,
        #[dss(count = rest)] Box<[u8]>,
    );

    pinned_alike(&Queues([7].into(), [8, 9].into()), "01 07  08 09");
}

#[test]
fn strings_bytes_and_the_rest() {
    like! {
        (Box::<str>::from("a"), Rc::<str>::from("b"), vec![Arc::<str>::from("c"); 2]) => ("a", "b", vec!["c"; 2]);
        (CString::from(c"a"), OsString::from("b")) => ("a", "b");
        BytesMut::from("ab") => Bytes::from("ab");
        (PhantomData::<String>, Rc::new(7u8)) => 7u8;
        (1u8, 2u8, 3u8, 4u8, 5u8, 6u8, 7u8, 8u8, 9u8, 10u8, 11u8, 12u8) =>
            ((1u8, 2u8, 3u8, 4u8, 5u8, 6u8), (7u8, 8u8, 9u8, 10u8, 11u8, 12u8));
    }
    assert_eq!(unpacked::<CString>("1x3 00000002 ff00").as_bytes(), [0xff]);
    assert_eq!(
        unpack_error::<CString>("1x3 00000000").kind(),
        &ErrorKind::NullString
    );
}
