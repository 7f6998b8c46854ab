//! Events as lines of text.

use std::io::{self, Write};
use std::time::Duration;

use opal_rml::frame::Kind;

use super::event::{Body, Event};
use super::gist;
use super::name::Tag;
use crate::net::Generation;
use crate::paint::{ERROR, FAINT, HEADING, NAME, Painter};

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
