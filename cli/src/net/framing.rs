//! Cuts a stream into frames, and finds the next frame after a gap.

use super::landmark::{Candidate, Generation};
use super::moment::Moment;
use super::reassembly::{Cause, Piece};
use super::segment::Hop;
use crate::limits::CONTROL_MESSAGE;

/// How much of a stream whose start was missed is searched byte by byte for a frame.
const SEARCH_LEN: u64 = 128 << 10;

/// A frame on one hop, as far as it was captured.
#[derive(Debug, PartialEq)]
pub struct RawFrame {
    /// When its last byte was seen.
    pub time: Moment,
    pub hop: Hop,
    pub generation: Generation,
    /// Always of full length. Bytes that were not captured are zeros.
    pub header: Vec<u8>,
    pub payload: Vec<u8>,
    /// Why the payload is shorter than the header says, if it is.
    pub cut: Option<Cause>,
}

/// What could not be read of a control stream, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Losses {
    pub starts_mid_stream: bool,
    pub lost: u64,
    pub snapped: u64,
    /// Captured, but not part of a frame whose header is there.
    pub stray: u64,
    /// Missing from the last frame, because the capture ends inside it.
    pub unfinished: u64,
}

/// Whether a stream is control traffic, in order from the least likely to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// Its first bytes are those of another protocol.
    Foreign,
    /// Its start was missed, and no frame turned up.
    Unpromising,
    Undecided,
    Control,
}

/// What is known of the framer's place in the stream.
#[derive(Clone, Copy, PartialEq)]
enum Footing {
    /// At the very first byte of the connection.
    Opening,
    /// At the start of a frame.
    InStep,
    Searching,
}

/// One framer for each generation. Once one of them recognises a frame, the other is dropped.
pub(super) struct Framers(Vec<Framer>);

impl Framers {
    pub(super) fn new(hop: Hop) -> Self {
        Self(
            Generation::ALL
                .map(|generation| Framer::new(hop, generation))
                .into(),
        )
    }

    /// Notes that the next byte is the first of the connection.
    pub(super) fn open(&mut self) {
        self.0
            .iter_mut()
            .for_each(|framer| framer.footing = Footing::Opening);
    }

    pub(super) fn push(&mut self, time: Moment, piece: Piece<'_>, frames: &mut Vec<RawFrame>) {
        self.try_each(|framer| framer.push(time, piece, frames));
    }

    pub(super) fn verdict(&self) -> Verdict {
        let verdicts = self.0.iter().map(|framer| framer.verdict);
        verdicts.max().unwrap_or(Verdict::Foreign)
    }

    /// How many bytes are waiting for the rest of their frame.
    pub(super) fn held_len(&self) -> usize {
        self.0.iter().map(|framer| framer.held.len()).sum()
    }

    /// Adds the last frames to `frames`. For a control stream, returns what was lost.
    pub(super) fn finish(mut self, frames: &mut Vec<RawFrame>) -> Option<(Hop, Losses)> {
        self.try_each(|framer| framer.finish(frames));
        let framer = self
            .0
            .iter()
            .find(|framer| framer.verdict == Verdict::Control)?;
        Some((framer.hop, framer.losses))
    }

    fn try_each(&mut self, mut step: impl FnMut(&mut Framer)) {
        let is_borne_out = |framer: &mut Framer| {
            step(framer);
            framer.verdict == Verdict::Control
        };
        if let Some(index) = self.0.iter_mut().position(is_borne_out) {
            self.0.swap(0, index);
            self.0.truncate(1);
        }
    }
}

struct Framer {
    hop: Hop,
    generation: Generation,
    footing: Footing,
    held: Vec<u8>,
    /// What is still to come of a frame that has been reported as cut.
    to_skip: u64,
    time: Moment,
    verdict: Verdict,
    losses: Losses,
}

impl Framer {
    fn new(hop: Hop, generation: Generation) -> Self {
        Self {
            hop,
            generation,
            footing: Footing::Searching,
            held: Vec::new(),
            to_skip: 0,
            time: Moment::FIRST,
            verdict: Verdict::Undecided,
            losses: Losses::default(),
        }
    }

    fn push(&mut self, time: Moment, piece: Piece<'_>, frames: &mut Vec<RawFrame>) {
        if matches!(self.verdict, Verdict::Foreign | Verdict::Unpromising) {
            return;
        }
        self.time = self.time.max(time);
        match piece {
            Piece::Data(data) => {
                let skipped = self.to_skip.min(data.len() as u64);
                self.to_skip -= skipped;
                self.held.extend(&data[skipped as usize..]);
                self.cut_frames(false, frames);
            }
            Piece::Gap(len, cause) => {
                match cause {
                    Cause::SnapLength => self.losses.snapped += len,
                    _ => self.losses.lost += len,
                }
                self.break_off(cause, frames);
                if len > self.to_skip {
                    self.footing = Footing::Searching;
                }
                self.to_skip = self.to_skip.saturating_sub(len);
            }
        }
        if self.verdict == Verdict::Undecided && self.losses.stray > SEARCH_LEN {
            self.verdict = Verdict::Unpromising;
        }
    }

    fn finish(&mut self, frames: &mut Vec<RawFrame>) {
        self.break_off(Cause::EndOfCapture, frames);
        self.losses.unfinished = self.to_skip;
    }

    /// Handles the held bytes at a gap or at the end. A partial frame is reported as cut.
    fn break_off(&mut self, cause: Cause, frames: &mut Vec<RawFrame>) {
        self.cut_frames(true, frames);
        let held = std::mem::take(&mut self.held);
        match Candidate::at(&held, self.generation) {
            Some(candidate) if self.footing == Footing::InStep => {
                let frame_len = candidate.frame_len();
                frames.push(self.frame(
                    &held,
                    Some(cause).filter(|_| frame_len > self.generation.header_len()),
                ));
                self.to_skip = (frame_len - held.len()) as u64;
            }
            _ => self.losses.stray += held.len() as u64,
        }
    }

    /// Takes the whole frames out of the held bytes.
    fn cut_frames(&mut self, is_last_look: bool, frames: &mut Vec<RawFrame>) {
        let mut held = std::mem::take(&mut self.held);
        let (mut rest, header_len) = (&held[..], self.generation.header_len());
        if self.footing == Footing::Opening && !self.generation.could_open(rest) {
            self.verdict = Verdict::Foreign;
            return;
        }
        while let Some(candidate) = Candidate::at(rest, self.generation)
            && (is_last_look || candidate.is_in_full_view())
        {
            match self.footing {
                Footing::InStep if !candidate.is_sane() => self.footing = Footing::Searching,
                Footing::InStep if candidate.frame_len() - header_len > CONTROL_MESSAGE.bytes() => {
                    let header = &rest[..rest.len().min(header_len)];
                    frames.push(self.frame(header, Some(Cause::TooLong)));
                    let skipped = rest.len().min(candidate.frame_len());
                    self.to_skip = (candidate.frame_len() - skipped) as u64;
                    rest = &rest[skipped..];
                }
                Footing::InStep => match rest.split_at_checked(candidate.frame_len()) {
                    Some((frame, after)) => {
                        frames.push(self.frame(frame, None));
                        rest = after;
                    }
                    None => break,
                },
                Footing::Opening if candidate.is_greeting() || candidate.is_convincing() => {
                    self.fall_in_step(candidate);
                }
                Footing::Opening => {
                    self.verdict = Verdict::Foreign;
                    return;
                }
                Footing::Searching => {
                    // Part of a header is enough only in a stream that is already known to be
                    // control traffic.
                    let is_enough =
                        self.verdict == Verdict::Control || candidate.has_whole_header();
                    if is_enough && candidate.is_convincing() {
                        self.fall_in_step(candidate);
                    } else {
                        let distance = self.generation.distance_to_next(rest);
                        rest = &rest[distance..];
                        self.losses.stray += distance as u64;
                    }
                }
            }
        }
        held.drain(..held.len() - rest.len());
        // Otherwise each of many streams would keep the capacity of its largest frame.
        held.shrink_to((2 * held.len()).max(1024));
        self.held = held;
    }

    fn fall_in_step(&mut self, first: Candidate<'_>) {
        if self.verdict != Verdict::Control {
            self.losses.starts_mid_stream =
                self.footing != Footing::Opening && !first.is_greeting() && self.losses.lost == 0;
        }
        (self.footing, self.verdict) = (Footing::InStep, Verdict::Control);
    }

    fn frame(&self, bytes: &[u8], cut: Option<Cause>) -> RawFrame {
        let mut header = vec![0; self.generation.header_len()];
        let (seen, payload) = bytes.split_at(bytes.len().min(header.len()));
        header[..seen.len()].copy_from_slice(seen);
        RawFrame {
            time: self.time,
            hop: self.hop,
            generation: self.generation,
            header,
            payload: payload.to_vec(),
            cut,
        }
    }
}
