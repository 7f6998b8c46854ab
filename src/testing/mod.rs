//! Round-trip checks, for property tests and fuzzing.
