//! `Pack` and `Unpack` for Rust's own types. Their layouts are kept for good.

mod arrays;
mod bytes;
pub(crate) mod integers;
mod keyed;
mod lists;
mod numbers;
mod pointers;
pub(crate) mod strings;
mod tuples;

pub use self::bytes::BytesRef;
