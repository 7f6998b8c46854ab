//! Dialects, modes and framing: how integers, tags, counts and strings become bytes.

pub(crate) mod blob;
pub(crate) mod dialect;
pub(crate) mod framing;
pub(crate) mod input;
pub(crate) mod int;
pub(crate) mod layout;
pub(crate) mod mode;
pub(crate) mod output;
mod type_names;
