//! What the parts of a process name mean to the runtime.

use opal_dss::opal::{JobId, ProcessName, Vpid};

/// The job of daemons in the family that `job` belongs to.
pub(crate) fn daemon_job(job: JobId) -> JobId {
    JobId::new(job.family(), 0)
}

/// The mpirun of the family that `job` belongs to.
pub(crate) fn mpirun_of(job: JobId) -> ProcessName {
    ProcessName {
        jobid: daemon_job(job),
        vpid: Vpid(0),
    }
}

/// Whether `job` is one job, and not the wildcard or the invalid one.
pub(crate) fn is_one_job(job: JobId) -> bool {
    job != JobId::WILDCARD && job != JobId::INVALID
}

/// Whether neither half of `name` is the wildcard or invalid.
pub(crate) fn is_one_process(name: ProcessName) -> bool {
    is_one_job(name.jobid) && name.vpid != Vpid::WILDCARD && name.vpid != Vpid::INVALID
}
