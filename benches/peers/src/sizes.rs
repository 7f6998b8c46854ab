//! The table of encoded sizes.

use std::io::{self, Write};

use rivals::contest::Operation;

use crate::contest::{OURS, Row};

const COLUMNS: [&str; 8] = [
    OURS, "bincode", "bitcode", "postcard", "prost", "rkyv", "speedy", "wincode",
];

/// A line for each workload that a peer has sent.
#[derive(Default)]
pub(crate) struct Sizes(Vec<String>);

impl Sizes {
    /// Takes the sizes from the row for unpacking, in which every peer reads its own bytes.
    pub(crate) fn note(&mut self, workload: &str, row: &Row) {
        let sizes = COLUMNS.map(|column| row.sizes.iter().find(|(name, _)| *name == column));
        if row.operation == Operation::Unpack && sizes.iter().flatten().count() > 1 {
            let cells = sizes.map(|found| found.map_or("-".into(), |(_, size)| size.to_string()));
            self.0.push(line(workload, cells));
        }
    }

    pub(crate) fn print(&self, out: &mut impl Write) -> io::Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let header = line("workload", COLUMNS.map(String::from));
        let lines = self.0.join("\n");
        writeln!(out, "\nEncoded sizes, in bytes.\n\n{header}\n{lines}")
    }
}

fn line(workload: &str, cells: [String; COLUMNS.len()]) -> String {
    let cells = cells.map(|cell| format!("{cell:>10}"));
    format!("{workload:19}{}", cells.concat())
}
