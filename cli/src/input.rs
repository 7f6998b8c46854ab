//! A file named on the command line, or standard input.

use std::ffi::OsString;
use std::fmt::{self, Display, Formatter};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use crate::failure::Failure;
use crate::limits::Limit;

#[derive(Clone)]
pub(crate) enum Input {
    Stdin,
    File(PathBuf),
}

impl Input {
    pub(crate) fn read(&self) -> Result<Vec<u8>, Failure> {
        self.read_up_to(u64::MAX)
    }

    pub(crate) fn read_up_to(&self, len: u64) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        match self {
            Self::Stdin => io::stdin().take(len).read_to_end(&mut bytes),
            Self::File(path) => {
                File::open(path).and_then(|file| file.take(len).read_to_end(&mut bytes))
            }
        }
        .map(|_| bytes)
        .map_err(|error| self.unreadable(&error))
    }

    pub(crate) fn unreadable(&self, error: &io::Error) -> Failure {
        Failure::Data(format!("cannot read {self}: {error}"))
    }

    pub(crate) fn too_large(&self, limit: Limit) -> Failure {
        self.bad(format_args!("the capture is {limit}"))
    }

    /// A failure caused by what the file holds.
    pub(crate) fn bad(&self, problem: impl Display) -> Failure {
        Failure::Data(format!("{self}: {problem}"))
    }
}

impl From<OsString> for Input {
    fn from(argument: OsString) -> Self {
        if argument == "-" {
            Self::Stdin
        } else {
            Self::File(argument.into())
        }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("standard input"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}
