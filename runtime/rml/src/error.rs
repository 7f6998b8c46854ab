use std::io;
use std::path::PathBuf;
use std::time::Duration;

use opal_dss::opal::{JobId, ProcessName, Status};

use crate::version::Version;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation of this crate failed.
///
/// The message is complete by itself, and shows text from a peer only in escaped form.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A contact URI, a node regex, a version or another text is malformed.
    #[error("bad {what}: expected {expected}, found {found:?}")]
    #[non_exhaustive]
    BadText {
        /// The kind of text.
        what: &'static str,
        /// What was expected at the point of the error.
        expected: &'static str,
        /// The start of the text that was found there.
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

    /// Something is larger than the [`Limits`](crate::Limits), its length field or its receiver
    /// allow.
    #[error("{what} would take {size} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What is too large.
        what: &'static str,
        /// Its size in bytes.
        size: u64,
        /// The greatest size allowed, in bytes.
        limit: usize,
    },

    /// The bytes are not a frame of this protocol, or not the kind of frame that was expected.
    #[error("not Open MPI's control protocol: {reason}")]
    #[non_exhaustive]
    BadFrame {
        /// What is wrong with them.
        reason: String,
    },

    /// A payload does not unpack, or a message cannot be packed.
    #[error("bad {}payload: {cause}", if *inflated { "inflated " } else { "" })]
    #[non_exhaustive]
    Payload {
        /// The error, with its offset and the path to its field.
        cause: opal_dss::Error,
        /// Whether the offset is in the decompressed bytes of a compressed part, and not in the
        /// payload.
        inflated: bool,
    },

    /// The peer's handshake names another version of the protocol.
    #[error("the peer speaks protocol version {version:?}, and we speak {expected:?}")]
    #[non_exhaustive]
    Version {
        /// The peer's version.
        version: String,
        /// Our version.
        expected: String,
    },

    /// The peer is newer than any release whose messages this crate knows.
    #[error("version {version} is newer than {newest}, the last whose messages are known here")]
    #[non_exhaustive]
    NewerVersion {
        /// The peer's version.
        version: Version,
        /// The newest release that is known.
        newest: &'static str,
    },

    /// The peer declined the connection. It does that if it already has one with a process of our
    /// name.
    #[error("the peer declined the connection: it has another with a process of our name")]
    Declined,

    /// Another process answered than the one that the contact URI names.
    #[error("expected {expected:?}, found {found:?}: is the contact URI stale?")]
    #[non_exhaustive]
    WrongPeer {
        /// The name of the process that was expected.
        expected: String,
        /// The name of the process that was found.
        found: String,
    },

    /// No address in a contact URI accepted the connection.
    #[error("cannot connect to {uri}: {cause}")]
    #[non_exhaustive]
    Connect {
        /// The contact URI.
        uri: String,
        /// The system's error for the last address tried.
        cause: io::Error,
    },

    /// The peer did not respond within the time-out.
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
        /// How many bytes of the frame were received.
        received: usize,
        /// The length of the frame or, if the header is incomplete too, of a header.
        expected: u64,
    },

    /// The socket failed in some other way.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// A request was not sent, since it makes no sense or could harm the peer.
    #[error("bad request: {reason}")]
    #[non_exhaustive]
    BadRequest {
        /// Why the request was not sent.
        reason: &'static str,
    },

    /// mpirun has no such job. It forgets jobs that have ended.
    #[error("mpirun has no job {job}")]
    #[non_exhaustive]
    UnknownJob {
        /// The job.
        job: JobId,
    },

    /// The user has a value under that name already, and it stays.
    #[error("{service:?} is published already: unpublish it first")]
    #[non_exhaustive]
    AlreadyPublished {
        /// The name.
        service: String,
    },

    /// The peer answered a request with a failure.
    #[error("the peer refused {what}: {status}")]
    #[non_exhaustive]
    Refused {
        /// The request that the peer refused.
        what: &'static str,
        /// The error code.
        status: Status,
    },

    /// Answers can no longer be matched to requests, because one went unanswered or was answered
    /// out of turn.
    #[error("the peer's answers are out of step with our requests; connect again")]
    OutOfStep,

    /// A name cannot be used in a route, for example because it is invalid or a wildcard.
    #[error("{name} is not a process that a route can lead to or through")]
    #[non_exhaustive]
    Unroutable {
        /// The name.
        name: ProcessName,
    },

    /// A daemon has lost its [lifeline](crate::orte::Router::lifeline), and has to exit.
    #[error("lost the lifeline to {lifeline}")]
    #[non_exhaustive]
    LifelineLost {
        /// The process at the other end of the lost connection.
        lifeline: ProcessName,
    },
}

impl Error {
    pub(crate) fn wrong_peer(expected: impl ToString, found: impl ToString) -> Self {
        let (expected, found) = (expected.to_string(), found.to_string());
        Self::WrongPeer { expected, found }
    }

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

/// The start of a peer's text, which is enough for an error message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(48).collect()
}
