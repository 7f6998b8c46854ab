//! The records that have the same fields in both dialects.

use opal_dss_derive::{Pack, Unpack};

use super::system::Byte;
use super::text::Text;
use crate::traits::view::own_views;

/// C's `struct timeval`. It is sent as it is, without normalising.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 18, framing = bare)]
pub struct Timeval {
    /// Seconds.
    pub tv_sec: i64,
    /// Microseconds.
    pub tv_usec: i64,
}

own_views!(Timeval);

/// A change to an environment variable, which an attribute or an info can carry. Open MPI 3.1 does
/// not have this type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id(opal = 39, pmix = 46), framing = bare, view(pack))]
pub struct Envar {
    /// The variable's name.
    pub envar: Text,
    /// The value to set, prepend or append.
    pub value: Text,
    /// The character between the value and what the variable holds already.
    #[dss(bits = Byte)]
    pub separator: u8,
}

/// Declares a device's counters. The DSS has them only inside a node's statistics, with no id, so
/// each dialect wraps this declaration in its own attributes.
macro_rules! device_statistics {
    (disk: $(#[$disk:meta])+, net: $(#[$net:meta])+) => {
        /// The counters of one disk.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $(#[$disk])+
        pub struct DiskStats {
            /// The disk's name.
            pub disk: Text,
            /// Reads that have finished.
            pub num_reads_completed: u64,
            /// Reads that were merged with a neighbour.
            pub num_reads_merged: u64,
            /// Sectors read.
            pub num_sectors_read: u64,
            /// Time spent reading.
            pub milliseconds_reading: u64,
            /// Writes that have finished.
            pub num_writes_completed: u64,
            /// Writes that were merged with a neighbour.
            pub num_writes_merged: u64,
            /// Sectors written.
            pub num_sectors_written: u64,
            /// Time spent writing.
            pub milliseconds_writing: u64,
            /// Requests under way.
            pub num_ios_in_progress: u64,
            /// Time with any request under way.
            pub milliseconds_io: u64,
            /// Time with any request under way, weighted by the number of requests.
            pub weighted_milliseconds_io: u64,
        }

        /// The counters of one network interface.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $(#[$net])+
        pub struct NetStats {
            /// The interface's name.
            pub net_interface: Text,
            /// Bytes received.
            pub num_bytes_recvd: u64,
            /// Packets received.
            pub num_packets_recvd: u64,
            /// Errors in receiving.
            pub num_recv_errs: u64,
            /// Bytes sent.
            pub num_bytes_sent: u64,
            /// Packets sent.
            pub num_packets_sent: u64,
            /// Errors in sending.
            pub num_send_errs: u64,
        }
    };
}
pub(crate) use device_statistics;
