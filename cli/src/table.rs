//! Text in aligned columns.

use std::io::{self, Write};

use crate::paint::{HEADING, Painter};
use crate::text::Escaped;

pub(crate) struct Table<const COLUMNS: usize> {
    rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub(crate) fn new(headings: [&str; COLUMNS]) -> Self {
        Self {
            rows: vec![headings.map(str::to_owned)],
        }
    }

    pub(crate) fn push(&mut self, cells: [String; COLUMNS]) {
        self.rows.push(cells.map(|cell| Escaped(cell).to_string()));
    }

    pub(crate) fn write(&self, out: &mut impl Write, painter: Painter) -> io::Result<()> {
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            let lengths = self.rows.iter().map(|row| row[column].chars().count());
            lengths.max().unwrap_or(0)
        });
        for (index, row) in self.rows.iter().enumerate() {
            let mut line = String::new();
            for (cell, width) in row.iter().zip(widths) {
                line += cell;
                line += &" ".repeat(width - cell.chars().count() + 2);
            }
            match index {
                0 => writeln!(out, "{}", painter.paint(HEADING, line.trim_end()))?,
                _ => writeln!(out, "{}", line.trim_end())?,
            }
        }
        Ok(())
    }
}
