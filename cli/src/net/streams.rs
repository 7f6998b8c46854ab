//! Follows the TCP streams of a capture for as long as they may be control streams.

use std::time::Duration;

use foldhash::HashMap;

use super::framing::{Framers, RawFrame, Verdict};
use super::landmark::{Candidate, Generation};
use super::moment::Moment;
use super::reassembly::Reassembly;
use super::report::EndedStream;
use super::segment::{Hop, Segment};

/// The approximate memory that a segment or a frame takes, besides its bytes.
pub(super) const OVERHEAD: usize = 256;
/// The same for a stream that is followed, with what the decoders keep of it.
pub(super) const STREAM_WEIGHT: usize = 2 << 10;

#[derive(Default)]
pub(super) struct Streams {
    by_hop: HashMap<Hop, Stream>,
    /// Frames in the order in which they were completed.
    pub frames: Vec<RawFrame>,
    /// The control streams that have ended.
    pub ended: Vec<EndedStream>,
    /// Upper bounds on the memory taken in the current round, by control and PMIx streams and by
    /// all other streams.
    pub control_weight: usize,
    pub other_weight: usize,
}

struct Stream {
    first_sequence: Option<u32>,
    /// No segment has come since the last call of `forget_idle`.
    is_idle: bool,
    state: State,
}

enum State {
    Followed(Box<Follower>),
    Foreign,
    /// The search for a frame was given up. Only the start of each segment is still checked, which
    /// is cheap.
    Watched,
}

struct Follower {
    reassembly: Reassembly,
    framer: Framers,
    closed: Option<Duration>,
}

impl Streams {
    pub(super) fn push(&mut self, segment: &Segment<'_>) {
        let stream = match self.by_hop.get_mut(&segment.hop) {
            Some(stream) => stream,
            None if segment.data.is_empty() && !segment.opens => return,
            None => self
                .by_hop
                .entry(segment.hop)
                .or_insert(Stream::starting_with(segment)),
        };
        if let State::Followed(follower) = &mut stream.state
            && (segment.closes || segment.resets)
        {
            follower.closed.get_or_insert(segment.time.clock);
        }
        if segment.resets {
            return;
        }
        if stream.is_superseded_by(segment) {
            let old = std::mem::replace(stream, Stream::starting_with(segment));
            self.ended.extend(old.finish(&mut self.frames));
        }
        stream.is_idle = false;
        let State::Followed(follower) = &mut stream.state else {
            return;
        };
        let Follower {
            reassembly, framer, ..
        } = &mut **follower;
        if segment.opens && !reassembly.is_anchored() {
            stream.first_sequence = Some(segment.sequence);
            framer.open();
        }
        reassembly.push(segment, &mut |time, piece| {
            framer.push(time, piece, &mut self.frames)
        });

        let weight = segment.data.len() + OVERHEAD;
        if framer.verdict() == Verdict::Control {
            self.control_weight += weight;
            self.pass_acknowledgement(segment);
        } else {
            self.other_weight += weight + if segment.opens { 2 * OVERHEAD } else { 0 };
            stream.apply_verdict();
        }
    }

    /// An acknowledgement is the only trace of packets lost at the very end of a stream.
    fn pass_acknowledgement(&mut self, segment: &Segment<'_>) {
        if let Some(sequence) = segment.acknowledged
            && let Some(peer) = self.by_hop.get_mut(&segment.hop.reversed())
            && let State::Followed(follower) = &mut peer.state
        {
            follower.reassembly.acknowledge(sequence);
        }
    }

    /// Stops waiting for what is missing before the segments seen up to `time`. Known control
    /// streams go on waiting, unless `all` is set.
    pub(super) fn give_up(&mut self, time: Moment, all: bool) {
        for stream in self.by_hop.values_mut() {
            if let State::Followed(follower) = &mut stream.state
                && (all || follower.framer.verdict() != Verdict::Control)
            {
                let Follower {
                    reassembly, framer, ..
                } = &mut **follower;
                reassembly.give_up(time, &mut |time, piece| {
                    framer.push(time, piece, &mut self.frames)
                });
                stream.apply_verdict();
            }
        }
    }

    /// The approximate memory that the control streams take, those that have ended included.
    pub(super) fn weight(&self) -> usize {
        let weights = self.by_hop.values().map(|stream| match &stream.state {
            State::Followed(follower) if stream.is_control() => {
                STREAM_WEIGHT + follower.framer.held_len()
            }
            _ => 0,
        });
        weights.sum::<usize>() + self.ended.len() * STREAM_WEIGHT
    }

    /// Forgets the streams that have been idle since the last call, except control streams.
    pub(super) fn forget_idle(&mut self) {
        self.by_hop.retain(|_, stream| {
            !std::mem::replace(&mut stream.is_idle, true) || stream.is_control()
        });
    }

    pub(super) fn finish(&mut self) {
        for (_, stream) in self.by_hop.drain() {
            self.ended.extend(stream.finish(&mut self.frames));
        }
        self.ended.sort_by_key(|stream| stream.hop);
    }
}

impl Stream {
    fn starting_with(segment: &Segment<'_>) -> Self {
        Self {
            first_sequence: None,
            is_idle: false,
            state: State::Followed(Box::new(Follower {
                reassembly: Reassembly::near(segment.sequence),
                framer: Framers::new(segment.hop),
                closed: None,
            })),
        }
    }

    /// Whether to start afresh: the ports have been reused, or a frame has turned up after all.
    fn is_superseded_by(&self, segment: &Segment<'_>) -> bool {
        if segment.opens && self.first_sequence == Some(segment.sequence) {
            return false;
        }
        match &self.state {
            State::Followed(follower) => !follower.reassembly.admits(segment),
            State::Foreign => segment.opens,
            State::Watched => {
                let is_frame =
                    |start: Candidate<'_>| start.is_convincing() && start.is_in_full_view();
                let starts_with_frame =
                    |generation| Candidate::at(segment.data, generation).is_some_and(is_frame);
                segment.opens || Generation::ALL.into_iter().any(starts_with_frame)
            }
        }
    }

    fn verdict(&self) -> Verdict {
        match &self.state {
            State::Followed(follower) => follower.framer.verdict(),
            State::Foreign => Verdict::Foreign,
            State::Watched => Verdict::Unpromising,
        }
    }

    fn is_control(&self) -> bool {
        self.verdict() == Verdict::Control
    }

    fn apply_verdict(&mut self) {
        match self.verdict() {
            Verdict::Foreign => self.state = State::Foreign,
            Verdict::Unpromising => self.state = State::Watched,
            Verdict::Undecided | Verdict::Control => {}
        }
    }

    /// Adds the stream's last frames to `frames`. For a control stream, returns how it ended.
    fn finish(self, frames: &mut Vec<RawFrame>) -> Option<EndedStream> {
        let State::Followed(follower) = self.state else {
            return None;
        };
        let Follower {
            mut reassembly,
            mut framer,
            closed,
        } = *follower;
        reassembly.finish(&mut |time, piece| framer.push(time, piece, frames));
        let (hop, losses) = framer.finish(frames)?;
        Some(EndedStream {
            hop,
            closed,
            losses,
        })
    }
}
