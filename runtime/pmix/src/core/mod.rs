//! The server's logic, with no sockets, files or clock.
//!
//! `Server` wraps a [`Core`] in Linux sockets, and fits into an event loop. If you use the core itself,
//! do what `Server` does: listen on loopback only, let in only the job's user, and delete
//! [`Host::directory`] and the [`shared_files`](Core::shared_files) when the job has ended.

mod address;
mod call;
mod cleanup;
mod clock;
mod collective;
mod command;
pub(crate) mod connection;
mod directives;
mod environment;
pub(crate) mod event;
mod gets;
mod groups;
mod job_data;
mod lifetime;
pub(crate) mod limits;
mod locality;
mod members;
mod modex;
mod modex_data;
mod names;
mod notices;
pub(crate) mod parcel;
mod queries;
mod requests;
mod session;
pub(crate) mod spawn;
mod spawning;
mod transport;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use opal_dss::pmix::{Proc, Rank};
use opal_dss::{Bytes, Pid};

use self::address::{JobId, ProcId, ServerId};
use self::call::{Call, Ticket};
use self::clock::{Clock, Deadline};
use self::collective::Collectives;
use self::command::Command;
use self::connection::Connection;
use self::event::{Ending, Event};
use self::gets::Gets;
use self::groups::Groups;
use self::limits::{Ledger, Limits};
pub use self::locality::Processor;
use self::modex::Modex;
use self::names::Names;
use self::notices::EventCache;
use self::session::Session;
use self::spawning::OpenSpawn;
use self::transport::Transport;
use crate::error::{Error, Result};
use crate::job::{Job, Node, NodeId};
use crate::message::{Encoding, Request};

/// What a core has to know about the machine that it runs on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Host {
    /// Where the server listens.
    pub address: SocketAddr,
    /// The absolute path of a directory that only this job uses. It has to hold a directory for each
    /// rank of the node, whose name is the rank's number.
    pub directory: String,
    /// The absolute path of the directory that ranks start in, unless their program names another.
    pub working_directory: Option<PathBuf>,
    /// How many CPU cores the ranks share. If there are more ranks than cores, they are told to
    /// yield while they wait.
    pub cores: usize,
    /// Its processors, by number. They are needed only if ranks are [bound](Job::bind).
    pub processors: BTreeMap<u32, Processor>,
}

impl Host {
    /// Creates a host with no limit on its cores, so that ranks are never told to yield.
    pub fn new(address: SocketAddr, directory: impl Into<String>) -> Self {
        Self {
            address,
            directory: directory.into(),
            working_directory: None,
            cores: usize::MAX,
            processors: BTreeMap::new(),
        }
    }
}

/// Names a connection. No number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// Something that the core needs done.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Write these bytes after the earlier ones, and call [`Core::written`] as they go.
    Write(ConnectionId, Bytes),
    /// Close a connection. Bytes that cannot be written at once may be dropped.
    Close(ConnectionId),
    /// Tell the launcher.
    Report(Event),
}

/// The PMIx server of one job on one node, free of I/O.
///
/// Tell it what happens, and after each call do what [`next_action`](Self::next_action) says. Do not
/// read from a connection while it has bytes left to write.
#[derive(Debug)]
pub struct Core {
    job: Arc<Job>,
    server: ServerId,
    /// Node 0 of the session's first job. It keeps published values, numbers groups, and gathers
    /// the collectives that span servers.
    coordinator: ServerId,
    host: Host,
    limits: Limits,
    clock: Clock,
    /// What each rank has stored here.
    ledger: Ledger,
    /// The last number that was given to a connection or a ticket.
    serial: u64,

    connections: HashMap<ConnectionId, Connection>,
    /// The connections that have sent no hello yet or have finalized, each with its deadline for closing.
    strangers: BTreeMap<ConnectionId, Deadline>,
    ranks: BTreeMap<Rank, LocalRank>,
    /// The ranks whose end the launcher has reported.
    exited: BTreeSet<Rank>,
    held: HashMap<Ticket, Call>,

    session: Session,
    /// The servers of later jobs that have announced themselves. Only the coordinator has any.
    enrolled: BTreeSet<ServerId>,
    /// The requests that name a job which this server has not heard of yet.
    put_off: HashMap<Ticket, Request>,
    spawns: BTreeMap<Ticket, OpenSpawn>,

    job_data: HashMap<(JobId, Encoding), Bytes>,
    modex: Modex,
    gets: Gets,
    collectives: Collectives,
    groups: Groups,
    names: Names,
    event_cache: EventCache,
    shared_files: BTreeSet<String>,

    transport: Transport,
    actions: VecDeque<Action>,
}

#[derive(Debug, Default)]
struct LocalRank {
    phase: Phase,
    last_connection: Option<ConnectionId>,
    pid: Pid,
    late_at: Deadline,
    /// How many of its requests wait.
    pending: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Expected,
    Connected(ConnectionId),
    Finalized,
    Lost,
}

impl Core {
    /// Starts to serve the ranks of one of a job's nodes. It fails if the job has no such node,
    /// or if a rank is bound to a processor that the host does not have.
    pub fn new(job: Job, node: NodeId, host: Host, limits: Limits, now: Instant) -> Result<Self> {
        let Some(Node { ranks, .. }) = job.nodes().get(node.0 as usize) else {
            return Err(Error::Invalid(format!("the job has no node {node}")));
        };
        if !host.directory.starts_with('/') || host.directory.contains('\0') {
            let cause = format!("{:?} is not an absolute path", host.directory);
            return Err(Error::Invalid(cause));
        }
        for &rank in ranks {
            if let Some(number) = job
                .processors(rank)
                .find(|number| !host.processors.contains_key(number))
            {
                let cause =
                    format!("rank {rank} is bound to processor {number}, which the node lacks");
                return Err(Error::Invalid(cause));
            }
        }
        let ranks = (ranks.iter().map(|&rank| (rank, LocalRank::default()))).collect();
        let (job, mut session) = (Arc::new(job), Session::default());
        session.add(job.clone());
        let mut core = Self {
            ranks,
            server: JobId::of(job.name()).server(node),
            coordinator: session.learn(job.leader()).server(NodeId(0)),
            job,
            host,
            limits,
            clock: Clock::new(now),
            ledger: Ledger::new(limits.stored),
            serial: 0,
            connections: HashMap::new(),
            strangers: BTreeMap::new(),
            exited: BTreeSet::new(),
            held: HashMap::new(),
            session,
            enrolled: BTreeSet::new(),
            put_off: HashMap::new(),
            spawns: BTreeMap::new(),
            job_data: HashMap::new(),
            modex: Modex::default(),
            gets: Gets::default(),
            collectives: Collectives::default(),
            groups: Groups::default(),
            names: Names::new(limits.stored),
            event_cache: EventCache::new(limits.stored),
            shared_files: BTreeSet::new(),
            transport: Transport::new(limits.unread),
            actions: VecDeque::new(),
        };
        if core.server.job != core.coordinator.job {
            core.post([core.coordinator], Command::Join(Job::clone(&core.job)));
        }
        Ok(core)
    }

    /// Returns the job that is served.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// Notes that a rank's process has been started. From now on it can be [late](Event::Late).
    pub fn started(&mut self, rank: Rank, pid: u32) {
        if let Some(local) = self.ranks.get_mut(&rank) {
            local.pid = Pid(pid.cast_signed());
            local.late_at = self.clock.after(Some(self.limits.connect_time));
        }
    }

    /// Notes that a rank's process has ended, so that nobody waits for it. Returns how far the rank
    /// had come, or `None` if it is not on this node.
    ///
    /// If it had connected and had not finalized, the job's other ranks are told with the event
    /// `ERR_PROC_TERM_WO_SYNC`.
    ///
    /// First pass on what is left to read from the rank's [`connection`](Self::connection).
    /// Call it for the ranks of another node only if that node itself is lost.
    pub fn exited(&mut self, rank: Rank) -> Option<Ending> {
        self.job.node_of(rank)?;
        let phase = self.ranks.get(&rank).map(|local| local.phase);
        if let Some(id) = self.connection(rank) {
            self.disconnect(id, "its process has ended");
        }
        self.mark_gone(rank);
        if self.exited.insert(rank) {
            self.tell_of_exit(rank, phase);
        }
        self.obey();
        Some(match phase? {
            Phase::Expected => Ending::NeverConnected,
            Phase::Finalized => Ending::Finalized,
            Phase::Connected(_) | Phase::Lost => Ending::Unfinalized,
        })
    }

    /// Returns the connection of a rank that is connected, and has not finalized.
    pub fn connection(&self, rank: Rank) -> Option<ConnectionId> {
        match self.ranks.get(&rank)?.phase {
            Phase::Connected(id) => Some(id),
            _ => None,
        }
    }

    /// Sets the time. Call it at the [`deadline`](Self::deadline), and before other calls after any wait.
    pub fn advance(&mut self, now: Instant) {
        if !self.clock.advance(now) {
            return;
        }
        for (&rank, local) in &mut self.ranks {
            let is_awaited = local.phase == Phase::Expected && !self.exited.contains(&rank);
            if is_awaited && self.clock.has_passed(local.late_at) {
                local.late_at = Deadline::default();
                self.actions.push_back(Action::Report(Event::Late { rank }));
            }
        }
        self.expire_strangers();
        self.expire_gets();
        self.expire_lookups();
        self.expire_collectives();
        self.expire_spawns();
        self.obey();
    }

    /// Returns when [`advance`](Self::advance) has to be called next, or `None` if nothing can time out.
    pub fn deadline(&self) -> Option<Instant> {
        self.clock.alarm
    }

    /// Takes the next thing to do.
    pub fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    fn report(&mut self, event: Event) {
        self.actions.push_back(Action::Report(event));
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn proc(&self, rank: Rank) -> Proc {
        Proc::new(self.job.name().clone(), rank)
    }

    fn id(&self, rank: Rank) -> ProcId {
        self.server.job.rank(rank)
    }

    fn is_own(&self, proc: ProcId) -> bool {
        proc.job == self.server.job && self.ranks.contains_key(&proc.rank)
    }

    fn is_gone(&self, rank: Rank) -> bool {
        (self.session.gone(self.server.job)).is_some_and(|gone| gone.contains(&rank))
    }

    fn own_name(&self) -> Proc {
        Proc::new("opal-pmix", self.server.node.0)
    }

    fn own_node(&self) -> &Node {
        &self.job.nodes()[self.server.node.0 as usize]
    }

    /// Returns the node of a job that is this host.
    fn node_here<'a>(&self, job: &'a Job) -> Option<&'a Node> {
        job.nodes()
            .iter()
            .find(|node| node.name == self.own_node().name)
    }
}
