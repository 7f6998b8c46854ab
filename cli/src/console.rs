//! Standard output and standard error.

use std::io::{self, BufWriter, Stdout, Write};

use anstyle::Style;

use crate::paint::{ERROR, Painter, WARNING};
use crate::text::Escaped;

pub(crate) struct Console {
    pub out: BufWriter<Stdout>,
    pub painter: Painter,
}

impl Console {
    pub(crate) fn new() -> Self {
        Self {
            painter: Painter::for_stream(&io::stdout()),
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
        }
    }

    /// Says something on standard error, after all that has been printed so far.
    pub(crate) fn warn(&mut self, message: &str) -> io::Result<()> {
        self.out.flush()?;
        report(WARNING, "warning:", message);
        Ok(())
    }
}

pub(crate) fn report_error(message: &str) {
    report(ERROR, "error:", message);
}

fn report(style: Style, label: &str, message: &str) {
    let mut stderr = io::stderr().lock();
    let label = Painter::for_stream(&stderr).paint(style, label);
    // Messages quote files and peers, so they are escaped like anything else from outside.
    let lines: Vec<_> = message
        .split('\n')
        .map(|line| Escaped(line).to_string())
        .collect();
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(stderr, "{label} {}", lines.join("\n"));
}
