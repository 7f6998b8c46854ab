//! Finds the frames in a packet capture. These captures lose and reorder nothing.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use etherparse::{SlicedPacket, TransportSlice};
use opal_rml::frame::{AnyFrame, Decoder, Kind};
use opal_rml::orte::Frame;
use opal_rml::prrte;
use pcap_parser::{Block, PcapBlockOwned, PcapError};
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/data/captures");

pub(crate) struct Capture<F: AnyFrame = Frame> {
    pub(crate) name: String,
    /// What an independent decoder found, and how the capture was made.
    pub(crate) expected: Value,
    pub(crate) hops: Vec<Hop<F>>,
}

/// A frame on one connection, with the names from that connection's handshake.
pub(crate) struct Hop<F: AnyFrame = Frame> {
    pub(crate) from: F::Name,
    pub(crate) to: F::Name,
    pub(crate) frame: F,
}

trait Captured: AnyFrame {
    fn decoder() -> Decoder<Self>;

    /// The two names of a handshake.
    fn ends(&self) -> Option<(Self::Name, Self::Name)>;
}

impl Captured for Frame {
    fn decoder() -> Decoder<Frame> {
        Decoder::new()
    }

    fn ends(&self) -> Option<(Self::Name, Self::Name)> {
        (self.header.kind == Kind::Ident).then_some((self.header.origin, self.header.destination))
    }
}

impl Captured for prrte::Frame {
    fn decoder() -> Decoder<Self> {
        Decoder::<prrte::Frame>::new()
    }

    fn ends(&self) -> Option<(Self::Name, Self::Name)> {
        let header = self.header.clone();
        (header.kind == Kind::Ident).then_some((header.origin, header.destination))
    }
}

/// Those of Open MPI 4.
pub(crate) fn all() -> Vec<Capture> {
    all_in(Path::new(FOLDER), 29)
}

/// Those of Open MPI 5.
pub(crate) fn prrte() -> Vec<Capture<prrte::Frame>> {
    all_in(&Path::new(FOLDER).join("prrte"), 28)
}

/// One of Open MPI 3.1.
pub(crate) fn v3(name: &str) -> Vec<Hop> {
    hops(&fs::read(format!("{FOLDER}/v3/{name}.pcap")).unwrap(), 1)
}

fn all_in<F: Captured>(folder: &Path, count: usize) -> Vec<Capture<F>> {
    let captures: Vec<_> = fs::read_dir(folder)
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
    assert_eq!(captures.len(), count);
    captures
}

/// One direction of a TCP connection.
struct Stream<F: AnyFrame> {
    next_sequence: Option<u32>,
    decoder: Decoder<F>,
    ends: Option<(F::Name, F::Name)>,
}

fn hops<F: Captured>(file: &[u8], link_type: u64) -> Vec<Hop<F>> {
    let link_header_len = match link_type {
        1 => 14,
        113 => 16,
        276 => 20,
        other => panic!("link type {other}"),
    };
    let (mut streams, mut hops) = (HashMap::new(), Vec::new());
    for packet in packets(file) {
        let Ok(packet) = SlicedPacket::from_ip(&packet[link_header_len..]) else {
            continue;
        };
        let Some(TransportSlice::Tcp(tcp)) = packet.transport else {
            continue;
        };
        let stream = streams
            .entry((tcp.source_port(), tcp.destination_port()))
            .or_insert_with(|| Stream {
                next_sequence: None,
                decoder: F::decoder(),
                ends: None,
            });
        let sequence = tcp.sequence_number();
        let is_resent = stream.next_sequence.is_some_and(|next| next != sequence);
        if tcp.payload().is_empty() || is_resent {
            continue;
        }
        stream.next_sequence = Some(sequence.wrapping_add(tcp.payload().len() as u32));
        stream.decoder.push(tcp.payload());
        // Streams of other protocols fail here, or do not start with a handshake.
        while let Ok(Some(frame)) = stream.decoder.next_frame() {
            stream.ends = frame.ends().or(stream.ends.take());
            hops.extend(
                stream
                    .ends
                    .clone()
                    .map(|(from, to)| Hop { from, to, frame }),
            );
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
