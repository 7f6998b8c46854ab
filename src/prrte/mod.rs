//! The jobs, apps, processes and nodes of PRRTE 3, which is the runtime of Open MPI 5. They exist
//! only in the [`Pmix`](crate::Pmix) dialect.
//!
//! They have no type ids: each field is a whole pack call. Fields keep the names that they have in C.

mod attributes;
mod job;
mod names;
mod records;

pub use self::attributes::{Attribute, Attributes};
pub use self::job::Job;
pub use self::names::{
    AppFlags, AttributeKey, JobFlags, JobState, NodeFlags, NodeState, ProcState,
};
pub use self::records::{App, Map, Node, Proc};
#[cfg(feature = "pmix-views")]
pub use self::{
    attributes::AttributeView,
    job::JobView,
    records::{AppView, MapView, NodeView, ProcView},
};
