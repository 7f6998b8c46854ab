//! Sets of ranks: the members of a fence or a group, or the audience of an event.

use std::collections::BTreeSet;

use opal_dss::pmix::{Proc, Rank, Status};
use opal_dss::{Pack, Unpack};

use super::Core;
use crate::job::NodeId;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Members {
    All,
    /// Never holds every rank of the job, so that equal sets compare equal.
    Listed(BTreeSet<Rank>),
}

impl Members {
    pub(super) fn contains(&self, rank: Rank) -> bool {
        match self {
            Self::All => true,
            Self::Listed(ranks) => ranks.contains(&rank),
        }
    }

    /// What it costs to keep the set, which a short request can name by a group.
    pub(super) fn cost(&self) -> usize {
        match self {
            Self::All => 0,
            Self::Listed(ranks) => ranks.len() * size_of::<Rank>(),
        }
    }
}

impl Core {
    /// Resolves a caller's list of processes to ranks. An empty list means the whole job.
    pub(super) fn members(&self, caller: Rank, procs: &[Proc]) -> Result<Members, Status> {
        let (mut ranks, mut is_all) = (BTreeSet::new(), procs.is_empty());
        for Proc { nspace, rank } in BTreeSet::from_iter(procs) {
            let whole = match self.group(&nspace.0, caller) {
                _ if nspace == self.job.name() => &Members::All,
                Some(members) => members,
                None => return Err(Status::ERR_NOT_SUPPORTED),
            };
            match (whole, *rank) {
                (Members::All, Rank::WILDCARD) => is_all = true,
                (Members::Listed(listed), Rank::WILDCARD) => ranks.extend(listed),
                (Members::All, Rank::LOCAL_PEERS | Rank::LOCAL_NODE) => {
                    ranks.extend(self.ranks.keys())
                }
                (Members::All, rank) if rank.0 < self.job.size() => _ = ranks.insert(rank),
                _ => return Err(Status::ERR_BAD_PARAM),
            }
        }
        match is_all || ranks.len() == self.job.size() as usize {
            true => Ok(Members::All),
            false => Ok(Members::Listed(ranks)),
        }
    }

    pub(super) fn nodes_of(&self, members: &Members) -> BTreeSet<NodeId> {
        match members {
            Members::All => {
                let nodes = (0..).map(NodeId).zip(self.job.nodes());
                nodes
                    .filter_map(|(id, node)| node.ranks.first().and(Some(id)))
                    .collect()
            }
            Members::Listed(ranks) => ranks
                .iter()
                .filter_map(|&rank| self.job.node_of(rank))
                .collect(),
        }
    }

    pub(super) fn first_gone(&self, members: &Members) -> Option<Rank> {
        match members {
            Members::All => self.gone.first().copied(),
            Members::Listed(ranks) => ranks.intersection(&self.gone).next().copied(),
        }
    }
}
