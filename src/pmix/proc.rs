//! Processes and their names.

use core::fmt;

use opal_dss_derive::{Pack, Unpack};

use super::codes::{ProcState, Rank};
use crate::types::{Pid, Text};

/// A namespace, which is PMIx's name for a job: at most 255 bytes, and never NULL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 60, name = "proc_nspace", dialect = pmix, view(pack))]
pub struct Nspace(#[dss(max_len = 255)] pub Text);

/// The empty namespace.
impl Default for Nspace {
    #[inline]
    fn default() -> Self {
        Self::from("")
    }
}

impl<T: Into<Text>> From<T> for Nspace {
    #[inline]
    fn from(name: T) -> Self {
        Self(name.into())
    }
}

impl fmt::Display for Nspace {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The name of a process, as its job and its rank: C's `pmix_proc_t`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 22, dialect = pmix, view(pack))]
pub struct Proc {
    /// The job.
    pub nspace: Nspace,
    /// The rank in the job.
    pub rank: Rank,
}

impl Proc {
    /// Creates the name of the process with this rank in this job.
    pub fn new(nspace: impl Into<Nspace>, rank: impl Into<Rank>) -> Self {
        Self {
            nspace: nspace.into(),
            rank: rank.into(),
        }
    }
}

/// Prints as PMIx's logs do: `[nspace,rank]`.
impl fmt::Display for Proc {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{},{}]", self.nspace, self.rank)
    }
}

/// Where a process runs, and how it is doing: C's `pmix_proc_info_t`, whose exit code is not sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 38, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct ProcInfo {
    /// The process.
    pub proc: Proc,
    /// The name of its host.
    pub hostname: Text,
    /// The name of its executable.
    pub executable_name: Text,
    /// Its process id.
    pub pid: Pid,
    /// Its state.
    pub state: ProcState,
}

/// The processors that a process may use, in hwloc's list notation, such as `0-3,8`.
///
/// libpmix can read a set that is not empty, but fails to write one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 52, name = "proc_cpuset", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct CpuSet(pub Text);
