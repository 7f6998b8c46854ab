//! The header, the handshake and the incremental decoder.

mod support;

use opal_dss::Bytes;
use opal_dss::opal::RmlTag;
use opal_rml::frame::{Decoder, Handshake, Kind, ModuleName, NameOrder};
use opal_rml::orte::{Frame, Header};
use opal_rml::routing::Module;
use opal_rml::{Error, Limits};
use proptest::prelude::*;
use support::daemon;

const ORDERS: [NameOrder; 2] = [NameOrder::LittleEndian, NameOrder::BigEndian];

fn message(payload: impl Into<Bytes>) -> Frame {
    let mut frame = Frame::message(daemon(3), daemon(0), RmlTag(5), payload.into());
    frame.header.module = Module::default().into();
    frame
}

fn encoded(frame: &Frame, order: NameOrder) -> Vec<u8> {
    let mut wire = Vec::new();
    frame.encode(order, &mut wire).unwrap();
    wire
}

fn decoder_of(wire: &[u8]) -> Decoder<Frame> {
    let mut decoder = Decoder::<Frame>::new();
    decoder.push(wire);
    decoder
}

#[test]
fn only_the_names_change_with_the_order() {
    let little = b"\0\0\x63\x46\x03\0\0\0\0\0\x63\x46\0\0\0\0";
    let big = b"\x46\x63\0\0\0\0\0\x03\x46\x63\0\0\0\0\0\0";
    let rest = [
        &b"\0\0\0\x05\xff\xff\xff\xff\0\0\0\x02\x04radix"[..],
        &[0; 30],
        b"hi",
    ]
    .concat();
    for (order, names) in ORDERS.into_iter().zip([little, big]) {
        let wire = [&names[..], &rest].concat();
        assert_eq!(encoded(&message("hi"), order), wire);
        let mut decoder = decoder_of(&wire);
        assert_eq!(decoder.next_frame().unwrap(), Some(message("hi")));
        assert_eq!(decoder.name_order(), Some(order));
    }
}

#[test]
fn a_given_order_overrides_the_guess() {
    let mut decoder = Decoder::<Frame>::new().with_name_order(NameOrder::BigEndian);
    decoder.push(&encoded(&message(""), NameOrder::LittleEndian));
    assert_eq!(
        decoder.next_frame().unwrap().unwrap().header.origin.vpid.0,
        0x0300_0000
    );
}

#[test]
fn uninitialised_padding_is_ignored() {
    let mut wire = encoded(&message(""), NameOrder::NATIVE);
    wire[35..].fill(0xa5);
    assert_eq!(decoder_of(&wire).next_frame().unwrap(), Some(message("")));
}

#[test]
fn handshakes_have_their_bytes() {
    for (handshake, payload) in [
        (Handshake::current(), &b"\0\x014.0.0\0"[..]),
        (Handshake::Decline, b"\0\0"),
    ] {
        let frame = Frame::handshake(daemon(1), daemon(0), &handshake);
        assert_eq!(
            (frame.header.kind, &frame.payload[..]),
            (Kind::Ident, payload)
        );
        assert_eq!(Handshake::decode(payload).unwrap(), handshake);
    }
    for bad in [&b""[..], b"\0", b"\0\x01", b"\0\x014.0.0", b"4.0.0\0"] {
        assert!(matches!(
            Handshake::decode(bad),
            Err(Error::BadFrame { .. })
        ));
    }
}

#[test]
fn a_foreign_stream_is_refused_and_stays_refused() {
    let mut decoder = decoder_of(&b"GET / HTTP/1.1\r\n".repeat(4));
    for _ in 0..2 {
        let error = decoder.next_frame().unwrap_err().to_string();
        assert_eq!(
            error,
            "not Open MPI's control protocol: frame type 46 is not one of 1 to 4"
        );
    }
    let mut unterminated = encoded(&message(""), NameOrder::NATIVE);
    unterminated[29..61].fill(b'x');
    assert!(matches!(
        decoder_of(&unterminated).next_frame(),
        Err(Error::BadFrame { .. })
    ));
    assert!("x".repeat(32).parse::<ModuleName>().is_err());
    assert_eq!(
        "debruijn".parse::<ModuleName>().unwrap().as_str(),
        "debruijn"
    );
}

#[test]
fn a_long_frame_is_refused_on_its_header() {
    let header = |len| message("").header.encode(len, NameOrder::NATIVE);
    assert_eq!(decoder_of(&header(256 << 20)).next_frame().unwrap(), None);
    let error = decoder_of(&header((256 << 20) + 1))
        .next_frame()
        .unwrap_err();
    assert!(matches!(
        error,
        Error::TooLarge {
            size: 268_435_457,
            ..
        }
    ));

    let mut strict = decoder_of(&header(11)).with_limits(Limits::default().with_max_bytes(10));
    assert!(matches!(
        strict.next_frame(),
        Err(Error::TooLarge {
            size: 11,
            limit: 10,
            ..
        })
    ));
}

#[test]
fn a_cut_stream_says_how_much_came() {
    let wire = encoded(&message("hello"), NameOrder::NATIVE);
    for (cut, whole) in [(1, 64), (63, 64), (64, 69), (68, 69)] {
        let mut decoder = decoder_of(&wire[..cut]);
        assert_eq!(decoder.next_frame().unwrap(), None);
        let error = decoder.finish().unwrap_err().to_string();
        assert!(
            error.ends_with(&format!("after {cut} of {whole} bytes")),
            "{error}"
        );
    }
}

#[test]
fn a_frame_that_does_not_fit_writes_nothing() {
    let mut room = [0; Header::LEN + 1];
    let result = message("hi").encode(NameOrder::NATIVE, &mut &mut room[..]);
    assert!(matches!(result, Err(Error::TooLarge { .. })));
    assert_eq!(room, [0; Header::LEN + 1]);
}

proptest! {
    #[test]
    fn pieces_make_no_difference(
        payloads in prop::collection::vec(any::<Vec<u8>>(), 0..6),
        piece in 1..200usize,
        order in prop::sample::select(&ORDERS[..]),
    ) {
        let sent: Vec<_> = payloads.into_iter().map(message).collect();
        let wire: Vec<_> = sent.iter().flat_map(|frame| encoded(frame, order)).collect();
        let (mut decoder, mut received) = (Decoder::<Frame>::new(), Vec::new());
        for piece in wire.chunks(piece) {
            decoder.push(piece);
            received.extend(std::iter::from_fn(|| decoder.next_frame().unwrap()));
        }
        decoder.finish().unwrap();
        prop_assert_eq!(received, sent);
    }
}
