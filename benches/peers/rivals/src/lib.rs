//! All that opal-dss is timed against, and the stopwatch that they share with it.
//!
//! Nothing here depends on opal-dss, and no serializer is reached through a generic function, so a
//! change to opal-dss compiles none of them again.

pub mod c;
pub mod contest;
pub mod peers;
mod protobuf;
pub mod records;
pub mod same_bytes;
