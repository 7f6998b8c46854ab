//! The tags and commands of the control protocol, numbered as in Open MPI 4.1.

use crate::macros::named::named;

named! {
    /// The number that says which kind of control message a frame between mpirun and its daemons
    /// carries.
    #[dss(id = 114, dialect = opal)]
    pub struct RmlTag(u32);
    values {
        INVALID = 0, DAEMON = 1, IOF_HNP = 2, IOF_PROXY = 3, XCAST_BARRIER = 4, PLM = 5,
        LAUNCH_RESP = 6, ERRMGR = 7, WIREUP = 8, RML_INFO_UPDATE = 9, ORTED_CALLBACK = 10,
        ROLLUP = 11, REPORT_REMOTE_LAUNCH = 12, CKPT = 13, RML_ROUTE = 14, XCAST = 15,
        UPDATE_ROUTE_ACK = 19, SYNC = 20, FILEM_BASE = 21, FILEM_BASE_RESP = 22, FILEM_RSH = 23,
        SNAPC = 24, SNAPC_FULL = 25, TOOL = 26, DATA_SERVER = 27, DATA_CLIENT = 28,
        COLLECTIVE_TIMER = 29, COLLECTIVE = 30, COLL_RELEASE = 31, DAEMON_COLL = 32,
        ALLGATHER_DIRECT = 33, ALLGATHER_BRUCKS = 34, ALLGATHER_RCD = 35, SHOW_HELP = 36,
        DEBUGGER_RELEASE = 37, BOOTSTRAP = 38, MISSED_MSG = 39, ABORT = 40, HEARTBEAT = 41,
        MIGRATE = 42, SSTORE = 43, SSTORE_INTERNAL = 44, SUBSCRIBE = 45, FAILURE_NOTICE = 46,
        DFS_CMD = 47, DFS_DATA = 48, SENSOR_DATA = 49, DIRECT_MODEX = 50, DIRECT_MODEX_RESP = 51,
        NOTIFIER_HNP = 52, NOTIFY_COMPLETE = 53, OPEN_CHANNEL_REQ = 54, OPEN_CHANNEL_RESP = 55,
        MSG_ACK = 56, CLOSE_CHANNEL_REQ = 57, CLOSE_CHANNEL_ACCEPT = 58, NOTIFICATION = 59,
        STACK_TRACE = 60, MEMPROFILE = 61, TOPOLOGY_REPORT = 62, WARMUP_CONNECTION = 63,
        NODE_REGEX_REPORT = 64, MAX = 100,
    }

    /// The number of a command to a daemon.
    #[dss(id = 115, dialect = opal)]
    pub struct DaemonCmd(u8);
    values {
        CONTACT_QUERY = 1, KILL_LOCAL_PROCS = 2, SIGNAL_LOCAL_PROCS = 3, ADD_LOCAL_PROCS = 4,
        HEARTBEAT = 6, EXIT = 7, PROCESS_AND_RELAY = 9, NULL = 11, REPORT_JOB_INFO = 14,
        REPORT_NODE_INFO = 15, REPORT_PROC_INFO = 16, SPAWN_JOB = 17, TERMINATE_JOB = 18,
        HALT_VM = 19, HALT_DVM = 20, REPORT_JOB_COMPLETE = 21, TOP = 22, NAME_REQ = 23,
        CHECKIN = 24, TOOL_CHECKIN = 25, PROCESS = 26, ABORT_PROCS_CALLED = 28, DVM_NIDMAP = 29,
        DVM_ADD_PROCS = 30, GET_STACK_TRACES = 31, GET_MEMPROFILE = 32, REPORT_TOPOLOGY = 33,
        DVM_CLEANUP_JOB = 34,
    }

    /// The number of a command to mpirun's process launch manager (PLM).
    pub struct PlmCmd(u8);
    values {
        LAUNCH_JOB = 1, UPDATE_PROC_STATE = 2, REGISTERED = 3,
    }

    /// The flags of a message that forwards standard input or output: its streams, and flow
    /// control.
    #[dss(id = 116, dialect = opal)]
    pub struct IofTag(u16);
    flags {
        STDIN = 0x0001, STDOUT = 0x0002, STDERR = 0x0004, STDMERGE = 0x0006, STDDIAG = 0x0008,
        STDOUTALL = 0x000e, STDALL = 0x000f, EXCLUSIVE = 0x0100, XON = 0x1000, XOFF = 0x2000,
        PULL = 0x4000, CLOSE = 0x8000,
    }
}
