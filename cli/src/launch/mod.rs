//! What the control frames of a capture say about the launch.
//!
//! To start a job, mpirun starts a daemon on each other node. The daemons connect to form a tree,
//! and each *calls back* to say that it is up. mpirun then broadcasts the job (an *xcast*), and the
//! daemons start its processes, the *ranks*.
//!
//! There are two *generations* of this protocol: ORTE in Open MPI 3.1 and 4, and PRRTE in
//! Open MPI 5. The modules `orte` and `prrte` decode one each into [`Event`]s, which the other
//! modules work on.

mod course;
mod ending;
mod event;
mod fact;
pub(crate) mod gist;
mod interpreter;
mod name;
mod orte;
mod prrte;
mod roster;
mod summary;
pub mod timeline;
mod verdict;
mod whole;

pub use course::Course;
pub use event::{Body, Event};
pub use interpreter::Interpreter;
pub(crate) use name::Tag;
pub use summary::{Summary, Totals};
pub use verdict::Verdict;
pub use whole::Whole;
