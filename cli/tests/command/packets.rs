//! Takes captures apart into TCP segments, and writes segments as captures of every kind.

use std::io::Write;
use std::net::SocketAddrV4;
use std::path::PathBuf;

use etherparse::{NetSlice, PacketBuilder, SlicedPacket, TransportSlice};

#[derive(Clone)]
pub(crate) struct Segment {
    pub microseconds: u64,
    pub from: SocketAddrV4,
    pub to: SocketAddrV4,
    pub sequence: u32,
    pub acknowledged: Option<u32>,
    pub syn: bool,
    pub fin: bool,
    pub data: Vec<u8>,
}

pub(crate) fn capture_path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../tests/data/captures", name]
        .iter()
        .collect()
}

/// The segments of one of the pcap files among the test data.
pub(crate) fn segments_of(name: &str) -> Vec<Segment> {
    let file = std::fs::read(capture_path(name)).unwrap();
    let (_, capture) = pcap_parser::parse_pcap(&file).unwrap();
    let segment = |record: &pcap_parser::LegacyPcapBlock<'_>| {
        let packet = match capture.header.network {
            pcap_parser::Linktype::LINUX_SLL2 => SlicedPacket::from_ip(&record.data[20..]),
            pcap_parser::Linktype::LINUX_SLL => SlicedPacket::from_linux_sll(record.data),
            _ => SlicedPacket::from_ethernet(record.data),
        }
        .unwrap();
        let (NetSlice::Ipv4(ip), TransportSlice::Tcp(tcp)) = (packet.net?, packet.transport?)
        else {
            return None;
        };
        (!tcp.rst()).then(|| Segment {
            microseconds: u64::from(record.ts_sec) * 1_000_000 + u64::from(record.ts_usec),
            from: SocketAddrV4::new(ip.header().source_addr(), tcp.source_port()),
            to: SocketAddrV4::new(ip.header().destination_addr(), tcp.destination_port()),
            sequence: tcp.sequence_number(),
            acknowledged: tcp.ack().then(|| tcp.acknowledgment_number()),
            syn: tcp.syn(),
            fin: tcp.fin(),
            data: tcp.payload().to_vec(),
        })
    };
    capture.blocks.iter().filter_map(segment).collect()
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Link {
    #[default]
    Ethernet,
    /// With two VLAN tags, and with padding and a check sequence after the datagram.
    Trunk,
    CookedV1,
    CookedV2,
    Raw,
    BsdLoopback,
    InfiniBand,
}

/// How to write a capture. The default is what tcpdump writes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub link: Link,
    pub ipv6: bool,
    pub pcapng: bool,
    /// In pcapng, the block that the enhanced packet block replaced.
    pub old_blocks: bool,
    /// In pcapng, the block that has neither a time nor a captured length.
    pub simple_blocks: bool,
    /// The pcap of some old Linux systems, whose records have a longer header.
    pub modified: bool,
    pub big_endian: bool,
    pub nanoseconds: bool,
    pub snap_len: Option<usize>,
}

impl Style {
    pub(crate) fn capture(self, segments: &[Segment]) -> Vec<u8> {
        let mut file = self.header();
        for segment in segments {
            file.write_all(&self.record(segment)).unwrap();
        }
        file
    }

    pub(crate) fn header(self) -> Vec<u8> {
        let link = match self.link {
            Link::Ethernet | Link::Trunk => 1,
            Link::CookedV1 => 113,
            Link::CookedV2 => 276,
            Link::Raw => 101,
            Link::BsdLoopback => 0,
            Link::InfiniBand => 242,
        };
        if !self.pcapng {
            let magic = if self.nanoseconds {
                0xa1b2_3c4d
            } else if self.modified {
                0xa1b2_cd34
            } else {
                0xa1b2_c3d4
            };
            return self.words(&[magic, self.halves(2, 4), 0, 0, 1 << 18, link]);
        }
        let section = self.words(&[0x1a2b_3c4d, self.halves(1, 0), u32::MAX, u32::MAX]);
        let snap_len = self.snap_len.unwrap_or(0) as u32;
        let mut interface = self.words(&[self.halves(link, 0), snap_len, self.halves(9, 1)]);
        interface.extend([if self.nanoseconds { 9 } else { 6 }, 0, 0, 0, 0, 0, 0, 0]);
        [self.block(0x0a0d_0d0a, section), self.block(1, interface)].concat()
    }

    pub(crate) fn record(self, segment: &Segment) -> Vec<u8> {
        let mut packet = self.packet(segment);
        let original_len = packet.len() as u32;
        packet.truncate(self.snap_len.unwrap_or(usize::MAX));
        let len = packet.len() as u32;
        let scale = if self.nanoseconds { 1000 } else { 1 };
        if self.simple_blocks {
            self.block(3, [self.words(&[original_len]), packet].concat())
        } else if self.pcapng {
            let ticks = segment.microseconds * scale;
            let fields = self.words(&[
                self.halves(0, self.old_blocks.into()),
                (ticks >> 32) as u32,
                ticks as u32,
                len,
                original_len,
            ]);
            self.block(
                if self.old_blocks { 2 } else { 6 },
                [fields, packet].concat(),
            )
        } else {
            let seconds = (segment.microseconds / 1_000_000) as u32;
            let fraction = (segment.microseconds % 1_000_000 * scale) as u32;
            let more = vec![7; if self.modified { 8 } else { 0 }];
            [
                self.words(&[seconds, fraction, len, original_len]),
                more,
                packet,
            ]
            .concat()
        }
    }

    fn packet(self, segment: &Segment) -> Vec<u8> {
        let (from, to) = (segment.from.ip(), segment.to.ip());
        let (ip, ether_type) = if self.ipv6 {
            let (from, to) = (from.to_ipv6_compatible(), to.to_ipv6_compatible());
            (
                PacketBuilder::ipv6(from.octets(), to.octets(), 64),
                [0x86, 0xdd],
            )
        } else {
            (
                PacketBuilder::ipv4(from.octets(), to.octets(), 64),
                [0x08, 0x00],
            )
        };
        let mut tcp = ip.tcp(
            segment.from.port(),
            segment.to.port(),
            segment.sequence,
            65535,
        );
        if let Some(sequence) = segment.acknowledged {
            tcp = tcp.ack(sequence);
        }
        if segment.syn {
            tcp = tcp.syn();
        }
        if segment.fin {
            tcp = tcp.fin();
        }
        let mut packet = match self.link {
            Link::Ethernet => [&[2; 12][..], &ether_type].concat(),
            Link::Trunk => [
                &[2; 12][..],
                &[0x88, 0xa8, 0, 5, 0x81, 0, 0, 7],
                &ether_type,
            ]
            .concat(),
            Link::CookedV1 => [&[0; 14][..], &ether_type].concat(),
            Link::CookedV2 => [&ether_type[..], &[0; 18]].concat(),
            Link::InfiniBand => [&[0; 40][..], &ether_type, &[0; 2]].concat(),
            Link::Raw => Vec::new(),
            Link::BsdLoopback => vec![if self.ipv6 { 30 } else { 2 }, 0, 0, 0],
        };
        tcp.write(&mut packet, &segment.data).unwrap();
        if matches!(self.link, Link::Trunk) {
            packet.extend([0xee; 10]);
        }
        packet
    }

    pub(crate) fn block(self, kind: u32, mut body: Vec<u8>) -> Vec<u8> {
        body.resize(body.len().next_multiple_of(4), 0);
        let len = body.len() as u32 + 12;
        [self.words(&[kind, len]), body, self.words(&[len])].concat()
    }

    /// Two 16-bit fields as the word that is written like them.
    fn halves(self, first: u32, second: u32) -> u32 {
        if self.big_endian {
            first << 16 | second
        } else {
            second << 16 | first
        }
    }

    fn words(self, words: &[u32]) -> Vec<u8> {
        let bytes = if self.big_endian {
            u32::to_be_bytes
        } else {
            u32::to_le_bytes
        };
        words.iter().copied().flat_map(bytes).collect()
    }
}

/// Endless traffic of other programs: full-sized segments and their acknowledgements,
/// on connections of which every other one began before the capture.
pub(crate) fn other_traffic(connections: u32) -> impl Iterator<Item = Segment> {
    const SEGMENT_LEN: u32 = 1448;
    let noise: Vec<u8> = (0..2 * SEGMENT_LEN)
        .map(|n| (n.wrapping_mul(0x9e37_79b9) >> 24) as u8)
        .collect();
    (0..u32::MAX).flat_map(move |turn| {
        let (connection, round) = (turn % connections, turn / connections);
        let client = SocketAddrV4::new((0x0a01_0000 + connection).into(), 50_000);
        let server = SocketAddrV4::new([10, 0, 0, 1].into(), 2049);
        let sent = round.wrapping_mul(2 * SEGMENT_LEN);
        let segment = |from, to, sequence, acknowledged, data: &[u8]| Segment {
            microseconds: 0,
            from,
            to,
            sequence,
            acknowledged,
            syn: acknowledged.is_none(),
            fin: false,
            data: data.to_vec(),
        };
        let (first, second) = noise.split_at(SEGMENT_LEN as usize);
        let opening = (round == 0 && connection % 2 == 0)
            .then(|| segment(client, server, u32::MAX, None, &[]));
        opening.into_iter().chain([
            segment(client, server, sent, Some(1), first),
            segment(
                client,
                server,
                sent.wrapping_add(SEGMENT_LEN),
                Some(1),
                second,
            ),
            segment(
                server,
                client,
                1,
                Some(sent.wrapping_add(2 * SEGMENT_LEN)),
                &[],
            ),
        ])
    })
}

/// Writes the segments with about `bytes` of other traffic spread evenly between them.
pub(crate) fn bury(segments: &[Segment], bytes: usize, connections: u32, out: &mut impl Write) {
    let style = Style::default();
    let mut others = other_traffic(connections);
    let mut written = 0;
    out.write_all(&style.header()).unwrap();
    for (index, segment) in segments.iter().enumerate() {
        while written < bytes / segments.len() * (index + 1) {
            let other = Segment {
                microseconds: segment.microseconds,
                ..others.next().unwrap()
            };
            let record = style.record(&other);
            written += record.len();
            out.write_all(&record).unwrap();
        }
        out.write_all(&style.record(segment)).unwrap();
    }
}
