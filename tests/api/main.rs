//! The library as a user meets it: buffers, built-in types, dynamic values, storage and bad input.

mod attributes;
#[path = "../common/basics.rs"]
mod basics;
mod buffer;
mod dynamic;
mod faults;
mod formats;
mod jobs;
mod misreading;
mod names;
mod registry;
mod rollback;
mod sealed;
mod serde;
mod standard_traits;
mod streams;
mod support;
