//! The derive: each wire rule in both dialects and modes, typed and dynamic, and each misuse.

mod conditions;
mod conversions;
mod enums;
mod extensible;
mod framing;
mod generics;
mod layouts;
mod lists;
mod options;
mod support;
mod views;

/// After a change to a message, renew the expected output with `TRYBUILD=overwrite`.
#[test]
fn misuse_is_a_compile_error_at_the_offending_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
