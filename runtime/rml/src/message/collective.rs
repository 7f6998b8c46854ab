//! Messages that carry PMIx's data, which is opaque here.

use opal_dss::opal::{ProcessName, Signature, Status};
use opal_dss::{Int, Pack, Tail, Unpack};

/// A subtree's part of a barrier or an allgather, on its way up.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Allgather {
    /// The processes that take part.
    pub signature: Signature,
    /// Their data, one after another; none in a barrier.
    pub data: Tail,
}

/// The end of a barrier or an allgather. It comes in an xcast.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Release {
    /// The processes that took part.
    pub signature: Signature,
    /// Whether it succeeded.
    #[dss(bits = Int)]
    pub status: Status,
    /// The data of all of them.
    pub data: Tail,
}

/// Asks a daemon for what one of its processes has published.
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
