//! One frame on one hop, decoded.

use std::borrow::Cow;
use std::time::Duration;

use opal_dss::{Coding, Mode, Opal, Pmix};
use opal_rml::frame::{Handshake, Kind};

use super::fact::Fact;
use super::name::{Name, Tag};
use super::{orte, prrte};
use crate::net::{Generation, Hop};
use crate::tree::Tree;

pub struct Event {
    /// Since the Unix epoch.
    pub time: Duration,
    /// Since the first frame.
    pub elapsed: Duration,
    pub hop: Hop,
    /// The processes at the ends of the hop, if their handshake was captured.
    pub ends: Option<[Name; 2]>,
    pub header: Header,
    pub payload: Vec<u8>,
    pub body: Body,
}

pub struct Header {
    pub origin: Name,
    pub destination: Name,
    pub tag: Tag,
    pub kind: Kind,
    /// Of the payload, which may not all have been captured.
    pub length: u32,
}

pub enum Body {
    /// A probe or a ping.
    Empty,
    Handshake(Handshake),
    Message(Box<dyn Message>),
    Bad(Fault),
}

/// A message of either generation. An xcast answers for the message that it holds.
pub trait Message {
    /// What it says, in a few words.
    fn gist(&self) -> String;

    /// All of it.
    fn tree(&self) -> Tree;

    /// For an xcast, the tag of what it holds.
    fn inner_tag(&self) -> Option<u32>;

    /// The standard input or output, the stack traces or the piece of a file that it carries.
    fn forwarded(&self) -> Option<Cow<'_, [u8]>>;

    fn facts(&self) -> Vec<Fact>;
}

pub struct Fault {
    /// On one line.
    pub brief: String,
    /// With the offset, the path, the bytes and a likely cause, where those are known.
    pub detail: String,
}

impl Event {
    pub(super) fn message(&self) -> Option<&dyn Message> {
        match &self.body {
            Body::Message(message) => Some(&**message),
            _ => None,
        }
    }

    pub(super) fn facts(&self) -> Vec<Fact> {
        self.message().map(Message::facts).unwrap_or_default()
    }

    pub(super) fn mode(&self) -> Option<Mode> {
        match self.header.tag.generation {
            _ if self.header.kind != Kind::Message => None,
            Generation::Orte => Opal::mode_of(&self.payload),
            Generation::Prrte => Pmix::mode_of(&self.payload),
        }
    }

    /// Adds the calls that can be read of a payload that does not decode.
    pub(super) fn salvage(
        &self,
        depth: usize,
        outline: &mut crate::tree::Outline<'_>,
    ) -> std::io::Result<()> {
        let (tag, payload) = (self.header.tag.number, &self.payload);
        match self.header.tag.generation {
            Generation::Orte => orte::salvage(tag, payload).outline(depth, outline),
            Generation::Prrte => prrte::salvage(tag, payload).outline(depth, outline),
        }
    }

    /// The ends of the hop, if it is only part of the frame's way.
    pub(crate) fn relay(&self) -> Option<&[Name; 2]> {
        let way = [&self.header.origin, &self.header.destination];
        self.ends.as_ref().filter(|ends| ends.each_ref() != way)
    }

    /// Whether the daemon sends or receives the frame, at the ends of its way or on this hop.
    pub(crate) fn involves(&self, daemon: u32) -> bool {
        let names = [&self.header.origin, &self.header.destination].into_iter();
        names
            .chain(self.ends.iter().flatten())
            .any(|name| name.is_daemon() && name.number() == daemon)
    }
}
