//! The integer types that have ids of their own, numbered as in libpmix 4.2 to 6.1.

use crate::macros::named::named;

named! {
    /// A process's number in its job. The numbers above `VALID` have special meanings.
    #[dss(id = 40, name = "proc_rank", dialect = pmix)]
    pub struct Rank(u32);
    values {
        UNDEF = u32::MAX, WILDCARD = u32::MAX - 1, LOCAL_NODE = u32::MAX - 2,
        LOCAL_PEERS = u32::MAX - 4, INVALID = u32::MAX - 3, VALID = u32::MAX - 50,
    }

    /// How long published data is kept.
    #[dss(id = 30, dialect = pmix)]
    pub struct Persist(u8);
    values {
        INDEF = 0, FIRST_READ = 1, PROC = 2, APP = 3, SESSION = 4, INVALID = 255,
    }

    /// Which processes can read data that a process has shared with `PMIx_Put`.
    #[dss(id = 32, dialect = pmix)]
    pub struct Scope(u8);
    values {
        UNDEF = 0, LOCAL = 1, REMOTE = 2, GLOBAL = 3, INTERNAL = 4,
    }

    /// Which procs can look up published data.
    #[dss(id = 33, dialect = pmix)]
    pub struct DataRange(u8);
    values {
        UNDEF = 0, RM = 1, LOCAL = 2, NAMESPACE = 3, SESSION = 4, GLOBAL = 5, CUSTOM = 6,
        PROC_LOCAL = 7, INVALID = 255,
    }

    /// The number of a request from a PMIx client to its server. The numbers are internal to
    /// libpmix.
    #[dss(id = 34, dialect = pmix)]
    pub struct Command(u8);

    /// The flags of an [`Info`](super::Info), such as whether the receiver has to honour it.
    #[dss(id = 35, dialect = pmix)]
    pub struct InfoDirectives(u32);
    flags {
        REQD = 0x01, ARRAY_END = 0x02, REQD_PROCESSED = 0x04, QUALIFIER = 0x08, PERSISTENT = 0x10,
    }

    /// A type id that is packed as a value.
    #[dss(id = 36, dialect = pmix)]
    pub struct DataType(u16);

    /// The state of a proc.
    #[dss(id = 37, dialect = pmix)]
    pub struct ProcState(u8);
    values {
        UNDEF = 0, PREPPED = 1, LAUNCH_UNDERWAY = 2, RESTART = 3, TERMINATE = 4, RUNNING = 5,
        CONNECTED = 6, UNTERMINATED = 15, TERMINATED = 20, ERROR = 50, KILLED_BY_CMD = 51,
        ABORTED = 52, FAILED_TO_START = 53, ABORTED_BY_SIG = 54, TERM_WO_SYNC = 55,
        COMM_FAILED = 56, SENSOR_BOUND_EXCEEDED = 57, CALLED_ABORT = 58, HEARTBEAT_FAILED = 59,
        MIGRATING = 60, CANNOT_RESTART = 61, TERM_NON_ZERO = 62, FAILED_TO_LAUNCH = 63,
    }

    /// What a request to the scheduler asks to do with an allocation of resources.
    #[dss(id = 43, dialect = pmix)]
    pub struct AllocDirective(u8);
    values {
        NEW = 1, EXTEND = 2, RELEASE = 3, REAQUIRE = 4, REQ_CANCEL = 5, EXTERNAL = 128,
    }

    /// The streams that forwarded I/O belongs to.
    #[dss(id = 45, dialect = pmix)]
    pub struct IofChannel(u16);
    flags {
        STDIN = 0x01, STDOUT = 0x02, STDERR = 0x04, STDDIAG = 0x08, ALL = 0xff,
    }

    /// The state of a job.
    #[dss(id = 50, dialect = pmix)]
    pub struct JobState(u8);
    values {
        UNDEF = 0, AWAITING_ALLOC = 1, LAUNCH_UNDERWAY = 2, RUNNING = 3, SUSPENDED = 4,
        CONNECTED = 5, UNTERMINATED = 15, TERMINATED = 20, TERMINATED_WITH_ERROR = 50,
    }

    /// The state of a fabric link.
    #[dss(id = 51, dialect = pmix)]
    pub struct LinkState(u8);
    values {
        UNKNOWN = 0, DOWN = 1, UP = 2,
    }

    /// Kinds of device.
    #[dss(id = 57, name = "devtype", dialect = pmix)]
    pub struct DeviceType(u64);
    flags {
        BLOCK = 0x01, GPU = 0x02, NETWORK = 0x04, OPENFABRICS = 0x08, DMA = 0x10, COPROC = 0x20,
        MEMORY = 0x40, CORE = 0x80, HWT = 0x100, CPU = 0x200, NODE = 0x400,
    }

    /// Flags for the hardware that two processes share, such as a core or a cache.
    #[dss(id = 58, name = "loctype", dialect = pmix)]
    pub struct Locality(u16);
    flags {
        NONLOCAL = 0x8000, SHARE_HWTHREAD = 0x01, SHARE_CORE = 0x02, SHARE_L1CACHE = 0x04,
        SHARE_L2CACHE = 0x08, SHARE_L3CACHE = 0x10, SHARE_PACKAGE = 0x20, SHARE_NUMA = 0x40,
        SHARE_NODE = 0x4000,
    }

    /// Kinds of storage medium.
    #[dss(id = 66, name = "stor_medium", dialect = pmix)]
    pub struct StorageMedium(u64);
    flags {
        UNKNOWN = 0x01, TAPE = 0x02, HDD = 0x04, SSD = 0x08, NVME = 0x10, PMEM = 0x20, RAM = 0x40,
    }

    /// Flags for the places that a storage system can be reached from.
    #[dss(id = 67, name = "stor_access", dialect = pmix)]
    pub struct StorageAccessibility(u64);
    flags {
        NODE = 0x01, SESSION = 0x02, JOB = 0x04, RACK = 0x08, CLUSTER = 0x10, REMOTE = 0x20,
    }

    /// How long storage lasts.
    #[dss(id = 68, name = "stor_persist", dialect = pmix)]
    pub struct StoragePersistence(u64);
    flags {
        TEMPORARY = 0x01, NODE = 0x02, SESSION = 0x04, JOB = 0x08, SCRATCH = 0x10, PROJECT = 0x20,
        ARCHIVE = 0x40,
    }

    /// Whether storage is read or written.
    #[dss(id = 69, name = "stor_access_type", dialect = pmix)]
    pub struct StorageAccessType(u16);
    flags {
        RD = 0x01, WR = 0x02, RDWR = 0x03,
    }

    /// What to do with a block of resources, from libpmix 6 on.
    #[dss(id = 71, name = "resblock_directive", dialect = pmix)]
    pub struct ResourceBlockDirective(u8);
    values {
        DEFINE = 1, EXTEND = 2, REMOVE = 3, DELETE = 4, EXTERNAL = 128,
    }

    /// Whether a [`Coord`](super::Coord) is logical or physical. C calls this its view.
    pub struct CoordKind(u8);
    values {
        UNDEF = 0, LOGICAL = 1, PHYSICAL = 2,
    }
}
