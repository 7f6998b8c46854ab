//! The library as a user meets it: buffers, built-in types, dynamic values, storage and bad input.

mod buffer;
mod formats;
mod journal;
mod rollback;
mod sealed;
mod serde;
mod streams;
mod support;
mod typed_streams;

// These take their samples from the built-in records.
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod attributes;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod dynamic;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod faults;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod jobs;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod misreading;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod names;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod registry;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod standard_traits;
