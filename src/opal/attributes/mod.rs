//! Attribute lists.
//!
//! A job of a million procs has a million of these, so a list is kept as the bytes that it has on a
//! plain wire, and inside the value itself while it is short. Packing it is then a copy, and
//! unpacking it allocates nothing.

mod codec;
mod list;
mod scan;
mod storage;
mod view;

pub use self::list::{Attributes, AttributesIter};
pub use self::view::AttributesView;
