//! One value to bytes and back, in a vector, a slice or a `BytesMut`.

use opal_dss::bytes::BytesMut;
use opal_dss::{
    Buffer, Call, Decoder, Encoder, ErrorKind, Framing, Opal, Pack, Pmix, Reader, Result, Tagged,
    Unpack, append_to, from_slice, packed_size, to_slice, to_vec,
};

#[test]
fn from_slice_refuses_left_over_bytes() {
    let bytes = to_vec(&(7u8, 8u8)).unwrap();
    assert_eq!(bytes, [0, 0, 0, 1, 7, 0, 0, 0, 1, 8]);
    let error = from_slice::<u8>(&bytes).unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::TrailingBytes { remaining: 5 });
}

#[test]
fn a_slice_is_filled_if_it_has_room() {
    let value = ("node001", vec![300u32; 100], 1.5f64);
    let expected = Pmix::DESCRIBED.to_vec(&value).unwrap();
    let needed = expected.len();
    for room in 0..needed {
        let mut slice = vec![0xee; room];
        let error = Pmix::DESCRIBED.to_slice(&value, &mut slice).unwrap_err();
        assert_eq!(error.kind(), &ErrorKind::SliceTooSmall { needed, room });
    }
    let mut slice = vec![0xee; needed];
    assert_eq!(Pmix::DESCRIBED.to_slice(&value, &mut slice), Ok(needed));
    assert_eq!(slice, expected);
}

#[test]
fn every_store_refuses_a_value_alike() {
    let (value, mut slice, mut growing) = (("a", "b\0"), [0xee; 64], BytesMut::from("kept"));
    for error in [
        to_slice(&value, &mut slice).unwrap_err(),
        append_to(&value, &mut growing).unwrap_err(),
        packed_size(&value).unwrap_err(),
    ] {
        assert_eq!((error.kind(), &*error.path()), (&ErrorKind::InnerNul, "1"));
    }
    assert_eq!(growing, "kept");
}

#[test]
fn a_rule_that_reads_bytes_back_is_measured_too() {
    #[derive(Pack)]
    struct Load {
        #[dss(mask = 0x0f)]
        value: u8,
        #[dss(when = *value > 0)]
        node: Option<u8>,
    }

    let masked = Load {
        value: 0x10,
        node: None,
    };
    let mut slice = [0; 64];
    let expected = to_vec(&masked).unwrap();
    assert_eq!(packed_size(&masked), Ok(expected.len()));
    assert_eq!(to_slice(&masked, &mut slice), Ok(expected.len()));
    assert_eq!(slice[..expected.len()], expected);
}

/// Pieces on both sides of every size at which the stores change their ways.
fn mixed(len: usize) -> impl Pack + Pack<Pmix> {
    #[derive(Pack)]
    #[dss(extensible, discard_unknown)]
    struct Grown(Vec<u8>, opal_dss::Text, Vec<String>);

    let words = vec!["word".to_owned(); len / 7];
    (
        Grown(vec![1; len], "short".into(), words),
        vec![300u32; len / 4],
        1.5f64,
        opal_dss::Text::from("end"),
    )
}

fn fits_exactly<C: opal_dss::Coding>(format: opal_dss::Format<C>, value: &impl Pack<C::Dialect>) {
    let expected = format.to_vec(value).unwrap();
    let needed = expected.len();
    for room in [needed, needed + 200] {
        let mut slice = vec![0xee; room];
        assert_eq!(format.to_slice(value, &mut slice), Ok(needed));
        assert!(slice == [&expected[..], &vec![0xee; room - needed]].concat());
    }
    for room in [needed / 2, needed - 1] {
        let error = format.to_slice(value, &mut vec![0; room]).unwrap_err();
        assert_eq!(*error.kind(), ErrorKind::SliceTooSmall { needed, room });
    }
    let mut bytes = BytesMut::with_capacity(4 + needed);
    bytes.extend_from_slice(b"head");
    format.append_to(value, &mut bytes).unwrap();
    assert!(bytes[4..] == expected && bytes.starts_with(b"head"));
    assert_eq!(bytes.capacity(), 4 + needed);
}

#[test]
fn the_callers_memory_needs_no_more_room_than_the_value() {
    for len in (0..150).chain((150..17_000).step_by(97)).chain([1 << 20]) {
        fits_exactly(Opal::PLAIN, &mixed(len));
        fits_exactly(Pmix::DESCRIBED, &mixed(len));
    }
}

#[test]
fn a_split_write_buffer_keeps_its_other_half() {
    let mut growing = BytesMut::with_capacity(16);
    append_to(&7u8, &mut growing).unwrap();
    let sent = growing.split().freeze();
    append_to(&vec![9u8; 5000], &mut growing).unwrap();
    assert_eq!(from_slice(&sent), Ok(7u8));
    assert_eq!(from_slice(&growing), Ok(vec![9u8; 5000]));
}

#[test]
fn a_typed_peek_consumes_nothing() {
    let mut buffer = Buffer::plain();
    buffer.pack("ranks").unwrap();
    assert_eq!(buffer.peek_value(), Ok("ranks"));
    assert_eq!(buffer.reader().peek_value(), Ok("ranks"));
    assert_eq!(buffer.unpack_last(), Ok("ranks"));
}

#[test]
fn a_hand_written_impl_packs_and_unpacks_runs() {
    /// A side, and then its square of cells.
    #[derive(Debug, PartialEq)]
    struct Grid(Vec<u16>);

    impl Pack for Grid {
        fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
            out.pack(&(self.0.len().isqrt() as u8), Tagged)?;
            out.pack_run(&self.0, Call)
        }
    }

    impl<'de> Unpack<'de> for Grid {
        fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
            let side = usize::from(input.unpack::<u8>(Tagged)?);
            input.unpack_run(side * side, Call).map(Self)
        }
    }

    let bytes = Opal::DESCRIBED.to_vec(&Grid(vec![1, 2, 3, 4])).unwrap();
    assert_eq!(bytes, [12, 2, 9, 0, 0, 0, 4, 13, 0, 1, 0, 2, 0, 3, 0, 4]);
    assert_eq!(
        Opal::DESCRIBED.from_slice(&bytes),
        Ok(Grid(vec![1, 2, 3, 4]))
    );
    let error = Reader::described(&bytes[..15])
        .unpack::<Grid>()
        .unwrap_err();
    assert_eq!(
        error.kind(),
        &ErrorKind::Truncated {
            needed: 8,
            remaining: 7
        }
    );
}
