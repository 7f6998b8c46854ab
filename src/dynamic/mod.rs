//! Packing and unpacking types that are chosen at run time.
//!
//! A [`Registry`] finds a [`Type`] by its id or its name. The type unpacks bytes into a tree of
//! [`Node`]s, each with a [`Value`], and packs such a tree again.
//!
//! ```
//! use opal_dss::dynamic::Registry;
//! use opal_dss::{Buffer, Pack, Unpack};
//!
//! #[derive(Pack, Unpack)]
//! #[dss(id = 150)]
//! struct Checkpoint {
//!     step: u64,
//!     file: String,
//! }
//!
//! let mut registry = Registry::opal();
//! registry.register::<Checkpoint>()?;
//!
//! let mut buffer = Buffer::described();
//! buffer.pack(&Checkpoint { step: 7, file: "a.ckpt".into() })?;
//!
//! let reader = &mut buffer.reader();
//! let ty = registry.next_type(reader)?;
//! let call = ty.unpack(reader)?;
//! assert_eq!(call.to_string(), "checkpoint[1]\n  [0]: checkpoint\n    step: 7\n    file: \"a.ckpt\"");
//!
//! let mut plain = Buffer::plain();
//! ty.pack(&mut plain, &call.value)?;
//! assert_eq!(plain.unpack::<Checkpoint>()?.step, 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builtin;
mod deferred;
mod earlier;
mod print;
mod read;
mod registry;
mod ty;
mod unknown;
mod value;
mod write;

pub use self::deferred::DeferredList;
pub use self::registry::{RegisterError, Registry};
pub use self::ty::Type;
#[cfg(feature = "schema")]
pub(crate) use self::ty::read_sample;
pub use self::value::{Entry, Fault, Node, Value};
#[cfg(feature = "testing")]
pub(crate) use self::write::Written;
