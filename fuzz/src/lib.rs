//! What the library's targets share.

#![cfg(feature = "library")]
