//! A buffer as a tree, with or without its bytes beside it.

use std::io::{self, Write};
use std::ops::Range;

use super::{Reading, Speech};
use crate::paint::{FAINT, HEADING, Painter};
use crate::text::{Count, Hex};
use crate::tree::Outline;

const BYTES_PER_ROW: usize = 12;

pub fn write<D: Speech>(
    out: &mut impl Write,
    painter: Painter,
    reading: &Reading<D>,
    with_bytes: bool,
) -> io::Result<()> {
    let (bytes, mode) = (reading.buffer.as_bytes(), reading.buffer.mode());
    let title = format!("{} buffer, {mode}, {}", D::NAME, Count(bytes.len(), "byte"));
    writeln!(out, "{}", painter.paint(HEADING, title))?;
    if !with_bytes {
        let mut write = |line: &str, _| {
            out.write_all(line.as_bytes())
                .and_then(|()| out.write_all(b"\n"))
        };
        return reading.outline(0, &mut Outline::compact(painter, &mut write));
    }

    let mut is_shown = vec![false; bytes.len()];
    let mut mark = |_: &str, range: Range<usize>| {
        is_shown.get_mut(range).unwrap_or_default().fill(true);
        Ok(())
    };
    reading.outline(0, &mut Outline::spread(painter, &mut mark))?;
    let mut write = |line: &str, range| {
        let range = with_orphans(range, &mut is_shown);
        write_beside_bytes(
            out,
            painter,
            line,
            range.start,
            bytes.get(range).unwrap_or_default(),
        )
    };
    reading.outline(0, &mut Outline::spread(painter, &mut write))
}

/// Extends `range` back over bytes that belong to no value, such as the tag of a column, so that
/// they are shown too.
fn with_orphans(mut range: Range<usize>, is_shown: &mut [bool]) -> Range<usize> {
    while !range.is_empty()
        && let Some(shown @ false) = range
            .start
            .checked_sub(1)
            .and_then(|at| is_shown.get_mut(at))
    {
        *shown = true;
        range.start -= 1;
    }
    range
}

fn write_beside_bytes(
    out: &mut impl Write,
    painter: Painter,
    line: &str,
    start: usize,
    bytes: &[u8],
) -> io::Result<()> {
    const WIDTH: usize = 3 * BYTES_PER_ROW;
    if bytes.is_empty() {
        return writeln!(out, "{:6}  {:WIDTH$} {line}", "", "");
    }
    for (index, row) in bytes.chunks(BYTES_PER_ROW).enumerate() {
        let offset = painter.paint(FAINT, start + index * BYTES_PER_ROW);
        let digits = format!("{:#}", Hex(row));
        match index {
            0 => writeln!(out, "{offset:>6}  {digits:WIDTH$} {line}")?,
            _ => writeln!(out, "{offset:>6}  {digits}")?,
        }
    }
    Ok(())
}
