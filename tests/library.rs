//! The tests that use the built-in types. They are one program, so that each type's code is compiled once.

#![cfg_attr(
    not(all(feature = "pmix-views", feature = "schema")),
    allow(unused, reason = "some tests need a feature")
)]

mod api;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod common;
#[cfg(not(all(feature = "opal", feature = "pmix", feature = "dynamic")))]
mod common {
    pub(crate) mod basics;
}
mod limits;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod properties;
#[cfg(all(feature = "schema", feature = "proptest"))]
mod schemas;
#[cfg(all(feature = "opal", feature = "pmix", feature = "dynamic"))]
mod vectors;
