//! What a message tells about the course of a launch, in terms that fit both generations.

use opal_dss::opal::ProcState;

use super::name::Name;

pub enum Fact {
    /// `is_merged` says that the frame has the callbacks of other daemons too.
    CalledBack {
        daemon: Name,
        host: Vec<u8>,
        is_merged: bool,
    },
    /// mpirun has given this daemon this host.
    Placed {
        daemon: u32,
        host: Vec<u8>,
    },
    DaemonFailed {
        daemon: u32,
        wait_status: i32,
    },
    /// mpirun has sent a job to the daemons.
    Launched,
    /// A process of the frame's origin has changed state.
    Changed {
        proc: Name,
        state: ProcState,
    },
}
