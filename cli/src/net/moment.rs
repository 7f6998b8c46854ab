//! When a packet was seen.

use std::time::Duration;

/// Ordered by the clock, and by place in the file where the clock is too coarse to tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// Since the Unix epoch.
    pub clock: Duration,
    /// The packet's number in the file, counted from 1.
    pub packet: u64,
}

impl Moment {
    pub(super) const FIRST: Self = Self {
        clock: Duration::ZERO,
        packet: 0,
    };
    pub(super) const LAST: Self = Self {
        clock: Duration::MAX,
        packet: u64::MAX,
    };
}
