//! The jobs that the launcher has joined, as far as this server has heard of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use opal_dss::Text;
use opal_dss::pmix::{Nspace, Proc, Rank};

use super::address::{JobId, ProcId};
use crate::job::Job;

#[derive(Debug, Default)]
pub(super) struct Session {
    /// The server's own job, and the others that have not ended.
    jobs: BTreeMap<JobId, Known>,
    /// These outlast their jobs, for the parcels and the errors that come late.
    names: HashMap<JobId, Nspace>,
    ended: HashSet<JobId>,
}

#[derive(Debug)]
struct Known {
    job: Arc<Job>,
    /// The ranks that have exited or were lost. Only the coordinator hears of every server's.
    gone: BTreeSet<Rank>,
}

impl Session {
    /// Returns whether the job is new.
    pub(super) fn add(&mut self, job: Arc<Job>) -> bool {
        let id = self.learn(job.name());
        let is_new = !self.has_ended(id) && !self.jobs.contains_key(&id);
        if is_new {
            let gone = BTreeSet::new();
            self.jobs.insert(id, Known { job, gone });
        }
        is_new
    }

    pub(super) fn learn(&mut self, name: &Nspace) -> JobId {
        let id = JobId::of(name);
        self.names.entry(id).or_insert_with(|| name.clone());
        id
    }

    pub(super) fn end(&mut self, job: JobId) {
        self.jobs.remove(&job);
        self.ended.insert(job);
    }

    pub(super) fn has_ended(&self, job: JobId) -> bool {
        self.ended.contains(&job)
    }

    pub(super) fn find(&self, name: &Text) -> Option<JobId> {
        let id = JobId::of(&Nspace(name.clone()));
        (self.job(id)?.name().0 == *name).then_some(id)
    }

    pub(super) fn job(&self, id: JobId) -> Option<&Arc<Job>> {
        Some(&self.jobs.get(&id)?.job)
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = (JobId, &Arc<Job>)> {
        self.jobs.iter().map(|(&id, known)| (id, &known.job))
    }

    pub(super) fn name(&self, job: JobId) -> Nspace {
        self.names.get(&job).cloned().unwrap_or_default()
    }

    pub(super) fn proc(&self, ProcId { job, rank }: ProcId) -> Proc {
        Proc::new(self.name(job), rank)
    }

    /// Returns the name of the host that a rank runs on.
    pub(super) fn host_of(&self, ProcId { job, rank }: ProcId) -> Option<&str> {
        let job = self.job(job)?;
        job.host_name(job.node_of(rank)?)
    }

    pub(super) fn gone(&self, job: JobId) -> Option<&BTreeSet<Rank>> {
        Some(&self.jobs.get(&job)?.gone)
    }

    /// Returns whether that is news.
    pub(super) fn mark_gone(&mut self, ProcId { job, rank }: ProcId) -> bool {
        (self.jobs.get_mut(&job)).is_some_and(|known| known.gone.insert(rank))
    }

    pub(super) fn is_all_gone(&self, job: JobId) -> bool {
        (self.jobs.get(&job)).is_none_or(|known| known.gone.len() >= known.job.size() as usize)
    }
}
