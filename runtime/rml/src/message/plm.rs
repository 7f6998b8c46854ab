//! Messages to and from mpirun's process launch manager.

use opal_dss::opal::{ExitCode, Job, JobId, PlmCmd, ProcState, Status, Vpid};
use opal_dss::{Decoder, Encoder, Error, Framing, Int, Opal, Pack, Pid, Result, Unpack};

/// A launch request, or news of processes.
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
    ProcStates(#[dss(count = rest, check = |jobs| only_the_last_is_open(jobs))] Vec<JobReport>),
    /// Processes have called `MPI_Init`.
    #[dss(id = 3)]
    Registered {
        /// Their job.
        job: JobId,
        /// Their ranks.
        #[dss(count = rest)]
        ranks: Vec<Vpid>,
    },
}

fn only_the_last_is_open(jobs: &[JobReport]) -> Result<()> {
    if jobs.iter().rev().skip(1).all(|job| job.terminated) {
        return Ok(());
    }
    Err(Error::invalid(
        "only the last job's list can lack its terminator",
    ))
}

/// The states of some processes of one job.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct JobReport {
    /// The job.
    pub job: JobId,
    /// The processes.
    pub procs: Vec<ProcReport>,
    /// Whether an invalid vpid closes the list. Open MPI leaves it out of reports of errors.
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

impl Pack for JobReport {
    fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        if self.procs.iter().any(|proc| proc.vpid == Vpid::INVALID) {
            return Err(Error::invalid("an invalid vpid would end the list").in_field("procs"));
        }
        out.pack(&self.job, framing)?;
        self.procs
            .iter()
            .try_for_each(|proc| out.pack(proc, framing))?;
        if self.terminated {
            out.pack(&Vpid::INVALID, framing)
        } else {
            Ok(())
        }
    }
}

impl<'de> Unpack<'de> for JobReport {
    fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let job = input
            .unpack(framing)
            .map_err(|error| error.in_field("job"))?;
        let mut procs = Vec::new();
        while !input.remaining().is_empty() {
            if input.peek(framing) == Ok(Vpid::INVALID) {
                input.unpack::<Vpid>(framing)?;
                return Ok(Self {
                    job,
                    procs,
                    terminated: true,
                });
            }
            let in_place = |error: Error| error.in_element(procs.len()).in_field("procs");
            procs.push(input.unpack(framing).map_err(in_place)?);
        }
        Ok(Self {
            job,
            procs,
            terminated: false,
        })
    }
}

/// mpirun's answer to a launch request, sent once the job runs or has failed.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct LaunchResponse {
    /// `SUCCESS`, a negative error, or the [`JobState`](opal_dss::opal::JobState) that it failed in.
    #[dss(bits = i32)]
    pub status: Status,
    /// The new job.
    pub job: JobId,
    /// The job's `JOB_ROOM_NUM` attribute, if it had one.
    #[dss(trailing)]
    pub request: Option<Int>,
}
