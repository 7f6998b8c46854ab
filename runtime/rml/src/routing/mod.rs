//! The trees along which daemons relay frames, as in Open MPI's `routed` framework. This module
//! does no I/O.
//!
//! A [`Module`] chooses the shape of the tree, and a [`Tree`] applies it to a number of daemons. An
//! [`orte::Router`](crate::orte::Router) adds what one daemon knows: its other routes, and which connections it has lost.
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
mod tree;

pub use module::Module;
pub use tree::Tree;
