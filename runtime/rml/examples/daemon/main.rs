//! Stands in for Open MPI's daemon under a real mpirun, for programs that do not use MPI:
//!
//! ```sh
//! cargo build -p opal-rml --example daemon
//! daemon=$PWD/target/debug/examples/daemon
//! mpirun --mca orte_launch_agent $daemon --bind-to none -H a,b hostname                                # Open MPI 4
//! mpirun --prtemca prte_launch_agent "$daemon --prrte-version 3.0.14" --bind-to none -H a,b hostname   # Open MPI 5
//! ```

mod hardware;
mod orted;
mod procs;
mod program;
mod prted;

use std::process::ExitCode;

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match words.iter().any(|word| word == "--prtemca") {
        true => prted::run(&words),
        false => orted::run(words),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("daemon: {error}");
            ExitCode::FAILURE
        }
    }
}
