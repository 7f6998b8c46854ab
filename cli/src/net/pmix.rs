//! Follows the TCP connections that start with a PMIx hello.

use foldhash::HashMap;
use opal_pmix::message::{Hello, Side};

use super::moment::Moment;
use super::reassembly::{Piece, Reassembly};
use super::segment::{Hop, Segment};
use super::streams::STREAM_WEIGHT;

/// The next stretch of one direction of a PMIx connection.
#[derive(Debug, PartialEq)]
pub struct Stretch {
    pub time: Moment,
    /// The connection, always as the hop from the client to the server.
    pub connection: Hop,
    /// Tells connections apart that use the same ports in turn.
    pub number: u64,
    pub side: Side,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    Bytes(Vec<u8>),
    /// This many bytes were not captured.
    Gap(u64),
    End,
}

#[derive(Default)]
pub(super) struct PmixStreams {
    /// Whether to follow the connections. If not, their hellos are only counted.
    pub are_wanted: bool,
    pub hellos: u64,
    by_hop: HashMap<Hop, Direction>,
    pub stretches: Vec<Stretch>,
}

struct Direction {
    reassembly: Reassembly,
    source: Source,
}

struct Source {
    connection: Hop,
    number: u64,
    side: Side,
    /// Never goes back, so that sorting by time keeps the stretches of a stream in order.
    time: Moment,
}

impl PmixStreams {
    /// Returns whether the segment was kept.
    pub(super) fn push(&mut self, segment: &Segment<'_>) -> bool {
        if self.by_hop.is_empty() && !Hello::starts(segment.data) {
            return false;
        }
        let hops = [segment.hop, segment.hop.reversed()];
        let known = self
            .by_hop
            .get(&segment.hop)
            .map(|direction| direction.reassembly.admits(segment));
        if known == Some(false) {
            hops.into_iter().for_each(|hop| self.end(hop));
        }
        if known != Some(true) && Hello::starts(segment.data) {
            self.hellos += 1;
            // The hello acknowledges the server's SYN, and so tells where the server's stream starts.
            if let Some(acknowledged) = segment.acknowledged.filter(|_| self.are_wanted) {
                self.begin(segment, Side::Client, segment.sequence);
                self.begin(segment, Side::Server, acknowledged);
            }
        }
        let Some(Direction { reassembly, source }) = self
            .by_hop
            .get_mut(&segment.hop)
            .filter(|_| !segment.resets)
        else {
            return false;
        };
        reassembly.push(segment, &mut |time, piece| {
            self.stretches.push(source.piece(time, piece))
        });
        if let Some((sequence, peer)) = segment.acknowledged.zip(self.by_hop.get_mut(&hops[1])) {
            peer.reassembly.acknowledge(sequence);
        }
        true
    }

    /// Stops waiting for what is missing before the segments seen up to `time`.
    pub(super) fn give_up(&mut self, time: Moment) {
        for Direction { reassembly, source } in self.by_hop.values_mut() {
            reassembly.give_up(time, &mut |time, piece| {
                self.stretches.push(source.piece(time, piece))
            });
        }
    }

    /// The approximate memory that the streams take.
    pub(super) fn weight(&self) -> usize {
        self.by_hop.len() * STREAM_WEIGHT
    }

    pub(super) fn finish(&mut self) {
        let mut hops = Vec::from_iter(self.by_hop.keys().copied());
        hops.sort();
        hops.into_iter().for_each(|hop| self.end(hop));
    }

    fn begin(&mut self, hello: &Segment<'_>, side: Side, sequence: u32) {
        let hop = match side {
            Side::Client => hello.hop,
            Side::Server => hello.hop.reversed(),
        };
        self.end(hop);
        let source = Source {
            connection: hello.hop,
            number: self.hellos,
            side,
            time: hello.time,
        };
        let reassembly = Reassembly::starting_at(sequence);
        self.by_hop.insert(hop, Direction { reassembly, source });
    }

    fn end(&mut self, hop: Hop) {
        if let Some(Direction {
            mut reassembly,
            mut source,
        }) = self.by_hop.remove(&hop)
        {
            reassembly.finish(&mut |time, piece| self.stretches.push(source.piece(time, piece)));
            self.stretches.push(source.stretch(Content::End));
        }
    }
}

impl Source {
    fn piece(&mut self, time: Moment, piece: Piece<'_>) -> Stretch {
        self.time = self.time.max(time);
        self.stretch(match piece {
            Piece::Data(bytes) => Content::Bytes(bytes.to_vec()),
            Piece::Gap(len, _) => Content::Gap(len),
        })
    }

    fn stretch(&self, content: Content) -> Stretch {
        Stretch {
            time: self.time,
            connection: self.connection,
            number: self.number,
            side: self.side,
            content,
        }
    }
}
