//! Events as lines of text, as whole messages, and as JSON.

use std::io::{self, Write};
use std::time::Duration;

use opal_dss::opal::{ProcessName, RmlTag};
use opal_dss::{Dialect, Opal};
use opal_rml::frame::Kind;
use opal_rml::message::Message;
use serde::Serialize;

use super::event::{Body, Event};
use super::{gist, salvage};
use crate::json;
use crate::paint::{ERROR, FAINT, HEADING, NAME, Painter};
use crate::text::Escaped;
use crate::tree::{Outline, Shape, Tree};

/// Cut to the microsecond, so that a capture's resolution does not show.
pub(super) fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

pub(super) fn tag_name(tag: RmlTag) -> String {
    let name = tag.to_string();
    if name == tag.0.to_string() {
        format!("tag {name}")
    } else {
        format!("{name} ({})", tag.0)
    }
}

pub(crate) fn write_heading(out: &mut impl Write, painter: Painter) -> io::Result<()> {
    let heading = format!(
        "{:>10}  {:14}   {:14}  {:22} {:>7}  CONTENT",
        "SECONDS", "ORIGIN", "DESTINATION", "TAG", "BYTES"
    );
    writeln!(out, "{}", painter.paint(HEADING, heading))
}

pub fn write_line(out: &mut impl Write, painter: Painter, event: &Event) -> io::Result<()> {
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
            .paint(FAINT, format_args!(" (hop {} > {})", from.vpid, to.vpid))
            .to_string();
    }
    let line = format!(
        "{:10.6}  {:14} > {:14}  {:22} {:7}  {}",
        painter.paint(FAINT, seconds(event.elapsed)),
        header.origin,
        header.destination,
        painter.paint(NAME, what),
        event.length,
        content.trim_start()
    );
    writeln!(out, "{}", line.trim_end())
}

/// All of the message, below its line.
pub fn write_body(out: &mut impl Write, painter: Painter, event: &Event) -> io::Result<()> {
    const DEPTH: usize = 2;
    let mut outline = Outline::compact(painter);
    match (&event.body, body(event).map(|tree| tree.shape)) {
        (Body::Message(_), Some(Shape::Variant(name, contents))) => {
            outline.add(DEPTH, &name, &contents)
        }
        (Body::Bad(_), _) => {
            salvage::read(event.header.tag, &event.payload).outline(DEPTH, &mut outline);
            outline.add(
                DEPTH,
                "payload",
                &Shape::Bytes(event.payload.clone()).into(),
            );
        }
        _ => {}
    }
    outline
        .lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", line.text))?;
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
        Body::Message(message) => Tree::of(message),
        Body::Empty | Body::Bad(_) => return None,
    };
    if forwarded(event).is_some() {
        bytes_to_text(&mut tree);
    }
    Some(tree)
}

/// The standard input or output that the frame carries.
fn forwarded(event: &Event) -> Option<&[u8]> {
    match event.innermost()? {
        Message::Output(output) => Some(&output.data),
        Message::Input(input) => Some(&input.data),
        _ => None,
    }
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
struct Record {
    time: f64,
    kind: Kind,
    tag: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag_name: Option<String>,
    origin: ProcessName,
    destination: ProcessName,
    hop: HopRecord,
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
struct HopRecord {
    from: String,
    to: String,
    sender: Option<ProcessName>,
    receiver: Option<ProcessName>,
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
        tag: header.tag.0,
        tag_name: is_message.then(|| header.tag.to_string()),
        origin: header.origin,
        destination: header.destination,
        hop: HopRecord {
            from: hop.from.to_string(),
            to: hop.to.to_string(),
            sender: ends.map(|[sender, _]| sender),
            receiver: ends.map(|[_, receiver]| receiver),
        },
        length: event.length,
        mode: Opal::detect_mode(payload)
            .filter(|_| is_message)
            .map(Into::into),
        inner_tag: event
            .innermost()
            .filter(|_| header.tag == RmlTag::XCAST)
            .map(|inner| inner.tag().0),
        text: forwarded(event).map(|bytes| String::from_utf8_lossy(bytes).into_owned()),
        body: body(event),
        error: fault.map(|fault| fault.brief.clone()),
        payload: fault.map(|_| Shape::Bytes(payload.clone()).into()),
    };
    json::write_line(out, &record)
}
