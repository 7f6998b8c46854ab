//! The events that units produce: results, subresults and messages.

mod saved;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use opal_dss::{Pack, UnknownFields, UnknownVariant, Unpack};

pub(crate) use self::saved::SavedEvent;
use crate::file::FileName;
use crate::id::{Ticket, UnitId};

/// Something that happened to a unit. It is delivered until it is acknowledged.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The unit.
    pub unit: UnitId,
    /// The unit's tag.
    pub tag: Option<String>,
    /// What happened.
    pub kind: EventKind,
    pub(crate) ticket: Ticket,
}

/// What happened to a unit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// Its program ran to the end, with any exit code.
    Finished(Outcome),
    /// It will have no result.
    Aborted(Abort),
    /// Its program sent a file ahead of the result.
    Subresult {
        /// The name that the program chose.
        name: FileName,
        /// Where the file is, until the unit is destroyed.
        path: PathBuf,
    },
    /// Its program sent a text.
    Message(String),
    /// A kind of event that a later release saved. It is kept unchanged until it is acknowledged.
    Unknown(UnknownVariant),
}

/// The groups of events that an application can wait for separately.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Category {
    Result,
    Subresult,
    Message,
    Unknown,
}

impl Category {
    pub(crate) const ALL: [Self; 4] = [Self::Result, Self::Subresult, Self::Message, Self::Unknown];
}

/// Why a unit has no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Abort {
    /// The application cancelled it.
    #[error("cancelled")]
    Cancelled,
    /// Its program could not be run, left out a required output, exceeded a limit or sent what
    /// cannot be delivered.
    #[error("{0}")]
    Failed(String),
}

/// The result of a unit.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub struct Outcome {
    /// The program's exit code, or 128 plus the number of the signal that ended it.
    pub exit_code: i32,
    /// User and system time of the program's last run, and of the children that it waited for.
    pub cpu_time: Duration,
    pub(crate) outputs: BTreeSet<FileName>,
    // Left out of the record, so that the working directory can be moved.
    #[dss(skip)]
    pub(crate) folder: PathBuf,
    #[dss(unknown)]
    pub(crate) rest: UnknownFields,
}

impl Outcome {
    /// Where an output is, until the unit is destroyed. `None` if the program did not write it.
    pub fn output(&self, name: &str) -> Option<PathBuf> {
        self.outputs.get(name).map(|name| self.folder.join(name))
    }

    /// Which of the optional parts this result has.
    pub fn capabilities(&self) -> Capabilities {
        let mut parts = Capabilities::EXIT_CODE;
        parts.set(
            Capabilities::STDOUT,
            self.outputs.contains(FileName::STDOUT),
        );
        parts.set(
            Capabilities::STDERR,
            self.outputs.contains(FileName::STDERR),
        );
        parts.set(Capabilities::LOG, self.outputs.contains(FileName::LOG));
        parts
    }
}

bitflags::bitflags! {
    /// What a runtime can do, or what a result holds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Capabilities: u8 {
        /// An exit code.
        const EXIT_CODE = 1;
        /// The output [`FileName::STDOUT`].
        const STDOUT = 2;
        /// The output [`FileName::STDERR`].
        const STDERR = 4;
        /// The output [`FileName::LOG`].
        const LOG = 8;
        /// Suspending and resuming.
        const SUSPEND = 16;
        /// Subresults.
        const SUBRESULT = 32;
        /// Messages, in both directions.
        const MESSAGING = 64;
    }
}

/// Which units' events to wait for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Filter<'a> {
    /// Those of every unit.
    Any,
    /// Those of the units with this tag.
    Tag(&'a str),
    /// Those of one unit.
    Unit(UnitId),
}
