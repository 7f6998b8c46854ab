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
use crate::types::{AttributeScope, TextList};
use crate::view::List;

/// A job: C's `orte_job_t`.
///
/// It either lists its procs or gives only their number. The setters keep the number, the list and
/// the attribute that tells a reader which it is ([`JOB_FULLY_DESCRIBED`]) in step; editing that
/// attribute so that they disagree is an error when the job is packed.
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
    /// Its flags.
    pub flags: JobFlags,
    /// Its attributes.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// Data for the job's PMIx servers.
    #[dss(count = StdCntr, each)]
    pub info_cache: Vec<Value>,
    /// The programming models that it uses, such as `ompi`.
    #[dss(count = i32, each)]
    pub personality: TextList,
    /// Its programs.
    #[dss(count = u32, each)]
    pub apps: Vec<AppContext>,
    #[dss(as = Vpid)]
    num_procs: usize,
    /// Added to its ranks to number procs across jobs.
    pub offset: Vpid,
    #[dss(count_from = num_procs, each, when = attributes.lists_procs())]
    procs: Vec<Proc>,
    /// The rank that gets standard input.
    pub stdin_target: Vpid,
    /// How many slots its allocation has.
    #[dss(bits = StdCntr)]
    pub total_slots_alloc: i32,
    /// How it is placed.
    #[dss(flag = StdCntr)]
    pub map: Option<JobMap>,
    /// The index of the node where mapping stopped.
    #[dss(none = -1)]
    pub bookmark: Option<i32>,
    /// Its state.
    pub state: JobState,
}

impl Job {
    /// A job with no apps and no procs, as C constructs it.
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

    /// Adds a program, and gives it the next index.
    #[inline]
    pub fn push_app(&mut self, app: AppContext) {
        self.apps.push(AppContext {
            idx: self.apps.len() as u32,
            ..app
        });
    }

    /// How many procs the job has, listed or not.
    #[inline]
    pub fn num_procs(&self) -> usize {
        self.num_procs
    }

    /// Whether the procs themselves are sent, and not only their number.
    #[inline]
    pub fn lists_procs(&self) -> bool {
        self.attributes.lists_procs()
    }

    /// The listed procs.
    #[inline]
    pub fn procs(&self) -> &[Proc] {
        &self.procs
    }

    /// The listed procs, to edit in place.
    #[inline]
    pub fn procs_mut(&mut self) -> &mut [Proc] {
        &mut self.procs
    }

    /// Makes the job list these procs.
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

    /// Makes the job give only the number of its procs.
    #[inline]
    pub fn set_num_procs(&mut self, num_procs: usize) {
        (self.procs, self.num_procs) = (Vec::new(), num_procs);
        if self.lists_procs() {
            self.attributes.remove(AttributeKey::JOB_FULLY_DESCRIBED);
        }
    }

    /// Takes out the listed procs, and leaves a job that gives only their number.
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
    /// How many procs the job has, listed or not.
    #[inline]
    pub fn num_procs(&self) -> usize {
        self.num_procs
    }

    /// Whether the procs themselves were sent, and not only their number.
    #[inline]
    pub fn lists_procs(&self) -> bool {
        self.attributes.lists_procs()
    }

    /// The listed procs.
    #[inline]
    pub fn procs(&self) -> List<'a, ProcView<'a>> {
        self.procs
    }
}
