//! A job.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use super::app_context::AppContext;
use super::attributes::Attributes;
use super::flags::JobFlags;
use super::job_map::JobMap;
use super::keys::AttributeKey;
use super::name::{JobId, Vpid};
use super::proc::{Proc, ProcView};
use super::scalars::StdCntr;
use super::states::JobState;
use super::value::Value;
use crate::traits::view::List;
use crate::types::{AttributeScope, TextList};

/// A set of processes that are launched together: C's `orte_job_t`.
///
/// A job either lists its processes or gives only their number, and the attribute
/// [`JOB_FULLY_DESCRIBED`] tells a reader which. The setters keep the number, the list and that
/// attribute consistent. If you edit the attribute so that they disagree, packing the job fails.
///
/// ```
/// use opal_dss::opal::{AppContext, Job, JobId, Proc, ProcessName, Vpid};
///
/// let mut job = Job::new(JobId::new(0x1234, 1));
/// job.push_app(AppContext::new(["solver", "--steps", "10"], 4));
/// let jobid = job.jobid;
/// job.set_procs((0..4).map(|rank| Proc { name: ProcessName::new(jobid, Vpid(rank)), ..Proc::default() }));
/// assert_eq!(job.num_procs(), 4);
/// ```
///
/// [`JOB_FULLY_DESCRIBED`]: AttributeKey::JOB_FULLY_DESCRIBED
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 110, dialect = opal, view(pack))]
pub struct Job {
    /// The job's id.
    pub jobid: JobId,
    /// The job's flags.
    pub flags: JobFlags,
    /// The job's attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// Keys and values for the PMIx servers of the job's daemons.
    #[dss(count = StdCntr, each)]
    pub info_cache: Vec<Value>,
    /// The programming models that the job uses, such as `ompi`.
    #[dss(count = i32, each)]
    pub personality: TextList,
    /// The job's programs.
    #[dss(count = u32, each)]
    pub apps: Vec<AppContext>,
    #[dss(as = Vpid)]
    num_procs: usize,
    /// The number that is added to the job's ranks to make them unique across jobs.
    pub offset: Vpid,
    #[dss(count_from = num_procs, each, when = attributes.lists_procs())]
    procs: Vec<Proc>,
    /// The rank that gets standard input.
    pub stdin_target: Vpid,
    /// How many slots (places for a process) are allocated to the job.
    #[dss(bits = StdCntr)]
    pub total_slots_alloc: i32,
    /// How the job's processes are placed on nodes.
    #[dss(flag = StdCntr)]
    pub map: Option<JobMap>,
    /// The index of the node where the placing of processes stopped.
    #[dss(none = -1)]
    pub bookmark: Option<i32>,
    /// The job's state.
    pub state: JobState,
}

impl Job {
    /// Creates a job with no apps and no processes, and the defaults that C gives it.
    #[inline]
    pub fn new(jobid: JobId) -> Self {
        Self {
            jobid,
            flags: JobFlags::FORWARD_OUTPUT,
            attributes: Attributes::new(),
            info_cache: Vec::new(),
            personality: TextList::new(),
            apps: Vec::new(),
            num_procs: 0,
            offset: Vpid(0),
            procs: Vec::new(),
            stdin_target: Vpid(0),
            total_slots_alloc: 0,
            map: None,
            bookmark: None,
            state: JobState::UNDEF,
        }
    }

    /// Adds a program, and sets its `idx` to the next index.
    #[inline]
    pub fn push_app(&mut self, app: AppContext) {
        self.apps.push(AppContext {
            idx: self.apps.len() as u32,
            ..app
        });
    }

    /// Returns the number of processes, whether or not the job lists them.
    #[inline]
    pub fn num_procs(&self) -> usize {
        self.num_procs
    }

    /// Returns whether the processes themselves are sent, and not only their number.
    #[inline]
    pub fn lists_procs(&self) -> bool {
        self.attributes.lists_procs()
    }

    /// Returns the listed processes, which are none if the job gives only their number.
    #[inline]
    pub fn procs(&self) -> &[Proc] {
        &self.procs
    }

    /// Returns the listed processes, to edit in place.
    #[inline]
    pub fn procs_mut(&mut self) -> &mut [Proc] {
        &mut self.procs
    }

    /// Replaces the listed processes and their number, and adds the attribute that marks the job as
    /// listing them.
    pub fn set_procs(&mut self, procs: impl IntoIterator<Item = Proc>) {
        self.procs = procs.into_iter().collect();
        self.num_procs = self.procs.len();
        if !self.lists_procs() {
            self.attributes.set(
                AttributeKey::JOB_FULLY_DESCRIBED,
                true,
                AttributeScope::Global,
            );
        }
    }

    /// Sets the number of processes. Any listed ones are dropped, with the attribute that announces
    /// them.
    #[inline]
    pub fn set_num_procs(&mut self, num_procs: usize) {
        (self.procs, self.num_procs) = (Vec::new(), num_procs);
        if self.lists_procs() {
            self.attributes.remove(AttributeKey::JOB_FULLY_DESCRIBED);
        }
    }

    /// Removes and returns the listed processes. The job keeps their number.
    #[inline]
    pub fn take_procs(&mut self) -> Vec<Proc> {
        let procs = core::mem::take(&mut self.procs);
        self.set_num_procs(self.num_procs);
        procs
    }
}

impl Default for Job {
    #[inline]
    fn default() -> Self {
        Self::new(JobId::INVALID)
    }
}

impl<'a> JobView<'a> {
    /// Returns the number of processes, whether or not the job lists them.
    #[inline]
    pub fn num_procs(&self) -> usize {
        self.num_procs
    }

    /// Returns whether the processes themselves were sent, and not only their number.
    #[inline]
    pub fn lists_procs(&self) -> bool {
        self.attributes.lists_procs()
    }

    /// Returns the listed processes, which are none if the job gives only their number.
    #[inline]
    pub fn procs(&self) -> List<'a, ProcView<'a>> {
        self.procs
    }
}
