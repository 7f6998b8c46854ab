//! The `dss` command, as a library for its fuzz targets. None of this is a stable API.

#![doc(hidden)]

// From the bottom up: each module uses only those in the groups above it.
mod failure;
pub mod paint;
pub mod text;

mod console;
pub mod form;
mod input;
pub mod json;
pub mod net;
mod progress;
mod table;
mod tree;

pub mod buffer;
mod chunks;

pub mod launch;

mod commands;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::{Console, report_error};
use crate::failure::Failure;

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let mut console = Console::new();
    let outcome = Command::parse().run(&mut console);
    let flushed = console.out.flush().map_err(Failure::Output);
    let (status, message) = match outcome.and(flushed) {
        Ok(()) => return ExitCode::SUCCESS,
        // The reader has seen enough.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Output(error)) => (1, format!("cannot write the output: {error}")),
        Err(Failure::Data(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    report_error(&message);
    ExitCode::from(status)
}
