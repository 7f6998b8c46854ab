//! `Pack` and `Unpack` for Rust's own types. Their layouts must never change.

pub(crate) mod arrays;
mod bytes;
pub(crate) mod integers;
mod keyed;
mod lists;
mod net;
mod numbers;
mod plain;
pub(crate) mod pointers;
mod queues;
pub(crate) mod stand_in;
pub(crate) mod strings;
mod time;
mod tuples;

pub use self::bytes::BytesRef;
