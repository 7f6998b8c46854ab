//! What the control frames of a capture say about the launch.

mod event;
mod gist;
mod interpreter;
mod salvage;
mod summary;
pub(crate) mod timeline;

pub(crate) use event::{Body, Event};
pub(crate) use interpreter::Interpreter;
pub(crate) use summary::Summary;
