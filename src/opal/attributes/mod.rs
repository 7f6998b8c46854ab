//! Attribute lists.
//!
//! A job of a million procs has a million of these, so a list is stored as its bytes in a plain
//! buffer, inline while it is short. Packing it is then a copy, and unpacking it allocates nothing.

mod codec;
mod list;
mod scan;
#[cfg(feature = "serde")]
mod serde;
mod storage;
mod view;

pub use self::list::{Attributes, AttributesIter};
pub use self::view::AttributesView;
