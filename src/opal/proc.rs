//! A process of a job.

use opal_dss_derive::{Pack, Unpack};

use super::attributes::Attributes;
use super::name::{ProcessName, Vpid};
use super::scalars::StdCntr;
use super::states::ProcState;
use crate::types::Pid;

/// A process of a job: C's `orte_proc_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 112, dialect = opal, view(pack))]
pub struct Proc {
    /// The job and the rank of the process.
    pub name: ProcessName,
    /// The rank of the daemon that hosts it.
    pub parent: Vpid,
    /// Its index among the processes of its job on its node.
    pub local_rank: u16,
    /// Its index among the processes of all jobs on its node.
    pub node_rank: u16,
    /// The state of the process.
    pub state: ProcState,
    /// The index of the app that it runs.
    #[dss(bits = StdCntr)]
    pub app_idx: u32,
    /// Its index among the processes of that app, or -1.
    #[dss(bits = u32)]
    pub app_rank: i32,
    /// Its attributes. Only the global ones are sent.
    #[dss(global_only)]
    pub attributes: Attributes,
    /// Its process id. This field is not sent, since a pid means something only on its own node.
    #[dss(skip)]
    pub pid: Pid,
}

/// A proc that has not been named or placed, as C constructs it.
impl Default for Proc {
    #[inline]
    fn default() -> Self {
        Self {
            name: ProcessName::INVALID,
            parent: Vpid::INVALID,
            local_rank: u16::MAX,
            node_rank: u16::MAX,
            state: ProcState::UNDEF,
            app_idx: 0,
            app_rank: -1,
            attributes: Attributes::new(),
            pid: Pid(0),
        }
    }
}
