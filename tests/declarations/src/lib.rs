//! Fuzzes the derive: random declarations, whose random values are held to the round-trip law.
//!
//! A seed gives a batch of declarations, and [`source`] writes it as Rust. The compiled batch makes
//! the same declarations from the seed again, so that a model can draw their values and say what
//! has to arrive. Only the declarations themselves are compiled for each batch.
//!
//! | To add | Describe it in | Choose it in | If it drops data |
//! |---|---|---|---|
//! | A field's rule | `grammar/field.rs` | `generate/fields.rs` | `model/arrival.rs` |
//! | A type's rule | `grammar/declaration.rs` | `generate/declarations.rs` | |
//! | A scalar | `grammar/leaf.rs`, `support/scalars.rs` | its list in `Leaf::any` | `model/arrival.rs` |
//! | A container | `grammar/ty.rs`, `support/containers.rs` | `generate/types.rs` | |

mod generate;
mod grammar;
mod laws;
mod model;
pub mod support;

pub use generate::{Dialects, source};
pub use laws::{Batch, Report, main};
