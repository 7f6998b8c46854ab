//! What a server tells its launcher.

use std::fmt;

use opal_dss::pmix::{Proc, Rank};

use super::parcel::Parcel;
use super::spawn::Spawn;
use crate::job::NodeId;

/// Something that the launcher has to know or to do. It prints as one line for the user, in which
/// any control characters are escaped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A rank has connected, as it does in `MPI_Init`.
    Connected {
        /// The rank.
        rank: Rank,
    },
    /// A rank is done with PMIx, as it is in `MPI_Finalize`. It may connect again for a new MPI session.
    Finalized {
        /// The rank.
        rank: Rank,
    },
    /// A rank asks for the job to be ended, as it does in `MPI_Abort`. The launcher has to kill the ranks.
    Aborted {
        /// The rank.
        rank: Rank,
        /// The exit code that it asks for.
        code: i32,
        /// Its reason, which may be empty.
        text: String,
    },
    /// A rank's connection has ended before it finalized. The others may wait for it for ever, unless
    /// the launcher ends the job.
    Lost {
        /// The rank.
        rank: Rank,
        /// Why: it closed the connection, broke the protocol, or went over a limit.
        reason: String,
    },
    /// A rank has not connected within [`Limits::connect_time`](crate::Limits::connect_time) of its start.
    Late {
        /// The rank.
        rank: Rank,
    },
    /// A rank asks for text to be printed. Open MPI 5 sends its error messages this way.
    Log {
        /// The rank.
        rank: Rank,
        /// Where to print it.
        stream: Stream,
        /// The text as the rank sent it, with its own line breaks and any other control characters.
        text: String,
    },
    /// A fence, or another call that ranks make together, can no longer complete. The ranks of this node
    /// that were in it have been given an error.
    FenceFailed {
        /// A rank that should take part, and has exited or was lost.
        missing: Rank,
    },
    /// A connect, or another call that ranks of several jobs make together, can no longer complete.
    /// This server's ranks that were in it have been given an error.
    ConnectFailed {
        /// A rank of another job that should take part, and has exited or was lost.
        missing: Proc,
    },
    /// A rank asks for a new job, and waits for the launcher's answer.
    Spawn(Box<Spawn>),
    /// A connection was turned away.
    Refused {
        /// Why.
        reason: String,
    },
    /// The launcher has to carry a parcel to other servers: those of [its job](Parcel::job) on these
    /// nodes. Drop it if that job has ended, and its server is closed.
    Send {
        /// Nodes of the parcel's job. One of another job may be this very host.
        to: Vec<NodeId>,
        /// What to carry.
        parcel: Parcel,
    },
    /// A parcel was turned away, because it is not for this job, or not from its session. The ranks of its
    /// own job may wait for it for ever.
    ParcelRefused {
        /// Why.
        reason: String,
    },
}

/// Where log text should go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stream {
    /// The launcher's standard output.
    Output,
    /// Its standard error.
    Error,
}

/// How far a rank had come when its process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// It had finalized, as it should.
    Finalized,
    /// It had connected, and had not finalized.
    Unfinalized,
    /// It had never connected. It is no MPI program, or it has run as a job of its own with one rank.
    NeverConnected,
}

impl Event {
    fn describe(&self) -> String {
        match self {
            Self::Connected { rank } => format!("rank {rank} connected"),
            Self::Finalized { rank } => format!("rank {rank} finalized"),
            // Open MPI 4 gives "N/A" for no reason.
            Self::Aborted { rank, code, text } if matches!(&**text, "" | "N/A") => {
                format!("rank {rank} aborted the job with code {code}")
            }
            Self::Aborted { rank, code, text } => {
                format!("rank {rank} aborted the job with code {code}: {text}")
            }
            Self::Lost { rank, reason } => format!("rank {rank} was lost: {reason}"),
            Self::Late { rank } => format!("rank {rank} has not connected yet"),
            Self::Log { rank, text, .. } => format!("rank {rank} says: {}", text.trim_end()),
            Self::FenceFailed { missing } => {
                format!("a fence cannot complete, because rank {missing} has ended")
            }
            Self::ConnectFailed {
                missing: Proc { nspace, rank },
            } => {
                format!(
                    "a call among jobs cannot complete, because rank {rank} of {nspace} has ended"
                )
            }
            Self::Spawn(spawn) => {
                format!("rank {} asks for {} new ranks", spawn.rank(), spawn.size())
            }
            Self::Refused { reason } => format!("a connection was refused: {reason}"),
            Self::Send { to, .. } => format!("a parcel is ready for {} nodes", to.len()),
            Self::ParcelRefused { reason } => format!("a parcel was refused: {reason}"),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = String::new();
        for character in self.describe().chars() {
            match needs_escape(character) {
                true => line.extend(character.escape_default()),
                false => line.push(character),
            }
        }
        // In one piece, so that on standard error no other process's text gets into it.
        f.write_str(&line)
    }
}

/// Whether a character would break a line, steer a terminal or reorder text.
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Finalized => "after it finalized",
            Self::Unfinalized => "before it finalized",
            Self::NeverConnected => "and never connected",
        })
    }
}
