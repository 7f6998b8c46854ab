//! The manual. Its examples run as tests.

#[doc = include_str!("../docs/derive.md")]
pub mod derive {}

#[doc = include_str!("../docs/from-c.md")]
pub mod from_c {}

#[doc = include_str!("../docs/from-serde.md")]
pub mod from_serde {}

#[doc = include_str!("../docs/dss.md")]
pub mod dss {}

#[doc = include_str!("../docs/pmix.md")]
pub mod pmix {}

#[doc = include_str!("../docs/safety.md")]
pub mod safety {}

#[cfg_attr(feature = "std", doc = include_str!("../docs/streams.md"))]
/// It needs the feature `std`.
pub mod streams {}

#[doc = include_str!("../docs/storage.md")]
pub mod storage {}

#[doc = include_str!("../docs/testing.md")]
pub mod testing {}

#[cfg_attr(all(feature = "schema", feature = "testing"), doc = include_str!("../docs/schemas.md"))]
/// It needs the feature `schema`.
pub mod schemas {}
