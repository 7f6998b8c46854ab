//! Macros that declare the built-in types.

pub(crate) mod arms;
pub(crate) mod named;
