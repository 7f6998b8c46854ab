//! How far a long read has come, on standard error.

use std::io::{self, IsTerminal, Write};

const MEGABYTE: u64 = 1_000_000;
/// On a terminal, the line is rewritten after every this many bytes.
const TERMINAL_STEP: u64 = 16 * MEGABYTE;
/// Elsewhere, a line is written after this many bytes, and again at each doubling.
const FIRST_LOGGED: u64 = 128 * MEGABYTE;

pub(crate) struct Progress {
    total: Option<u64>,
    done: u64,
    next_report: u64,
    is_terminal: bool,
    /// The width of the progress line on the terminal, or 0 if there is none.
    shown: usize,
}

impl Progress {
    pub(crate) fn new(total: Option<u64>) -> Self {
        let is_terminal = io::stderr().is_terminal();
        let next_report = if is_terminal {
            TERMINAL_STEP
        } else {
            FIRST_LOGGED
        };
        Self {
            total,
            done: 0,
            next_report,
            is_terminal,
            shown: 0,
        }
    }

    pub(crate) fn advance(&mut self, bytes: usize) {
        self.done += bytes as u64;
        if self.done < self.next_report {
            return;
        }
        let mut line = format!("read {} MB", self.next_report / MEGABYTE);
        if let Some(total) = self.total {
            line += &format!(
                " of {} ({}%)",
                total / MEGABYTE,
                self.next_report * 100 / total
            );
        }
        if self.is_terminal {
            self.shown = line.len();
            self.next_report += TERMINAL_STEP;
            show(&format!("\r{line}"));
        } else {
            self.next_report *= 2;
            show(&format!("{line}\n"));
        }
    }

    /// Erases the progress line, before other output.
    pub(crate) fn clear(&mut self) {
        if self.shown > 0 {
            show(&format!(
                "\r{}\r",
                " ".repeat(std::mem::take(&mut self.shown))
            ));
        }
    }
}

fn show(text: &str) {
    // Progress that cannot be shown is no reason to stop.
    let _ = io::stderr().write_all(text.as_bytes());
}
