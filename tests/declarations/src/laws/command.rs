//! The program that a batch is compiled into for a long run.

use std::process::ExitCode;
use std::{env, fs, io};

use super::batch::{Batch, Purpose};
use super::reference::Transcript;

/// Runs the batch, and prints the report.
///
/// With `--transcript` it prints each case's outcome instead, and succeeds whatever they are. With
/// `--against FILE`, it also compares each case with that transcript. With `--c FOLDER`, it first sends
/// values through generated C, using the scripts `build` and `run` there.
pub fn main(batch: &Batch) -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let reference = match &arguments[..] {
        [] => Ok(None),
        [option] if option == "--transcript" => {
            batch.run_for(Purpose::Transcript);
            return ExitCode::SUCCESS;
        }
        [option, folder] if option == "--c" => batch.run_in_c(folder.as_ref()).map(|()| None),
        [option, file] if option == "--against" => read_transcript(file).map(Some),
        _ => Err(io::Error::other(
            "expected --transcript, --c FOLDER or --against FILE",
        )),
    };
    match reference.map(|reference| batch.run_for(Purpose::Laws(reference))) {
        Ok(report) => {
            println!("{report}");
            ExitCode::from(u8::from(!report.is_clean()))
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn read_transcript(file: &str) -> io::Result<Transcript> {
    let text = fs::read_to_string(file)?;
    let cases = text.lines().filter_map(|line| line.split_once(": "));
    let cases: Transcript = cases
        .map(|(label, outcome)| (label.into(), outcome.into()))
        .collect();
    match cases.is_empty() {
        true => Err(io::Error::other(format!("{file} is no transcript"))),
        false => Ok(cases),
    }
}
