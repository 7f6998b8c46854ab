//! An event as a unit's record holds it, with whatever a later release has added to it.

use opal_dss::{Pack, UnknownFields, UnknownVariant, Unpack};

use super::{Abort, Category, EventKind, Outcome};
use crate::disk::UnitFolder;
use crate::file::FileName;

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub(crate) enum SavedEvent {
    Finished(Outcome, #[dss(unknown)] UnknownFields),
    Aborted(SavedAbort, #[dss(unknown)] UnknownFields),
    Subresult(FileName, #[dss(unknown)] UnknownFields),
    Message(String, #[dss(unknown)] UnknownFields),
    #[dss(unknown)]
    Unknown(UnknownVariant),
}

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub(crate) enum SavedAbort {
    Cancelled(#[dss(unknown)] UnknownFields),
    Failed(String, #[dss(unknown)] UnknownFields),
}

impl SavedEvent {
    pub(crate) fn category(&self) -> Category {
        match self {
            Self::Finished(..) | Self::Aborted(..) => Category::Result,
            Self::Subresult(..) => Category::Subresult,
            Self::Message(..) => Category::Message,
            Self::Unknown(_) => Category::Unknown,
        }
    }

    /// The event for the application, with the paths of its files in `folder`.
    pub(crate) fn to_kind(&self, folder: &UnitFolder) -> EventKind {
        match self.clone() {
            Self::Finished(outcome, _) => EventKind::Finished(Outcome {
                folder: folder.outputs(),
                ..outcome
            }),
            Self::Aborted(SavedAbort::Cancelled(_), _) => EventKind::Aborted(Abort::Cancelled),
            Self::Aborted(SavedAbort::Failed(cause, _), _) => {
                EventKind::Aborted(Abort::Failed(cause))
            }
            Self::Subresult(name, _) => EventKind::Subresult {
                path: folder.subresults().join(&name),
                name,
            },
            Self::Message(text, _) => EventKind::Message(text),
            Self::Unknown(variant) => EventKind::Unknown(variant),
        }
    }
}

impl From<EventKind> for SavedEvent {
    fn from(kind: EventKind) -> Self {
        const NONE: UnknownFields = UnknownFields::NONE;
        match kind {
            EventKind::Finished(outcome) => Self::Finished(outcome, NONE),
            EventKind::Aborted(Abort::Cancelled) => {
                Self::Aborted(SavedAbort::Cancelled(NONE), NONE)
            }
            EventKind::Aborted(Abort::Failed(cause)) => {
                Self::Aborted(SavedAbort::Failed(cause, NONE), NONE)
            }
            EventKind::Subresult { name, .. } => Self::Subresult(name, NONE),
            EventKind::Message(text) => Self::Message(text, NONE),
            EventKind::Unknown(variant) => Self::Unknown(variant),
        }
    }
}
