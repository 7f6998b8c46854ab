//! The `scheduler` package.
