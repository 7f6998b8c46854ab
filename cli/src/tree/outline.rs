//! A tree as indented lines.

use std::fmt::{self, Write};
use std::ops::Range;

use super::{Shape, Tree, wire_text};
use crate::paint::{FAINT, NAME, Painter, TEXT};
use crate::text::{Count, Escaped, Hex, Quoted};

/// A value that takes no more columns than this stays on the line of its name.
const SHORT: usize = 76;
const BYTES_PER_LINE: usize = 32;

pub(crate) struct Line {
    pub text: String,
    /// The bytes that this line, and no line below it, stands for.
    pub range: Range<usize>,
}

pub(crate) struct Outline {
    pub lines: Vec<Line>,
    painter: Painter,
    /// Every field has a line of its own, and bytes are left to a column beside it.
    pub is_spread: bool,
}

impl Outline {
    pub(crate) fn compact(painter: Painter) -> Self {
        Self {
            lines: Vec::new(),
            painter,
            is_spread: false,
        }
    }

    pub(crate) fn spread(painter: Painter) -> Self {
        Self {
            is_spread: true,
            ..Self::compact(painter)
        }
    }

    pub(crate) fn add(&mut self, depth: usize, name: &str, tree: &Tree) {
        let mut head = format!("{}:", self.painter.paint(NAME, Escaped(name)));
        let mut value = tree;
        while let Shape::Variant(arm, inner) = &value.shape {
            head = format!("{head} {}", self.painter.paint(FAINT, Escaped(&**arm)));
            value = inner;
        }
        let is_short = !self.is_spread
            && value
                .write_inline(&mut Measure(SHORT), Painter::default())
                .is_ok();
        let up_to = |first: Option<&Tree>| {
            tree.range.start..first.map_or(tree.range.end, |first| first.range.start)
        };
        match &value.shape {
            Shape::Record(fields) if !is_short && !fields.is_empty() => {
                self.push(depth, head, up_to(fields.first().map(|(_, first)| first)));
                fields
                    .iter()
                    .for_each(|(key, field)| self.add(depth + 1, key, field));
            }
            Shape::List(elements) if !is_short && !elements.is_empty() => {
                self.push(depth, head, up_to(elements.first()));
                for (index, element) in elements.iter().enumerate() {
                    self.add(depth + 1, &format!("[{index}]"), element);
                }
            }
            Shape::Bytes(bytes) if !is_short => {
                self.push(
                    depth,
                    format!("{head} {}", Count(bytes.len(), "byte")),
                    up_to(None),
                );
                if !self.is_spread {
                    bytes
                        .chunks(BYTES_PER_LINE)
                        .for_each(|row| self.push(depth + 1, Hex(row), 0..0));
                }
            }
            Shape::Text(text)
                if !is_short && !self.is_spread && text.trim_ascii_end().contains(&b'\n') =>
            {
                self.push(depth, head, up_to(None));
                for row in text.split_inclusive(|&byte| byte == b'\n') {
                    self.push(depth + 1, self.painter.paint(TEXT, Quoted(row)), 0..0);
                }
            }
            _ => self.push(
                depth,
                format!("{head} {}", value.inline(self.painter)),
                up_to(None),
            ),
        }
    }

    fn push(&mut self, depth: usize, content: impl fmt::Display, range: Range<usize>) {
        self.lines.push(Line {
            text: format!("{}{content}", "  ".repeat(depth)),
            range,
        });
    }
}

impl Tree {
    /// The whole value on one line.
    pub(crate) fn inline(&self, painter: Painter) -> String {
        let mut line = String::new();
        self.write_inline(&mut line, painter)
            .expect("a string takes any text");
        line
    }

    fn write_inline(&self, out: &mut impl Write, painter: Painter) -> fmt::Result {
        match (&self.shape, &self.label) {
            (Shape::Integer(number), Some(label)) => write!(out, "{label} ({number})"),
            (_, Some(label)) => out.write_str(label),
            (Shape::Null, _) => write!(out, "{}", painter.paint(FAINT, "NULL")),
            (Shape::Bool(value), _) => write!(out, "{value}"),
            (Shape::Integer(number), _) => write!(out, "{number}"),
            (Shape::Float(number), _) => out.write_str(&wire_text(*number)),
            (Shape::Exact(float), _) => write!(out, "{float}"),
            (Shape::Text(text), _) => write!(out, "{}", painter.paint(TEXT, Quoted(text))),
            (Shape::Bytes(bytes), _) if bytes.is_empty() => out.write_str("0 bytes"),
            (Shape::Bytes(bytes), _) => {
                write!(out, "{} {}", Count(bytes.len(), "byte"), Hex(bytes))
            }
            (Shape::List(elements), _) => {
                out.write_char('[')?;
                for (index, element) in elements.iter().enumerate() {
                    out.write_str(if index > 0 { ", " } else { "" })?;
                    element.write_inline(out, painter)?;
                }
                out.write_char(']')
            }
            (Shape::Record(fields), _) => {
                out.write_char('{')?;
                for (index, (key, field)) in fields.iter().enumerate() {
                    let comma = if index > 0 { ", " } else { "" };
                    write!(out, "{comma}{}: ", painter.paint(NAME, Escaped(&**key)))?;
                    field.write_inline(out, painter)?;
                }
                out.write_char('}')
            }
            (Shape::Variant(arm, value), _) => {
                write!(out, "{} ", painter.paint(FAINT, Escaped(&**arm)))?;
                value.write_inline(out, painter)
            }
        }
    }
}

/// Refuses text beyond its room, so that a huge value is found to be long in constant time.
struct Measure(usize);

impl Write for Measure {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}
