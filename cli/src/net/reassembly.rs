//! Puts the segments of one TCP stream in order.

use std::collections::BTreeMap;

use super::moment::Moment;
use super::segment::Segment;

/// No retransmission or reordering reaches this far back.
const MAX_LAG: u64 = 64 << 20;

/// The next stretch of a stream.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Data(&'a [u8]),
    Gap(u64, Cause),
}

/// Why bytes of a stream could not be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    LostPackets,
    SnapLength,
    EndOfCapture,
    /// They are there, but are too many to hold.
    TooLong,
}

/// One direction of a connection. Positions are sequence numbers widened to 64 bits, so that they
/// do not wrap.
pub(super) struct Reassembly {
    /// The first position not yet handed on. Until `is_anchored`, it is only a reference for
    /// widening sequence numbers.
    next: u64,
    /// Whether the start has been fixed: by a SYN, by the caller, or by giving up on earlier bytes.
    is_anchored: bool,
    /// Segments that came before their turn, by position.
    early: BTreeMap<u64, Early>,
    /// How far the stream is known to go, from its empty segments and the peer's acknowledgements.
    reach: u64,
    /// The position of the FIN.
    end: Option<u64>,
}

struct Early {
    time: Moment,
    data: Vec<u8>,
    snapped: usize,
}

impl Reassembly {
    pub(super) fn near(sequence: u32) -> Self {
        Self {
            next: (1 << 32) + u64::from(sequence),
            is_anchored: false,
            early: BTreeMap::new(),
            reach: 0,
            end: None,
        }
    }

    /// A stream that is known to start at this sequence number.
    pub(super) fn starting_at(sequence: u32) -> Self {
        Self {
            is_anchored: true,
            ..Self::near(sequence)
        }
    }

    fn position(&self, sequence: u32) -> u64 {
        let distance = sequence.wrapping_sub(self.next as u32).cast_signed();
        self.next.saturating_add_signed(distance.into())
    }

    /// Whether the segment can be part of this stream, and not of a later one on the same ports.
    pub(super) fn admits(&self, segment: &Segment<'_>) -> bool {
        let position = self.position(segment.sequence);
        let is_late_opening = !self.is_anchored && position <= self.next;
        position + MAX_LAG >= self.next && (!segment.opens || is_late_opening)
    }

    pub(super) fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    pub(super) fn push(&mut self, segment: &Segment<'_>, sink: &mut impl FnMut(Moment, Piece<'_>)) {
        let position = self.position(segment.sequence);
        if segment.opens && !self.is_anchored {
            (self.next, self.is_anchored) = (position, true);
        }
        let end = position + (segment.data.len() + segment.snapped) as u64;
        self.reach = self.reach.max(end);
        if segment.closes {
            self.end = Some(end);
        }
        if self.is_anchored && position <= self.next {
            self.hand_on(position, segment.time, segment.data, segment.snapped, sink);
            self.drain(0, sink);
        } else if end > position {
            let held = self.early.get(&position);
            if held.is_none_or(|held| held.data.len() < segment.data.len()) {
                let (time, snapped) = (segment.time, segment.snapped);
                self.early.insert(
                    position,
                    Early {
                        time,
                        data: segment.data.to_vec(),
                        snapped,
                    },
                );
            }
        }
    }

    pub(super) fn acknowledge(&mut self, sequence: u32) {
        self.reach = self.reach.max(self.position(sequence));
    }

    /// Stops waiting for whatever should have come before the segments seen up to `time`.
    pub(super) fn give_up(&mut self, time: Moment, sink: &mut impl FnMut(Moment, Piece<'_>)) {
        let overdue = self
            .early
            .iter()
            .rev()
            .find(|(_, early)| early.time <= time);
        if let (Some((&last, _)), Some(&first)) = (overdue, self.early.keys().next()) {
            if !self.is_anchored {
                (self.next, self.is_anchored) = (first, true);
            }
            self.drain(last, sink);
        }
    }

    pub(super) fn finish(&mut self, sink: &mut impl FnMut(Moment, Piece<'_>)) {
        self.give_up(Moment::LAST, sink);
        let missing = self.end.unwrap_or(self.reach).saturating_sub(self.next);
        // A FIN takes up one number, and may itself be all that was missed.
        if missing > u64::from(self.end.is_none()) {
            sink(Moment::FIRST, Piece::Gap(missing, Cause::LostPackets));
        }
    }

    /// Hands on the early segments whose turn has come, and all of them up to `forced`.
    fn drain(&mut self, forced: u64, sink: &mut impl FnMut(Moment, Piece<'_>)) {
        while let Some(entry) = self.early.first_entry()
            && *entry.key() <= self.next.max(forced)
        {
            let (position, early) = entry.remove_entry();
            if position > self.next {
                sink(
                    Moment::FIRST,
                    Piece::Gap(position - self.next, Cause::LostPackets),
                );
                self.next = position;
            }
            self.hand_on(position, early.time, &early.data, early.snapped, sink);
        }
    }

    /// Hands on what is new in a segment that starts at or before `next`.
    fn hand_on(
        &mut self,
        position: u64,
        time: Moment,
        data: &[u8],
        snapped: usize,
        sink: &mut impl FnMut(Moment, Piece<'_>),
    ) {
        let data_end = position + data.len() as u64;
        if data_end > self.next {
            sink(time, Piece::Data(&data[(self.next - position) as usize..]));
            self.next = data_end;
        }
        let end = data_end + snapped as u64;
        if end > self.next {
            sink(time, Piece::Gap(end - self.next, Cause::SnapLength));
            self.next = end;
        }
    }
}
