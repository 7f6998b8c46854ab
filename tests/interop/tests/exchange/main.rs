//! Buffers go from Rust to the C libraries and back, in both modes, and are compared by value and by
//! bytes.

#[path = "../../../common/mod.rs"]
mod common;

mod derived;
mod directions;
mod floats;
mod opal;
mod pmix;
mod pmix_oddities;
mod pmix_v3;
