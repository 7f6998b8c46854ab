//! The built-in types of Open MPI's DSS, which exist only in the [`Opal`](crate::Opal) dialect.
//!
//! mpirun runs a [`Job`] on a set of [`Node`]s, through one daemon on each. A job has one or more
//! programs ([`AppContext`]), and each running copy of a program is a process ([`Proc`]). A process
//! is named by its job's id and its rank, which Open MPI calls a [`Vpid`].
//!
//! Types that both dialects have, such as [`Text`](crate::Text) and [`Size`](crate::Size), are at
//! the root of the crate. Fields keep the names that they have in C.

mod app_context;
mod attribute;
mod attributes;
mod flags;
mod job;
mod job_map;
mod keys;
mod messaging;
mod name;
mod node;
mod proc;
mod scalars;
mod states;
mod statistics;
mod topology;
mod value;

pub use self::app_context::{AppContext, AppContextView};
pub use self::attribute::{Attribute, AttributeData, AttributeDataView, AttributeView};
pub use self::attributes::{Attributes, AttributesIter, AttributesView};
pub use self::flags::{
    AppFlags, BindingPolicy, JobFlags, MappingPolicy, NodeFlags, ProcFlags, RankingPolicy,
};
pub use self::job::{Job, JobView};
pub use self::job_map::{JobMap, JobMapView};
pub use self::keys::AttributeKey;
pub use self::messaging::{DaemonCmd, IofTag, PlmCmd, RmlTag};
pub use self::name::{JobId, ProcessName, Signature, SignatureView, Vpid};
pub use self::node::{Node, NodeView};
pub use self::proc::{Proc, ProcView};
pub use self::scalars::{DataType, ExitCode, Null, Status, StdCntr};
pub use self::states::{AppState, JobState, NodeState, ProcState};
pub use self::statistics::{DiskStats, NetStats, NodeStats, ProcStats};
pub use self::topology::Topology;
pub use self::value::{Value, ValueData, ValueDataView, ValueView};
