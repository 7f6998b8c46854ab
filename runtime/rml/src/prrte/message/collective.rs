//! Messages that carry PMIx's data, which is opaque here.

use opal_dss::pmix::{Info, Proc, Status};
use opal_dss::{Byte, Bytes, Int, Pack, Size, Tail, Unpack};

/// A subtree's contribution to a collective operation, such as a PMIx fence or the construction of
/// a group. A daemon sends it to its parent. From PRRTE 4 on, it is always a fence.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Allgather {
    /// The processes that take part. A wildcard rank stands for a whole job.
    #[dss(count = Size)]
    pub signature: Vec<Proc>,
    /// The options of the operation.
    #[dss(nested = Bytes, count = Size)]
    pub directives: Vec<Info>,
    /// The PMIx data of the subtree's processes, one after another. It is empty in a barrier.
    pub data: Tail,
}

/// The result of a collective operation, which mpirun broadcasts in an [`Xcast`](super::Xcast).
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Release {
    /// The processes that took part.
    #[dss(count = Size)]
    pub signature: Vec<Proc>,
    /// Whether it succeeded.
    #[dss(bits = i32)]
    pub status: Status,
    /// The results of the operation, such as a new group's `pmix.grp.ctxid`. From PRRTE 4 on,
    /// there are none.
    #[dss(nested = Bytes, count = rest)]
    pub results: Vec<Info>,
    /// The PMIx data of all the processes.
    pub data: Tail,
}

/// The wire layout of an [`Allgather`] from PRRTE 4 on.
#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Fence {
    #[dss(count = Size)]
    signature: Vec<Proc>,
    #[dss(count = Size)]
    directives: Vec<Info>,
    data: Tail,
}

impl From<Fence> for Allgather {
    fn from(fence: Fence) -> Self {
        Self {
            signature: fence.signature,
            directives: fence.directives,
            data: fence.data,
        }
    }
}

impl From<Allgather> for Fence {
    fn from(part: Allgather) -> Self {
        Self {
            signature: part.signature,
            directives: part.directives,
            data: part.data,
        }
    }
}

/// The wire layout of a [`Release`] from PRRTE 4 on.
#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct FenceRelease {
    #[dss(count = Size)]
    signature: Vec<Proc>,
    #[dss(bits = i32)]
    status: Status,
    data: Tail,
}

impl From<FenceRelease> for Release {
    fn from(end: FenceRelease) -> Self {
        Self {
            signature: end.signature,
            status: end.status,
            results: Vec::new(),
            data: end.data,
        }
    }
}

impl From<Release> for FenceRelease {
    fn from(end: Release) -> Self {
        Self {
            signature: end.signature,
            status: end.status,
            data: end.data,
        }
    }
}

/// An [`Allgather`] of PRRTE 3.0.0.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct LegacyAllgather {
    /// The processes that take part.
    #[dss(count = Size)]
    pub signature: Vec<Proc>,
    /// 1 to ask for a context id, or else 0.
    pub mode: i32,
    /// Whether it has succeeded so far.
    pub status: Status,
    /// The PMIx data of the subtree's processes.
    pub data: Tail,
}

/// A [`Release`] of PRRTE 3.0.0.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct LegacyRelease {
    /// The processes that took part.
    #[dss(count = Size)]
    pub signature: Vec<Proc>,
    /// Whether it succeeded.
    #[dss(bits = i32)]
    pub status: Status,
    /// The [`mode`](LegacyAllgather::mode) of the allgather.
    pub mode: i32,
    /// The group's number, if the mode is 1.
    #[dss(when = *mode == 1)]
    pub context_id: Option<u32>,
    /// The PMIx data of all the processes.
    pub data: Tail,
}

/// A request to a daemon for the PMIx data that one of its processes has published. PRRTE calls
/// that data the modex.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct ModexRequest {
    /// The process.
    pub target: Proc,
    /// A number that the reply repeats.
    pub request: Int,
    /// Options. `pmix.req.key` names the key that is wanted.
    #[dss(count = Size)]
    pub directives: Vec<Info>,
}

/// The answer to a [`ModexRequest`].
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct ModexReply {
    /// Whether the data was found.
    pub status: Status,
    /// The process.
    pub target: Proc,
    /// The request's number.
    pub request: Int,
    /// The data, if it was found.
    #[dss(when = *status == Status::SUCCESS, count = Size, bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}
