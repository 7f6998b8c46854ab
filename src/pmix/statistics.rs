//! Resource usage of procs and nodes. libpmix 6.1 no longer has these types.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use super::proc::Proc;
use crate::types::records::device_statistics;
use crate::types::{Pid, Size, Text, Timeval};

/// The resource usage of a proc: C's `pmix_proc_stats_t`. Memory is in megabytes.
///
/// This is what libpmix writes. Its own reader expects one more float, and fails.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 61, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct ProcStats {
    /// The host name.
    pub node: Text,
    /// The proc.
    pub proc: Proc,
    /// Its process id.
    pub pid: Pid,
    /// Its command.
    pub cmd: Text,
    /// Its state as `ps` shows it, such as `b'R'`.
    pub state: u8,
    /// The processor time that it has used.
    pub time: Timeval,
    /// Its scheduling priority.
    pub priority: i32,
    /// How many threads it has.
    pub num_threads: i16,
    /// Its proportional set size.
    pub pss: f32,
    /// Its virtual size.
    pub vsize: f32,
    /// Its resident set size.
    pub rss: f32,
    /// The processor that it last ran on.
    pub processor: i16,
    /// When this was measured.
    pub sample_time: Timeval,
}

/// The load and memory of a node: C's `pmix_node_stats_t`. Memory is in megabytes.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 64, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct NodeStats {
    /// The host name.
    pub node: Text,
    /// The load average over a minute.
    pub la: f32,
    /// The load average over 5 minutes.
    pub la5: f32,
    /// The load average over 15 minutes.
    pub la15: f32,
    /// All memory.
    pub total_mem: f32,
    /// Free memory.
    pub free_mem: f32,
    /// Memory in buffers.
    pub buffers: f32,
    /// Memory in the page cache.
    pub cached: f32,
    /// Memory that is also in swap.
    pub swap_cached: f32,
    /// All swap.
    pub swap_total: f32,
    /// Free swap.
    pub swap_free: f32,
    /// Mapped memory.
    pub mapped: f32,
    /// When this was measured.
    pub sample_time: Timeval,
    /// The disks.
    #[dss(count = Size)]
    pub diskstats: Vec<DiskStats>,
    /// The network interfaces.
    #[dss(count = Size)]
    pub netstats: Vec<NetStats>,
}

device_statistics!(
    disk: #[dss(id = 62, dialect = pmix)] #[cfg_attr(feature = "pmix-views", dss(view(pack)))],
    net: #[dss(id = 63, dialect = pmix)] #[cfg_attr(feature = "pmix-views", dss(view(pack)))]
);
