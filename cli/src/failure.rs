//! Why a command failed, and the exit status that goes with it.

use std::io;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The input is bad or unreadable, or a peer failed.
    Data(String),
    /// The command line asks for something that cannot be done.
    Usage(String),
    /// The command has worked, and its output says what did not.
    Verdict,
    /// Standard output refused a write.
    Output(io::Error),
}

/// `?` on an I/O error means output: errors from reading are given their file's name instead.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub(crate) type Outcome = Result<(), Failure>;
