//! Messages that carry PMIx's data, which is opaque here.

use opal_dss::opal::{ProcessName, Signature, Status};
use opal_dss::{Int, Pack, Tail, Unpack};

/// A subtree's contribution to a barrier or an allgather, which a daemon sends to its parent.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Allgather {
    /// The processes that take part.
    pub signature: Signature,
    /// The PMIx data of the subtree's processes, one after another. It is empty in a barrier.
    pub data: Tail,
}

/// The result of a barrier or an allgather, which mpirun broadcasts in an [`Xcast`](super::Xcast).
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Release {
    /// The processes that took part.
    pub signature: Signature,
    /// Whether it succeeded.
    #[dss(bits = Int)]
    pub status: Status,
    /// The PMIx data of all the processes.
    pub data: Tail,
}

/// A request to a daemon for the PMIx data that one of its processes has published. Open MPI calls
/// that data the modex.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct ModexRequest {
    /// The process.
    pub target: ProcessName,
    /// A number that the reply repeats.
    pub request: Int,
}

/// The answer to a [`ModexRequest`].
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct ModexReply {
    /// Whether the data was found.
    #[dss(bits = Int)]
    pub status: Status,
    /// The process.
    pub target: ProcessName,
    /// The request's number.
    pub request: Int,
    /// The data.
    pub data: Tail,
}
