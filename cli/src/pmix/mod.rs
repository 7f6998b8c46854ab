//! The PMIx connections of a capture, as events.

mod gist;
mod show;

use std::collections::HashMap;
use std::time::Duration;

use opal_dss::pmix::Proc;
use opal_pmix::message::{Answer, Conversation, Message, Observed, Side, Tag, Wire};

pub(crate) use self::show::NAME_WIDTH;
use crate::net::{Content, Hop, Stretch};
use crate::tree::Tree;

/// One message of a PMIx connection.
pub struct Event {
    /// Since the Unix epoch.
    time: Duration,
    /// Since the timeline's first line.
    elapsed: Duration,
    /// From the client to the server.
    connection: Hop,
    side: Side,
    /// A tool may have no name until the server has answered.
    client: Option<Proc>,
    /// For a reply, how long after its request it came.
    wait: Option<Duration>,
    observed: Observed,
    /// The message, with the buffers inside it unpacked, or why that failed.
    body: Result<Tree, String>,
    wire: Option<Wire>,
}

impl Event {
    pub fn is_bad(&self) -> bool {
        self.body.is_err()
    }
}

#[derive(Default)]
pub struct Conversations(HashMap<u64, Connection>);

#[derive(Default)]
struct Connection {
    conversation: Conversation,
    client: Option<Proc>,
    /// When each request that has no reply yet was sent.
    asked_at: HashMap<Tag, Duration>,
    ended_sides: u8,
}

impl Conversations {
    pub fn interpret(&mut self, stretch: Stretch, elapsed: Duration) -> Vec<Event> {
        let (side, time) = (stretch.side, stretch.time.clock);
        let connection = self.0.entry(stretch.number).or_default();
        let conversation = &mut connection.conversation;
        let found = match &stretch.content {
            Content::Bytes(bytes) => conversation.push(side, bytes),
            Content::Gap(len) => Vec::from_iter(conversation.skip(side, *len)),
            Content::End => Vec::from_iter(conversation.finish(side)),
        };
        let wire = conversation.wire();
        let event = |observed| Event {
            wait: connection.note(&observed, side, time),
            client: connection.client.clone(),
            body: show::body(&observed, wire),
            connection: stretch.connection,
            time,
            elapsed,
            side,
            observed,
            wire,
        };
        let events = found.into_iter().map(event).collect();
        connection.ended_sides += u8::from(stretch.content == Content::End);
        if connection.ended_sides == 2 {
            self.0.remove(&stretch.number);
        }
        events
    }
}

impl Connection {
    /// Keeps what later messages need. For a reply, returns how long it took.
    fn note(&mut self, observed: &Observed, side: Side, time: Duration) -> Option<Duration> {
        match &observed.message {
            Ok(Message::Hello(hello)) => self.client = hello.name.clone(),
            Ok(Message::Answer(Answer::Tool {
                name: name @ Some(_),
                ..
            })) => self.client = name.clone(),
            _ => {}
        }
        let tag = observed.command.and(observed.tag)?;
        match side {
            Side::Client => self.asked_at.insert(tag, time).and(None),
            Side::Server => Some(time.saturating_sub(self.asked_at.remove(&tag)?)),
        }
    }
}
