//! Sets of ranks: the members of a fence or a group, or the audience of an event.

use std::collections::{BTreeMap, BTreeSet};

use opal_dss::pmix::{Proc, Rank, Status};
use opal_dss::{Pack, Unpack};

use super::Core;
use super::address::{JobId, ProcId, ServerId};

/// Holds only the jobs that have a member.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Members(BTreeMap<JobId, Ranks>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
enum Ranks {
    All,
    /// Never holds every rank of the job, so that equal sets compare equal.
    Listed(BTreeSet<Rank>),
}

impl Members {
    pub(super) fn all_of(jobs: impl IntoIterator<Item = JobId>) -> Self {
        Self(jobs.into_iter().map(|job| (job, Ranks::All)).collect())
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = JobId> {
        self.0.keys().copied()
    }

    /// With `Rank::WILDCARD`, tells whether the whole job is among them.
    pub(super) fn contains(&self, ProcId { job, rank }: ProcId) -> bool {
        self.0.get(&job).is_some_and(|ranks| match ranks {
            Ranks::All => true,
            Ranks::Listed(ranks) => ranks.contains(&rank),
        })
    }

    pub(super) fn first_of(&self, job: JobId) -> Option<ProcId> {
        match self.0.get(&job)? {
            Ranks::All => Some(job.rank(Rank(0))),
            Ranks::Listed(ranks) => Some(job.rank(*ranks.first()?)),
        }
    }

    /// What it costs to keep the set, which a short request can name by a group.
    pub(super) fn cost(&self) -> usize {
        let cost = |ranks: &Ranks| match ranks {
            Ranks::All => 0,
            Ranks::Listed(ranks) => ranks.len() * size_of::<Rank>(),
        };
        self.0.values().map(cost).sum()
    }

    fn add(&mut self, job: JobId, new: Ranks) {
        match (self.0.get_mut(&job), new) {
            (Some(Ranks::All), _) => {}
            (Some(Ranks::Listed(ranks)), Ranks::Listed(new)) => ranks.extend(new),
            (_, new) => _ = self.0.insert(job, new),
        }
    }
}

impl Core {
    /// Resolves a caller's list of processes to ranks. An empty list means the caller's whole job.
    pub(super) fn members(&self, caller: Rank, procs: &[Proc]) -> Result<Members, Status> {
        let mut members = Members::all_of(procs.is_empty().then_some(self.server.job));
        for Proc { nspace, rank } in BTreeSet::from_iter(procs) {
            if let Some(job) = self.session.find(&nspace.0) {
                members.add(job, self.ranks_named(job.rank(*rank))?);
                continue;
            }
            let group = self.group(&nspace.0, caller);
            let Members(group) = group.ok_or(Status::ERR_NOT_SUPPORTED)?.clone();
            if *rank != Rank::WILDCARD {
                return Err(Status::ERR_BAD_PARAM);
            }
            group
                .into_iter()
                .for_each(|(job, ranks)| members.add(job, ranks));
        }
        members.0.retain(|&job, ranks| {
            let size = self.session.job(job).map(|job| job.size() as usize);
            match ranks {
                Ranks::Listed(listed) if listed.is_empty() => return false,
                Ranks::Listed(listed) if Some(listed.len()) == size => *ranks = Ranks::All,
                _ => {}
            }
            true
        });
        Ok(members)
    }

    fn ranks_named(&self, ProcId { job, rank }: ProcId) -> Result<Ranks, Status> {
        let job = self.session.job(job).ok_or(Status::ERR_NOT_FOUND)?;
        match rank {
            Rank::WILDCARD => Ok(Ranks::All),
            Rank::LOCAL_PEERS | Rank::LOCAL_NODE => {
                let here = self.node_here(job).map(|node| &node.ranks);
                Ok(Ranks::Listed(here.into_iter().flatten().copied().collect()))
            }
            _ if rank.0 < job.size() => Ok(Ranks::Listed([rank].into())),
            _ => Err(Status::ERR_BAD_PARAM),
        }
    }

    /// How many of the members are this server's ranks.
    pub(super) fn count_own(&self, Members(members): &Members) -> usize {
        match members.get(&self.server.job) {
            None => 0,
            Some(Ranks::All) => self.ranks.len(),
            Some(Ranks::Listed(ranks)) => {
                let own = ranks.iter().filter(|rank| self.ranks.contains_key(rank));
                own.count()
            }
        }
    }

    pub(super) fn servers_of(&self, Members(members): &Members) -> BTreeSet<ServerId> {
        let mut servers = BTreeSet::new();
        for (&id, ranks) in members {
            match (self.session.job(id), ranks) {
                (None, _) => {}
                (Some(job), Ranks::All) => {
                    let used = job
                        .numbered_nodes()
                        .filter(|(_, node)| !node.ranks.is_empty());
                    servers.extend(used.map(|(node, _)| id.server(node)));
                }
                (Some(job), Ranks::Listed(ranks)) => {
                    let nodes = ranks.iter().filter_map(|&rank| job.node_of(rank));
                    servers.extend(nodes.map(|node| id.server(node)));
                }
            }
        }
        servers
    }

    pub(super) fn first_gone(&self, members: &Members) -> Option<ProcId> {
        members.0.iter().find_map(|(&job, ranks)| {
            let rank = match (self.session.gone(job), ranks) {
                (Some(gone), Ranks::All) => gone.first(),
                (Some(gone), Ranks::Listed(ranks)) => ranks.intersection(gone).next(),
                // The whole job has ended.
                (None, _) => return members.first_of(job),
            };
            Some(job.rank(*rank?))
        })
    }
}
