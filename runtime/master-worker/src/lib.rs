//! The `master-worker` package.
