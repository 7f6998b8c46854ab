//! Stands in for orted under a real mpirun, for programs that do not use MPI:
//!
//! ```sh
//! cargo build -p opal-rml --example daemon
//! mpirun --mca orte_launch_agent $PWD/target/debug/examples/daemon --bind-to none -H a,b hostname
//! ```
//!
//! It can be a leaf or an inner node of the tree, among real daemons or others like it. `links`
//! says whose orders it takes.

mod arguments;
mod daemon;
mod event;
mod hardware;
mod links;
mod procs;
mod ranks;

use std::process::ExitCode;

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    match arguments::Arguments::parse(std::env::args().skip(1).collect()).and_then(daemon::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("daemon: {error}");
            ExitCode::FAILURE
        }
    }
}
