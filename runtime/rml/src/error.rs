use std::io;
use std::path::PathBuf;
use std::time::Duration;

use opal_dss::opal::{JobId, JobState, ProcessName, Status};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation of this crate failed.
///
/// The message is complete by itself, and shows text from a peer only in escaped form.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A contact URI, a node regex or a like text is malformed.
    #[error("bad {what}: expected {expected}, found {found:?}")]
    #[non_exhaustive]
    BadText {
        /// The kind of text.
        what: &'static str,
        /// What belongs at the fault.
        expected: &'static str,
        /// The start of what stands there.
        found: String,
    },

    /// The file that should hold a contact URI cannot be read.
    #[error("cannot read a contact URI from {}: {cause}", path.display())]
    #[non_exhaustive]
    UriFile {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },

    /// Something is larger than the [`Limits`](crate::Limits) or its length field allow. It was
    /// not allocated.
    #[error("{what} would take {size} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What is too large.
        what: &'static str,
        /// The bytes it would take.
        size: u64,
        /// The bytes it may take.
        limit: usize,
    },

    /// The bytes are not a frame of this protocol, or not the frame that is due.
    #[error("not Open MPI's control protocol: {reason}")]
    #[non_exhaustive]
    BadFrame {
        /// What gave it away.
        reason: String,
    },

    /// A payload does not unpack, or a message cannot be packed.
    #[error("bad {}payload: {cause}", if *inflated { "inflated " } else { "" })]
    #[non_exhaustive]
    Payload {
        /// The fault, with its offset and the path to its field.
        cause: opal_dss::Error,
        /// Whether the offset counts in the inflated bytes of a compressed part.
        inflated: bool,
    },

    /// The peer's handshake names another version of the protocol.
    #[error("the peer speaks protocol version {version:?}, and we speak {expected:?}")]
    #[non_exhaustive]
    Version {
        /// The peer's version.
        version: String,
        /// Ours.
        expected: String,
    },

    /// The peer turned the connection down, as it does when it has one with that name already.
    #[error("the peer declined the connection: it has another with a process of our name")]
    Declined,

    /// A contact URI leads to another process than it should.
    #[error("expected {expected}, found {found}: is the contact URI stale?")]
    #[non_exhaustive]
    WrongPeer {
        /// The process that was meant.
        expected: ProcessName,
        /// The one that was found.
        found: ProcessName,
    },

    /// A contact URI of Open MPI 5 leads to another daemon than it should.
    #[error("expected {expected:?}, found {found:?}: is the contact URI stale?")]
    #[non_exhaustive]
    WrongDaemon {
        /// The daemon that was meant, as logs spell it.
        expected: String,
        /// The one that was found.
        found: String,
    },

    /// No address in a contact URI took the connection.
    #[error("cannot connect to {uri}: {cause}")]
    #[non_exhaustive]
    Connect {
        /// The contact URI.
        uri: String,
        /// The system's error for the last address tried.
        cause: io::Error,
    },

    /// The peer stalled.
    #[error("timed out after {after:?} waiting for the peer to {action}")]
    #[non_exhaustive]
    TimedOut {
        /// What the peer failed to do.
        action: &'static str,
        /// The time-out.
        after: Duration,
    },

    /// The peer closed the connection between two frames.
    #[error("the peer closed the connection")]
    Closed,

    /// The peer closed the connection instead of answering the handshake.
    #[error(
        "the peer closed the connection during the handshake: it may speak another protocol, or \
         another version, since Open MPI 3.1 and 5 answer only the text of their own release"
    )]
    ClosedInHandshake,

    /// The stream ended inside a frame.
    #[error("the stream was closed in the middle of a frame, after {received} of {expected} bytes")]
    #[non_exhaustive]
    Truncated {
        /// The bytes of the frame that came.
        received: usize,
        /// The length of the frame, or of a header if that was cut too.
        expected: u64,
    },

    /// The socket failed in some other way.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// A request was not sent, since it makes no sense or could harm the peer.
    #[error("bad request: {reason}")]
    #[non_exhaustive]
    BadRequest {
        /// Why not.
        reason: &'static str,
    },

    /// mpirun has no such job. It forgets those that have ended.
    #[error("mpirun has no job {job}")]
    #[non_exhaustive]
    UnknownJob {
        /// The job.
        job: JobId,
    },

    /// The peer answered a request with a failure.
    #[error("the peer refused {what}: {}", explain(*status))]
    #[non_exhaustive]
    Refused {
        /// What it refused.
        what: &'static str,
        /// A negative error, or the state that a job failed in.
        status: Status,
    },

    /// Answers can no longer be matched to requests, because one went unanswered or was answered
    /// out of turn.
    #[error("the peer's answers are out of step with our requests; connect again")]
    OutOfStep,

    /// A route was asked to lead to or through a name that cannot have one.
    #[error("{name} is not a process that a route can lead to or through")]
    #[non_exhaustive]
    Unroutable {
        /// The name.
        name: ProcessName,
    },

    /// The connection that a daemon cannot live without is gone.
    #[error("lost the lifeline to {lifeline}")]
    #[non_exhaustive]
    LifelineLost {
        /// The process at its other end.
        lifeline: ProcessName,
    },
}

impl Error {
    pub(crate) fn bad_text(what: &'static str, expected: &'static str, found: &str) -> Self {
        let found = excerpt(found);
        Self::BadText {
            what,
            expected,
            found,
        }
    }

    pub(crate) fn bad_request(reason: &'static str) -> Self {
        Self::BadRequest { reason }
    }

    pub(crate) fn bad_frame(reason: impl Into<String>) -> Self {
        Self::BadFrame {
            reason: reason.into(),
        }
    }
}

impl From<opal_dss::Error> for Error {
    fn from(cause: opal_dss::Error) -> Self {
        Self::Payload {
            cause,
            inflated: false,
        }
    }
}

fn explain(status: Status) -> String {
    if status.0 > 0 {
        JobState(status.0).to_string()
    } else {
        status.to_string()
    }
}

/// Enough of a peer's text to know it by.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(48).collect()
}
