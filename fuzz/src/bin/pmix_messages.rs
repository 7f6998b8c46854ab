//! PMIx's messages: what decodes also encodes, and from then on its bytes stay the same.
//!
//! An input is a byte that picks the release, the coding and the mode, a byte that picks the kind of message,
//! and a body. Under the kind 255 the body is a connection's bytes, in pieces that take turns to be the client's.

#![no_main]

use libfuzzer_sys::fuzz_target;
use opal_dss::ErrorKind;
use opal_dss::pmix::{Command, Proc};
use opal_dss_fuzz::{files_in, seed};
use opal_pmix::message::{Body, Conversation, Hello, Message, Notice, Reply, Request, Side};
use opal_pmix::{Error, Result};

const PEERS: [(&str, &str); 4] = [
    ("5.0.8", "v41"),
    ("3.2.5", "v3"),
    ("4.2.2", "v41"),
    ("6.1.0", "v41"),
];
const REQUEST: u8 = 253;
const NOTICE: u8 = 254;
const CONNECTION: u8 = 255;

/// The hellos of the captures, and their short frames as every kind of message.
fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for file in files_in(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/data/captures/pmix"
    )) {
        for rest in (0..file.len()).map(|at| &file[at..]) {
            if Hello::starts(rest) {
                let len = 16 + rest[8];
                seeds.push([&[0, CONNECTION, len], &rest[..len.into()], &[8], &[0; 8]].concat());
            } else if let [
                0,
                0,
                0,
                _,
                0,
                0,
                0,
                101..=255,
                0,
                0,
                high @ ..8,
                low,
                0,
                0,
                0,
                0,
                ref body @ ..,
            ] = *rest
                && let Some(body) = body.get(..u16::from_be_bytes([high, low]).into())
            {
                for (peer, kind) in
                    (0..8).flat_map(|peer| [REQUEST, 0, 4, 7, 10, 15, 24].map(|kind| (peer, kind)))
                {
                    seeds.extend(
                        check(peer, kind, body)
                            .then(|| [&[peer, kind], body].concat())
                            .filter(|seed| seed.len() > 6),
                    );
                }
            }
        }
    }
    seeds
}

/// Returns whether the bytes decode.
fn fixed_point<T>(
    bytes: &[u8],
    decode: impl Fn(&[u8]) -> Result<T>,
    encode: impl Fn(&T) -> Result<Vec<u8>>,
) -> bool {
    let Ok(message) = decode(bytes) else {
        return false;
    };
    let first = match encode(&message) {
        // The v3 coding reads the types that libpmix 3 lacks, and does not write them.
        Err(Error::Buffer(error)) if matches!(error.kind(), ErrorKind::NotInCoding(_)) => {
            return true;
        }
        first => first.unwrap(),
    };
    assert_eq!(encode(&decode(&first).unwrap()).unwrap(), first);
    true
}

fn check(peer: u8, kind: u8, body: &[u8]) -> bool {
    let (mut hello, (version, coding)) = (
        Hello::of_rank(Proc::default()),
        PEERS[usize::from(peer / 2 % 4)],
    );
    (hello.version, hello.coding, hello.mode) = (version.into(), coding.into(), 1 + peer % 2);
    let wire = hello.wire().unwrap();
    match kind {
        REQUEST => fixed_point(
            body,
            |bytes| Request::decode(wire, bytes),
            |request| request.encode(wire),
        ),
        NOTICE => fixed_point(
            body,
            |bytes| Notice::decode(wire, bytes),
            |notice| notice.encode(wire),
        ),
        _ => fixed_point(
            body,
            |bytes| Reply::decode(wire, Command(kind), bytes),
            |reply| {
                if let Some(Body::Job(job)) = &reply.body {
                    _ = job.ranks(wire);
                }
                reply.encode(wire)
            },
        ),
    }
}

/// Each piece is its length and its bytes. A length of 0 is a gap.
fn follow(mut pieces: &[u8]) {
    let (mut conversation, mut unseen) = (Conversation::default(), 0);
    for side in [Side::Client, Side::Server].into_iter().cycle() {
        let Some((piece, rest)) = pieces
            .split_first()
            .and_then(|(&len, rest)| rest.split_at_checked(len.into()))
        else {
            break;
        };
        (pieces, unseen) = (rest, unseen + piece.len());
        let found = match piece {
            [] => Vec::from_iter(conversation.skip(side, 3)),
            _ => conversation.push(side, piece),
        };
        for seen in found {
            unseen = unseen
                .checked_sub(seen.bytes.len())
                .expect("no byte is in two messages");
            if let Ok(Message::Hello(hello)) = seen.message {
                _ = hello.infos();
                // Only the byte order of the length may differ.
                assert_eq!(hello.encode().unwrap()[12..], seen.bytes[12..]);
            }
        }
    }
    conversation.finish(Side::Client);
    conversation.finish(Side::Server);
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| match *data {
    [_, CONNECTION, ref pieces @ ..] => follow(pieces),
    [peer, kind, ref body @ ..] => _ = check(peer, kind, body),
    _ => {}
});
