//! Messages to and from mpirun's process launch manager.

use opal_dss::opal::ExitCode;
use opal_dss::pmix::{Nspace, Rank};
use opal_dss::prrte::Job;
use opal_dss::prrte::ProcState;
use opal_dss::{Decoder, Encoder, Framing, Int, Pack, Pid, Pmix, Result, Unpack};

use super::tool::Tool;
use crate::payload::{Listed, only_the_last_is_open, pack_procs, unpack_procs};

/// A message to mpirun's process launch manager (PLM): a request to launch a job, or a report on
/// processes or tools.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[dss(discriminant = u8, dialect = pmix)]
#[non_exhaustive]
pub enum Plm {
    /// Asks mpirun to run a job, which has no name and no procs yet. A [`LaunchResponse`] answers.
    #[dss(id = 1)]
    LaunchJob(Box<Job>),
    /// Processes have changed state. One that failed is often reported again, as terminated.
    #[dss(id = 2)]
    ProcStates(#[dss(count = rest, check = |jobs| check_reports(jobs))] Vec<JobReport>),
    /// Processes have called `MPI_Init`.
    #[dss(id = 3)]
    Registered {
        /// The job of the processes.
        job: Nspace,
        /// Their ranks.
        #[dss(count = rest)]
        ranks: Vec<Rank>,
    },
    /// A tool has connected to a daemon. A [`ToolAccepted`](super::ToolAccepted) answers.
    #[dss(id = 4)]
    ToolAttached {
        /// A number that the answer repeats.
        request: Int,
        /// The tool, from PRRTE 3.0.12 on, except in 4.0.
        #[dss(trailing)]
        tool: Option<Tool>,
    },
    /// Processes wait for a debugger.
    #[dss(id = 5)]
    ReadyForDebugger {
        /// The job of the processes.
        job: Nspace,
        /// The processes.
        #[dss(count = rest)]
        procs: Vec<Stopped>,
    },
    /// A daemon has started its processes of a job, or tried to.
    #[dss(id = 6)]
    Launched {
        /// The job.
        job: Nspace,
        /// The processes.
        #[dss(count = rest)]
        procs: Vec<Launched>,
    },
}

fn check_reports(jobs: &[JobReport]) -> Result<()> {
    only_the_last_is_open(jobs.iter().map(|job| job.terminated))
}

/// The states of some processes of one job.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct JobReport {
    /// The job.
    pub job: Nspace,
    /// The processes.
    pub procs: Vec<ProcReport>,
    /// Whether an invalid rank follows the list to mark its end. PRRTE leaves that out when it
    /// reports errors.
    pub terminated: bool,
}

/// The state of one process.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct ProcReport {
    /// Its rank.
    pub rank: Rank,
    /// Its process id on its host; 0 if it never ran, or was killed on order.
    pub pid: Pid,
    /// Its new state.
    pub state: ProcState,
    /// Its exit status, 128 plus the signal that killed it, or a negative error if it never ran.
    #[dss(bits = i32)]
    pub exit_code: ExitCode,
}

impl Listed for ProcReport {
    type Rank = Rank;
    const END: Rank = Rank::INVALID;

    fn rank(&self) -> &Rank {
        &self.rank
    }
}

impl Pack<Pmix> for JobReport {
    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        out.pack(&self.job, framing)?;
        pack_procs(&self.procs, self.terminated, out, framing)
    }
}

impl<'de> Unpack<'de, Pmix> for JobReport {
    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let job = input
            .unpack(framing)
            .map_err(|error| error.in_field("job"))?;
        let (procs, terminated) = unpack_procs(input, framing)?;
        Ok(Self {
            job,
            procs,
            terminated,
        })
    }
}

/// A process that a daemon has just started, or has failed to start.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Launched {
    /// Its rank.
    pub rank: Rank,
    /// Its process id on its host.
    pub pid: Pid,
    /// Its state.
    pub state: ProcState,
    /// Its exit code, unless it is running.
    #[dss(when = *state != ProcState::RUNNING, bits = i32)]
    pub exit_code: Option<ExitCode>,
}

/// A process that waits for a debugger.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Stopped {
    /// Its rank.
    pub rank: Rank,
    /// Its process id on its host.
    pub pid: Pid,
}

/// mpirun's answer to a launch request. It can come more than once.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct LaunchResponse {
    /// 0, or a negative error.
    pub status: i32,
    /// The new job.
    pub job: Nspace,
    /// The number of the request: its job's `JOB_ROOM_NUM` attribute, if it had one.
    #[dss(trailing)]
    pub request: Option<Int>,
}
