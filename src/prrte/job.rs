//! PRRTE's job.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::records::{App, Map, Proc};
use crate::pmix::{Info, Nspace, Rank};
use crate::types::TextList;

/// A job: C's `prte_job_t`. It always lists its procs.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_job", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Job {
    /// The job's name.
    pub nspace: Nspace,
    /// Its [flags](super::job_flags).
    pub flags: u16,
    /// Its attributes.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// Data for the job's PMIx servers.
    #[dss(each)]
    pub info_cache: Vec<Info>,
    /// The programming models that it uses, such as `ompi`.
    #[dss(each)]
    pub personality: TextList,
    /// Its programs.
    #[dss(count = u32)]
    pub apps: Vec<App>,
    #[dss(as = Rank)]
    num_procs: usize,
    /// Added to its ranks to number procs across jobs.
    pub offset: Rank,
    #[dss(count_from = num_procs)]
    procs: Vec<Proc>,
    /// The rank that gets standard input.
    pub stdin_target: Rank,
    /// How many slots its allocation has.
    pub total_slots_alloc: i32,
    /// How it is placed.
    #[dss(flag = i32)]
    pub map: Option<Map>,
    /// The index of the node where mapping stopped.
    #[dss(none = -1)]
    pub bookmark: Option<i32>,
    /// Its state: one of [`job_state`](super::job_state).
    pub state: i32,
    /// The job of the tool that started it.
    pub launcher: Nspace,
}

impl Job {
    /// A job with no apps and no procs.
    pub fn new(nspace: impl Into<Nspace>) -> Self {
        Self {
            nspace: nspace.into(),
            ..Self::default()
        }
    }

    /// The procs.
    #[inline]
    pub fn procs(&self) -> &[Proc] {
        &self.procs
    }

    /// The procs, to edit in place.
    #[inline]
    pub fn procs_mut(&mut self) -> &mut [Proc] {
        &mut self.procs
    }

    /// Replaces the procs, and with them their number.
    pub fn set_procs(&mut self, procs: impl IntoIterator<Item = Proc>) {
        self.procs = procs.into_iter().collect();
        self.num_procs = self.procs.len();
    }
}

#[cfg(feature = "pmix-views")]
impl<'a> JobView<'a> {
    /// The procs.
    #[inline]
    pub fn procs(&self) -> crate::List<'a, super::ProcView<'a>> {
        self.procs
    }
}
