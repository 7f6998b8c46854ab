//! TCP reassembly in `dss capture`, against the stream that was sent. With every byte captured, in
//! any segments and any order, the frames are exactly those sent; with any missing, it says so.

#![no_main]

use std::ops::Range;

use arbitrary::Arbitrary;
use dss_cli::net::{Sniffer, Traffic};
use etherparse::PacketBuilder;
use opal_dss::opal::{JobId, ProcessName, RmlTag, Vpid};
use opal_rml::frame::{Handshake, NameOrder};
use opal_rml::orte::Frame;

#[derive(Arbitrary, Debug)]
struct Case {
    first_sequence: u32,
    /// Where among the segments the SYN comes, if it was captured.
    syn: Option<u8>,
    payloads: Vec<Vec<u8>>,
    /// The start and the length of each segment.
    segments: Vec<(u16, u8)>,
    /// Whether the bytes that `segments` leave out arrive late. If not, they are lost.
    is_repaired: bool,
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    let [daemon, mpirun] = [1, 0].map(|vpid| ProcessName::new(JobId::new(7, 0), Vpid(vpid)));
    let messages = case
        .payloads
        .iter()
        .map(|payload| Frame::message(daemon, mpirun, RmlTag::PLM, payload.clone().into()));
    let mut stream = Vec::new();
    for frame in [Frame::handshake(daemon, mpirun, &Handshake::current())]
        .into_iter()
        .chain(messages)
    {
        frame.encode(NameOrder::LittleEndian, &mut stream).unwrap();
    }

    let within = |&(start, len): &(u16, u8)| {
        let start = usize::from(start) % stream.len();
        start..stream.len().min(start + usize::from(len))
    };
    let mut segments: Vec<_> = case.segments.iter().map(within).collect();
    if case.is_repaired {
        segments.extend(
            (0..stream.len())
                .step_by(100)
                .rev()
                .map(|start| start..stream.len().min(start + 100)),
        );
    }
    let mut is_captured = vec![false; stream.len()];
    segments
        .iter()
        .for_each(|range| is_captured[range.clone()].fill(true));
    let mut records: Vec<_> = segments
        .into_iter()
        .map(|range| record(&case, &stream, Some(range)))
        .collect();
    if let Some(index) = case.syn {
        records.insert(
            records.len().min(index.into()),
            record(&case, &stream, None),
        );
    }

    let mut sniffer = Sniffer::default();
    let raw_ip_header = [0xa1b2_c3d4, 0x0004_0002, 0, 0, 1 << 18, 101]
        .map(u32::to_le_bytes)
        .concat();
    let mut frames = sniffer.push(&[raw_ip_header, records.concat()].concat());
    let (last, report) = sniffer.finish();
    frames.extend(last);

    if !is_captured.contains(&false) {
        let seen: Vec<u8> = frames
            .iter()
            .flat_map(|traffic| match traffic {
                Traffic::Control(frame) => [&frame.header[..], &frame.payload].concat(),
                Traffic::Pmix(stretch) => panic!("{stretch:?}"),
            })
            .collect();
        assert_eq!((seen, frames.len()), (stream, 1 + case.payloads.len()));
        assert!(report.is_whole() && report.warnings().is_empty());
    } else if is_captured.chunk_by(bool::eq).filter(|run| run[0]).count() > 1 {
        assert!(report.absence().is_some() || !report.is_whole());
    }
});

/// A pcap record of a segment with these bytes of the stream, or of the SYN.
fn record(case: &Case, stream: &[u8], range: Option<Range<usize>>) -> Vec<u8> {
    let sequence = case
        .first_sequence
        .wrapping_add(range.as_ref().map_or(0, |range| 1 + range.start as u32));
    let tcp = PacketBuilder::ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64).tcp(1, 2, sequence, 0);
    let mut packet = Vec::new();
    match range {
        Some(range) => tcp.write(&mut packet, &stream[range]),
        None => tcp.syn().write(&mut packet, &[]),
    }
    .unwrap();
    [
        [0, 0, packet.len() as u32, packet.len() as u32]
            .map(u32::to_le_bytes)
            .concat(),
        packet,
    ]
    .concat()
}
