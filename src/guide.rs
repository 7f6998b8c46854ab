//! The manual. Its examples run as tests.

#[doc = include_str!("../docs/derive.md")]
pub mod derive {}
