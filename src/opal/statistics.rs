//! Resource usage of procs and nodes.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use crate::types::records::device_statistics;
use crate::types::{Byte, Pid, Text, Timeval};

/// The resource usage of a proc: C's `opal_pstats_t`. Memory is in megabytes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 23, name = "pstat", dialect = opal)]
pub struct ProcStats {
    /// The host name, of at most 31 bytes.
    #[dss(max_len = 31)]
    pub node: Text,
    /// The proc's rank.
    pub rank: i32,
    /// Its process id.
    pub pid: Pid,
    /// Its command, of at most 31 bytes.
    #[dss(max_len = 31)]
    pub cmd: Text,
    /// Its state as `ps` shows it, such as `b'R'`.
    #[dss(bits = Byte)]
    pub state: u8,
    /// The processor time that it has used.
    pub time: Timeval,
    /// Its scheduling priority.
    pub priority: i32,
    /// How many threads it has.
    pub num_threads: i16,
    /// Its proportional set size.
    #[dss(framing = bare)]
    pub pss: f32,
    /// Its virtual size.
    #[dss(framing = bare)]
    pub vsize: f32,
    /// Its resident set size.
    #[dss(framing = bare)]
    pub rss: f32,
    /// Its largest virtual size so far.
    #[dss(framing = bare)]
    pub peak_vsize: f32,
    /// The processor that it last ran on.
    pub processor: i16,
    /// When this was measured.
    pub sample_time: Timeval,
}

/// The load and memory of a node: C's `opal_node_stats_t`. Memory is in megabytes.
///
/// Open MPI cannot use one that it receives: its unpack function skips the bytes and returns NULL.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 24, name = "node_stat", dialect = opal, framing = bare)]
pub struct NodeStats {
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
    #[dss(framing = tagged)]
    pub sample_time: Timeval,
    /// The disks.
    #[dss(framing = tagged)]
    pub diskstats: Vec<DiskStats>,
    /// The network interfaces.
    #[dss(framing = tagged)]
    pub netstats: Vec<NetStats>,
}

device_statistics!(disk: #[dss(dialect = opal)], net: #[dss(dialect = opal)]);
