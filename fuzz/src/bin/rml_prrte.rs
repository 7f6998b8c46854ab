//! Open MPI 5's frames and messages: what decodes also encodes, and from then on its bytes stay the same.
//!
//! An input is a tag, a byte that picks the version, and a payload. Under tag 0 it is a stream of frames.

#![no_main]

use libfuzzer_sys::fuzz_target;
use opal_dss::{Coding, Pmix};
use opal_dss_fuzz::{files_in, seed};
use opal_rml::frame::Decoder;
use opal_rml::orte::message::Output;
use opal_rml::prrte::message::Message;
use opal_rml::prrte::{Frame, Header, Tag};
use opal_rml::{Error, Limits, Version};

const VERSIONS: [&str; 6] = ["3.0.14", "3.0.8", "3.0.0", "4.0.0", "4.1.0", "4.1.1"];

/// The frames that stand whole in a packet of the captures, and their messages.
fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for file in files_in(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/data/captures/prrte"
    )) {
        let starts = (0..file.len())
            .map(|at| &file[at..])
            .filter(|rest| rest.starts_with(b"prte"));
        for (bytes, rest) in starts.filter_map(<[u8]>::split_first_chunk) {
            if let Ok((
                Header {
                    tag: Tag(tag @ ..256),
                    ..
                },
                len,
            )) = Header::decode(bytes)
                && let Some(payload) = rest.get(..len as usize)
            {
                let header = if tag == 0 { &bytes[..] } else { &[] };
                seeds.push([&[tag as u8, 0], header, payload].concat());
            }
        }
    }
    // No capture has a request for the scheduler.
    seeds.push(b"\x48\0\x02\0\x02\x02\x02\x04a\0\0\x02\x01\x02\0".to_vec());
    seeds
}

fn frames(stream: &[u8], piece: usize) -> Vec<Frame> {
    let (mut decoder, mut frames) = (Decoder::<Frame>::new(), Vec::new());
    for piece in stream.chunks(piece) {
        decoder.push(piece);
        frames.extend(std::iter::from_fn(|| decoder.next_frame().ok()?));
    }
    frames
}

fn check_frames(stream: &[u8], piece: usize) {
    let (whole, mut wire) = (frames(stream, usize::MAX), Vec::new());
    assert_eq!(frames(stream, piece), whole);
    whole
        .iter()
        .for_each(|frame| frame.encode(&mut wire).unwrap());
    assert_eq!(frames(&wire, usize::MAX), whole);
}

fn check_message(version: Version, tag: Tag, payload: &[u8]) {
    let small = Limits::default().with_max_bytes(1 << 20);
    let Ok(message) = Message::decode(version, tag, payload, small) else {
        return;
    };
    let mode = Pmix::detect_mode(payload).unwrap_or_default();
    let first = match message.encode(version, mode) {
        // Forwarded data is decoded at any length.
        Err(Error::TooLarge {
            limit: Output::MAX_DATA,
            ..
        }) => return,
        encoded => encoded.unwrap(),
    };
    let again = Message::decode(version, tag, &first, Limits::default()).unwrap();
    assert_eq!(again.encode(version, mode).unwrap(), first);
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| match *data {
    [0, piece, ref stream @ ..] => check_frames(stream, usize::from(piece) + 1),
    [tag, version, ref payload @ ..] => {
        let version = VERSIONS[usize::from(version) % VERSIONS.len()];
        check_message(version.parse().unwrap(), Tag(tag.into()), payload);
    }
    _ => {}
});
