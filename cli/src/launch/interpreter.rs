//! Decodes frames, with what earlier frames told about their connection.

use std::collections::HashMap;
use std::time::Duration;

use opal_rml::frame::{Handshake, Kind};
use opal_rml::{Error, Version};

use super::event::{Body, Event, Fault, Header};
use super::name::Name;
use super::{orte, prrte};
use crate::limits::CONTROL_MESSAGE;
use crate::net::{Cause, Generation, Hop, RawFrame};

#[derive(Default)]
pub struct Interpreter {
    /// What the handshake on each hop said.
    greetings: HashMap<Hop, Greeting>,
    orte: orte::Links,
    start: Option<Duration>,
    has_lost_frames: bool,
}

struct Greeting {
    ends: [Name; 2],
    version: Option<Version>,
}

impl Interpreter {
    /// The time since the timeline's start. The first `time` passed here becomes that start.
    pub fn elapsed(&mut self, time: Duration) -> Duration {
        time.saturating_sub(*self.start.get_or_insert(time))
    }

    pub fn interpret(&mut self, frame: RawFrame) -> Result<Event, Error> {
        let header = match frame.generation {
            Generation::Orte => self.orte.header(&frame),
            Generation::Prrte => prrte::header(&frame),
        };
        let header = header.inspect_err(|_| self.has_lost_frames = true)?;
        let body = match frame.cut {
            Some(cause) => Body::Bad(incomplete(frame.payload.len(), header.length, cause)),
            None => self
                .body(&header, &frame)
                .unwrap_or_else(|error| Body::Bad(malformed(error))),
        };
        if header.kind == Kind::Ident {
            let version = match &body {
                Body::Handshake(Handshake::Hello { version }) => version.parse().ok(),
                _ => None,
            };
            let ends = [header.origin.clone(), header.destination.clone()];
            self.greetings.insert(frame.hop, Greeting { ends, version });
        }
        let (time, hop, payload) = (frame.time.clock, frame.hop, frame.payload);
        Ok(Event {
            time,
            elapsed: self.elapsed(time),
            hop,
            ends: self.ends(hop).cloned(),
            header,
            payload,
            body,
        })
    }

    /// Whether a frame was dropped because its header did not decode.
    pub(super) fn has_lost_frames(&self) -> bool {
        self.has_lost_frames
    }

    pub(crate) fn ends(&self, hop: Hop) -> Option<&[Name; 2]> {
        Some(&self.greetings.get(&hop)?.ends)
    }

    fn body(&mut self, header: &Header, frame: &RawFrame) -> Result<Body, Error> {
        match header.kind {
            Kind::Ident => return Handshake::decode(&frame.payload).map(Body::Handshake),
            Kind::Message => {}
            _ => return Ok(Body::Empty),
        }
        let mut ways = [frame.hop, frame.hop.reversed()].into_iter();
        let known = ways.find_map(|hop| self.greetings.get(&hop)?.version);
        let mut decode = |version| match frame.generation {
            Generation::Orte => self.orte.message(version, header.tag.number, frame),
            Generation::Prrte => prrte::message(version, header.tag.number, &frame.payload),
        };
        let message = match known {
            Some(version) => decode(version),
            // The handshake was missed, so the version is unknown. Try each layout, and if all
            // fail, report the error of the likeliest.
            None => {
                let (likeliest, others) = match frame.generation {
                    Generation::Orte => orte::LAYOUTS,
                    Generation::Prrte => prrte::LAYOUTS,
                };
                decode(likeliest.parse()?).or_else(|error| {
                    let mut others = others.iter().filter_map(|text| text.parse().ok());
                    others.find_map(|version| decode(version).ok()).ok_or(error)
                })
            }
        };
        message.map(Body::Message)
    }
}

fn incomplete(captured: usize, length: u32, cause: Cause) -> Fault {
    let lacking = |why| format!("only {captured} of {length} bytes could be read: {why}");
    let brief = match cause {
        Cause::LostPackets => lacking("a packet was lost"),
        Cause::SnapLength => lacking("the snap length cut a packet"),
        Cause::EndOfCapture => lacking("the stream ends there"),
        Cause::TooLong => CONTROL_MESSAGE.to_string(),
    };
    Fault { brief, cause: None }
}

fn malformed(error: Error) -> Fault {
    let brief = error.to_string();
    let cause = match error {
        Error::Payload {
            cause,
            inflated: false,
            ..
        } => Some(cause),
        _ => None,
    };
    Fault { brief, cause }
}
