//! Messages to and from mpirun's process launch manager.

use opal_dss::opal::{ExitCode, Job, JobId, PlmCmd, ProcState, Status, Vpid};
use opal_dss::{Decoder, Encoder, Framing, Int, Opal, Pack, Pid, Result, Unpack};

use crate::payload::{Listed, only_the_last_is_open, pack_procs, unpack_procs};

/// A message to mpirun's process launch manager (PLM): a request to launch a job, or a report on
/// processes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[dss(discriminant = PlmCmd, dialect = opal)]
#[non_exhaustive]
pub enum Plm {
    /// Asks mpirun to run a job. A [`LaunchResponse`] answers.
    #[dss(id = 1)]
    LaunchJob(Box<Job>),
    /// Processes have changed state.
    #[dss(id = 2)]
    ProcStates(#[dss(count = rest, check = |jobs| check_reports(jobs))] Vec<JobReport>),
    /// Processes have called `MPI_Init`.
    #[dss(id = 3)]
    Registered {
        /// The job of the processes.
        job: JobId,
        /// Their ranks.
        #[dss(count = rest)]
        ranks: Vec<Vpid>,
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
    pub job: JobId,
    /// The processes.
    pub procs: Vec<ProcReport>,
    /// Whether an invalid vpid follows the list to mark its end. Open MPI leaves that out when it
    /// reports errors.
    pub terminated: bool,
}

/// The state of one process.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct ProcReport {
    /// Its rank.
    pub vpid: Vpid,
    /// Its process id on its host.
    pub pid: Pid,
    /// Its new state.
    pub state: ProcState,
    /// Its exit status, 128 plus the signal that killed it, or a negative error if it never ran.
    pub exit_code: ExitCode,
}

impl Listed for ProcReport {
    type Rank = Vpid;
    const END: Vpid = Vpid::INVALID;

    fn rank(&self) -> &Vpid {
        &self.vpid
    }
}

impl Pack for JobReport {
    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        out.pack(&self.job, framing)?;
        pack_procs(&self.procs, self.terminated, out, framing)
    }
}

impl<'de> Unpack<'de> for JobReport {
    fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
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

/// mpirun's answer to a launch request, sent once the job runs or has failed.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct LaunchResponse {
    /// `SUCCESS`, a negative error code, or the [`JobState`](opal_dss::opal::JobState) that the job
    /// failed in.
    #[dss(bits = i32)]
    pub status: Status,
    /// The new job.
    pub job: JobId,
    /// The number of the request: its job's `JOB_ROOM_NUM` attribute, if it had one.
    #[dss(trailing)]
    pub request: Option<Int>,
}
