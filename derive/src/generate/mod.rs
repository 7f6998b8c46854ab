//! Writes the impls.
//!
//! Generated code sits in an anonymous constant, where `__dss` is the library and `__p` its private
//! module. It has no `unsafe`, and calls the library for its logic wherever it can.

mod aliases;
mod bounds;
mod columns;
mod context;
mod count;
mod exact_view;
mod from_view;
mod layout;
mod newtype;
mod pack;
mod read;
mod read_back;
mod refill;
mod schema;
mod unpack;
mod view;
mod view_traits;
mod write;

pub(crate) use self::pack::derive as pack;
pub(crate) use self::unpack::derive as unpack;
