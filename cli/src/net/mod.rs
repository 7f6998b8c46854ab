//! From the bytes of a packet capture to Open MPI's control frames, in order of time.
//!
//! Memory is bounded by working in rounds. What has waited for a whole round, be it a frame for
//! earlier frames or a segment for the one before it, waits no longer.

mod attempts;
mod file;
mod framing;
mod landmark;
mod moment;
mod reassembly;
mod report;
mod segment;
mod streams;

pub use attempts::Attempt;
pub use framing::RawFrame;
pub use landmark::Generation;
pub(crate) use reassembly::Cause;
pub use report::{EndedStream, Report};
pub(crate) use segment::Hop;

use attempts::Attempts;
use file::CaptureFile;
use moment::Moment;
use segment::{Segment, Skip};
use streams::Streams;

/// How many bytes may be taken into memory in one round.
const ROUND_WEIGHT: usize = 8 << 20;

#[derive(Default)]
pub struct Sniffer {
    file: CaptureFile,
    streams: Streams,
    attempts: Attempts,
    report: Report,
    /// The latest time seen, and what it was when each kind of round began.
    now: Moment,
    control_round: Moment,
    other_round: Moment,
}

impl Sniffer {
    /// Takes the next piece of the file, and returns the frames whose turn has come.
    pub fn push(&mut self, piece: &[u8]) -> Vec<RawFrame> {
        if self.is_stuck() {
            return Vec::new();
        }
        let Self {
            file,
            streams,
            attempts,
            report,
            now,
            ..
        } = self;
        let outcome = file.push(piece, &mut |packet| {
            report.packets += 1;
            let time = Moment {
                clock: packet.time,
                packet: report.packets,
            };
            *now = time.max(*now);
            if packet.snapped > 0 {
                report.snapped_packets += 1;
                report.snap_len = packet.data.len();
            }
            match Segment::of(&packet, time) {
                Ok(segment) => {
                    attempts.push(&segment);
                    streams.push(&segment);
                }
                Err(Skip::Irrelevant) => {}
                Err(Skip::Fragment) => report.fragments += 1,
                Err(Skip::Tunnel) => report.tunnelled += 1,
                Err(Skip::UnknownLink) => {
                    *report.unknown_links.entry(packet.link.0).or_default() += 1
                }
            }
        });
        report.file_fault = outcome.err();

        if self.streams.other_weight > ROUND_WEIGHT {
            self.streams.other_weight = 0;
            let began = std::mem::replace(&mut self.other_round, self.now);
            self.streams.give_up(began, false);
            self.streams.forget_idle();
        }
        if self.streams.control_weight > ROUND_WEIGHT {
            self.streams.control_weight = 0;
            let began = std::mem::replace(&mut self.control_round, self.now);
            self.streams.give_up(began, true);
            return self.release(began);
        }
        Vec::new()
    }

    /// Whether the file is damaged so that the rest of it is of no use.
    pub(crate) fn is_stuck(&self) -> bool {
        self.report.file_fault.is_some()
    }

    /// Returns every frame so far, for when a live capture falls silent.
    pub(crate) fn pause(&mut self) -> Vec<RawFrame> {
        self.streams.give_up(Moment::LAST, false);
        self.release(Moment::LAST)
    }

    /// Returns the last frames, and what could not be read.
    pub fn finish(mut self) -> (Vec<RawFrame>, Report) {
        self.streams.finish();
        let frames = self.release(Moment::LAST);
        let mut report = self.report;
        report.file_fault = report.file_fault.or(self.file.finish().err());
        report.is_capture = self.file.is_recognised();
        report.skipped_blocks = self.file.skipped_blocks();
        report.last_packet = self.now.clock;
        report.attempts = self.attempts.finish(report.last_packet);
        report.streams = self.streams.ended;
        (frames, report)
    }

    fn release(&mut self, up_to: Moment) -> Vec<RawFrame> {
        let frames = &mut self.streams.frames;
        frames.sort_by_key(|frame| frame.time);
        let due = frames.partition_point(|frame| frame.time <= up_to);
        frames.drain(..due).collect()
    }
}
