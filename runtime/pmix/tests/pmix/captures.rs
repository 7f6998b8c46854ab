//! Real traffic, against what an independent decoder found in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use etherparse::{SlicedPacket, TransportSlice};
use opal_pmix::message::{
    Body, Commit, Conversation, Message, Observed, Request, Side, Wire, command_name,
};
use serde_json::{Value, json};

const FOLDER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/data/captures/pmix"
);

/// A connection's bytes, in the order in which they were sent.
type Stream = Vec<(Side, Vec<u8>)>;

/// Each capture's notes, and the stream of each connection that those list.
fn captures() -> Vec<(Value, Vec<Stream>)> {
    let paths = fs::read_dir(FOLDER)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pcaps = paths.filter(|path| path.extension().unwrap() == "pcap");
    let captures = Vec::from_iter(pcaps.map(|path| {
        let notes: Value =
            serde_json::from_slice(&fs::read(path.with_extension("expect.json")).unwrap()).unwrap();
        let connections = notes["connections"].as_array().unwrap().iter();
        let streams = connections
            .map(|notes| stream(&path, notes["client_port"].as_u64().unwrap() as u16))
            .collect();
        (notes, streams)
    }));
    assert_eq!(captures.len(), 9);
    captures
}

/// These captures lose and reorder nothing, but may repeat a segment.
fn stream(path: &Path, client_port: u16) -> Stream {
    let file = fs::read(path).unwrap();
    let (mut stream, mut last_sequences) = (Vec::new(), [None; 2]);
    for packet in pcap_parser::parse_pcap(&file).unwrap().1.blocks {
        let Some(TransportSlice::Tcp(tcp)) =
            SlicedPacket::from_ethernet(packet.data).unwrap().transport
        else {
            continue;
        };
        let ports = [
            (tcp.source_port(), Side::Client),
            (tcp.destination_port(), Side::Server),
        ];
        if let Some(&(_, side)) = ports.iter().find(|(port, _)| *port == client_port)
            && !tcp.payload().is_empty()
            && last_sequences[side as usize].replace(tcp.sequence_number())
                != Some(tcp.sequence_number())
        {
            stream.push((side, tcp.payload().to_vec()));
        }
    }
    stream
}

fn follow(stream: &Stream, piece_len: usize) -> (Wire, Vec<Observed>) {
    let (mut conversation, mut all) = (Conversation::default(), Vec::new());
    for (side, bytes) in stream {
        bytes
            .chunks(piece_len)
            .for_each(|piece| all.extend(conversation.push(*side, piece)));
    }
    assert!(
        [Side::Client, Side::Server]
            .iter()
            .all(|&side| conversation.finish(side).is_none())
    );
    (conversation.wire().unwrap(), all)
}

#[test]
fn every_message_decodes_to_its_last_byte_and_encodes_to_the_same_bytes() {
    for (notes, streams) in captures() {
        for (stream, notes) in streams.iter().zip(notes["connections"].as_array().unwrap()) {
            let (wire, all) = follow(stream, usize::MAX);
            let len = |key: &str| notes[key].as_u64().unwrap() as usize;
            assert_eq!(
                all.iter().map(|seen| seen.bytes.len()).sum::<usize>(),
                len("bytes_to_server") + len("bytes_to_client")
            );
            for seen in all {
                let message = seen.message.unwrap();
                let body = match &message {
                    Message::Hello(hello) => hello.encode(),
                    Message::Answer(answer) => answer.encode(),
                    Message::Request(Request::Other { .. }) => panic!("not decoded: {message:?}"),
                    Message::Request(Request::Commit { parts }) => {
                        let again = |part: &Commit| {
                            Commit::new(wire, part.scope, part.pairs(wire).unwrap()).unwrap()
                        };
                        Request::Commit {
                            parts: parts.iter().map(again).collect(),
                        }
                        .encode(wire)
                    }
                    Message::Request(request) => request.encode(wire),
                    Message::Reply(reply) if !matches!(reply.body, Some(Body::Bytes(_))) => {
                        reply.encode(wire)
                    }
                    Message::Notice(notice) => notice.encode(wire),
                    _ => panic!("not decoded: {message:?}"),
                };
                match seen.tag {
                    // The first word is an index that nothing reads.
                    Some(tag) => assert_eq!(
                        wire.frame(tag, &body.unwrap()).unwrap()[4..],
                        seen.bytes[4..]
                    ),
                    None => assert_eq!(body.unwrap(), seen.bytes),
                }
            }
        }
    }
}

#[test]
fn requests_replies_and_events_are_counted_as_in_the_notes() {
    for (notes, streams) in captures() {
        let mut counts: [BTreeMap<&str, u32>; 3] = Default::default();
        for seen in streams.iter().flat_map(|stream| follow(stream, 7).1) {
            let index = match seen.message.unwrap() {
                Message::Request(_) => 0,
                Message::Reply(_) => 1,
                Message::Notice(_) => 2,
                _ => continue,
            };
            *counts[index]
                .entry(seen.command.map_or("event", command_name))
                .or_default() += 1;
        }
        assert_eq!(
            json!(counts),
            json!([notes["requests"], notes["replies"], notes["unsolicited"]])
        );
    }
}

#[test]
fn hellos_and_job_data_say_what_the_notes_say() {
    for (notes, streams) in captures() {
        for (stream, notes) in streams.iter().zip(notes["connections"].as_array().unwrap()) {
            let (wire, all) = follow(stream, usize::MAX);
            let mut messages = all.into_iter().map(|seen| seen.message.unwrap());
            let Some(Message::Hello(hello)) = messages.next() else {
                panic!("no hello");
            };
            let keys = Vec::from_iter(
                hello
                    .infos()
                    .unwrap()
                    .iter()
                    .map(|info| info.key.to_string()),
            );
            let said = &notes["hello"];
            assert_eq!(
                json!([
                    hello.version.to_str(),
                    hello.coding.to_str(),
                    hello.mode,
                    hello.name.map(|name| name.rank.0),
                    keys
                ]),
                json!([
                    said["version"],
                    said["bfrops"],
                    said["mode"],
                    said["rank"],
                    said.get("info_keys").unwrap_or(&json!([]))
                ])
            );
            let job = messages.find_map(|message| match message {
                Message::Reply(reply) => reply.body,
                _ => None,
            });
            let Some(Body::Job(job)) = job else {
                panic!("no job data");
            };
            let size = job.pairs.iter().find(|pair| pair.key == "pmix.job.size");
            assert_eq!(
                json!([
                    job.pairs.len(),
                    job.ranks(wire).unwrap().len(),
                    size.and_then(|pair| pair.value.get::<u32>())
                ]),
                json!([
                    notes["job_data_pairs"],
                    notes["rank_blobs"],
                    notes["job_size"]
                ])
            );
        }
    }
}
