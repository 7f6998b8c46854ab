//! All that opal-dss is timed against, and the stopwatch that they share with it.
//!
//! Nothing here depends on opal-dss, and no serializer is reached through a generic function, so a
//! change to opal-dss compiles none of them again.

mod borrowing;
pub mod c;
pub mod contest;
pub mod derived;
pub mod peers;
mod protobuf;
#[allow(dead_code, reason = "the shapes use only part of it")]
#[path = "../../../workloads/random.rs"]
mod random;
pub mod records;
pub mod reusing;
pub mod same_bytes;
