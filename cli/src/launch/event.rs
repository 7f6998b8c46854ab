//! One frame on one hop, decoded.

use std::time::Duration;

use opal_dss::opal::{ProcessName, Vpid};
use opal_rml::frame::{Handshake, Header};
use opal_rml::message::Message;

use crate::net::Hop;

pub struct Event {
    /// Since the Unix epoch.
    pub time: Duration,
    /// Since the first frame.
    pub elapsed: Duration,
    pub hop: Hop,
    /// The processes at the ends of the hop, if their handshake was captured.
    pub ends: Option<[ProcessName; 2]>,
    pub header: Header,
    /// Of the payload, as the header gives it.
    pub length: u32,
    pub payload: Vec<u8>,
    pub body: Body,
}

pub enum Body {
    /// A probe or a ping.
    Empty,
    Handshake(Handshake),
    Message(Message),
    Bad(Fault),
}

pub struct Fault {
    /// On one line.
    pub brief: String,
    /// With the offset, the path, the bytes and a likely cause, where those are known.
    pub detail: String,
}

impl Event {
    /// The message, or the one that it broadcasts.
    pub(crate) fn innermost(&self) -> Option<&Message> {
        match &self.body {
            Body::Message(Message::Xcast(xcast)) => Some(&xcast.message),
            Body::Message(message) => Some(message),
            _ => None,
        }
    }

    /// The ends of the hop, if it is only part of the frame's way.
    pub(crate) fn relay(&self) -> Option<[ProcessName; 2]> {
        self.ends
            .filter(|&ends| ends != [self.header.origin, self.header.destination])
    }

    /// Whether the daemon sends or receives the frame, at the ends of its way or on this hop.
    pub(crate) fn involves(&self, daemon: Vpid) -> bool {
        let names = [self.header.origin, self.header.destination].into_iter();
        names
            .chain(self.ends.into_iter().flatten())
            .any(|name| name.jobid.local() == 0 && name.vpid == daemon)
    }
}
