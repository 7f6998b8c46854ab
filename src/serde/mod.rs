//! The bridge to serde, in both directions.

pub(crate) mod field;
mod impls;
