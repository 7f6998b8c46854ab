//! Events by callback.

use std::path::Path;

use crate::event::{Abort, Event, EventKind, Outcome};
use crate::file::FileName;

/// What a handler returns. After an error its event stays pending.
pub type Handled = Result<(), Box<dyn std::error::Error + Send + Sync>>;

type OnResult<'a> = dyn FnMut(&Event, Result<&Outcome, &Abort>) -> Handled + 'a;
type OnSubresult<'a> = dyn FnMut(&Event, &FileName, &Path) -> Handled + 'a;
type OnMessage<'a> = dyn FnMut(&Event, &str) -> Handled + 'a;

/// The callbacks for [`Master::process`](crate::Master::process). They may use the master.
#[derive(Default)]
#[must_use]
pub struct Handlers<'a> {
    result: Option<Box<OnResult<'a>>>,
    subresult: Option<Box<OnSubresult<'a>>>,
    message: Option<Box<OnMessage<'a>>>,
}

impl<'a> Handlers<'a> {
    /// Sets the handler for units that have finished, failed or been cancelled.
    pub fn on_result(
        mut self,
        handler: impl FnMut(&Event, Result<&Outcome, &Abort>) -> Handled + 'a,
    ) -> Self {
        self.result = Some(Box::new(handler));
        self
    }

    /// Sets the handler for subresults.
    pub fn on_subresult(
        mut self,
        handler: impl FnMut(&Event, &FileName, &Path) -> Handled + 'a,
    ) -> Self {
        self.subresult = Some(Box::new(handler));
        self
    }

    /// Sets the handler for messages.
    pub fn on_message(mut self, handler: impl FnMut(&Event, &str) -> Handled + 'a) -> Self {
        self.message = Some(Box::new(handler));
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.result.is_none() && self.subresult.is_none() && self.message.is_none()
    }

    pub(crate) fn accept(&self, kind: &EventKind) -> bool {
        match kind {
            EventKind::Finished(_) | EventKind::Aborted(_) => self.result.is_some(),
            EventKind::Subresult { .. } => self.subresult.is_some(),
            EventKind::Message(_) => self.message.is_some(),
            EventKind::Unknown(_) => false,
        }
    }

    /// Runs the event's handler, if it has one.
    pub(crate) fn run(&mut self, event: &Event) -> Option<Handled> {
        Some(match &event.kind {
            EventKind::Finished(outcome) => self.result.as_mut()?(event, Ok(outcome)),
            EventKind::Aborted(abort) => self.result.as_mut()?(event, Err(abort)),
            EventKind::Subresult { name, path } => self.subresult.as_mut()?(event, name, path),
            EventKind::Message(text) => self.message.as_mut()?(event, text),
            EventKind::Unknown(_) => return None,
        })
    }
}
