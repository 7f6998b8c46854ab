//! Connections that were asked for and never made.

use std::time::Duration;

use foldhash::HashMap;

use super::segment::{Hop, Segment};

/// Attempts beyond this many are ignored, so that a flood of SYNs cannot take all memory.
const MAX_ATTEMPTS: usize = 1 << 14;

/// A SYN that has led to no connection. Times are since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt {
    pub hop: Hop,
    pub first_syn: Duration,
    pub last_syn: Duration,
    /// True if the peer refused with a reset, and false if it never answered.
    pub is_reset: bool,
}

#[derive(Default)]
pub(super) struct Attempts(HashMap<Hop, Attempt>);

impl Attempts {
    #[inline]
    pub(super) fn push(&mut self, segment: &Segment<'_>) {
        let (hop, time) = (segment.hop, segment.time.clock);
        if segment.opens && segment.acknowledged.is_none() {
            if self.0.len() < MAX_ATTEMPTS {
                let first = Attempt {
                    hop,
                    first_syn: time,
                    last_syn: time,
                    is_reset: false,
                };
                self.0.entry(hop).or_insert(first).last_syn = time;
            }
        } else if segment.resets {
            self.0
                .entry(hop.reversed())
                .and_modify(|attempt| attempt.is_reset = true);
        } else if !self.0.is_empty() {
            self.0.remove(&hop);
            self.0.remove(&hop.reversed());
        }
    }

    /// The attempts that were reset, or still had no answer after a second, in order of time. `end`
    /// is when the capture ends.
    pub(super) fn finish(self, end: Duration) -> Vec<Attempt> {
        let has_failed = |attempt: &Attempt| {
            attempt.is_reset || end.saturating_sub(attempt.first_syn) >= Duration::from_secs(1)
        };
        let mut failed = Vec::from_iter(self.0.into_values().filter(has_failed));
        failed.sort_by_key(|attempt| (attempt.first_syn, attempt.hop));
        failed
    }
}
