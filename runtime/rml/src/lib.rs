//! The `opal-rml` package.
