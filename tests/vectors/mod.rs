//! The bytes that the C libraries wrote, held against every way to read and write them.

mod codings;
mod cuts;
mod dynamic;
mod registry;
mod typed;
mod views;

use opal_dss::{Buffer, Dialect, Mode};

use crate::common::MODES;
use crate::common::cases::Case;

/// Makes buffers with the default settings.
fn empty<D: Dialect>(dialect: D) -> impl Fn(&Case, Mode) -> Buffer<D> {
    move |_, mode| Buffer::new(dialect, mode)
}

/// Runs a check on each case in each mode, and names the one that fails.
fn for_each_buffer(cases: Vec<Case>, mut check: impl FnMut(&Case, Mode)) {
    for (case, mode) in cases.iter().flat_map(|case| MODES.map(|mode| (case, mode))) {
        let run = std::panic::AssertUnwindSafe(|| check(case, mode));
        assert!(
            std::panic::catch_unwind(run).is_ok(),
            "the case `{}` fails in {mode} mode",
            case.name
        );
    }
}
