//! Decodes frames, with what earlier frames told about their connection.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use opal_dss::Text;
use opal_dss::opal::{JobId, ProcessName, RmlTag, Vpid};
use opal_rml::frame::{Handshake, Header, Kind, NameOrder};
use opal_rml::message::{Command, Message, Reply};
use opal_rml::{Error, Limits};

use super::event::{Body, Event, Fault};
use crate::buffer::diagnosis;
use crate::net::{Cause, Hop, RawFrame};

/// Older queries than these are taken to have gone unanswered.
const MAX_OPEN_QUERIES: usize = 64;

#[derive(Default)]
pub struct Interpreter {
    hops: HashMap<Hop, Link>,
    start: Option<Duration>,
}

struct Link {
    order: NameOrder,
    ends: Option<[ProcessName; 2]>,
    /// The queries that went this way and have no answer yet, oldest first.
    queries: VecDeque<Command>,
}

impl Interpreter {
    pub fn interpret(&mut self, frame: RawFrame) -> Result<Event, Error> {
        let guess = || Link {
            order: NameOrder::guess(&frame.header),
            ends: None,
            queries: VecDeque::new(),
        };
        let link = self.hops.entry(frame.hop).or_insert_with(guess);
        let (header, length) = Header::decode(&frame.header, link.order)?;
        if header.kind == Kind::Ident {
            link.ends = Some([header.origin, header.destination]);
        }
        let ends = link.ends;
        let body = match frame.cut {
            Some(cause) => Body::Bad(incomplete(frame.payload.len(), length, cause)),
            None => self
                .body(&header, &frame)
                .unwrap_or_else(|error| Body::Bad(malformed(&error, &frame.payload))),
        };
        let (time, hop, payload) = (frame.time.clock, frame.hop, frame.payload);
        self.start.get_or_insert(time);
        Ok(Event {
            time,
            elapsed: self.elapsed(time),
            hop,
            ends,
            header,
            length,
            payload,
            body,
        })
    }

    pub(crate) fn elapsed(&self, time: Duration) -> Duration {
        time.saturating_sub(self.start.unwrap_or(time))
    }

    pub(crate) fn ends(&self, hop: Hop) -> Option<[ProcessName; 2]> {
        self.hops.get(&hop)?.ends
    }

    fn body(&mut self, header: &Header, frame: &RawFrame) -> Result<Body, Error> {
        let message = match (header.kind, header.tag) {
            (Kind::Ident, _) => return Handshake::decode(&frame.payload).map(Body::Handshake),
            (Kind::Message, RmlTag::TOOL) => self.reply(frame)?,
            (Kind::Message, tag) => Message::decode(tag, &frame.payload, Limits::default())?,
            _ => return Ok(Body::Empty),
        };
        if let (Message::Command(query), Some(link)) = (&message, self.hops.get_mut(&frame.hop))
            && query.is_query()
        {
            link.queries.push_back(query.clone());
            link.queries
                .drain(..link.queries.len().saturating_sub(MAX_OPEN_QUERIES));
        }
        Ok(Body::Message(message))
    }

    /// Nothing in a reply says what it answers. Answers come in order, but some queries get none.
    fn reply(&mut self, frame: &RawFrame) -> Result<Message, Error> {
        let decode = |query: &Command| Reply::decode(query, &frame.payload, Limits::default());
        let mut none = VecDeque::new();
        let open = self
            .hops
            .get_mut(&frame.hop.reversed())
            .map_or(&mut none, |link| &mut link.queries);
        if let Some((index, reply)) = open
            .iter()
            .enumerate()
            .find_map(|(index, query)| Some((index, decode(query).ok()?)))
        {
            open.drain(..=index);
            return Ok(Message::Reply(reply));
        }
        // The query may not have been captured.
        let any = [
            Command::Contact,
            Command::JobInfo(JobId::WILDCARD),
            Command::NodeInfo(Text::NULL),
            Command::ProcInfo {
                job: JobId::WILDCARD,
                vpid: Vpid::WILDCARD,
            },
        ];
        if let Some(reply) = any.iter().find_map(|query| decode(query).ok()) {
            return Ok(Message::Reply(reply));
        }
        match open.pop_front() {
            Some(query) => decode(&query).map(Message::Reply),
            None => Message::decode(RmlTag::TOOL, &frame.payload, Limits::default()),
        }
    }
}

fn incomplete(captured: usize, length: u32, cause: Cause) -> Fault {
    let why = match cause {
        Cause::LostPackets => "a packet was lost",
        Cause::SnapLength => "the snap length cut a packet",
        Cause::EndOfCapture => "the stream ends there",
    };
    let brief = format!("only {captured} of {length} bytes could be read: {why}");
    Fault {
        detail: brief.clone(),
        brief,
    }
}

fn malformed(error: &Error, payload: &[u8]) -> Fault {
    let brief = error.to_string();
    let detail = match error {
        Error::Payload {
            cause,
            inflated: false,
            ..
        } => diagnosis::explain(cause, payload, diagnosis::cause_in_known_types(cause)),
        _ => brief.clone(),
    };
    Fault { brief, detail }
}
