//! The classic pcap format. `pcap_parser` reads its "modified" variant in one byte order only.

use std::time::Duration;

use pcap_parser::Linktype;

use super::file::{Packet, Stop};

const MAGIC: u32 = 0xa1b2_c3d4;
const NANOSECOND_MAGIC: u32 = 0xa1b2_3c4d;
/// Each record has 8 more bytes of header, which name the interface and the protocol.
const MODIFIED_MAGIC: u32 = 0xa1b2_cd34;
const FILE_HEADER_LEN: usize = 24;

/// What a file's header says of its records.
pub(super) struct Layout {
    word: fn([u8; 4]) -> u32,
    nanoseconds_per_tick: u32,
    record_header_len: usize,
    link: Linktype,
}

impl Layout {
    /// Reads the file's header, and returns what follows it too.
    pub(super) fn read(bytes: &[u8]) -> Result<(Self, &[u8]), Stop> {
        let magic: [u8; 4] = split(bytes, 4)?.0.as_chunks().0[0];
        let word = match magic {
            [0xa1, ..] => u32::from_be_bytes,
            _ => u32::from_le_bytes,
        };
        let (nanoseconds_per_tick, record_header_len) = match word(magic) {
            MAGIC => (1000, 16),
            NANOSECOND_MAGIC => (1, 16),
            MODIFIED_MAGIC => (1000, 24),
            _ => return Err(Stop::Damaged),
        };
        let (header, rest) = split(bytes, FILE_HEADER_LEN)?;
        // The upper bits describe the frame check sequence.
        let link = Linktype((word(header.as_chunks().0[5]) & 0xffff).cast_signed());
        let layout = Self {
            word,
            nanoseconds_per_tick,
            record_header_len,
            link,
        };
        Ok((layout, rest))
    }

    /// Reads one record, and returns what follows it too.
    pub(super) fn packet<'a>(&self, bytes: &'a [u8]) -> Result<(Packet<'a>, &'a [u8]), Stop> {
        let (header, rest) = split(bytes, self.record_header_len)?;
        let [seconds, ticks, len, original_len] =
            [0, 1, 2, 3].map(|index| (self.word)(header.as_chunks().0[index]));
        let (data, rest) = split(rest, len as usize)?;
        let nanoseconds = ticks.saturating_mul(self.nanoseconds_per_tick);
        let packet = Packet {
            time: Duration::new(seconds.into(), nanoseconds),
            link: self.link,
            data,
            snapped: original_len.saturating_sub(len) as usize,
        };
        Ok((packet, rest))
    }
}

fn split(bytes: &[u8], len: usize) -> Result<(&[u8], &[u8]), Stop> {
    let parts = bytes.split_at_checked(len);
    parts.ok_or_else(|| Stop::Needs(len - bytes.len()))
}
