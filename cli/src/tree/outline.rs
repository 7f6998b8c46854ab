//! A tree as indented lines.

use std::fmt::{self, Write};
use std::io;
use std::ops::Range;

use super::{Shape, Tree};
use crate::paint::{FAINT, NAME, Painter, TEXT};
use crate::text::{Count, Hex, Quoted};

/// A value that takes no more columns than this stays on the line of its name.
const SHORT: usize = 76;
const BYTES_PER_LINE: usize = 32;

/// Receives each line, and the range of the buffer that it shows. The range leaves out the bytes of
/// nested lines.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&str, Range<usize>) -> io::Result<()>;

pub(crate) struct Outline<'a> {
    sink: Sink<'a>,
    /// The line that is being made.
    line: String,
    painter: Painter,
    /// For `--hex`: every field gets its own line, and raw bytes are left to the hex column.
    pub is_spread: bool,
}

impl<'a> Outline<'a> {
    pub(crate) fn compact(painter: Painter, sink: Sink<'a>) -> Self {
        Self {
            sink,
            line: String::new(),
            painter,
            is_spread: false,
        }
    }

    pub(crate) fn spread(painter: Painter, sink: Sink<'a>) -> Self {
        Self {
            is_spread: true,
            ..Self::compact(painter, sink)
        }
    }

    pub(crate) fn add(&mut self, depth: usize, name: &str, tree: &Tree) -> io::Result<()> {
        self.start(depth);
        self.painter.push(&mut self.line, NAME, name);
        self.line.push(':');
        let mut value = tree;
        while let Shape::Variant(arm, inner) = &value.shape {
            self.line.push(' ');
            self.painter.push(&mut self.line, FAINT, arm);
            value = inner;
        }
        let up_to = |first: Option<&Tree>| {
            tree.range.start..first.map_or(tree.range.end, |first| first.range.start)
        };
        match &value.shape {
            Shape::Record(fields) if !fields.is_empty() && !self.is_short(value) => {
                self.end(up_to(fields.first().map(|(_, first)| first)))?;
                fields
                    .iter()
                    .try_for_each(|(key, field)| self.add(depth + 1, key, field))
            }
            Shape::List(elements) if !elements.is_empty() && !self.is_short(value) => {
                self.end(up_to(elements.first()))?;
                (0..)
                    .zip(elements)
                    .try_for_each(|(index, element)| self.add_element(depth, index, element))
            }
            Shape::Deferred(list) => (0..).zip(list.elements()).try_for_each(|(index, element)| {
                let element = Tree::from(&element.map_err(io::Error::other)?);
                if index == 0 {
                    self.end(up_to(Some(&element)))?;
                }
                self.add_element(depth, index, &element)
            }),
            Shape::Bytes(bytes) if !self.is_short(value) => {
                self.append(format_args!(" {}", Count(bytes.len(), "byte")));
                self.end(up_to(None))?;
                let shown = if self.is_spread { &[] } else { &bytes[..] };
                shown
                    .chunks(BYTES_PER_LINE)
                    .try_for_each(|row| self.add_row(depth, Hex(row)))
            }
            Shape::Text(text)
                if !self.is_spread
                    && text.trim_ascii_end().contains(&b'\n')
                    && !self.is_short(value) =>
            {
                self.end(up_to(None))?;
                let mut rows = text.split_inclusive(|&byte| byte == b'\n');
                rows.try_for_each(|row| self.add_row(depth, self.painter.paint(TEXT, Quoted(row))))
            }
            _ => {
                self.line.push(' ');
                value
                    .write_inline(&mut self.line, self.painter, usize::MAX)
                    .map_err(io::Error::other)?;
                self.end(up_to(None))
            }
        }
    }

    fn add_element(&mut self, depth: usize, index: usize, element: &Tree) -> io::Result<()> {
        self.add(depth + 1, &format!("[{index}]"), element)
    }

    fn add_row(&mut self, depth: usize, row: impl fmt::Display) -> io::Result<()> {
        self.start(depth + 1);
        self.append(format_args!("{row}"));
        self.end(0..0)
    }

    /// Whether the value fits on the current line. Finds out by writing it and then removing it.
    fn is_short(&mut self, value: &Tree) -> bool {
        let len = self.line.len();
        let fits = !self.is_spread
            && value
                .write_inline(&mut self.line, Painter::default(), len + SHORT)
                .is_ok();
        self.line.truncate(len);
        fits
    }

    fn start(&mut self, depth: usize) {
        self.line.clear();
        (0..depth).for_each(|_| self.line.push_str("  "));
    }

    fn append(&mut self, text: fmt::Arguments<'_>) {
        self.line.write_fmt(text).expect("a string takes any text");
    }

    fn end(&mut self, range: Range<usize>) -> io::Result<()> {
        (self.sink)(&self.line, range)
    }
}

impl Tree {
    /// Fails once `out` is longer than `limit`, so that a huge value is found to be long at once.
    fn write_inline(&self, out: &mut String, painter: Painter, limit: usize) -> fmt::Result {
        match (&self.shape, &self.label) {
            (Shape::Integer(number), Some(label)) => write!(out, "{label} ({number})")?,
            (_, Some(label)) => out.push_str(label),
            (Shape::Null, _) => painter.push(out, FAINT, "NULL"),
            (Shape::Bool(value), _) => write!(out, "{value}")?,
            (Shape::Integer(number), _) => out.push_str(itoa::Buffer::new().format(*number)),
            (Shape::Float(float), _) => write!(out, "{float}")?,
            (Shape::Text(bytes) | Shape::Bytes(bytes), _) if bytes.len() > limit => {
                return Err(fmt::Error);
            }
            (Shape::Deferred(_), _) => return Err(fmt::Error),
            (Shape::Text(text), _) => write!(out, "{}", painter.paint(TEXT, Quoted(text)))?,
            (Shape::Bytes(bytes), _) if bytes.is_empty() => out.push_str("0 bytes"),
            (Shape::Bytes(bytes), _) => {
                write!(out, "{} {}", Count(bytes.len(), "byte"), Hex(bytes))?
            }
            (Shape::Hidden(len), _) => write!(out, "{}, hidden", Count(*len, "byte"))?,
            (Shape::List(elements), _) => {
                out.push('[');
                for (index, element) in elements.iter().enumerate() {
                    out.push_str(if index > 0 { ", " } else { "" });
                    element.write_inline(out, painter, limit)?;
                }
                out.push(']');
            }
            (Shape::Record(fields), _) => {
                out.push('{');
                for (index, (key, field)) in fields.iter().enumerate() {
                    out.push_str(if index > 0 { ", " } else { "" });
                    painter.push(out, NAME, key);
                    out.push_str(": ");
                    field.write_inline(out, painter, limit)?;
                }
                out.push('}');
            }
            (Shape::Variant(arm, value), _) => {
                painter.push(out, FAINT, arm);
                out.push(' ');
                value.write_inline(out, painter, limit)?;
            }
        }
        (out.len() <= limit).then_some(()).ok_or(fmt::Error)
    }
}
