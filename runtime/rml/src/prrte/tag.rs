use std::fmt;

use opal_dss::{Pack, Unpack};

/// The number in a frame's header that says which kind of message it carries. Most numbers mean
/// what they do in Open MPI 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
#[dss(dialect = pmix)]
pub struct Tag(pub u32);

macro_rules! tags {
    ($($name:ident = $number:literal,)*) => {
        impl Tag {
            $(
                #[doc = concat!("The number ", $number, ".")]
                pub const $name: Self = Self($number);
            )*
        }

        /// Prints the name that PRRTE gives it, or else its number.
        impl fmt::Display for Tag {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self {
                    $(Self::$name => f.pad(stringify!($name)),)*
                    Self(number) => number.fmt(f),
                }
            }
        }
    };
}

tags! {
    INVALID = 0, DAEMON = 1, IOF_HNP = 2, IOF_PROXY = 3, PLM = 5, LAUNCH_RESP = 6, WIREUP = 8,
    PRTED_CALLBACK = 10, REPORT_REMOTE_LAUNCH = 12, XCAST = 15, FILEM_BASE = 21,
    FILEM_BASE_RESP = 22, TCONN_RESP = 24, DATA_SERVER = 27, DATA_CLIENT = 28, COLL_RELEASE = 31,
    ALLGATHER_DIRECT = 33, DIRECT_MODEX = 50, DIRECT_MODEX_RESP = 51, NOTIFICATION = 59,
    STACK_TRACE = 60, TOPOLOGY_REPORT = 62, WARMUP_CONNECTION = 63, NODE_REGEX_REPORT = 64,
    LOGGING = 65, LOGGING_RESP = 66, SCHED = 72, SCHED_RESP = 73, GROUP = 74, GROUP_RELEASE = 75,
    MONITOR_REQUEST = 76, MONITOR_RESP = 77,
}
