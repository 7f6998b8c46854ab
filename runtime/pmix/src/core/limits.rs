//! What one client may cost.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use opal_dss::pmix::{Rank, Status};
use opal_dss::{Pack, Pmix};

/// Bounds on what one client may cost the server.
///
/// ```
/// let mut limits = opal_pmix::Limits::default();
/// limits.stored = 1 << 20;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// How long a new connection has to send its hello. The default is 30 s.
    pub hello_time: Duration,
    /// How long after its start a rank that has not connected is reported as late. The default is 30 s.
    pub connect_time: Duration,
    /// How long the launcher has to answer a [`Spawn`](crate::Spawn), which is then refused. The default is 30 s.
    pub spawn_time: Duration,
    /// The longest message, in bytes. A rank that sends a longer one is lost. The default is 32 MiB.
    pub frame: usize,
    /// How many bytes a rank may have stored: keys, groups, paths to delete and requests that wait.
    /// It may have as many published. They are counted as on the wire, and some take more room in memory.
    /// A node also caches this many bytes of each rank's latest events. The default is 32 MiB.
    pub stored: usize,
    /// How many requests of a rank may wait for their replies. The default is 4,096.
    pub pending: usize,
    /// How many bytes of replies a rank may leave unread. While it is over this limit, its gets,
    /// lookups and queries fail. The same limit holds for the bytes that one node has sent to
    /// others for a rank, and that have not arrived yet. The default is 64 MiB.
    pub unread: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            hello_time: Duration::from_secs(30),
            connect_time: Duration::from_secs(30),
            spawn_time: Duration::from_secs(30),
            frame: 32 << 20,
            stored: 32 << 20,
            pending: 4096,
            unread: 64 << 20,
        }
    }
}

/// What one entry of a table is charged on top of its bytes.
pub(super) const ENTRY_COST: usize = 128;

pub(super) fn cost_of(entry: &impl Pack<Pmix>) -> usize {
    Pmix::PLAIN.to_vec(entry).map_or(0, |bytes| bytes.len()) + ENTRY_COST
}

/// Counts bytes for each rank, against one limit.
#[derive(Debug)]
pub(super) struct Ledger<R = Rank> {
    limit: usize,
    used: HashMap<R, usize>,
}

impl<R: Copy + Eq + Hash> Ledger<R> {
    pub(super) fn new(limit: usize) -> Self {
        let used = HashMap::new();
        Self { limit, used }
    }

    /// Charges for `new` bytes in place of `old`, if they fit.
    pub(super) fn exchange(&mut self, rank: R, old: usize, new: usize) -> Result<(), Status> {
        let used = self.used.entry(rank).or_default();
        let after = used.saturating_sub(old).saturating_add(new);
        if after > self.limit && new > old {
            return Err(Status::ERR_OUT_OF_RESOURCE);
        }
        match after {
            0 => _ = self.used.remove(&rank),
            _ => *used = after,
        }
        Ok(())
    }

    pub(super) fn charge(&mut self, rank: R, bytes: usize) -> Result<(), Status> {
        self.exchange(rank, 0, bytes)
    }

    /// Charges for what can no longer be refused. The rank's next request may be refused instead.
    pub(super) fn add(&mut self, rank: R, bytes: usize) {
        let used = self.used.entry(rank).or_default();
        *used = used.saturating_add(bytes);
    }

    pub(super) fn is_overdrawn(&self, rank: R) -> bool {
        self.used.get(&rank).is_some_and(|&used| used > self.limit)
    }

    pub(super) fn refund(&mut self, rank: R, bytes: usize) {
        _ = self.exchange(rank, bytes, 0);
    }
}
