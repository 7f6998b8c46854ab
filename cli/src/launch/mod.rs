//! What the control frames of a capture say about the launch.
//!
//! `orte` and `prrte` know the messages of one generation each. All else works on their [`Event`]s.

mod course;
mod event;
mod fact;
mod gist;
mod interpreter;
mod name;
mod orte;
mod prrte;
mod roster;
mod summary;
pub mod timeline;
mod verdict;

pub use course::Course;
pub use event::{Body, Event};
pub use interpreter::Interpreter;
pub(crate) use name::Tag;
pub use summary::{Summary, Totals};
pub use verdict::Verdict;
