//! The side that connects: a rank, or a tool.

mod compressed;
mod job_keys;
mod link;
mod rank;
mod tool;

pub use self::rank::Client;
pub use self::tool::Tool;
