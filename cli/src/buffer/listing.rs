//! A buffer as a tree, with or without its bytes beside it.

use std::io::{self, Write};

use super::{Buffer, Reading, Speech};
use crate::paint::{FAINT, HEADING, Painter};
use crate::text::{Count, Hex};
use crate::tree::{Line, Outline};

const BYTES_PER_ROW: usize = 12;

pub fn write<D: Speech>(
    out: &mut impl Write,
    painter: Painter,
    buffer: &Buffer<D>,
    reading: &Reading<D>,
    with_bytes: bool,
) -> io::Result<()> {
    let bytes = buffer.as_bytes();
    let title = format!(
        "{} buffer, {}, {}",
        D::name(),
        buffer.mode(),
        Count(bytes.len(), "byte")
    );
    writeln!(out, "{}", painter.paint(HEADING, title))?;
    let mut outline = if with_bytes {
        Outline::spread(painter)
    } else {
        Outline::compact(painter)
    };
    reading.outline(0, &mut outline);
    if with_bytes {
        adopt_orphans(&mut outline.lines, bytes.len());
        outline
            .lines
            .iter()
            .try_for_each(|line| write_beside_bytes(out, painter, line, bytes))
    } else {
        outline
            .lines
            .iter()
            .try_for_each(|line| writeln!(out, "{}", line.text))
    }
}

/// Gives bytes that belong to no value, such as the tag of a column, to the value after them.
fn adopt_orphans(lines: &mut [Line], len: usize) {
    let mut is_shown = vec![false; len];
    for line in &*lines {
        is_shown
            .get_mut(line.range.clone())
            .unwrap_or_default()
            .fill(true);
    }
    for Line { range, .. } in lines.iter_mut().filter(|line| !line.range.is_empty()) {
        while let Some(shown @ false) = range
            .start
            .checked_sub(1)
            .and_then(|at| is_shown.get_mut(at))
        {
            *shown = true;
            range.start -= 1;
        }
    }
}

fn write_beside_bytes(
    out: &mut impl Write,
    painter: Painter,
    line: &Line,
    buffer: &[u8],
) -> io::Result<()> {
    const WIDTH: usize = 3 * BYTES_PER_ROW;
    let bytes = buffer.get(line.range.clone()).unwrap_or_default();
    if bytes.is_empty() {
        return writeln!(out, "{:6}  {:WIDTH$} {}", "", "", line.text);
    }
    for (index, row) in bytes.chunks(BYTES_PER_ROW).enumerate() {
        let offset = painter.paint(FAINT, line.range.start + index * BYTES_PER_ROW);
        let digits = format!("{:#}", Hex(row));
        match index {
            0 => writeln!(out, "{offset:>6}  {digits:WIDTH$} {}", line.text)?,
            _ => writeln!(out, "{offset:>6}  {digits}")?,
        }
    }
    Ok(())
}
