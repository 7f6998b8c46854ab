//! Messages and replies: what decodes also encodes, and from then on its bytes stay the same.
//!
//! An input is a tag, a byte that picks the version or the query for a reply, and a payload.

#![no_main]

use std::path::Path;
use std::{env, fs};

use libfuzzer_sys::fuzz_target;
use opal_dss::opal::{JobId, RmlTag, Vpid};
use opal_dss::{Coding, Opal, Text};
use opal_dss_fuzz::files_in;
use opal_rml::frame::NameOrder;
use opal_rml::orte::Header;
use opal_rml::orte::message::{Command, Message, Output, Reply};
use opal_rml::{Error, Limits, Version};

const QUERIES: [Command; 4] = [
    Command::Contact,
    Command::JobInfo(JobId::WILDCARD),
    Command::NodeInfo(Text::NULL),
    Command::ProcInfo {
        job: JobId::WILDCARD,
        vpid: Vpid::WILDCARD,
    },
];

fn version(choice: u8) -> Version {
    ["4.0.0", "3.1.4"][usize::from(choice % 2)].parse().unwrap()
}

fn decode(tag: u8, query: u8, payload: &[u8], limits: Limits) -> Result<Message, Error> {
    match RmlTag(tag.into()) {
        RmlTag::TOOL => {
            let query = &QUERIES[usize::from(query) % QUERIES.len()];
            Reply::decode(query, payload, limits).map(Message::Reply)
        }
        tag => Message::decode(version(query), tag, payload, limits),
    }
}

/// Seeds the corpus with the messages that stand whole in a packet of the captures.
fn write_seeds() {
    let Some(corpus) = env::var_os("SEED_CORPUS") else {
        return;
    };
    let captures = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/captures");
    for bytes in files_in(captures).chain(files_in(&format!("{captures}/v3"))) {
        for (header, rest) in (0..bytes.len()).filter_map(|at| bytes[at..].split_first_chunk()) {
            if let Ok((
                Header {
                    tag,
                    sequence: u32::MAX,
                    ..
                },
                len,
            )) = Header::decode(header, NameOrder::LittleEndian)
                && let (Ok(tag), Some(payload)) = (u8::try_from(tag.0), rest.get(..len as usize))
                && let Some(query) =
                    (0..4).find(|&query| decode(tag, query, payload, Limits::default()).is_ok())
            {
                let seed = [&[tag, query], payload].concat();
                fs::write(Path::new(&corpus).join(format!("tag-{tag}-{len}")), seed).unwrap();
            }
        }
    }
}

fuzz_target!(init: write_seeds(), |data: &[u8]| {
    let &[tag, query, ref payload @ ..] = data else { return };
    let small = Limits::default().with_max_bytes(1 << 20);
    let Ok(message) = decode(tag, query, payload, small) else { return };

    let mode = Opal::detect_mode(payload).unwrap_or_default();
    let first = match message.encode(version(query), mode) {
        // Forwarded data is decoded at any length.
        Err(Error::TooLarge { limit: Output::MAX_DATA, .. }) => return,
        encoded => encoded.unwrap(),
    };
    let again = decode(tag, query, &first, Limits::default()).unwrap();
    assert_eq!(again.encode(version(query), mode).unwrap(), first);
});
