//! Why a command failed, and the exit status that goes with it.

use std::io;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The input is bad or unreadable, or a peer failed.
    Data(String),
    /// The command line asks for something that cannot be done.
    Usage(String),
    /// `dss diagnose` or `dss schema check` ran, and has printed what is wrong.
    Verdict,
    /// Standard output refused a write.
    Output(io::Error),
}

/// `?` treats an I/O error as a failed write. Read errors go through `Input::unreadable` instead,
/// which names the file.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub(crate) type Outcome = Result<(), Failure>;
