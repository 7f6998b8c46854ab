//! However a capture was taken and stored, it reads like the clean one.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::packets::{self, Link, Segment, Style, segments_of};
use crate::run::{Run, dss_fed, dss_on};

const LAUNCHES: [&str; 3] = ["radix2.pcap", "mpi-barrier.pcap", "tool-query.pcap"];

fn read(capture: &[u8]) -> Run {
    dss_on("capture --full", capture).ok()
}

fn clean(name: &str) -> Run {
    read(&std::fs::read(packets::capture_path(name)).unwrap())
}

#[track_caller]
fn assert_harmless(change: impl Fn(Vec<Segment>, &mut fastrand::Rng) -> Vec<Segment>) {
    for (seed, name) in (0..).zip(LAUNCHES) {
        let changed = change(segments_of(name), &mut fastrand::Rng::with_seed(seed));
        assert_eq!(
            read(&Style::default().capture(&changed)).text(),
            clean(name).text(),
            "{name}"
        );
    }
}

/// Cuts each segment into pieces that start `step()` apart and overlap by up to `overlap` bytes.
fn split(segments: Vec<Segment>, overlap: usize, mut step: impl FnMut() -> usize) -> Vec<Segment> {
    let mut pieces = Vec::new();
    for segment in segments {
        let mut start = 0;
        loop {
            let next = start + step();
            let end = segment.data.len().min(next + overlap);
            pieces.push(Segment {
                sequence: segment.sequence.wrapping_add(start as u32),
                data: segment.data[start..end].to_vec(),
                fin: segment.fin && end == segment.data.len(),
                ..segment
            });
            if next >= segment.data.len() {
                break;
            }
            start = next;
        }
    }
    pieces
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_file_format() {
    let (segments, expected) = (segments_of("stdio.pcap"), clean("stdio.pcap"));
    for bits in 0..8 {
        let [pcapng, big_endian, nanoseconds] = [1, 2, 4].map(|bit| bits & bit != 0);
        let style = Style {
            pcapng,
            big_endian,
            nanoseconds,
            ..Style::default()
        };
        let file = style.capture(&segments);
        assert_eq!(read(&file), expected, "{style:?}");
        assert_eq!(read(&gzip(&file)), expected, "gzipped {style:?}");
    }
}

#[test]
fn every_link_type_with_either_ip() {
    use Link::*;
    let (segments, expected) = (segments_of("stdio.pcap"), clean("stdio.pcap"));
    for link in [Ethernet, Trunk, CookedV1, CookedV2, Raw, BsdLoopback] {
        for ipv6 in [false, true] {
            let style = Style {
                link,
                ipv6,
                ..Style::default()
            };
            assert_eq!(read(&style.capture(&segments)), expected, "{style:?}");
        }
    }
}

#[test]
fn pcapng_sections_of_different_kinds() {
    let segments = segments_of("stdio.pcap");
    let (early, late) = segments.split_at(segments.len() / 2);
    let first = Style {
        pcapng: true,
        ..Style::default()
    };
    let second = Style {
        big_endian: true,
        nanoseconds: true,
        link: Link::Raw,
        ..first
    };
    assert_eq!(
        read(&[first.capture(early), second.capture(late)].concat()),
        clean("stdio.pcap")
    );
}

#[test]
fn standard_input_plain_or_gzipped_in_members() {
    let file = std::fs::read(packets::capture_path("big-output.pcap")).unwrap();
    let expected = clean("big-output.pcap");
    assert_eq!(dss_fed("capture --full -", &file), expected);
    assert_eq!(
        dss_fed(
            "capture --full -",
            [gzip(&file[..999]), gzip(&file[999..])].concat()
        ),
        expected
    );
}

#[test]
fn segments_of_one_byte() {
    assert_harmless(|segments, _| split(segments, 0, || 1));
}

#[test]
fn segments_that_overlap() {
    assert_harmless(|segments, random| split(segments, 17, || random.usize(1..90)));
}

#[test]
fn segments_in_any_order_and_twice() {
    assert_harmless(|segments, random| {
        let mut pieces = split(segments, 5, || random.usize(1..200));
        pieces.extend_from_within(..);
        random.shuffle(&mut pieces);
        pieces
    });
}

#[test]
fn reordered_segments_without_the_tcp_handshake() {
    assert_harmless(|mut segments, _| {
        segments.retain(|segment| !segment.syn);
        segments = split(segments, 0, || 40);
        segments.reverse();
        segments
    });
}

#[test]
fn sequence_numbers_that_wrap() {
    for before_wrap in [0, 1, 30, 500] {
        assert_harmless(|segments, random| {
            let first = |from, to| segments.iter().find(|s| (s.from, s.to) == (from, to));
            let shift = |number: u32, from, to| {
                number
                    .wrapping_sub(first(from, to).unwrap().sequence)
                    .wrapping_sub(before_wrap)
            };
            let shifted = segments.iter().map(|s| Segment {
                sequence: shift(s.sequence, s.from, s.to),
                acknowledged: s.acknowledged.map(|number| shift(number, s.to, s.from)),
                ..s.clone()
            });
            let mut pieces = split(shifted.collect(), 3, || random.usize(1..100));
            pieces
                .chunks_mut(7)
                .for_each(|neighbours| random.shuffle(neighbours));
            pieces
        });
    }
}

#[test]
fn ports_that_are_used_again() {
    let first = segments_of("hostname2.pcap");
    let second = first.iter().map(|segment| Segment {
        microseconds: segment.microseconds + 60_000_000,
        sequence: segment.sequence.wrapping_sub(1000),
        acknowledged: segment.acknowledged.map(|number| number.wrapping_sub(1000)),
        ..segment.clone()
    });
    let both: Vec<_> = first.iter().cloned().chain(second).collect();
    let frames = dss_on("capture --json", Style::default().capture(&both))
        .ok()
        .json_lines();
    assert_eq!(frames.len(), 2 * 19);
}

#[test]
fn a_clock_that_stands_still_keeps_the_order_of_the_file() {
    let order = |segments: &[Segment]| {
        let frames = dss_on("capture --json", Style::default().capture(segments))
            .ok()
            .json_lines();
        frames
            .iter()
            .map(|frame| (frame["hop"].clone(), frame["tag"].clone()))
            .collect::<Vec<_>>()
    };
    let mut segments = segments_of("hostname2.pcap");
    let expected = order(&segments);
    segments
        .iter_mut()
        .for_each(|segment| segment.microseconds = 0);
    assert_eq!(order(&segments), expected);
}

/// Enough to take several rounds, in which streams are given up on and forgotten.
#[test]
fn much_other_traffic_on_few_or_many_connections() {
    for connections in [3, 20_000] {
        let mut file = Vec::new();
        packets::bury(
            &segments_of("radix2.pcap"),
            50_000_000,
            connections,
            &mut file,
        );
        assert_eq!(
            read(&file),
            clean("radix2.pcap"),
            "{connections} connections"
        );
    }
}

#[test]
fn a_file_transfer_that_contains_frames_is_not_a_control_stream() {
    let mut segments = segments_of("hostname2.pcap");
    for segment in segments
        .iter_mut()
        .filter(|segment| segment.data.len() == 72)
    {
        segment.data[..30].copy_from_slice(b"PUT /launch.bin HTTP/1.1\r\n\r\n..");
    }
    let run = dss_on("capture", Style::default().capture(&segments));
    assert_eq!(run.fails(1, "no Open MPI control traffic").text(), "");
}

#[test]
fn infiniband_links_and_old_packet_blocks() {
    for big_endian in [false, true] {
        let style = Style {
            link: Link::InfiniBand,
            pcapng: true,
            old_blocks: true,
            big_endian,
            ..Style::default()
        };
        assert_eq!(
            read(&style.capture(&segments_of(LAUNCHES[0]))),
            clean(LAUNCHES[0])
        );
    }
}

#[test]
fn unknown_blocks_and_tunnelled_packets_are_counted() {
    let style = Style {
        link: Link::Raw,
        pcapng: true,
        ..Style::default()
    };
    let mut file = style.capture(&segments_of(LAUNCHES[0]));
    file.extend([style.block(0x77, vec![0; 8]), style.block(0x78, vec![])].concat());
    let ip = || etherparse::PacketBuilder::ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64);
    let mut packets = [const { Vec::new() }; 3];
    ip().udp(1, 4789).write(&mut packets[0], &[0; 60]).unwrap();
    ip().udp(1, 53).write(&mut packets[1], &[0; 60]).unwrap();
    ip().write(&mut packets[2], etherparse::IpNumber::GRE, &[0; 60])
        .unwrap();
    for packet in packets {
        file.extend(style.block(
            3,
            [&(packet.len() as u32).to_le_bytes(), &packet[..]].concat(),
        ));
    }
    let run = dss_on("capture --full", file)
        .fails(0, "skipped 2 tunnelled packets")
        .fails(0, "skipped 2 pcapng blocks");
    assert_eq!(run.stdout, clean(LAUNCHES[0]).stdout);
}

#[test]
fn the_modified_format_in_either_byte_order() {
    for big_endian in [false, true] {
        let style = Style {
            modified: true,
            big_endian,
            ..Style::default()
        };
        assert_eq!(
            read(&style.capture(&segments_of("radix2.pcap"))),
            clean("radix2.pcap")
        );
    }
}

#[test]
fn the_padding_of_a_cut_simple_block_is_not_data() {
    let mut segments = segments_of("hostname2.pcap");
    segments
        .iter_mut()
        .for_each(|segment| segment.microseconds = 0);
    for snap_len in [None, Some(201), Some(202), Some(203), Some(204)] {
        let [simple, enhanced] = [true, false].map(|simple_blocks| {
            let style = Style {
                pcapng: true,
                simple_blocks,
                snap_len,
                ..Style::default()
            };
            dss_on("capture", style.capture(&segments))
        });
        assert_eq!(simple.transcript(), enhanced.transcript());
        assert_eq!(simple.stderr.contains("cut off"), snap_len.is_some());
    }
}
