//! Events as lines of text, as whole messages, and as JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use opal_rml::frame::Kind;
use serde::Serialize;

use super::event::{Body, Event};
use super::gist;
use super::name::{Name, Tag};
use crate::json;
use crate::net::Generation;
use crate::paint::{ERROR, FAINT, HEADING, NAME, Painter};
use crate::text::Escaped;
use crate::tree::{Outline, Shape, Tree};

/// Truncates to microseconds, so that captures of any resolution print alike.
pub(crate) fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

pub(super) fn tag_name(tag: Tag) -> String {
    let name = tag.to_string();
    if name == tag.number.to_string() {
        format!("tag {name}")
    } else {
        format!("{name} ({})", tag.number)
    }
}

/// The width of a name column, which fits the usual names of the event's generation.
pub(crate) fn name_width(event: &Event) -> usize {
    match event.header.tag.generation {
        Generation::Orte => 14,
        Generation::Prrte => 28,
    }
}

pub(crate) fn write_heading(
    out: &mut impl Write,
    painter: Painter,
    width: usize,
) -> io::Result<()> {
    let heading = format!(
        "{:>10}  {:width$}   {:width$}  {:22} {:>7}  CONTENT",
        "SECONDS", "ORIGIN", "DESTINATION", "TAG", "BYTES"
    );
    writeln!(out, "{}", painter.paint(HEADING, heading))
}

pub fn line(painter: Painter, event: &Event) -> String {
    aligned(painter, event, name_width(event))
}

/// The line, with `width` columns for each name.
pub(crate) fn aligned(painter: Painter, event: &Event, width: usize) -> String {
    let header = &event.header;
    let what = if header.kind == Kind::Message {
        tag_name(header.tag)
    } else {
        header.kind.to_string()
    };
    let mut content = gist::of(&event.body);
    if matches!(event.body, Body::Bad(_)) {
        content = painter.paint(ERROR, content).to_string();
    }
    if let Some([from, to]) = event.relay() {
        content += &painter
            .paint(
                FAINT,
                format_args!(" (hop {} > {})", from.number(), to.number()),
            )
            .to_string();
    }
    let names = [&header.origin, &header.destination].map(|name| format!("{name:width$}"));
    columns(
        painter,
        event.elapsed,
        names,
        &what,
        header.length as usize,
        &content,
    )
}

/// Formats one line, in the columns of `write_heading`.
pub(crate) fn columns(
    painter: Painter,
    elapsed: Duration,
    [from, to]: [String; 2],
    what: &str,
    length: usize,
    content: &str,
) -> String {
    let line = format!(
        "{:10.6}  {from} > {to}  {:22} {length:7}  {}",
        painter.paint(FAINT, seconds(elapsed)),
        painter.paint(NAME, what),
        content.trim_start()
    );
    line.trim_end().into()
}

/// Writes the whole message, to go below its line.
pub fn write_body(out: &mut impl Write, painter: Painter, event: &Event) -> io::Result<()> {
    const DEPTH: usize = 2;
    let mut write = |line: &str, _| writeln!(out, "{line}");
    let mut outline = Outline::compact(painter, &mut write);
    match (&event.body, body(event).map(|tree| tree.shape)) {
        (Body::Message(_), Some(Shape::Variant(name, contents))) => {
            outline.add(DEPTH, &name, &contents)?
        }
        (Body::Bad(_), _) => {
            event.salvage(DEPTH, &mut outline)?;
            outline.add(
                DEPTH,
                "payload",
                &Shape::Bytes(event.payload.clone()).into(),
            )?;
        }
        _ => {}
    }
    if let Body::Bad(fault) = &event.body
        && fault.detail != fault.brief
    {
        fault
            .detail
            .lines()
            .try_for_each(|line| writeln!(out, "    {}", painter.paint(ERROR, Escaped(line))))?;
    }
    Ok(())
}

fn body(event: &Event) -> Option<Tree> {
    let mut tree = match &event.body {
        Body::Handshake(handshake) => Tree::of(handshake),
        Body::Message(message) => message.tree(),
        Body::Empty | Body::Bad(_) => return None,
    };
    if forwarded(event).is_some() {
        bytes_to_text(&mut tree);
    }
    Some(tree)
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
    text: Option<String>,
    body: Option<Tree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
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

pub fn write_json(out: &mut impl Write, event: &Event) -> io::Result<()> {
    let Event {
        header,
        hop,
        ends,
        payload,
        ..
    } = event;
    let is_message = header.kind == Kind::Message;
    let fault = if let Body::Bad(fault) = &event.body {
        Some(fault)
    } else {
        None
    };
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
        text: forwarded(event).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        body: body(event),
        error: fault.map(|fault| fault.brief.clone()),
        payload: fault.map(|_| Shape::Bytes(payload.clone()).into()),
    };
    json::write_line(out, &record)
}
