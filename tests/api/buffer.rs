//! Every operation of `Buffer` and `Reader`.

#[cfg(feature = "opal")]
use opal_dss::opal::{Job, JobId, ProcessName, Vpid};
use opal_dss::{
    Buffer, Bytes, BytesRef, Error, ErrorKind, Limits, Mode, Opal, Pmix, Reader, TypeId,
};

use crate::api::support::*;

#[test]
fn the_default_mode_is_plain() {
    assert_eq!(Buffer::<Opal>::default().mode(), Mode::Plain);
    assert_eq!(Buffer::<Pmix>::default().mode(), Mode::Plain);
    assert_eq!(
        Buffer::plain().with_mode(Mode::Described).mode(),
        Mode::Described
    );
}

#[cfg(feature = "opal")]
#[test]
fn slices_and_iterators_are_the_same_call() {
    let names = [1, 2].map(|rank| ProcessName::new(JobId(7), Vpid(rank)));
    for mode in MODES {
        let [mut slice, mut exact, mut inexact] = [(); 3].map(|()| Buffer::new(Opal, mode));
        slice
            .pack_slice(&[1u16, 2, 3])
            .and_then(|()| slice.pack_slice(&names))
            .unwrap();
        exact
            .pack_iter(1..4u16)
            .and_then(|()| exact.pack_iter(names))
            .unwrap();
        inexact.pack_iter((1..9u16).filter(|&n| n < 4)).unwrap();
        inexact
            .pack_iter(names.into_iter().filter(|_| true))
            .unwrap();
        assert_eq!((&exact, &inexact), (&slice, &slice));
        assert_eq!(slice.unpack_slice::<u16>().unwrap(), [1, 2, 3]);
        assert_eq!(slice.unpack_slice::<ProcessName>().unwrap(), names);
    }
}

#[test]
fn an_iterator_that_misstates_its_length_packs_nothing() {
    struct ClaimsTwo(std::ops::Range<u32>);

    impl Iterator for ClaimsTwo {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            self.0.next()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (2, Some(2))
        }
    }

    for found in [1, 3] {
        let mut buffer = Buffer::plain();
        let error = buffer.pack_iter(ClaimsTwo(0..found as u32)).unwrap_err();
        assert_eq!(
            error.kind(),
            &ErrorKind::CountMismatch { expected: 2, found }
        );
        assert!(buffer.as_bytes().is_empty());
    }
}

#[test]
fn unpack_takes_only_a_call_of_one() {
    let wire = hex("00000002 0102");
    assert_eq!(
        unpack_error::<u8, _>(Reader::plain(&wire)).kind(),
        &ErrorKind::CountMismatch {
            expected: 1,
            found: 2
        }
    );
}

#[test]
fn a_call_unpacks_into_the_callers_storage() {
    let mut buffer = Buffer::described();
    buffer.pack_slice(&[1u32, 2]).unwrap();
    buffer.pack_slice(&["a", "b"]).unwrap();
    buffer.pack_slice(&[3u32, 4]).unwrap();

    let error = buffer.unpack_slice_into(&mut [0u32]).unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::NoRoom { count: 2, room: 1 });
    let (mut numbers, mut words, mut list) =
        ([9u32; 3], ["x", "y", "z"].map(String::from), vec![9u32]);
    assert_eq!(buffer.unpack_slice_into(&mut numbers), Ok(2));
    assert_eq!(buffer.unpack_slice_into(&mut words), Ok(2));
    assert_eq!(buffer.unpack_slice_extend(&mut list), Ok(2));
    assert_eq!(
        (numbers, words.concat(), list),
        ([1, 2, 9], "abz".into(), vec![9, 3, 4])
    );
}

#[test]
fn a_fault_late_in_a_call_leaves_the_callers_storage_alone() {
    let wire = hex("00000002 00000002 6100 00000002 6262");
    let mut reader = Reader::plain(&wire);
    let (mut owned, mut borrowed, mut list) = (["x", "y"].map(String::from), ["x", "y"], vec!["x"]);
    for result in [
        reader.unpack_slice_into(&mut owned),
        reader.unpack_slice_into(&mut borrowed),
        reader.unpack_slice_extend(&mut list),
    ] {
        assert_eq!(
            result.unwrap_err().to_string(),
            "string[1]: the string has no final NUL, at byte 10"
        );
    }
    assert_eq!(
        (owned.concat(), borrowed, list, reader.position()),
        ("xy".into(), ["x", "y"], vec!["x"], 0)
    );
}

#[test]
fn a_fault_late_in_a_pack_leaves_the_bytes_alone() {
    let long = "a".repeat(10_000);
    let mut buffer = Buffer::plain();
    buffer.pack(&7u8).unwrap();
    assert_eq!(
        buffer.pack_slice(&[&long, "b\0"]).unwrap_err().path(),
        "string[1]"
    );
    assert_eq!(
        buffer.pack_iter([&long, "b\0"]).unwrap_err().path(),
        "string[1]"
    );
    buffer.pack(&8u8).unwrap();
    assert_eq!(buffer.as_bytes(), hex("00000001 07 00000001 08"));
}

#[test]
fn several_calls_can_be_read_as_one() {
    let mut buffer = Buffer::described();
    buffer.pack(&(1u8, 2u16)).unwrap();
    assert!(
        buffer
            .read(|reader| Ok::<_, Error>((reader.unpack::<u8>()?, reader.unpack::<u8>()?)))
            .is_err()
    );
    assert_eq!(buffer.reader().unpack::<u8>(), Ok(1));
    assert_eq!(buffer.position(), 0);
    assert_eq!(
        buffer.read(|reader| Ok::<_, Error>((reader.unpack::<u8>()?, reader.unpack::<u16>()?))),
        Ok((1, 2))
    );
    assert!(buffer.is_at_end());
}

#[test]
fn peek_tells_the_count_and_a_described_type() {
    for (mode, id) in [(Mode::Plain, None), (Mode::Described, Some(TypeId(13)))] {
        let mut buffer = Buffer::new(Pmix, mode);
        assert!(buffer.peek().unwrap_err().is_end());
        buffer.pack_slice(&[1u16; 300]).unwrap();
        let peek = buffer.peek().unwrap();
        assert_eq!((peek.count, peek.id, buffer.position()), (300, id, 0));
    }
}

#[test]
fn finish_refuses_leftovers_and_rewind_goes_back() {
    let mut buffer = Buffer::plain();
    buffer.pack(&(1u8, 2u8)).unwrap();
    assert_eq!(buffer.unpack::<u8>(), Ok(1));
    let error = buffer.finish().unwrap_err();
    assert_eq!(
        (error.kind(), error.offset().unwrap()),
        (&ErrorKind::TrailingBytes { remaining: 5 }, 5)
    );
    assert_eq!(
        (buffer.remaining(), buffer.as_bytes().len()),
        (&[0, 0, 0, 1, 2][..], 10)
    );
    buffer.rewind();
    assert_eq!(
        (buffer.unpack::<(u8, u8)>(), buffer.finish()),
        (Ok((1, 2)), Ok(()))
    );
}

#[test]
fn load_and_unload_copy_nothing() {
    let mut buffer = Buffer::plain();
    buffer.pack(&(1u8, Bytes::from_static(b"blob"))).unwrap();
    let start = buffer.as_bytes().as_ptr();
    let wire = buffer.unload();
    assert!(wire.as_ptr() == start && buffer.as_bytes().is_empty());

    buffer.load(wire.clone());
    assert_eq!(buffer.as_bytes().as_ptr(), start);
    assert_eq!(buffer.unpack::<u8>(), Ok(1));
    assert_eq!(
        buffer.clone().unpack::<Bytes>().unwrap().as_ptr(),
        wire[13..].as_ptr()
    );
    let unread = buffer.into_remaining();
    assert_eq!((unread.as_ptr(), unread.len()), (wire[5..].as_ptr(), 12));
}

#[test]
fn packing_after_a_load_leaves_the_loaded_bytes_alone() {
    let wire = Bytes::from(hex("00000001 01"));
    let mut buffer = Buffer::from_bytes(Opal, Mode::Plain, wire.clone());
    assert_eq!(buffer.unpack::<u8>(), Ok(1));
    buffer.pack(&2u8).unwrap();
    assert_eq!((buffer.unpack::<u8>(), wire.len()), (Ok(2), 5));
}

#[test]
fn copy_payload_appends_what_is_unread_in_the_same_mode() {
    let mut source = Buffer::described();
    source.pack(&(1u8, 2u8)).unwrap();
    source.unpack::<u8>().unwrap();

    let mut empty = Buffer::plain();
    empty
        .copy_payload(&source)
        .and_then(|()| empty.copy_payload(&source))
        .unwrap();
    assert_eq!(
        (empty.mode(), empty.unpack::<(u8, u8)>()),
        (Mode::Described, Ok((2, 2)))
    );
    assert_eq!(source.position(), 7);

    let mut plain = Buffer::from_bytes(Opal, Mode::Plain, vec![1]);
    assert_eq!(
        plain.copy_payload(&source).unwrap_err().kind(),
        &ErrorKind::ModeMismatch
    );
    assert_eq!((plain.mode(), plain.as_bytes()), (Mode::Plain, &[1][..]));
}

#[test]
fn a_nested_buffer_shares_the_bytes_mode_and_limits_of_the_outer() {
    let (mut inner, mut limits) = (Buffer::described(), Limits::default());
    inner.pack("inside").unwrap();
    limits.depth = 5;
    let wire = Bytes::from(packed(Opal, Mode::Described, &inner));
    let mut outer = Buffer::from_bytes(Opal, Mode::Described, wire.clone()).with_limits(limits);
    let mut read: Buffer = outer.unpack().unwrap();
    assert!(wire.as_ptr_range().contains(&read.as_bytes().as_ptr()));
    assert_eq!(
        (read.limits(), read.unpack::<&str>()),
        (limits, Ok("inside"))
    );
}

#[cfg(feature = "opal")]
#[test]
fn a_cleared_buffer_keeps_its_storage() {
    let mut buffer = Buffer::plain();
    buffer.reserve(4096);
    let start = buffer.as_bytes().as_ptr();
    for _ in 0..50 {
        buffer.pack(&job()).unwrap();
        assert_eq!(
            (buffer.unpack::<Job>(), buffer.as_bytes().as_ptr()),
            (Ok(job()), start)
        );
        buffer.clear();
        assert_eq!((buffer.position(), buffer.as_bytes().len()), (0, 0));
    }
}

#[cfg(feature = "opal")]
#[test]
fn packed_size_is_what_pack_adds() {
    for mode in MODES {
        let buffer = Buffer::from_bytes(Opal, mode, vec![0; 3]);
        assert_eq!(
            buffer.packed_size(&job()),
            Ok(packed(Opal, mode, &job()).len())
        );
        assert_eq!(
            buffer.packed_size("\0").unwrap_err().kind(),
            &ErrorKind::InnerNul
        );
    }
    assert_eq!(Buffer::new(Pmix, Mode::Plain).packed_size(&300u32), Ok(3));
}

#[test]
fn a_reader_lends_strings_bytes_and_lists() {
    let wire = packed(
        Opal,
        Mode::Plain,
        &("hi", BytesRef(b"blob"), [1u8, 2], ["a", "b"]),
    );
    let mut reader = Reader::plain(&wire);
    assert_eq!(
        reader.unpack::<&str>().unwrap().as_ptr(),
        wire[8..].as_ptr()
    );
    assert_eq!(
        reader.unpack::<BytesRef>().unwrap().as_ptr(),
        wire[19..].as_ptr()
    );
    assert_eq!(
        reader.unpack_slice_bytes().unwrap().as_ptr_range(),
        wire[27..29].as_ptr_range()
    );
    let list = reader.unpack_slice_view::<&str>().unwrap();
    assert_eq!(
        (list.len(), list.iter().collect::<String>()),
        (2, "ab".into())
    );
    assert!(reader.is_at_end() && reader.remaining().is_empty() && reader.position() == wire.len());
}

#[test]
fn unpack_last_takes_a_value_only_if_nothing_follows() {
    let mut buffer = Buffer::plain();
    buffer.pack(&(1u8, 2u8)).unwrap();
    let error = buffer.unpack_last::<u8>().unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::TrailingBytes { remaining: 5 });
    assert_eq!(buffer.unpack_last(), Ok((1u8, 2u8)));
}
