//! The states of jobs, procs, apps and nodes, numbered as in Open MPI 4.1.

use crate::macros::named::named;

named! {
    /// The state of a job. Open MPI 3.1 [numbers some differently](crate::manual::dss#versions).
    #[dss(id = 104, dialect = opal)]
    pub struct JobState(i32);
    values {
        ANY = i32::MAX, UNDEF = 0, INIT = 1, INIT_COMPLETE = 2, ALLOCATE = 3,
        ALLOCATION_COMPLETE = 4, MAP = 5, MAP_COMPLETE = 6, SYSTEM_PREP = 7, LAUNCH_DAEMONS = 8,
        DAEMONS_LAUNCHED = 9, DAEMONS_REPORTED = 10, VM_READY = 11, LAUNCH_APPS = 12,
        SEND_LAUNCH_MSG = 13, RUNNING = 14, SUSPENDED = 15, REGISTERED = 16,
        READY_FOR_DEBUGGERS = 17, LOCAL_LAUNCH_COMPLETE = 18, DEBUGGER_DETACH = 19,
        UNTERMINATED = 30, TERMINATED = 31, ALL_JOBS_COMPLETE = 32, DAEMONS_TERMINATED = 33,
        NOTIFY_COMPLETED = 34, NOTIFIED = 35, ERROR = 50, KILLED_BY_CMD = 51, ABORTED = 52,
        FAILED_TO_START = 53, ABORTED_BY_SIG = 54, ABORTED_WO_SYNC = 55, COMM_FAILED = 56,
        SENSOR_BOUND_EXCEEDED = 57, CALLED_ABORT = 58, HEARTBEAT_FAILED = 59, NEVER_LAUNCHED = 60,
        ABORT_ORDERED = 61, NON_ZERO_TERM = 62, FAILED_TO_LAUNCH = 63, FORCED_EXIT = 64,
        SILENT_ABORT = 66, REPORT_PROGRESS = 67, ALLOC_FAILED = 68, MAP_FAILED = 69,
        CANNOT_LAUNCH = 70, FT_CHECKPOINT = 71, FT_CONTINUE = 72, FT_RESTART = 73, DYNAMIC = 100,
    }

    /// The state of a proc.
    #[dss(id = 103, dialect = opal)]
    pub struct ProcState(u32);
    values {
        ANY = 0xffff, UNDEF = 0, INIT = 1, RESTART = 2, TERMINATE = 3, RUNNING = 4, REGISTERED = 5,
        IOF_COMPLETE = 6, WAITPID_FIRED = 7, MODEX_READY = 8, UNTERMINATED = 15, TERMINATED = 20,
        ERROR = 50, KILLED_BY_CMD = 51, ABORTED = 52, FAILED_TO_START = 53, ABORTED_BY_SIG = 54,
        TERM_WO_SYNC = 55, COMM_FAILED = 56, SENSOR_BOUND_EXCEEDED = 57, CALLED_ABORT = 58,
        HEARTBEAT_FAILED = 59, MIGRATING = 60, CANNOT_RESTART = 61, TERM_NON_ZERO = 62,
        FAILED_TO_LAUNCH = 63, UNABLE_TO_SEND_MSG = 64, LIFELINE_LOST = 65, NO_PATH_TO_TARGET = 66,
        FAILED_TO_CONNECT = 67, PEER_UNKNOWN = 68, DYNAMIC = 100,
    }

    /// The state of a node.
    #[dss(id = 102, dialect = opal)]
    pub struct NodeState(i8);
    values {
        UNDEF = 0, UNKNOWN = 1, DOWN = 2, UP = 3, REBOOT = 4, DO_NOT_USE = 5, NOT_INCLUDED = 6,
        ADDED = 7, DYNAMIC = 100,
    }

    /// The state of an app context. No built-in record sends it.
    pub struct AppState(i32);
    values {
        UNDEF = 0, INIT = 1, ALL_MAPPED = 2, RUNNING = 3, COMPLETED = 4,
    }
}
