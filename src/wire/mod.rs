//! Dialects, modes and framing: how integers, tags, counts and strings become bytes.

pub(crate) mod allocate;
pub(crate) mod blob;
pub(crate) mod coding;
pub(crate) mod decoder;
pub(crate) mod encoder;
pub(crate) mod end;
pub(crate) mod float;
pub(crate) mod framing;
pub(crate) mod header;
pub(crate) mod int;
pub(crate) mod layout;
pub(crate) mod mode;
pub(crate) mod progress;
pub(crate) mod sent;
pub(crate) mod settings;
pub(crate) mod source;
pub(crate) mod stack;
pub(crate) mod text;
mod type_names;

/// Marks the calling branch as rare, so that the compiler spills registers there and not on the
/// fast path.
#[cold]
#[inline]
fn cold_path() {}
