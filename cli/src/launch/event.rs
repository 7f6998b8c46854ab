//! One frame on one hop, decoded.

use std::borrow::Cow;
use std::time::Duration;

use opal_dss::{Coding, Mode, Opal, Pmix};
use opal_rml::frame::{Handshake, Kind};

use super::fact::{self, Facts};
use super::name::{Name, Tag};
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
    /// The payload's length on the wire. The capture may hold less.
    pub length: u32,
}

pub enum Body {
    /// A probe or a ping.
    Empty,
    Handshake(Handshake),
    Message(Box<dyn Message>),
    Bad(Fault),
}

/// A message of either generation. For an xcast, `forwarded` and `facts` look at the message
/// inside.
pub trait Message {
    /// A summary of a few words, for the timeline.
    fn gist(&self) -> String;

    /// The whole message, for `--full` and `--json`.
    fn tree(&self) -> Result<Tree, String>;

    /// For an xcast, the tag of the message inside.
    fn inner_tag(&self) -> Option<u32>;

    /// The standard input or output, the stack traces or the piece of a file that it carries.
    fn forwarded(&self) -> Option<Cow<'_, [u8]>>;

    fn facts(&self) -> Facts<'_>;
}

pub struct Fault {
    /// The error, on one line.
    pub brief: String,
    /// Where in the payload it lies, if that is known.
    pub(super) cause: Option<opal_dss::Error>,
}

impl Event {
    pub(super) fn message(&self) -> Option<&dyn Message> {
        match &self.body {
            Body::Message(message) => Some(&**message),
            _ => None,
        }
    }

    pub(super) fn facts(&self) -> Facts<'_> {
        self.message().map_or(fact::all([]), Message::facts)
    }

    pub(super) fn mode(&self) -> Option<Mode> {
        match self.header.tag.generation {
            _ if self.header.kind != Kind::Message => None,
            Generation::Orte => Opal::detect_mode(&self.payload),
            Generation::Prrte => Pmix::detect_mode(&self.payload),
        }
    }

    /// The sender and the receiver on this hop, unless they are the frame's origin and destination.
    pub(crate) fn relay(&self) -> Option<&[Name; 2]> {
        let way = [&self.header.origin, &self.header.destination];
        self.ends.as_ref().filter(|ends| ends.each_ref() != way)
    }

    /// Whether the daemon is the frame's origin or destination, or either end of this hop.
    pub(crate) fn involves(&self, daemon: u32) -> bool {
        let names = [&self.header.origin, &self.header.destination].into_iter();
        names
            .chain(self.ends.iter().flatten())
            .any(|name| name.is_daemon() && name.number() == daemon)
    }
}
