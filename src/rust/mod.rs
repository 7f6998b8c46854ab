//! `Pack` and `Unpack` for Rust's own types. Their layouts are kept for good.

mod bytes;
mod collections;
pub(crate) mod numbers;
mod pointers;
pub(crate) mod strings;
mod tuples;

pub use self::bytes::BytesRef;
