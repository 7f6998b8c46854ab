//! Jobs, and the shares that they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use derive_more::Display;
use opal_dss::{Pack, UnknownFields, Unpack};

use crate::config::{Class, Config, Defaults, Policy};
use crate::error::{Error, require, require_name};
use crate::machine::{MachineIndex, Node};
use crate::units::{JobId, KB_PER_GB, Quanta, Seconds, ShareId};

/// What sort of work a job is. Only [`Kind::Job`] gets more than one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
#[dss(dialect = opal)]
pub enum Kind {
    /// Work items spread over any number of processes.
    Job,
    /// A long-running server.
    Service,
    /// A plain program.
    Program,
    /// Memory held for a user, with no process of its own. It outlasts the death of its node.
    Reservation,
    /// None of these.
    Undefined,
}

/// A request for resources.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, dialect = opal)]
pub struct JobSpec {
    /// Its identity.
    pub id: JobId,
    /// What sort of work it is.
    pub kind: Kind,
    /// A label, for information.
    pub name: Option<String>,
    /// The user who owns it.
    pub user: String,
    /// Its resource class.
    pub class: String,
    /// When it was submitted, since the Unix epoch. Older jobs win ties, then lower ids.
    pub submitted: Duration,
    /// How its user ranks it, for information.
    pub user_priority: i32,
    /// Memory for each process.
    pub memory_gb: u32,
    /// Work items that a process handles at once.
    pub threads: u32,
    /// The most processes that it can use.
    pub max_processes: Option<u32>,
    /// Work items in all.
    pub items: u64,
    /// The machines that it may run on; any if absent.
    pub machines: Option<BTreeSet<String>>,
    /// The service that it is an instance of, for information.
    pub service: Option<u64>,
    /// The fields of a later release, which are saved again.
    #[dss(unknown)]
    pub rest: UnknownFields,
}

impl JobSpec {
    /// A request of the default size, in the default class for its kind.
    pub fn new(id: impl Into<JobId>, kind: Kind, user: &str, defaults: &Defaults) -> Self {
        let class = match kind {
            Kind::Job | Kind::Undefined => &defaults.fair_share_class,
            Kind::Service | Kind::Program => &defaults.fixed_share_class,
            Kind::Reservation => &defaults.reserve_class,
        };
        Self {
            id: id.into(),
            kind,
            name: None,
            user: user.to_owned(),
            class: class.clone().unwrap_or_default(),
            submitted: Duration::ZERO,
            user_priority: 0,
            memory_gb: defaults.memory_gb,
            threads: defaults.threads,
            max_processes: None,
            items: defaults.items,
            machines: None,
            service: None,
            rest: UnknownFields::NONE,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require_name(&self.user, "a job's user")?;
        require_name(&self.class, "a job's class")?;
        self.name
            .iter()
            .try_for_each(|name| require_name(name, "a job's name"))?;
        let mut machines = self.machines.iter().flatten();
        machines.try_for_each(|name| require_name(name, "a node's name"))?;
        require(self.memory_gb > 0, "a job's memory must be at least 1 GB")?;
        require(self.threads > 0, "a job must have at least 1 thread")
    }

    pub(crate) fn memory_kb(&self) -> u64 {
        u64::from(self.memory_gb) * KB_PER_GB
    }

    fn refusal(&self, config: &Config) -> Option<Reason> {
        let Some(class) = config.class(&self.class) else {
            return Some(Reason::UnknownClass);
        };
        if class
            .users
            .as_ref()
            .is_some_and(|users| !users.contains(&self.user))
        {
            return Some(Reason::Unauthorized);
        }
        let must_stay = matches!(self.kind, Kind::Service | Kind::Program | Kind::Reservation);
        (must_stay && class.policy == Policy::FairShare).then_some(Reason::PreemptableClass)
    }
}

/// Why a job is deferred or refused.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Pack, Unpack)]
#[dss(dialect = opal)]
#[non_exhaustive]
pub enum Reason {
    /// The configuration has no such class.
    #[display("its class does not exist")]
    UnknownClass,
    /// The class is closed to the job's user.
    #[display("its user may not use its class")]
    Unauthorized,
    /// A service, plain program or reservation asked for a fair-share class.
    #[display("work of its kind cannot run in a fair-share class")]
    PreemptableClass,
    /// One more process would take its user over an allotment.
    #[display("its user's allotment is used up")]
    OverAllotment,
    /// No machine in service has the right size, even when empty.
    #[display("no machine is of a size to take it")]
    NoSuitableMachine,
}

/// Where a job stands with the scheduler.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Pack, Unpack)]
#[dss(dialect = opal)]
#[non_exhaustive]
pub enum Status {
    /// It has what it needs, or is waiting its turn.
    #[display("active")]
    Active,
    /// It cannot grow now, and is tried again each epoch.
    #[display("deferred: {_0}")]
    Deferred(Reason),
    /// It gets nothing under this configuration.
    #[display("refused: {_0}")]
    Refused(Reason),
    /// Its only process has ended or was lost with its node.
    #[display("completed")]
    Completed,
}

/// The memory for one process on one machine.
#[derive(Clone, Debug, derive_more::PartialEq, Pack, Unpack)]
#[dss(extensible, dialect = opal)]
#[non_exhaustive]
pub struct Share {
    /// The job that holds it.
    pub job: JobId,
    /// Where it is.
    pub node: Arc<Node>,
    /// The quanta that it takes.
    pub order: Quanta,
    /// The policy under which it was granted.
    pub policy: Policy,
    /// How long its process took to initialize, once it has.
    pub initialization: Option<Duration>,
    /// Time spent on its current work items, which stopping it would waste.
    pub investment: Duration,
    /// It has been told to stop. Its memory stays in use until the exit is confirmed.
    pub evicted: bool,
    /// It was freed because its machine died or left service. Its exit need not be reported.
    pub purged: bool,
    /// It was recovered for a job that the configuration now refuses.
    pub blacklisted: bool,
    /// The machine's index, to avoid a look-up by name. It is valid only in this scheduler.
    #[dss(skip)]
    #[partial_eq(skip)]
    pub(crate) host: MachineIndex,
    #[dss(unknown)]
    pub(crate) rest: UnknownFields,
}

impl Share {
    pub(crate) fn new(
        job: JobId,
        host: MachineIndex,
        node: Arc<Node>,
        order: Quanta,
        policy: Policy,
    ) -> Self {
        Self {
            job,
            host,
            node,
            order,
            policy,
            initialization: None,
            investment: Duration::ZERO,
            evicted: false,
            purged: false,
            blacklisted: false,
            rest: UnknownFields::NONE,
        }
    }

    /// Whether it is safe from preemption.
    pub fn is_fixed(&self) -> bool {
        self.policy != Policy::FairShare
    }

    pub(crate) fn is_evictable(&self) -> bool {
        !self.is_fixed() && !self.evicted
    }

    /// How much work stopping it would waste. The share with the least is evicted first.
    pub(crate) fn worth(&self) -> (bool, Duration) {
        (self.initialization.is_some(), self.investment)
    }
}

/// A report of a job's progress.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
pub struct Progress {
    /// Work items not yet finished.
    pub items_remaining: u64,
    /// The mean time for one work item, for information.
    pub time_per_item: Seconds,
    /// The new [`Share::investment`] of any of its shares. Unknown shares are ignored.
    pub investments: BTreeMap<ShareId, Duration>,
}

/// A submitted job, with its status and its shares. A list of these is all that recovery needs.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, dialect = opal)]
#[non_exhaustive]
pub struct Job {
    /// What was asked for.
    pub spec: JobSpec,
    /// The quanta for each process.
    pub order: Quanta,
    /// Where it stands with the scheduler.
    pub status: Status,
    /// The state last signalled, for information.
    pub state: Option<String>,
    /// Whether any of its processes has initialized.
    pub initialized: bool,
    /// Work items not yet finished.
    pub items_remaining: u64,
    /// The mean time for one work item, for information.
    pub time_per_item: Seconds,
    /// Its shares, including those that have been told to stop.
    pub shares: BTreeMap<ShareId, Share>,
    #[dss(unknown)]
    pub(crate) rest: UnknownFields,
}

impl Job {
    pub(crate) fn new(spec: JobSpec) -> Self {
        Self {
            order: Quanta::ZERO,
            status: Status::Active,
            state: None,
            initialized: false,
            items_remaining: spec.items,
            time_per_item: Seconds::UNKNOWN,
            shares: BTreeMap::new(),
            rest: UnknownFields::NONE,
            spec,
        }
    }

    /// The number of its shares that have not been told to stop.
    pub fn held(&self) -> u64 {
        self.shares.values().filter(|share| !share.evicted).count() as u64
    }

    /// Sets its order and status, which depend on the configuration.
    pub(crate) fn admit(&mut self, config: &Config) {
        self.order = config.share_order(self.spec.memory_gb);
        if self.status != Status::Completed {
            self.status = self
                .spec
                .refusal(config)
                .map_or(Status::Active, Status::Refused);
        }
    }

    /// Its class, unless it is refused or completed.
    pub(crate) fn class<'c>(&self, config: &'c Config) -> Option<&'c Class> {
        match self.status {
            Status::Active | Status::Deferred(_) => config.class(&self.spec.class),
            Status::Refused(_) | Status::Completed => None,
        }
    }

    /// The number of processes that it could use in this epoch.
    pub(crate) fn demand(&self, class: &Class) -> u64 {
        if self.spec.kind != Kind::Job {
            return 1;
        }
        let held = self.held();
        let useful = self
            .items_remaining
            .div_ceil(self.spec.threads.into())
            .max(held);
        let growth = match u64::from(class.initialization_cap) {
            cap @ 1.. if !self.initialized => cap,
            cap if class.expand_by_doubling => (2 * held).max(cap).max(1),
            _ => u64::MAX,
        };
        useful
            .min(growth)
            .min(self.spec.max_processes.map_or(u64::MAX, u64::from))
    }
}
