//! The `dss-cli` package.
