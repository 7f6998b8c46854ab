//! Names the jobs, servers and ranks of a session.

use opal_dss::pmix::{Nspace, Rank};
use opal_dss::{Pack, Unpack};

use crate::job::NodeId;

/// Stands for a job's name. It is the name's FNV-1a hash, so every server arrives at the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub(super) struct JobId(u64);

impl JobId {
    pub(super) fn of(name: &Nspace) -> Self {
        let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(name.0.as_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix))
    }

    pub(super) fn server(self, node: NodeId) -> ServerId {
        ServerId { job: self, node }
    }

    pub(super) fn rank(self, rank: Rank) -> ProcId {
        ProcId { job: self, rank }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ServerId {
    pub job: JobId,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct ProcId {
    pub job: JobId,
    pub rank: Rank,
}
