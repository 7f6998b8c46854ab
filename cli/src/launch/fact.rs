//! What a message tells about the course of a launch, in terms that fit both generations.

use opal_dss::Text;
use opal_dss::opal::{ExitCode, ProcState};

use super::name::Name;

/// One message can tell millions of facts, so they are made one at a time.
pub(super) type Facts<'a> = Box<dyn Iterator<Item = Fact> + 'a>;

pub(super) fn all<'a>(facts: impl IntoIterator<Item = Fact, IntoIter: 'a>) -> Facts<'a> {
    Box::new(facts.into_iter())
}

pub enum Fact {
    CalledBack {
        daemon: Name,
        host: Text,
    },
    /// The frame describes a daemon's hardware, in a form that mpirun may be unable to read if its
    /// hwloc differs. Holds the daemon's number, or `None` for the frame's origin.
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
    /// mpirun has sent a job to the daemons. The name is that of the job's rank 0.
    Launched(Name, Job),
    /// The frame's origin reports that a process has changed state.
    Changed {
        proc: Name,
        state: ProcState,
        exit_code: ExitCode,
    },
    /// This process has called `MPI_Init`.
    Registered(Name),
    /// The frame's origin, and all daemons below it, have entered the collective of these processes.
    Entered(Vec<Name>),
    /// The collective of these processes is over for the frame's destination.
    Released(Vec<Name>),
    Ordered(Order),
    /// Open MPI 5 announces the end of a job with its exit status. The name is that of rank 0.
    JobEnded(Name, i32),
}

pub struct Job {
    pub size: usize,
    /// The first rank of each program, and its path.
    pub programs: Vec<(u32, Text)>,
    /// Whether the job keeps running when a rank fails.
    pub is_recoverable: bool,
}

/// A command from mpirun to the daemons.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// mpirun asks for stack traces when a job runs past its time limit.
    StackTraces,
    KillRanks,
    Exit,
    Halt,
}
