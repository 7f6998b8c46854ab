//! A program that was written for the first release. It must go on working with no change.

#[rustfmt::skip]
#[allow(clippy::all, unreachable_pub, reason = "the program may not be edited")]
mod program;
