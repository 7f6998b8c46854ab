//! What a message tells about the course of a launch, in terms that fit both generations.

use opal_dss::Text;
use opal_dss::opal::{ExitCode, ProcState};

use super::name::Name;

pub enum Fact {
    CalledBack {
        daemon: Name,
        host: Text,
    },
    /// The frame describes the hardware of this daemon, or else of its origin, in a form that the
    /// hwloc of mpirun may not share.
    SentTopology(Option<u32>),
    /// The hosts of the daemons, in the compact form of Open MPI 3.1 and 4.
    NodeRegex(Text),
    /// mpirun has given this daemon this host.
    Placed {
        daemon: u32,
        host: Text,
    },
    /// How many daemons the launch has, counting mpirun.
    DaemonCount(usize),
    /// The agent that started this daemon, such as ssh, has ended.
    DaemonFailed {
        daemon: u32,
        wait_status: i32,
    },
    /// mpirun has sent a job to the daemons. It goes by the name of its rank 0.
    Launched(Name, Job),
    /// A process of the frame's origin has changed state.
    Changed {
        proc: Name,
        state: ProcState,
        exit_code: ExitCode,
    },
    /// This process has called `MPI_Init`.
    Registered(Name),
    /// The frame's origin, and all daemons below it, have entered the collective of these processes.
    Entered(Vec<Name>),
    /// The frame's destination may leave it.
    Released(Vec<Name>),
    Ordered(Order),
    /// Open MPI 5 announces the end of a job with its exit status.
    JobEnded(i32),
}

pub struct Job {
    pub size: usize,
    /// The first rank of each program, and its path.
    pub programs: Vec<(u32, Text)>,
    /// Whether it goes on when a rank fails.
    pub is_recoverable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// mpirun asks for them when a job runs past its time limit.
    StackTraces,
    KillRanks,
    Exit,
    Halt,
}
