//! The C libraries, given the same values as everybody else.

pub mod dss;
mod message;
pub mod pmix;
mod system;

pub use self::message::Message;
pub(crate) use self::system::cpu_time;
pub use self::system::keep_heap_warm;
