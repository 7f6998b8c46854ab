//! Events as whole messages, and as JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use opal_rml::frame::Kind;
use serde::Serialize;

use super::event::{Body, Event};
use super::name::Name;
use super::timeline::seconds;
use super::{orte, prrte};
use crate::buffer::diagnosis;
use crate::json;
use crate::net::Generation;
use crate::paint::{ERROR, Painter};
use crate::text::Escaped;
use crate::tree::{Env, Outline, Shape, Tree};

/// An event with its whole message, for `--full` and `--json`.
pub struct Whole<'a> {
    event: &'a Event,
    env: Env,
    /// The message, or why there is none to show.
    body: Result<Tree, String>,
}

impl<'a> Whole<'a> {
    pub fn of(event: &'a Event, env: Env) -> Self {
        let body = match &event.body {
            Body::Empty => Ok(Shape::Null.into()),
            Body::Handshake(handshake) => Ok(Tree::of(handshake)),
            Body::Message(message) => message.tree(),
            Body::Bad(fault) => Err(fault.brief.clone()),
        };
        let body = body.map(|mut tree| {
            if forwarded(event).is_some() {
                bytes_to_text(&mut tree);
            }
            env.apply(tree)
        });
        Self { event, env, body }
    }

    /// Whether the message decoded, and is too large to show.
    pub(crate) fn is_refused(&self) -> bool {
        self.event.message().is_some() && self.body.is_err()
    }

    /// Writes the message, to go below its line.
    pub fn write_body(&self, out: &mut impl Write, painter: Painter) -> io::Result<()> {
        const DEPTH: usize = 2;
        let mut write = |line: &str, _| writeln!(out, "{line}");
        let mut outline = Outline::compact(painter, &mut write);
        let problem = match (&self.event.body, self.body.as_ref().map(|tree| &tree.shape)) {
            (Body::Message(_), Ok(Shape::Variant(name, contents))) => {
                return outline.add(DEPTH, name, contents);
            }
            (Body::Message(_), Err(refusal)) => format!("error: {refusal}"),
            (Body::Bad(fault), _) => {
                // Without the message's layout, nothing tells a variable from another string.
                if self.env == Env::Shown {
                    salvage(self.event, DEPTH, &mut outline)?;
                }
                outline.add(DEPTH, "payload", &self.payload())?;
                fault.cause.as_ref().map_or(String::new(), |error| {
                    let cause = diagnosis::cause_in_known_types(error);
                    diagnosis::explain(error, &self.event.payload, cause, self.env)
                })
            }
            _ => return Ok(()),
        };
        let mut lines = problem.lines();
        lines.try_for_each(|line| writeln!(out, "    {}", painter.paint(ERROR, Escaped(line))))
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let event @ Event {
            header, hop, ends, ..
        } = self.event;
        let is_message = header.kind == Kind::Message;
        let forwarded = forwarded(event);
        let record = Record {
            time: seconds(event.time),
            kind: header.kind,
            tag: header.tag.number,
            tag_name: is_message.then(|| header.tag.to_string()),
            origin: &header.origin,
            destination: &header.destination,
            hop: HopRecord {
                from: hop.from.to_string(),
                to: hop.to.to_string(),
                sender: ends.as_ref().map(|[sender, _]| sender),
                receiver: ends.as_ref().map(|[_, receiver]| receiver),
            },
            length: header.length,
            mode: event.mode().map(Into::into),
            inner_tag: event.message().and_then(|message| message.inner_tag()),
            text: forwarded.as_deref().map(String::from_utf8_lossy),
            body: self.body.as_ref().ok(),
            error: self.body.as_ref().err(),
            payload: self.body.is_err().then(|| self.payload()),
        };
        json::write_line(out, &record)
    }

    fn payload(&self) -> Tree {
        self.env
            .apply(Shape::Bytes(self.event.payload.clone()).into())
    }
}

fn forwarded(event: &Event) -> Option<Cow<'_, [u8]>> {
    event.message()?.forwarded()
}

fn bytes_to_text(tree: &mut Tree) {
    match &mut tree.shape {
        Shape::Bytes(bytes) => tree.shape = Shape::Text(std::mem::take(bytes)),
        Shape::Record(fields) => fields
            .iter_mut()
            .for_each(|(_, field)| bytes_to_text(field)),
        Shape::Variant(_, contents) => bytes_to_text(contents),
        _ => {}
    }
}

#[derive(Serialize)]
struct Record<'a> {
    time: f64,
    kind: Kind,
    tag: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag_name: Option<String>,
    origin: &'a Name,
    destination: &'a Name,
    hop: HopRecord<'a>,
    length: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<crate::buffer::Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inner_tag: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Cow<'a, str>>,
    body: Option<&'a Tree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    payload: Option<Tree>,
}

#[derive(Serialize)]
struct HopRecord<'a> {
    from: String,
    to: String,
    sender: Option<&'a Name>,
    receiver: Option<&'a Name>,
}

/// For a payload that does not decode, adds the pack calls before the error to `outline`.
fn salvage(event: &Event, depth: usize, outline: &mut Outline<'_>) -> io::Result<()> {
    // Nothing bounds the memory of this reading but the length of what is read.
    const MAX_LEN: usize = 1 << 20;
    let payload = &event.payload[..event.payload.len().min(MAX_LEN)];
    let tag = event.header.tag;
    match tag.generation {
        Generation::Orte => orte::salvage(tag.number, payload).outline(depth, outline),
        Generation::Prrte => prrte::salvage(tag.number, payload).outline(depth, outline),
    }
}
