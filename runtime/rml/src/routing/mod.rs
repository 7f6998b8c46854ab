//! ORTE's routed framework, free of I/O.
//!
//! A [`Tree`] is the shape that a [`Module`] gives a number of daemons. A [`Router`] is one
//! daemon's view of it: its routes, its lifeline, and whom it has lost.
//!
//! ```
//! use opal_rml::opal_dss::opal::Vpid;
//! use opal_rml::routing::{Module, Tree};
//!
//! let tree = Tree::new(Module::Radix(2.try_into()?), 12);
//! assert!(tree.children(Vpid(1)).eq([Vpid(3), Vpid(5)]));
//! assert!(tree.path(Vpid(11), Vpid(2)).eq([11, 3, 1, 0, 2].map(Vpid)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod module;
mod router;
mod tree;

pub use module::Module;
pub use router::{Phase, Router};
pub use tree::Tree;
