//! A small mpirun for one node: `run -n 4 [--bind] [--keep-going] PROGRAM [ARGUMENT...]`.

#[cfg(target_os = "linux")]
mod launcher;
#[cfg(target_os = "linux")]
mod placement;
#[cfg(target_os = "linux")]
mod processes;
#[cfg(target_os = "linux")]
mod signals;

use std::process::ExitCode;

#[cfg(target_os = "linux")]
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    let outcome = launcher::launch();
    #[cfg(not(target_os = "linux"))]
    let outcome: Result<i32, _> = Err("the PMIx server needs Linux");

    let code = outcome.unwrap_or_else(|error| {
        eprintln!("run: {error}");
        2
    });
    // An exit status has eight bits, and a failure must not wrap round to 0.
    ExitCode::from((code as u8).max(u8::from(code != 0)))
}
