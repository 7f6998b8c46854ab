//! What the control frames of a capture say about the launch.

mod event;
mod gist;
mod interpreter;
mod salvage;
mod summary;
pub mod timeline;

pub use event::{Body, Event};
pub use interpreter::Interpreter;
pub use summary::Summary;
