//! The frames of Open MPI 5 as events.

mod facts;
mod gist;
mod salvage;

use std::borrow::Cow;

use opal_rml::prrte::message::Message;
use opal_rml::{Error, Version, prrte};

pub(super) use self::salvage::salvage;
use super::event::{self, Header};
use super::fact::Facts;
use super::gist::joined;
use super::name::{Name, Tag};
use crate::limits;
use crate::net::RawFrame;
use crate::tree::{Grower, Tree};

/// One version for each message layout, to try if the handshake was missed: the likeliest, then the
/// rest.
pub(super) const LAYOUTS: (&str, &[&str]) =
    ("3.0.14", &["3.0.8", "3.0.0", "4.0.0", "4.1.0", "4.1.1"]);

pub(super) fn header(frame: &RawFrame) -> Result<Header, Error> {
    let (header, length) = prrte::Header::decode(&frame.header.as_chunks().0[0])?;
    Ok(Header {
        origin: Name::Prrte(header.origin),
        destination: Name::Prrte(header.destination),
        tag: Tag {
            number: header.tag.0,
            generation: frame.generation,
        },
        kind: header.kind,
        length,
    })
}

pub(super) fn message(
    version: Version,
    tag: u32,
    payload: &[u8],
) -> Result<Box<dyn event::Message>, Error> {
    Ok(Box::new(Message::decode(
        version,
        prrte::Tag(tag),
        payload,
        limits::for_decoding(),
    )?))
}

fn innermost(message: &Message) -> &Message {
    match message {
        Message::Xcast(xcast) => &xcast.message,
        _ => message,
    }
}

impl event::Message for Message {
    fn gist(&self) -> String {
        gist::of_message(self)
    }

    fn tree(&self) -> Result<Tree, String> {
        Grower::new().grow(self)
    }

    fn inner_tag(&self) -> Option<u32> {
        matches!(self, Self::Xcast(_)).then(|| innermost(self).tag().0)
    }

    fn forwarded(&self) -> Option<Cow<'_, [u8]>> {
        match innermost(self) {
            Self::Output(output) => Some(output.data[..].into()),
            Self::Input(input) => Some(input.data[..].into()),
            Self::FileChunk(chunk) => Some(chunk.data[..].into()),
            Self::StackTraces(stacks) => {
                Some(joined(stacks.traces.iter().flat_map(|trace| &trace.0.lines)).into())
            }
            _ => None,
        }
    }

    fn facts(&self) -> Facts<'_> {
        facts::of(innermost(self))
    }
}
