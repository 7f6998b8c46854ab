//! The `dss` command, for a program that adds types of its own to it.
//!
//! ```no_run
#![doc = include_str!("../examples/own_types.rs")]
//! ```

// Lowest layer first. The hidden modules are public for the fuzz targets alone.
mod failure;
mod limits;
#[doc(hidden)]
pub mod paint;
mod registries;
#[doc(hidden)]
pub mod text;

mod console;
#[doc(hidden)]
pub mod form;
mod input;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod net;
mod progress;
mod table;
mod tree;

#[doc(hidden)]
pub mod buffer;
mod chunks;
mod schema;

#[doc(hidden)]
pub mod launch;
#[doc(hidden)]
pub mod pmix;
mod replay;
mod session;

mod commands;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::{Console, report_error};
use crate::failure::Failure;
pub use crate::registries::Registries;
#[doc(hidden)]
pub use crate::tree::Env;

/// Runs the command that the process's arguments name. `decode`, `encode` and `types` know these types.
pub fn run(types: impl Into<Registries>) -> ExitCode {
    registries::choose(types.into());
    let mut console = Console::new();
    let outcome = Command::parse().run(&mut console);
    let flushed = console.out.flush().map_err(Failure::Output);
    let (status, message) = match outcome.and(flushed) {
        Ok(()) => return ExitCode::SUCCESS,
        // The output went to a program that has stopped reading, such as `head`.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Output(error)) => (1, format!("cannot write the output: {error}")),
        Err(Failure::Verdict) => return ExitCode::FAILURE,
        Err(Failure::Data(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    report_error(&message);
    ExitCode::from(status)
}
