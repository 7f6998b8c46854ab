//! Finds the frames in a packet capture. These captures lose and reorder nothing.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use etherparse::{SlicedPacket, TransportSlice};
use opal_dss::opal::ProcessName;
use opal_rml::frame::{Decoder, Frame, Kind};
use pcap_parser::{Block, PcapBlockOwned, PcapError};
use serde_json::Value;

pub(crate) struct Capture {
    pub(crate) name: String,
    /// What an independent decoder found, and how the capture was made.
    pub(crate) expected: Value,
    pub(crate) hops: Vec<Hop>,
}

/// A frame on one connection, with the names from that connection's handshake.
pub(crate) struct Hop {
    pub(crate) from: ProcessName,
    pub(crate) to: ProcessName,
    pub(crate) frame: Frame,
}

pub(crate) fn all() -> Vec<Capture> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/captures");
    let captures: Vec<_> = fs::read_dir(&folder)
        .unwrap()
        .filter_map(|entry| {
            let path = entry.unwrap().path();
            let name = path
                .file_name()?
                .to_str()?
                .strip_suffix(".expect.json")?
                .to_owned();
            let expected: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let file = fs::read(folder.join(expected["file"].as_str().unwrap())).unwrap();
            let hops = hops(&file, expected["link_type"].as_u64().unwrap());
            Some(Capture {
                name,
                expected,
                hops,
            })
        })
        .collect();
    assert_eq!(captures.len(), 29);
    captures
}

/// One direction of a TCP connection.
#[derive(Default)]
struct Stream {
    next_sequence: Option<u32>,
    decoder: Decoder,
    ends: Option<(ProcessName, ProcessName)>,
}

fn hops(file: &[u8], link_type: u64) -> Vec<Hop> {
    let link_header_len = match link_type {
        1 => 14,
        113 => 16,
        276 => 20,
        other => panic!("link type {other}"),
    };
    let (mut streams, mut hops) = (HashMap::<_, Stream>::new(), Vec::new());
    for packet in packets(file) {
        let Ok(packet) = SlicedPacket::from_ip(&packet[link_header_len..]) else {
            continue;
        };
        let Some(TransportSlice::Tcp(tcp)) = packet.transport else {
            continue;
        };
        let stream = streams
            .entry((tcp.source_port(), tcp.destination_port()))
            .or_default();
        let sequence = tcp.sequence_number();
        let is_resent = stream.next_sequence.is_some_and(|next| next != sequence);
        if tcp.payload().is_empty() || is_resent {
            continue;
        }
        stream.next_sequence = Some(sequence.wrapping_add(tcp.payload().len() as u32));
        stream.decoder.push(tcp.payload());
        // Streams of other protocols fail here, or do not start with a handshake.
        while let Ok(Some(frame)) = stream.decoder.next_frame() {
            if frame.header.kind == Kind::Ident {
                stream.ends = Some((frame.header.origin, frame.header.destination));
            }
            hops.extend(stream.ends.map(|(from, to)| Hop { from, to, frame }));
        }
    }
    for stream in streams.values().filter(|stream| stream.ends.is_some()) {
        stream.decoder.finish().unwrap();
    }
    hops
}

fn packets(file: &[u8]) -> Vec<Vec<u8>> {
    let mut reader = pcap_parser::create_reader(file.len() + 1, file).unwrap();
    let mut packets = Vec::new();
    loop {
        match reader.next() {
            Ok((len, block)) => {
                match block {
                    PcapBlockOwned::Legacy(packet) => packets.push(packet.data.to_vec()),
                    PcapBlockOwned::NG(Block::EnhancedPacket(packet)) => {
                        packets.push(packet.data.to_vec());
                    }
                    _ => {}
                }
                reader.consume(len);
            }
            Err(PcapError::Eof) => return packets,
            Err(PcapError::Incomplete(_)) => reader.refill().unwrap(),
            Err(error) => panic!("{error}"),
        }
    }
}
