//! Flags and placement policies, numbered as in Open MPI 4.1.

use crate::macros::named::named;

named! {
    /// The flags of a job.
    pub struct JobFlags(u16);
    flags {
        UPDATED = 0x0001, RESTARTED = 0x0004, ABORTED = 0x0008, DEBUGGER_DAEMON = 0x0010,
        FORWARD_OUTPUT = 0x0020, DO_NOT_MONITOR = 0x0040, FORWARD_COMM = 0x0080,
        RECOVERABLE = 0x0100, RESTART = 0x0200, PROCS_MIGRATING = 0x0400, OVERSUBSCRIBED = 0x0800,
    }

    /// The flags of a node. Only `OVERSUBSCRIBED` is sent with it.
    pub struct NodeFlags(u8);
    flags {
        DAEMON_LAUNCHED = 0x01, LOC_VERIFIED = 0x02, OVERSUBSCRIBED = 0x04, MAPPED = 0x08,
        SLOTS_GIVEN = 0x10, NON_USABLE = 0x20,
    }

    /// The flags of a process. No built-in type sends them.
    pub struct ProcFlags(u16);
    flags {
        ALIVE = 0x0001, ABORT = 0x0002, UPDATED = 0x0004, LOCAL = 0x0008, REPORTED = 0x0010,
        REG = 0x0020, HAS_DEREG = 0x0040, AS_MPI = 0x0080, IOF_COMPLETE = 0x0100, WAITPID = 0x0200,
        RECORDED = 0x0400, DATA_IN_SM = 0x0800, DATA_RECVD = 0x1000, SM_ACCESS = 0x2000,
        TOOL = 0x4000,
    }

    /// The flags of an app context. No built-in type sends them.
    pub struct AppFlags(u8);
    flags {
        USED_ON_NODE = 0x01,
    }

    /// How processes are placed on nodes (mpirun's `--map-by`): a policy in the low byte, and flags
    /// above it.
    pub struct MappingPolicy(u16);
    values {
        BY_NODE = 1, BY_BOARD = 2, BY_NUMA = 3, BY_SOCKET = 4, BY_L3CACHE = 5, BY_L2CACHE = 6,
        BY_L1CACHE = 7, BY_CORE = 8, BY_HWTHREAD = 9, BY_SLOT = 10, BY_DIST = 11, RR = 0x000f,
        SEQ = 20, STAGED = 21, BY_USER = 22, PPR = 23,
    }
    flags {
        NO_USE_LOCAL = 0x0100, NO_OVERSUBSCRIBE = 0x0200, SUBSCRIBE_GIVEN = 0x0400, SPAN = 0x0800,
        CONFLICTED = 0x1000, LOCAL_GIVEN = 0x2000, GIVEN = 0x4000, DEBUGGER = 0x8000,
    }

    /// How ranks are assigned to processes (`--rank-by`): a policy in the low byte, and flags above
    /// it.
    pub struct RankingPolicy(u16);
    values {
        BY_NODE = 1, BY_BOARD = 2, BY_NUMA = 3, BY_SOCKET = 4, BY_L3CACHE = 5, BY_L2CACHE = 6,
        BY_L1CACHE = 7, BY_CORE = 8, BY_HWTHREAD = 9, BY_SLOT = 10,
    }
    flags {
        SPAN = 0x1000, FILL = 0x2000, GIVEN = 0x4000,
    }

    /// What hardware processes are bound to (`--bind-to`): a policy in the low byte, and flags
    /// above it.
    pub struct BindingPolicy(u16);
    values {
        TO_NONE = 1, TO_BOARD = 2, TO_NUMA = 3, TO_SOCKET = 4, TO_L3CACHE = 5, TO_L2CACHE = 6,
        TO_L1CACHE = 7, TO_CORE = 8, TO_HWTHREAD = 9, TO_CPUSET = 10,
    }
    flags {
        IF_SUPPORTED = 0x1000, ALLOW_OVERLOAD = 0x2000, GIVEN = 0x4000, ORDERED = 0x8000,
    }
}

macro_rules! policies {
    ($($name:ident),*) => {$(
        impl $name {
            /// Returns the policy alone, without the flags.
            #[must_use]
            pub const fn policy(self) -> Self {
                Self(self.0 & 0xff)
            }
        }
    )*};
}
policies!(MappingPolicy, RankingPolicy, BindingPolicy);
