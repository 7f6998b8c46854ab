//! What a declaration means for its values, worked out with no help from the library.

pub(crate) mod arrival;
pub(crate) mod draw;
pub(crate) mod meaning;
