//! A small mpirun for one node: `run -n 4 PROGRAM [ARGUMENT...]`.

#[cfg(target_os = "linux")]
mod launcher;

use std::process::ExitCode;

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
