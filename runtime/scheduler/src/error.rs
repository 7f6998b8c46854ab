//! Why a request failed.

use opal_dss::{Pack, UnknownVariant, Unpack};

use crate::units::{JobId, ShareId};

/// Why the scheduler turned a request down. Unless it says otherwise, nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub enum Error {
    /// The scheduler has no configuration yet.
    #[error("the scheduler is not initialized")]
    NotInitialized,
    /// The scheduler is stopped, or is waiting for heartbeats or for recovery.
    #[error("the scheduler is not ready")]
    NotReady,
    /// The configuration is unreadable or contradicts itself.
    #[error("bad configuration: {0}")]
    Config(String),
    /// A field is out of its range.
    #[error("{0}")]
    Invalid(String),
    /// Another job has this id.
    #[error("job {0} exists already")]
    DuplicateJob(JobId),
    /// A recovered share has the id of another.
    #[error("share {0} exists already")]
    DuplicateShare(ShareId),
    /// Recovered shares need more memory than their machine has.
    #[error("the recovered shares do not fit on {0}")]
    Overcommitted(String),
    /// No job has this id.
    #[error("there is no job {0}")]
    UnknownJob(JobId),
    /// The job holds no share with this id.
    #[error("job {0} holds no share {1}")]
    UnknownShare(JobId, ShareId),
    /// No machine has these names. The request took effect for the other names in it.
    #[error("unknown machines: {}", .0.join(", "))]
    UnknownMachines(Vec<String>),
    /// The server could not make sense of the request.
    #[error("bad request: {0}")]
    BadRequest(String),
    /// Only administrators may make this request.
    #[error("{0} is not an administrator, or gave the wrong credential")]
    Forbidden(String),
    /// Saving would replace this file, whose jobs may still be running.
    #[error("{0} was saved by another run of the server: `recover` it, or `start` anew without it")]
    NotRecovered(String),
    /// An earlier run of the server had jobs, whose processes may still be running.
    #[error("an earlier run of the server had jobs: `recover` them, or `start` anew without them")]
    MustRecover,
    /// The server could not write the file beside its socket.
    #[error("cannot save the server's state in {0}")]
    NotSaved(String),
    /// An error from a newer server.
    #[error("error {} from a newer server", .0.discriminant())]
    #[dss(unknown)]
    Unknown(UnknownVariant),
}

pub(crate) fn require(holds: bool, rule: &str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::Invalid(rule.to_owned()))
    }
}

/// Names go into every update. One with a NUL could not be packed, and would fail them all.
pub(crate) fn require_name(name: &str, what: &str) -> Result<(), Error> {
    if (1..=255).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{what} must be 1 to 255 bytes long, with no control characters"
    )))
}
