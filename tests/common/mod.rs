//! What the test targets share: the vectors, the lists of types, and a model of each type.
//!
//! It needs only `opal_dss` and `serde_json`, so another package can include it by `#[path]`.

#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "each target uses its own part"
)]

pub(crate) mod basics;
pub(crate) mod calls;
pub(crate) mod cases;
pub(crate) mod model;
mod opal;
mod pmix;
pub(crate) mod prrte;
pub(crate) mod types;

pub(crate) use basics::MODES;
