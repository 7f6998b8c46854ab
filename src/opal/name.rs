//! The names of processes.

use alloc::vec::Vec;
use core::fmt;

use opal_dss_derive::{Pack, Unpack};

use crate::macros::named::named;
use crate::traits::view::own_views;
use crate::types::Size;

named! {
    /// A job's id. The high 16 bits tell its mpirun, and the low 16 number that mpirun's jobs.
    #[dss(id = 30, name = "jobid", dialect = opal)]
    pub struct JobId(u32);
    values { WILDCARD = 0xffff_fffe, INVALID = 0xffff_ffff }

    /// The rank of a process in its job.
    #[dss(id = 31, dialect = opal)]
    pub struct Vpid(u32);
    values { WILDCARD = 0xffff_fffe, INVALID = 0xffff_ffff }
}

impl JobId {
    /// Creates the id of job number `local` in a family. Number 0 is the job of the daemons.
    pub const fn new(family: u16, local: u16) -> Self {
        Self((family as u32) << 16 | local as u32)
    }

    /// Returns the job's family: the high half, which all jobs of one mpirun share.
    pub const fn family(self) -> u16 {
        (self.0 >> 16) as u16
    }

    /// Returns the job's number in its family: the low half.
    pub const fn local(self) -> u16 {
        self.0 as u16
    }
}

/// The name of a process: its job and its rank. Several names are packed as all the job ids, then
/// all the ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 29, name = "name", dialect = opal, columns)]
pub struct ProcessName {
    /// The job.
    #[dss(bits = u32)]
    pub jobid: JobId,
    /// The rank in the job.
    #[dss(bits = u32)]
    pub vpid: Vpid,
}

own_views!(ProcessName);

impl ProcessName {
    /// The name that [matches](Self::matches) any process of any job.
    pub const WILDCARD: Self = Self::new(JobId::WILDCARD, Vpid::WILDCARD);

    /// The name that stands for no process.
    pub const INVALID: Self = Self::new(JobId::INVALID, Vpid::INVALID);

    /// Creates the name of the process with this rank in this job.
    pub const fn new(jobid: JobId, vpid: Vpid) -> Self {
        Self { jobid, vpid }
    }

    /// Returns whether the two names are equal, where a wildcard in either one matches anything. C
    /// compares names this way.
    #[inline]
    pub fn matches(self, other: Self) -> bool {
        let jobs =
            self.jobid == other.jobid || [self.jobid, other.jobid].contains(&JobId::WILDCARD);
        jobs && (self.vpid == other.vpid || [self.vpid, other.vpid].contains(&Vpid::WILDCARD))
    }
}

/// Prints as Open MPI's logs do: `[[family,job],rank]`.
impl fmt::Display for ProcessName {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.jobid {
            JobId::WILDCARD | JobId::INVALID => alloc::format!("[[{}],{}]", self.jobid, self.vpid),
            job => alloc::format!("[[{},{}],{}]", job.family(), job.local(), self.vpid),
        })
    }
}

/// The list of processes that take part in a collective operation, such as a barrier.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 118, dialect = opal, framing = call, view(pack))]
pub struct Signature {
    /// The participants. A wildcard rank stands for a whole job.
    #[dss(count = Size)]
    pub names: Vec<ProcessName>,
}
