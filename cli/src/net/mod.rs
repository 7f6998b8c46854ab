//! From the bytes of a packet capture to Open MPI's control frames and PMIx's streams, in order of time.
//!
//! Memory is bounded by working in rounds, each of which takes in about `ROUND_WEIGHT` bytes. A
//! frame waits for earlier frames, and a segment for a missing one before it, but only until the
//! end of the next round.

mod attempts;
mod file;
mod framing;
mod landmark;
mod moment;
mod pcap;
mod pmix;
mod reassembly;
mod report;
mod segment;
mod streams;

pub use attempts::Attempt;
pub use framing::RawFrame;
pub use landmark::Generation;
pub use pmix::{Content, Stretch};
pub(crate) use reassembly::Cause;
pub use report::{EndedStream, Report};
pub(crate) use segment::Hop;

use attempts::Attempts;
use file::CaptureFile;
use moment::Moment;
use pmix::PmixStreams;
use segment::{Segment, Skip};
use streams::{OVERHEAD, Streams};

use crate::limits;

/// How many bytes may be taken into memory in one round.
const ROUND_WEIGHT: usize = 8 << 20;

/// What the sniffer finds.
#[derive(Debug, PartialEq)]
pub enum Traffic {
    Control(RawFrame),
    Pmix(Stretch),
}

#[derive(Default)]
pub struct Sniffer {
    file: CaptureFile,
    streams: Streams,
    pmix: PmixStreams,
    attempts: Attempts,
    report: Report,
    /// The latest time seen. The next two fields are its value when the current round of control
    /// traffic, and of other traffic, began.
    now: Moment,
    control_round: Moment,
    other_round: Moment,
}

impl Sniffer {
    pub fn new(wants_pmix: bool) -> Self {
        let mut sniffer = Self::default();
        sniffer.pmix.are_wanted = wants_pmix;
        sniffer
    }

    /// Takes the next piece of the file, and returns any traffic that need not wait longer.
    pub fn push(&mut self, piece: &[u8]) -> Vec<Traffic> {
        if self.is_stuck() {
            return Vec::new();
        }
        let Self {
            file,
            streams,
            pmix,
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
                    if pmix.push(&segment) {
                        streams.control_weight += segment.data.len() + OVERHEAD;
                    }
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
            self.pmix.give_up(began);
            if let Err(limit) = limits::STREAMS.admit(self.streams.weight() + self.pmix.weight()) {
                let fault = format!("the rest of the capture was not read: it is {limit}");
                self.report.file_fault.get_or_insert(fault);
            }
            return self.release(began);
        }
        Vec::new()
    }

    /// Whether the rest of the file is of no use, because it is damaged or a limit was passed.
    pub(crate) fn is_stuck(&self) -> bool {
        self.report.file_fault.is_some()
    }

    /// Returns every frame so far, for when a live capture falls silent.
    pub(crate) fn pause(&mut self) -> Vec<Traffic> {
        self.streams.give_up(Moment::LAST, false);
        self.release(Moment::LAST)
    }

    /// Returns the last frames, and what could not be read.
    pub fn finish(mut self) -> (Vec<Traffic>, Report) {
        self.streams.finish();
        self.pmix.finish();
        let frames = self.release(Moment::LAST);
        let mut report = self.report;
        report.file_fault = report.file_fault.or(self.file.finish().err());
        report.is_capture = self.file.is_recognised();
        report.skipped_blocks = self.file.skipped_blocks();
        report.last_packet = self.now.clock;
        report.attempts = self.attempts.finish(report.last_packet);
        report.pmix_connections = self.pmix.hellos;
        report.streams = self.streams.ended;
        (frames, report)
    }

    fn release(&mut self, up_to: Moment) -> Vec<Traffic> {
        let frames = self
            .streams
            .frames
            .extract_if(.., |frame| frame.time <= up_to);
        let stretches = self
            .pmix
            .stretches
            .extract_if(.., |stretch| stretch.time <= up_to);
        let mut due = Vec::from_iter(
            frames
                .map(Traffic::Control)
                .chain(stretches.map(Traffic::Pmix)),
        );
        due.sort_by_key(|traffic| match traffic {
            Traffic::Control(frame) => frame.time,
            Traffic::Pmix(stretch) => stretch.time,
        });
        due
    }
}
