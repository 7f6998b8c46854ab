//! The command line, and one module for each subcommand.

mod capture;
mod decode;
mod diagnose;
mod encode;
mod ps;
mod route;
mod schema;
mod types;

use std::io::Write;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::console::Console;
use crate::failure::Outcome;

/// See what is on the wire between the processes of Open MPI and PMIx
#[derive(Parser)]
#[command(
    name = "dss",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  echo 09 00000001 09 0000002a | dss decode -
  dss decode --json message.bin > message.json
  dss encode --mode plain message.json > plain.bin
  dss capture --summary launch.pcap
  dss diagnose launch.pcap
  dss ps

Exit status: 0 on success, 1 for bad data, a failed peer or a failed launch, 2 for bad usage."
)]
pub(crate) enum Command {
    Decode(decode::Decode),
    Encode(encode::Encode),
    Capture(capture::Capture),
    Diagnose(diagnose::Diagnose),
    Ps(ps::Ps),
    Route(route::Route),
    #[command(subcommand)]
    Schema(schema::SchemaCommand),
    Types(types::Types),
    /// Print a shell's completion script
    #[command(after_help = "\
Examples:
  dss completions bash > ~/.local/share/bash-completion/completions/dss
  dss completions zsh > ~/.zfunc/_dss")]
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
}

impl Command {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        match self {
            Self::Decode(decode) => decode.run(console),
            Self::Encode(encode) => encode.run(console),
            Self::Capture(capture) => capture.run(console),
            Self::Diagnose(diagnose) => diagnose.run(console),
            Self::Ps(ps) => ps.run(console),
            Self::Route(route) => route.run(console),
            Self::Schema(schema) => schema.run(console),
            Self::Types(types) => types.run(console),
            Self::Completions { shell } => {
                // The generator panics if its output is closed.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Self::command(), "dss", &mut script);
                Ok(console.out.write_all(&script)?)
            }
        }
    }
}
