//! What the library's targets share. Each type is compiled here once, for all of them.

mod agreement;
pub mod builtin;
pub mod case;
#[path = "../../../tests/common/mod.rs"]
mod common;
pub mod derived;
mod fixed_point;
pub mod seeds;
pub mod subject;
pub mod views;
