//! Events by callback.

use std::path::Path;

use crate::event::{Abort, Category, Event, EventKind, Outcome};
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

    /// The categories of event that have a handler.
    pub(crate) fn categories(&self) -> Vec<Category> {
        let categories = [
            self.result.as_ref().map(|_| Category::Result),
            self.subresult.as_ref().map(|_| Category::Subresult),
            self.message.as_ref().map(|_| Category::Message),
        ];
        categories.into_iter().flatten().collect()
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
