//! PRRTE's job.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::names::{JobFlags, JobState};
use super::records::{App, Map, Proc};
use crate::pmix::{Info, Nspace, Rank};
use crate::types::TextList;

/// A set of processes that are launched together: C's `prte_job_t`. Unlike an
/// [`opal::Job`](crate::opal::Job), it always lists its processes.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_job", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Job {
    /// The job's name.
    pub nspace: Nspace,
    /// Its flags.
    pub flags: JobFlags,
    /// The job's attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// Keys and values for the PMIx servers of the job's daemons.
    #[dss(each)]
    pub info_cache: Vec<Info>,
    /// The programming models that the job uses, such as `ompi`.
    #[dss(each)]
    pub personality: TextList,
    /// The job's programs.
    #[dss(count = u32)]
    pub apps: Vec<App>,
    #[dss(as = Rank)]
    num_procs: usize,
    /// The number that is added to the job's ranks to make them unique across jobs.
    pub offset: Rank,
    #[dss(count_from = num_procs)]
    procs: Vec<Proc>,
    /// The rank that gets standard input.
    pub stdin_target: Rank,
    /// How many slots (places for a process) are allocated to the job.
    pub total_slots_alloc: i32,
    /// How the job's processes are placed on nodes.
    #[dss(flag = i32)]
    pub map: Option<Map>,
    /// The index of the node where the placing of processes stopped.
    #[dss(none = -1)]
    pub bookmark: Option<i32>,
    /// Its state.
    pub state: JobState,
    /// The namespace of the tool that started the job.
    pub launcher: Nspace,
}

impl Job {
    /// Creates a job with no apps and no procs.
    pub fn new(nspace: impl Into<Nspace>) -> Self {
        Self {
            nspace: nspace.into(),
            ..Self::default()
        }
    }

    /// Returns the job's processes.
    #[inline]
    pub fn procs(&self) -> &[Proc] {
        &self.procs
    }

    /// Returns the job's processes, to edit in place.
    #[inline]
    pub fn procs_mut(&mut self) -> &mut [Proc] {
        &mut self.procs
    }

    /// Replaces the job's processes, and updates their number.
    pub fn set_procs(&mut self, procs: impl IntoIterator<Item = Proc>) {
        self.procs = procs.into_iter().collect();
        self.num_procs = self.procs.len();
    }
}

#[cfg(feature = "pmix-views")]
impl<'a> JobView<'a> {
    /// Returns the job's processes.
    #[inline]
    pub fn procs(&self) -> crate::List<'a, super::ProcView<'a>> {
        self.procs
    }
}
