//! Cuts a stream into frames, and finds its footing again after a gap.

use super::landmark::{Candidate, HEADER_LEN, SIGNIFICANT_LEN, distance_to_next};
use super::moment::Moment;
use super::reassembly::{Cause, Piece};
use super::segment::Hop;

/// How much of a stream whose start was missed is searched byte by byte for a frame.
const SEARCH_LEN: u64 = 128 << 10;

/// A frame on one hop, as far as it was captured.
#[derive(Debug, PartialEq)]
pub struct RawFrame {
    /// When its last byte was seen.
    pub time: Moment,
    pub hop: Hop,
    pub header: [u8; HEADER_LEN],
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
    /// Of a last frame, which the capture ends in.
    pub unfinished: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Undecided,
    Control,
    /// Its first bytes are those of another protocol.
    Foreign,
    /// Its start was missed, and no frame turned up.
    Unpromising,
}

#[derive(Clone, Copy, PartialEq)]
enum Footing {
    /// At the very first byte of the connection.
    Opening,
    /// At the start of a frame.
    InStep,
    Searching,
}

pub(super) struct Framer {
    pub hop: Hop,
    footing: Footing,
    held: Vec<u8>,
    /// What is still to come of a frame that has been reported as cut.
    to_skip: u64,
    time: Moment,
    pub verdict: Verdict,
    pub losses: Losses,
}

impl Framer {
    pub(super) fn new(hop: Hop) -> Self {
        Self {
            hop,
            footing: Footing::Searching,
            held: Vec::new(),
            to_skip: 0,
            time: Moment::FIRST,
            verdict: Verdict::Undecided,
            losses: Losses::default(),
        }
    }

    /// Notes that the next byte is the first of the connection.
    pub(super) fn open(&mut self) {
        self.footing = Footing::Opening;
    }

    pub(super) fn push(&mut self, time: Moment, piece: Piece<'_>, frames: &mut Vec<RawFrame>) {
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

    pub(super) fn finish(&mut self, frames: &mut Vec<RawFrame>) {
        self.break_off(Cause::EndOfCapture, frames);
        self.losses.unfinished = self.to_skip;
    }

    /// Makes what it can of the held bytes, which nothing will follow.
    fn break_off(&mut self, cause: Cause, frames: &mut Vec<RawFrame>) {
        self.cut_frames(true, frames);
        let held = std::mem::take(&mut self.held);
        match Candidate::at(&held) {
            Some(candidate) if self.footing == Footing::InStep => {
                let frame_len = candidate.frame_len();
                frames.push(self.frame(&held, Some(cause).filter(|_| frame_len > HEADER_LEN)));
                self.to_skip = (frame_len - held.len()) as u64;
            }
            _ => self.losses.stray += held.len() as u64,
        }
    }

    /// Takes the whole frames out of the held bytes.
    fn cut_frames(&mut self, is_last_look: bool, frames: &mut Vec<RawFrame>) {
        let mut held = std::mem::take(&mut self.held);
        let mut rest = &held[..];
        while let Some(candidate) = Candidate::at(rest)
            && (is_last_look || candidate.is_in_full_view())
        {
            match self.footing {
                Footing::InStep if !candidate.is_sane() => self.footing = Footing::Searching,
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
                    // Half a header is too little to go on in a stream that may be anything.
                    let is_enough =
                        self.verdict == Verdict::Control || rest.len() >= SIGNIFICANT_LEN;
                    if is_enough && candidate.is_convincing() {
                        self.fall_in_step(candidate);
                    } else {
                        let distance = distance_to_next(rest);
                        rest = &rest[distance..];
                        self.losses.stray += distance as u64;
                    }
                }
            }
        }
        held.drain(..held.len() - rest.len());
        // Many streams must not each keep the room that their largest frame took.
        if held.is_empty() {
            held.shrink_to(1024);
        }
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
        let (seen, payload) = bytes.split_at(bytes.len().min(HEADER_LEN));
        let mut header = [0; HEADER_LEN];
        header[..seen.len()].copy_from_slice(seen);
        RawFrame {
            time: self.time,
            hop: self.hop,
            header,
            payload: payload.to_vec(),
            cut,
        }
    }
}
