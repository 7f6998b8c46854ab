//! The frames of Open MPI 3.1 and 4 as events.

mod facts;
mod gist;
mod links;
mod salvage;

use std::borrow::Cow;

use opal_rml::orte::message::Message;

pub(super) use self::links::Links;
pub(super) use self::salvage::salvage;
use super::event;
use super::fact::Facts;
use super::gist::joined;
use crate::tree::{Grower, Tree};

/// One version for each message layout, to try if the handshake was missed: the likeliest, then the
/// rest.
pub(super) const LAYOUTS: (&str, &[&str]) = ("4.0.0", &["3.1.0"]);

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
