//! Packets out of a pcap or pcapng file that arrives in pieces.

use std::time::Duration;

use pcap_parser::nom::{self, Needed};
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, Linktype, PcapError};

use super::pcap::Layout;
use crate::text::{Count, Hex};

/// Far above any real packet: a record that claims more is damaged.
const MAX_RECORD_LEN: usize = 16 << 20;
/// Far above any real number: a section that declares more is damaged.
const MAX_INTERFACES: usize = 1 << 16;
/// The block that the enhanced packet block replaced.
const OLD_PACKET_BLOCK: u32 = 2;
const PCAPNG_MAGIC: &[u8] = b"\n\r\r\n";

pub(super) struct Packet<'a> {
    /// Since the Unix epoch.
    pub time: Duration,
    pub link: Linktype,
    pub data: &'a [u8],
    /// How many bytes the snap length cut off the end.
    pub snapped: usize,
}

#[derive(Default)]
pub(super) struct CaptureFile {
    format: Format,
    /// The start of a record whose end is in a later piece.
    partial: Vec<u8>,
    offset: u64,
}

#[derive(Default)]
enum Format {
    #[default]
    Unknown,
    Pcap(Layout),
    PcapNg(Section),
}

#[derive(Default)]
struct Section {
    big_endian: bool,
    interfaces: Vec<Interface>,
    /// For simple packet blocks, which have no time of their own.
    last_time: Duration,
    /// How many blocks of an unknown kind were skipped, in all sections so far.
    skipped_blocks: u64,
}

struct Interface {
    link: Linktype,
    snap_len: usize,
    ticks_per_second: u64,
    offset_seconds: i64,
}

pub(super) enum Stop {
    Needs(usize),
    Damaged,
}

impl From<nom::Err<PcapError<&[u8]>>> for Stop {
    fn from(error: nom::Err<PcapError<&[u8]>>) -> Self {
        match error {
            nom::Err::Incomplete(Needed::Size(more)) => Self::Needs(more.get()),
            nom::Err::Incomplete(Needed::Unknown) => Self::Needs(1),
            nom::Err::Error(_) | nom::Err::Failure(_) => Self::Damaged,
        }
    }
}

impl CaptureFile {
    /// Takes the next piece of the file. Nothing more can be read after an error.
    pub(super) fn push(
        &mut self,
        mut piece: &[u8],
        sink: &mut impl FnMut(Packet<'_>),
    ) -> Result<(), String> {
        loop {
            let is_carried = !self.partial.is_empty();
            let bytes = if is_carried { &self.partial } else { piece };
            match self.format.read_record(bytes, sink) {
                Ok(rest) => {
                    let used = bytes.len() - rest.len();
                    self.offset += used as u64;
                    if is_carried {
                        self.partial.drain(..used);
                    } else {
                        piece = &piece[used..];
                    }
                }
                Err(Stop::Needs(more)) if more.saturating_add(bytes.len()) <= MAX_RECORD_LEN => {
                    if piece.is_empty() {
                        return Ok(());
                    }
                    let wanted = if is_carried { more } else { piece.len() };
                    let (head, tail) = piece.split_at(wanted.min(piece.len()));
                    self.partial.extend(head);
                    piece = tail;
                }
                Err(_) => return Err(self.describe_damage(bytes)),
            }
        }
    }

    /// Checks that the file ended between records.
    pub(super) fn finish(&self) -> Result<(), String> {
        match (&self.format, self.partial.len()) {
            (Format::Unknown, 0) => Err("the file is empty".into()),
            (Format::Unknown, _) => Err("the file is too short to be a packet capture".into()),
            (_, 0) => Ok(()),
            (_, len) => Err(format!(
                "the capture ends mid-packet, {} into the record at offset {}: the file was cut \
                 short, or is still being written",
                Count(len, "byte"),
                self.offset
            )),
        }
    }

    pub(super) fn skipped_blocks(&self) -> u64 {
        match &self.format {
            Format::PcapNg(section) => section.skipped_blocks,
            _ => 0,
        }
    }

    pub(super) fn is_recognised(&self) -> bool {
        !matches!(self.format, Format::Unknown)
    }

    fn describe_damage(&self, record: &[u8]) -> String {
        if self.is_recognised() {
            return format!(
                "the record at offset {} is damaged, so nothing after it could be read",
                self.offset
            );
        }
        let remedy = match record {
            [0x28, 0xb5, 0x2f, 0xfd, ..] => "; unpack it with zstd -d",
            [0xfd, b'7', b'z', b'X', ..] => "; unpack it with xz -d",
            [b'B', b'Z', b'h', ..] => "; unpack it with bzip2 -d",
            [b'P', b'K', 3, 4, ..] => "; unpack it with unzip",
            _ => "",
        };
        let magic = Hex(&record[..record.len().min(4)]);
        format!("not a pcap or pcapng capture (it starts with {magic:#}){remedy}")
    }
}

impl Format {
    /// Reads one record and returns what follows it.
    fn read_record<'a>(
        &mut self,
        bytes: &'a [u8],
        sink: &mut impl FnMut(Packet<'_>),
    ) -> Result<&'a [u8], Stop> {
        match self {
            Self::Unknown if bytes.starts_with(PCAPNG_MAGIC) => {
                *self = Self::PcapNg(Section::default());
                Ok(bytes)
            }
            Self::Unknown => {
                let (layout, rest) = Layout::read(bytes)?;
                *self = Self::Pcap(layout);
                Ok(rest)
            }
            Self::Pcap(layout) => {
                let (packet, rest) = layout.packet(bytes)?;
                sink(packet);
                Ok(rest)
            }
            Self::PcapNg(section) => section.read_block(bytes, sink),
        }
    }
}

impl Section {
    fn read_block<'a>(
        &mut self,
        bytes: &'a [u8],
        sink: &mut impl FnMut(Packet<'_>),
    ) -> Result<&'a [u8], Stop> {
        let parsed = if self.big_endian {
            pcap_parser::parse_block_be(bytes)
        } else {
            pcap_parser::parse_block_le(bytes)
        };
        // If the whole block is there and the parser still wants more, a field overruns the block.
        let (rest, block) = parsed.map_err(|error| match self.holds_block(bytes) {
            true => Stop::Damaged,
            false => error.into(),
        })?;
        let (interface, ticks, data, original_len) = match &block {
            Block::EnhancedPacket(packet) => {
                let ticks = u64::from(packet.ts_high) << 32 | u64::from(packet.ts_low);
                (
                    packet.if_id,
                    Some(ticks),
                    packet.packet_data(),
                    packet.origlen,
                )
            }
            Block::SimplePacket(packet) => {
                // The block gives no captured length, and a cut packet is followed by padding.
                let snap_len = self.interfaces.first().ok_or(Stop::Damaged)?.snap_len;
                let padded = packet.packet_data();
                (
                    0,
                    None,
                    &padded[..padded.len().min(snap_len)],
                    packet.origlen,
                )
            }
            Block::Unknown(_) if self.word(bytes, 0) == Some(OLD_PACKET_BLOCK) => {
                let block = &bytes[..bytes.len() - rest.len()];
                self.old_packet(block).ok_or(Stop::Damaged)?
            }
            _ => return self.note(&block).map(|()| rest),
        };
        let interface = self
            .interfaces
            .get(interface as usize)
            .ok_or(Stop::Damaged)?;
        self.last_time = ticks.map_or(self.last_time, |ticks| interface.time(ticks));
        sink(Packet {
            time: self.last_time,
            link: interface.link,
            data,
            snapped: (original_len as usize).saturating_sub(data.len()),
        });
        Ok(rest)
    }

    /// Parses an `OLD_PACKET_BLOCK`, which `pcap_parser` does not know. Returns the interface, the
    /// time, the data and the original length.
    fn old_packet<'a>(&self, block: &'a [u8]) -> Option<(u32, Option<u64>, &'a [u8], u32)> {
        let [ids, high, low, len, original_len] =
            [2, 3, 4, 5, 6].map(|index| self.word(block, index));
        let interface = if self.big_endian {
            ids? >> 16
        } else {
            ids? & 0xffff
        };
        let ticks = u64::from(high?) << 32 | u64::from(low?);
        let data = block.get(28..block.len() - 4)?.get(..len? as usize)?;
        Some((interface, Some(ticks), data, original_len?))
    }

    fn word(&self, block: &[u8], index: usize) -> Option<u32> {
        let word = u32::from_le_bytes(*block.as_chunks().0.get(index)?);
        Some(if self.big_endian {
            word.swap_bytes()
        } else {
            word
        })
    }

    fn holds_block(&self, bytes: &[u8]) -> bool {
        let Some(&[_, length, order]) = bytes.as_chunks::<4>().0.first_chunk() else {
            return false;
        };
        let big_endian = match bytes.starts_with(PCAPNG_MAGIC) {
            true => order[0] == 0x1a,
            false => self.big_endian,
        };
        let read = if big_endian {
            u32::from_be_bytes
        } else {
            u32::from_le_bytes
        };
        bytes.len() >= read(length) as usize
    }

    /// Records the byte order or the interface that a block declares, which later packets need.
    fn note(&mut self, block: &Block<'_>) -> Result<(), Stop> {
        match block {
            Block::SectionHeader(header) => {
                self.big_endian = header.big_endian();
                self.interfaces.clear();
            }
            Block::InterfaceDescription(_) if self.interfaces.len() == MAX_INTERFACES => {
                return Err(Stop::Damaged);
            }
            Block::InterfaceDescription(description) => {
                let base: u64 = if description.if_tsresol & 0x80 == 0 {
                    10
                } else {
                    2
                };
                let exponent = description.if_tsresol & 0x7f;
                // The parser reads this option as little-endian whatever the section says.
                let offset = description.if_tsoffset;
                self.interfaces.push(Interface {
                    link: description.linktype,
                    snap_len: match description.snaplen {
                        0 => usize::MAX,
                        len => len as usize,
                    },
                    ticks_per_second: base.checked_pow(exponent.into()).ok_or(Stop::Damaged)?,
                    offset_seconds: if self.big_endian {
                        offset.swap_bytes()
                    } else {
                        offset
                    },
                });
            }
            Block::Unknown(_) | Block::Custom(_) => self.skipped_blocks += 1,
            _ => {}
        }
        Ok(())
    }
}

impl Interface {
    fn time(&self, ticks: u64) -> Duration {
        let seconds = (ticks / self.ticks_per_second).saturating_add_signed(self.offset_seconds);
        let fraction = u128::from(ticks % self.ticks_per_second);
        let nanoseconds = fraction * 1_000_000_000 / u128::from(self.ticks_per_second);
        Duration::new(seconds, nanoseconds as u32)
    }
}
