//! The `opal-dss-derive` package.
