//! The PMIx connections of a capture, as events.

mod gist;
mod show;

use std::collections::HashMap;
use std::time::Duration;

use opal_dss::pmix::Proc;
use opal_pmix::message::{Answer, Conversation, Message, Observed, Side, Tag, Wire};

pub(crate) use self::show::NAME_WIDTH;
use crate::limits::{CONVERSATIONS, Limit, PMIX_MESSAGE};
use crate::net::{Content, Hop, Stretch};
use crate::tree::{Env, Tree};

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
    env: Env,
}

impl Event {
    pub fn is_bad(&self) -> bool {
        self.body.is_err()
    }
}

/// The approximate memory that a request takes until its reply.
const REQUEST_WEIGHT: usize = 128;

pub struct Conversations {
    by_number: HashMap<u64, Connection>,
    env: Env,
    /// The sum of the connections' weights.
    weight: usize,
}

#[derive(Default)]
struct Connection {
    conversation: Conversation,
    client: Option<Proc>,
    /// When each request that has no reply yet was sent.
    asked_at: HashMap<Tag, Duration>,
    hello_len: usize,
    /// How many bytes of each side are not part of a whole message yet.
    unfinished: [usize; 2],
    ended_sides: u8,
}

impl Conversations {
    pub fn new(env: Env) -> Self {
        Self {
            by_number: HashMap::new(),
            env,
            weight: 0,
        }
    }

    /// Passes on the messages that the stretch completes, one at a time.
    pub fn interpret<E>(
        &mut self,
        stretch: Stretch,
        elapsed: Duration,
        mut take: impl FnMut(Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let (side, time, env) = (stretch.side, stretch.time.clock, self.env);
        let connection = self.by_number.entry(stretch.number).or_default();
        self.weight -= connection.weight();
        let (found, too_long) = connection.read(side, &stretch.content);
        let wire = connection.conversation.wire();
        let found = found
            .into_iter()
            .map(|observed| (show::body(&observed, wire), observed));
        let refused = too_long.map(|observed| (Err(PMIX_MESSAGE.to_string()), observed));
        let taken = found.chain(refused).try_for_each(|(body, observed)| {
            take(Event {
                wait: connection.note(&observed, side, time),
                client: connection.client.clone(),
                body: body.map(|tree| env.apply(tree)),
                connection: stretch.connection,
                time,
                elapsed,
                side,
                observed,
                wire,
                env,
            })
        });
        connection.ended_sides += u8::from(stretch.content == Content::End);
        match connection.ended_sides {
            2 => drop(self.by_number.remove(&stretch.number)),
            _ => self.weight += connection.weight(),
        }
        taken
    }

    pub(crate) fn check_weight(&self) -> Result<(), Limit> {
        CONVERSATIONS.admit(self.weight)
    }
}

impl Connection {
    fn weight(&self) -> usize {
        let unfinished: usize = self.unfinished.iter().sum();
        self.hello_len + unfinished + self.asked_at.len() * REQUEST_WEIGHT
    }

    /// Returns the messages that are complete or spoilt, and one that is given up as too long.
    fn read(&mut self, side: Side, content: &Content) -> (Vec<Observed>, Option<Observed>) {
        let conversation = &mut self.conversation;
        let held = std::mem::take(&mut self.unfinished[side as usize]);
        match content {
            Content::Gap(len) => (Vec::from_iter(conversation.skip(side, *len)), None),
            Content::End => (Vec::from_iter(conversation.finish(side)), None),
            Content::Bytes(bytes) => {
                let found = conversation.push(side, bytes);
                let used = found.iter().map(|observed| observed.bytes.len()).sum();
                // Bytes that the conversation skips are counted too, until a message follows them.
                let left = (held + bytes.len()).saturating_sub(used);
                let left = if found.is_empty() {
                    left
                } else {
                    left.min(bytes.len())
                };
                if PMIX_MESSAGE.admit(left).is_err() {
                    return (found, conversation.finish(side));
                }
                self.unfinished[side as usize] = left;
                (found, None)
            }
        }
    }

    /// Keeps what later messages need. For a reply, returns how long it took.
    fn note(&mut self, observed: &Observed, side: Side, time: Duration) -> Option<Duration> {
        match &observed.message {
            Ok(Message::Hello(hello)) => {
                (self.client, self.hello_len) = (hello.name.clone(), observed.bytes.len());
            }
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
