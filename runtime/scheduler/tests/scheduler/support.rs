//! A scheduler for tests, with helpers that carry out its updates.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use scheduler::{
    Config, Job, JobSpec, Kind, Node, Progress, Scheduler, Seconds, Share, ShareId, Status, Update,
};

/// Lets a class's jobs have their full count at once.
pub(crate) const UNCAPPED: &str = "initialization_cap = 0, expand_by_doubling = false";

/// `settings`, then five uncapped classes. More classes may follow them in `classes`.
pub(crate) fn config_text(settings: &str, classes: &str) -> String {
    format!(
        r#"{settings}
        [classes]
        reserve = {{ policy = "reserve", priority = 1, {UNCAPPED} }}
        fixed = {{ policy = "fixed-share", priority = 5, {UNCAPPED} }}
        high = {{ weight = 200, {UNCAPPED} }}
        normal = {{ weight = 100, {UNCAPPED} }}
        scavenger = {{ priority = 20, {UNCAPPED} }}
        {classes}"#
    )
}

pub(crate) fn config(settings: &str, classes: &str) -> Config {
    config_text(settings, classes).parse().unwrap()
}

/// A job that can use a thousand processes. Lower ids are older.
pub(crate) fn job(id: u64, user: &str, class: &str, memory_gb: u32) -> JobSpec {
    JobSpec {
        class: class.to_owned(),
        memory_gb,
        items: 1000,
        submitted: Duration::from_secs(id),
        ..JobSpec::new(id, Kind::Job, user, &Default::default())
    }
}

pub(crate) fn at_most(processes: u32, spec: JobSpec) -> JobSpec {
    JobSpec {
        max_processes: Some(processes),
        ..spec
    }
}

pub(crate) fn service(id: u64, memory_gb: u32) -> JobSpec {
    JobSpec {
        kind: Kind::Service,
        ..job(id, "u", "fixed", memory_gb)
    }
}

pub(crate) fn reservation(id: u64, memory_gb: u32) -> JobSpec {
    JobSpec {
        kind: Kind::Reservation,
        ..job(id, "u", "reserve", memory_gb)
    }
}

pub(crate) fn added(update: &Update) -> Vec<&Share> {
    update
        .added
        .values()
        .flat_map(|shares| shares.values())
        .collect()
}

pub(crate) fn removed(update: &Update) -> Vec<&Share> {
    update
        .removed
        .values()
        .flat_map(|shares| shares.values())
        .collect()
}

pub(crate) struct Rig(Scheduler);

impl Rig {
    /// A started scheduler with machines `n0`, `n1` and so on, of these sizes.
    pub(crate) fn with(config: Config, machines_gb: &[u32]) -> Self {
        let mut scheduler = Scheduler::new(0);
        scheduler.init(config).unwrap();
        scheduler.start();
        for (number, &memory_gb) in machines_gb.iter().enumerate() {
            scheduler
                .node_arrives(Node::new(format!("n{number}"), memory_gb))
                .unwrap();
        }
        Self(scheduler)
    }

    pub(crate) fn new(machines_gb: &[u32]) -> Self {
        Self::with(config("", ""), machines_gb)
    }

    /// Submits the jobs and runs one epoch.
    pub(crate) fn run(&mut self, specs: impl IntoIterator<Item = JobSpec>) -> Update {
        specs
            .into_iter()
            .for_each(|spec| self.signal_new_work(spec).unwrap());
        self.schedule().unwrap()
    }

    /// Confirms the exits that an update asked for, and runs one epoch.
    pub(crate) fn obey(&mut self, update: &Update) -> Update {
        for (&job, shares) in &update.removed {
            shares
                .keys()
                .for_each(|&share| self.signal_exit(job, share));
        }
        self.run([])
    }

    pub(crate) fn record(&self, id: u64) -> &Job {
        self.job(id.into()).unwrap()
    }

    pub(crate) fn held<const N: usize>(&self, ids: [u64; N]) -> [u64; N] {
        ids.map(|id| self.record(id).held())
    }

    pub(crate) fn status(&self, id: u64) -> Status {
        self.record(id).status
    }

    pub(crate) fn shares(&self, id: u64) -> Vec<ShareId> {
        self.record(id).shares.keys().copied().collect()
    }

    pub(crate) fn hosts(&self, id: u64) -> Vec<&str> {
        self.record(id)
            .shares
            .values()
            .map(|share| share.node.name.as_str())
            .collect()
    }

    /// Sets the investments of a job's shares, oldest share first.
    pub(crate) fn invest(&mut self, id: u64, seconds: &[u64]) {
        let times = seconds.iter().copied().map(Duration::from_secs);
        let progress = Progress {
            items_remaining: self.record(id).items_remaining,
            time_per_item: Seconds::UNKNOWN,
            investments: self.shares(id).into_iter().zip(times).collect(),
        };
        self.signal_progress(id.into(), progress).unwrap();
    }
}

impl Deref for Rig {
    type Target = Scheduler;

    fn deref(&self) -> &Scheduler {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Scheduler {
        &mut self.0
    }
}
