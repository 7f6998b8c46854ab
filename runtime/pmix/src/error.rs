//! What can go wrong.

use std::io;

use opal_dss::pmix::Status;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused something.
    #[error("cannot {action}: {cause}")]
    #[non_exhaustive]
    Io {
        /// What was tried.
        action: String,
        /// The system's error.
        cause: io::Error,
    },
    /// A variable that a launcher gives to each rank is not set.
    #[error("{0} is not set: this process was not started by a PMIx launcher such as mpirun")]
    NotLaunched(&'static str),
    /// A job, a URI or another argument is not valid.
    #[error("{0}")]
    Invalid(String),
    /// A message does not pack or unpack.
    #[error(transparent)]
    Buffer(#[from] opal_dss::Error),
    /// The peer has broken the protocol.
    #[error("{0}")]
    Protocol(String),
    /// The server has answered with an error.
    #[error("the PMIx server answered {request} with {status}")]
    #[non_exhaustive]
    Refused {
        /// What it was asked, such as `fence`.
        request: &'static str,
        /// Its answer.
        status: Status,
    },
    /// The server has closed the connection.
    #[error("the PMIx server closed the connection")]
    Closed,
}

/// Says what was being tried when the system failed.
pub(crate) trait Trying<T> {
    fn trying(self, action: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> Trying<T> for Result<T, E> {
    fn trying(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::Io {
            action: action.into(),
            cause: cause.into(),
        })
    }
}
