//! The scheduler's operations.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use crate::cluster::Cluster;
use crate::config::Config;
use crate::epoch::{Epoch, Update};
use crate::error::{Error, require_name};
use crate::job::{Job, JobSpec, Progress, Share};
use crate::machine::{Machine, Node};
use crate::report::{Load, Occupancy};
use crate::units::{JobId, ShareId};

/// A live node's heartbeat can just miss one watchdog period, but not two.
const PERIODS_TO_HEAR_ALL: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Listening { periods: u32 },
    Started,
    Stopped,
}

/// The changes that have been reported since the last epoch.
#[derive(Debug, Default)]
struct Inbox {
    exited: BTreeSet<(JobId, ShareId)>,
    ended: BTreeSet<JobId>,
    submitted: BTreeMap<JobId, Job>,
}

/// The resource manager. It does no I/O: the same calls always give the same results.
#[derive(Debug)]
pub struct Scheduler {
    config: Option<Config>,
    phase: Phase,
    must_recover: bool,
    cluster: Cluster,
    inbox: Inbox,
    last_share: ShareId,
}

/// Life cycle.
impl Scheduler {
    /// A scheduler with no configuration yet. Its share ids count up from `instance`, so give each
    /// run a random one.
    pub fn new(instance: u128) -> Self {
        Self {
            config: None,
            phase: Phase::Listening { periods: 0 },
            must_recover: false,
            cluster: Cluster::default(),
            inbox: Inbox::default(),
            last_share: ShareId {
                number: 0,
                uuid: instance,
            },
        }
    }

    /// Takes its first configuration. To change it, use [`reconfigure`](Self::reconfigure).
    pub fn init(&mut self, config: Config) -> Result<(), Error> {
        if self.is_initialized() {
            return Err(Error::Invalid(
                "the scheduler is initialized already".to_owned(),
            ));
        }
        self.config = Some(config);
        Ok(())
    }

    /// Whether it has a configuration.
    pub fn is_initialized(&self) -> bool {
        self.config.is_some()
    }

    /// The configuration: classes, defaults and share orders.
    pub fn config(&self) -> Result<&Config, Error> {
        self.config.as_ref().ok_or(Error::NotInitialized)
    }

    /// Allows scheduling, without waiting for two heartbeat periods or for recovery to do so.
    pub fn start(&mut self) {
        self.phase = Phase::Started;
    }

    /// Ends scheduling until the next [`start`](Self::start).
    pub fn stop(&mut self) {
        self.phase = Phase::Stopped;
    }

    /// Whether it is initialized, started and not waiting for recovery.
    pub fn ready(&self) -> bool {
        self.is_initialized() && self.phase == Phase::Started && !self.must_recover
    }

    /// Runs one epoch: applies deaths, exits, ended jobs and new jobs, and then allocates.
    pub fn schedule(&mut self) -> Result<Update, Error> {
        let config = self
            .config
            .as_ref()
            .filter(|_| self.ready())
            .ok_or(Error::NotReady)?;
        let Inbox {
            exited,
            ended,
            submitted,
        } = mem::take(&mut self.inbox);
        let mut epoch = Epoch::new(&mut self.cluster, config, &mut self.last_share);
        epoch.sweep();
        for (job, share) in exited {
            epoch.cluster.detach(job, share);
        }
        for job in ended {
            epoch.cluster.remove_job(job);
        }
        for (id, mut job) in submitted {
            job.admit(config);
            // If the job was recovered after it was submitted, keep that record: it has the shares.
            epoch.cluster.jobs.entry(id).or_insert(job.into());
        }
        Ok(epoch.allocate())
    }

    /// Changes the configuration and forgets all work, so that no epoch runs until recovery.
    /// Machines stay dead or out of service if they were, and queued signals stay queued.
    ///
    /// Returns the forgotten jobs, which can be passed to [`signal_recovery`](Self::signal_recovery).
    pub fn reconfigure(&mut self, config: Config) -> Vec<Arc<Job>> {
        self.must_recover = true;
        self.cluster.reset(self.config.insert(config))
    }

    /// Changes the configuration and recovers its own jobs under it, with no gap in service.
    pub fn reconfigure_in_place(&mut self, config: Config) -> Result<(), Error> {
        let waiting = (self.phase, self.must_recover);
        let jobs = self.reconfigure(config);
        self.signal_recovery(jobs)?;
        // If it was waiting for the jobs of an earlier run, it still is.
        (self.phase, self.must_recover) = waiting;
        Ok(())
    }

    /// Whether it is waiting for [`signal_recovery`](Self::signal_recovery).
    pub fn must_recover(&self) -> bool {
        self.must_recover
    }

    /// With `true`, no epoch runs until recovery. With `false`, epochs may run without it.
    pub fn set_recovery(&mut self, must_recover: bool) {
        self.must_recover = must_recover;
    }
}

/// Work.
impl Scheduler {
    /// Queues a job for the next epoch.
    pub fn signal_new_work(&mut self, spec: JobSpec) -> Result<(), Error> {
        spec.check()?;
        if self.job_mut(spec.id).is_ok() {
            return Err(Error::DuplicateJob(spec.id));
        }
        self.inbox.submitted.insert(spec.id, Job::new(spec));
        Ok(())
    }

    /// Puts jobs back on their machines under the same share ids, all of them or none, and allows
    /// scheduling. Give the whole list at once: the next epoch hands out whatever seems free.
    pub fn signal_recovery(
        &mut self,
        jobs: impl IntoIterator<Item = Arc<Job>>,
    ) -> Result<(), Error> {
        let config = self.config()?;
        let mut cluster = self.cluster.clone();
        let mut last_number = self.last_share.number;
        for job in jobs {
            last_number = job
                .shares
                .keys()
                .fold(last_number, |last, id| last.max(id.number));
            cluster.recover(Arc::unwrap_or_clone(job), config)?;
        }
        (self.cluster, self.last_share.number, self.must_recover) = (cluster, last_number, false);
        if self.phase != Phase::Stopped {
            self.start();
        }
        Ok(())
    }

    /// Queues the end of a job and of all its processes. An unknown id is ignored.
    pub fn signal_completion(&mut self, job: JobId) {
        self.inbox.submitted.remove(&job);
        self.inbox.ended.insert(job);
    }

    /// Queues the exit of one process, which frees its share. Unknown ids are ignored.
    #[doc(alias = "signalCompletion")]
    pub fn signal_exit(&mut self, job: JobId, share: ShareId) {
        self.inbox.exited.insert((job, share));
    }

    /// Notes that a process has initialized, which lifts its job's initialization cap.
    pub fn signal_initialized(
        &mut self,
        job: JobId,
        share: ShareId,
        took: Duration,
    ) -> Result<(), Error> {
        let record = self.job_mut(job)?;
        let process = record
            .shares
            .get_mut(&share)
            .ok_or(Error::UnknownShare(job, share))?;
        process.initialization = Some(took);
        record.initialized = true;
        Ok(())
    }

    /// Notes how much work a job has left, and what its processes have invested.
    #[doc(alias = "signalState")]
    pub fn signal_progress(&mut self, job: JobId, progress: Progress) -> Result<(), Error> {
        let job = self.job_mut(job)?;
        job.items_remaining = progress.items_remaining;
        job.time_per_item = progress.time_per_item;
        for (id, investment) in progress.investments {
            job.shares
                .entry(id)
                .and_modify(|share| share.investment = investment);
        }
        Ok(())
    }

    /// Stores a job's state, for information.
    pub fn signal_state(&mut self, job: JobId, state: &str) -> Result<(), Error> {
        require_name(state, "a job's state")?;
        self.job_mut(job)?.state = Some(state.to_owned());
        Ok(())
    }

    /// A job that is queued, or that is in the table and has not ended.
    fn job_mut(&mut self, id: JobId) -> Result<&mut Job, Error> {
        let current = self
            .cluster
            .job_mut(id)
            .filter(|_| !self.inbox.ended.contains(&id));
        current
            .or(self.inbox.submitted.get_mut(&id))
            .ok_or(Error::UnknownJob(id))
    }
}

/// Nodes. A machine that dies or is taken out of service loses its shares at the next epoch.
impl Scheduler {
    /// A heartbeat, which registers or revives its node. Ignored until initialization.
    pub fn node_arrives(&mut self, node: Node) -> Result<(), Error> {
        node.check()?;
        if let Some(config) = &self.config {
            let index = self.cluster.register(node.into(), config);
            let machine = &mut self.cluster.machines[index];
            (machine.missed_heartbeats, machine.responsive) = (0, true);
        }
        Ok(())
    }

    /// Call this once each heartbeat period. It counts a missed heartbeat against every node, and
    /// returns those that are late or have just died. The second call allows scheduling.
    #[doc(alias = "nodeHb")]
    pub fn watchdog(&mut self) -> Vec<&Machine> {
        let Some(config) = &self.config else {
            return Vec::new();
        };
        if let Phase::Listening { periods } = &mut self.phase {
            *periods += 1;
            if *periods == PERIODS_TO_HEAR_ALL {
                self.phase = Phase::Started;
            }
        }
        let mut late = Vec::new();
        for machine in &mut self.cluster.machines {
            machine.missed_heartbeats = machine.missed_heartbeats.saturating_add(1);
            if machine.responsive {
                machine.responsive = machine.missed_heartbeats < config.dead_after.get();
                if machine.missed_heartbeats >= PERIODS_TO_HEAR_ALL {
                    late.push(&*machine);
                }
            }
        }
        late
    }

    /// Sets a node's count of missed heartbeats, for a caller with a watchdog of its own. Zero
    /// revives the node, and the configured limit kills it.
    #[doc(alias = "nodeHb")]
    pub fn node_missed(&mut self, name: &str, missed: u32) -> Result<(), Error> {
        let dead_after = self.config()?.dead_after.get();
        self.mark(&[name], |machine| {
            machine.missed_heartbeats = missed;
            machine.responsive = missed == 0 || (machine.responsive && missed < dead_after);
        })
    }

    /// Declares nodes dead. All their shares except reservations are purged.
    pub fn node_death(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        self.mark(names, |machine| machine.responsive = false)
    }

    /// Takes nodes out of service, whatever their heartbeats say. Their fair-share work is purged.
    pub fn vary_off(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        self.mark(names, |machine| machine.online = false)
    }

    /// Undoes [`vary_off`](Self::vary_off).
    pub fn vary_on(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        self.mark(names, |machine| machine.online = true)
    }

    fn mark(&mut self, names: &[impl AsRef<str>], set: impl Fn(&mut Machine)) -> Result<(), Error> {
        let mut unknown = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            match self.cluster.index(name) {
                Some(index) => set(&mut self.cluster.machines[index]),
                None => unknown.push(name.to_owned()),
            }
        }
        if unknown.is_empty() {
            Ok(())
        } else {
            Err(Error::UnknownMachines(unknown))
        }
    }
}

/// Queries.
impl Scheduler {
    /// The job with this id. A newly submitted job is not found until the next epoch.
    #[doc(alias = "getJob")]
    pub fn job(&self, id: JobId) -> Option<&Job> {
        self.cluster.jobs.get(&id).map(Arc::as_ref)
    }

    /// The share with this id.
    #[doc(alias = "getShare")]
    pub fn share(&self, id: ShareId) -> Option<&Share> {
        self.cluster.share(id)
    }

    /// The machine with this name.
    #[doc(alias = "getMachine")]
    pub fn machine(&self, name: &str) -> Option<&Machine> {
        Some(&self.cluster.machines[self.cluster.index(name)?])
    }

    /// Every machine, in order of arrival.
    #[doc(alias = "queryMachines")]
    pub fn machines(&self) -> &[Machine] {
        &self.cluster.machines
    }

    /// Totals for the cluster and for each class.
    pub fn query_load(&self) -> Result<Load, Error> {
        self.require_ready()?;
        Ok(Load::of(&self.cluster, self.config()?))
    }

    /// Every machine with its shares.
    pub fn query_occupancy(&self) -> Result<Vec<Occupancy>, Error> {
        self.require_ready()?;
        Ok(self
            .machines()
            .iter()
            .map(|machine| Occupancy::of(machine, &self.cluster))
            .collect())
    }

    fn require_ready(&self) -> Result<(), Error> {
        if self.ready() {
            Ok(())
        } else {
            Err(Error::NotReady)
        }
    }
}
