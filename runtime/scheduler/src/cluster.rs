//! The tables of machines, jobs and shares, kept in step with each other.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::sync::Arc;

use crate::config::{Config, Policy};
use crate::error::{Error, require_name};
use crate::job::{Job, JobSpec, Kind, Share, Status};
use crate::machine::{Machine, MachineIndex, Node};
use crate::units::{JobId, ShareId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Cluster {
    pub(crate) machines: Vec<Machine>,
    pub(crate) jobs: BTreeMap<JobId, Arc<Job>>,
    indices: HashMap<String, MachineIndex>,
    owners: HashMap<ShareId, JobId>,
}

impl Cluster {
    pub(crate) fn index(&self, name: &str) -> Option<MachineIndex> {
        self.indices.get(name).copied()
    }

    pub(crate) fn share(&self, id: ShareId) -> Option<&Share> {
        self.jobs.get(self.owners.get(&id)?)?.shares.get(&id)
    }

    pub(crate) fn job_mut(&mut self, id: JobId) -> Option<&mut Job> {
        self.jobs.get_mut(&id).map(Arc::make_mut)
    }

    /// The machines that a job may use, or `None` if it may use any.
    pub(crate) fn eligible(&self, spec: &JobSpec) -> Option<Vec<MachineIndex>> {
        Some(
            spec.machines
                .as_ref()?
                .iter()
                .filter_map(|name| self.index(name))
                .collect(),
        )
    }

    /// Adds a machine, or resizes one that is idle.
    pub(crate) fn register(&mut self, node: Arc<Node>, config: &Config) -> MachineIndex {
        let order = config.machine_order(node.memory_kb);
        let index = *self
            .indices
            .entry(node.name.clone())
            .or_insert(self.machines.len());
        match self.machines.get_mut(index) {
            None => self.machines.push(Machine::new(node, order)),
            Some(idle) if idle.shares.is_empty() => (idle.node, idle.order) = (node, order),
            Some(_) => {}
        }
        index
    }

    /// Records a share of a known job on a known machine.
    pub(crate) fn attach(&mut self, id: ShareId, share: Share) {
        let machine = &mut self.machines[share.host];
        let job = Arc::make_mut(
            self.jobs
                .get_mut(&share.job)
                .expect("a share's job is known"),
        );
        machine.used += share.order;
        machine.committed_kb += footprint_kb(&share, &job.spec);
        machine.shares.insert(id);
        self.owners.insert(id, share.job);
        job.shares.insert(id, share);
    }

    /// Frees a share, if the job holds it. A single-process job is then complete, unless evicted.
    pub(crate) fn detach(&mut self, job: JobId, id: ShareId) -> Option<Share> {
        let job = Arc::make_mut(self.jobs.get_mut(&job)?);
        let share = job.shares.remove(&id)?;
        if job.spec.kind != Kind::Job && !share.evicted {
            job.status = Status::Completed;
        }
        let machine = &mut self.machines[share.host];
        machine.used -= share.order;
        machine.committed_kb -= footprint_kb(&share, &job.spec);
        machine.shares.remove(&id);
        self.owners.remove(&id);
        Some(share)
    }

    pub(crate) fn remove_job(&mut self, id: JobId) {
        let shares = self
            .jobs
            .get(&id)
            .into_iter()
            .flat_map(|job| job.shares.keys());
        for share in shares.copied().collect::<Vec<_>>() {
            self.detach(id, share);
        }
        self.jobs.remove(&id);
    }

    /// Removes and returns all jobs, and computes each machine's order under a new configuration.
    pub(crate) fn reset(&mut self, config: &Config) -> Vec<Arc<Job>> {
        for machine in &mut self.machines {
            machine.order = config.machine_order(machine.node.memory_kb);
            (machine.used, machine.committed_kb, machine.shares) = Default::default();
        }
        self.owners.clear();
        mem::take(&mut self.jobs).into_values().collect()
    }

    /// Adds a job with the shares that it holds already. After an error, discard the cluster.
    pub(crate) fn recover(&mut self, mut job: Job, config: &Config) -> Result<(), Error> {
        let id = job.spec.id;
        job.spec.check()?;
        job.state
            .iter()
            .try_for_each(|state| require_name(state, "a job's state"))?;
        if self.jobs.contains_key(&id) {
            return Err(Error::DuplicateJob(id));
        }
        job.admit(config);
        let (order, blacklisted) = (job.order, matches!(job.status, Status::Refused(_)));
        let fixed = job
            .class(config)
            .is_some_and(|class| class.policy != Policy::FairShare);
        let shares = mem::take(&mut job.shares);
        self.jobs.insert(id, job.into());

        for (share_id, mut share) in shares.into_iter().filter(|(_, share)| !share.purged) {
            share.node.check()?;
            if self.owners.contains_key(&share_id) {
                return Err(Error::DuplicateShare(share_id));
            }
            // A heartbeat gives free memory, which leaves out what the recovered processes use.
            // So it replaces the saved size only if it is larger.
            let heard = self
                .index(&share.node.name)
                .map(|host| &self.machines[host].node);
            let node = heard.filter(|heard| heard.memory_kb > share.node.memory_kb);
            let host = self.register(Arc::clone(node.unwrap_or(&share.node)), config);
            let machine = &self.machines[host];
            if fixed && share.is_evictable() {
                share.policy = Policy::FixedShare;
            }
            share.order = if share.policy == Policy::Reserve {
                machine.order
            } else {
                order
            };
            (share.host, share.node) = (host, Arc::clone(&machine.node));
            (share.job, share.blacklisted) = (id, blacklisted);

            self.attach(share_id, share);
            let machine = &self.machines[host];
            if machine.committed_kb > machine.node.memory_kb {
                return Err(Error::Overcommitted(machine.node.name.clone()));
            }
        }
        Ok(())
    }
}

fn footprint_kb(share: &Share, spec: &JobSpec) -> u64 {
    match share.policy {
        Policy::Reserve => share.node.memory_kb.max(spec.memory_kb()),
        Policy::FairShare | Policy::FixedShare => spec.memory_kb(),
    }
}
