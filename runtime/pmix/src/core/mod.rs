//! The server's logic, with no sockets, files or clock.
//!
//! `Server` wraps a [`Core`] in Linux sockets. Use the core itself to put it in another event loop, and
//! then do what `Server` does: listen on loopback only, let in only the job's user, and delete
//! [`Host::directory`] and the [`shared_files`](Core::shared_files) when the job has ended.

mod card;
mod cleanup;
mod clock;
mod collective;
mod connection;
mod directives;
mod environment;
pub(crate) mod event;
mod gets;
mod groups;
mod job_data;
pub(crate) mod limits;
mod members;
mod modex;
mod names;
mod notices;
pub(crate) mod parcel;
mod queries;
mod requests;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Instant;

use opal_dss::pmix::{Proc, Rank};
use opal_dss::{Bytes, Pid};

use self::clock::{Clock, Deadline};
use self::collective::Collectives;
use self::connection::Connection;
use self::event::{Ending, Event};
use self::gets::Gets;
use self::groups::Groups;
use self::limits::{Ledger, Limits};
use self::modex::Modex;
use self::names::Names;
use self::notices::EventCache;
use self::parcel::{COORDINATOR, Letter, Parcel};
use self::requests::{Call, Ticket};
use crate::error::{Error, Result};
use crate::job::{Job, Node, NodeId};
use crate::message::Encoding;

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
}

impl Host {
    /// Creates a host with no limit on its cores, so that ranks are never told to yield.
    pub fn new(address: SocketAddr, directory: impl Into<String>) -> Self {
        Self {
            address,
            directory: directory.into(),
            working_directory: None,
            cores: usize::MAX,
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
    job: Job,
    node: NodeId,
    host: Host,
    limits: Limits,
    clock: Clock,
    /// What each rank has stored here.
    ledger: Ledger,
    /// What has been sent to other nodes for each rank, and has no receipt yet.
    postage: Ledger,
    /// The last number that was given to a connection or a ticket.
    serial: u64,

    connections: HashMap<ConnectionId, Connection>,
    /// The connections that have sent no hello yet or have finalized, each with its deadline for closing.
    strangers: BTreeMap<ConnectionId, Deadline>,
    ranks: BTreeMap<Rank, LocalRank>,
    /// The ranks that have exited or were lost. Only the coordinator hears of every node's.
    gone: BTreeSet<Rank>,
    held: HashMap<Ticket, Call>,

    job_data: HashMap<Encoding, Bytes>,
    modex: Modex,
    gets: Gets,
    collectives: Collectives,
    groups: Groups,
    names: Names,
    event_cache: EventCache,
    shared_files: BTreeSet<String>,

    parcels: VecDeque<Parcel>,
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
    /// Starts to serve the ranks of one of a job's nodes. It fails if the job has no such node.
    pub fn new(job: Job, node: NodeId, host: Host, limits: Limits, now: Instant) -> Result<Self> {
        let Some(Node { ranks, .. }) = job.nodes().get(node.0 as usize) else {
            return Err(Error::Invalid(format!("the job has no node {node}")));
        };
        if !host.directory.starts_with('/') || host.directory.contains('\0') {
            let cause = format!("{:?} is not an absolute path", host.directory);
            return Err(Error::Invalid(cause));
        }
        Ok(Self {
            ranks: (ranks.iter().map(|&rank| (rank, LocalRank::default()))).collect(),
            job,
            node,
            host,
            limits,
            clock: Clock::new(now),
            ledger: Ledger::new(limits.stored),
            postage: Ledger::new(limits.unread),
            serial: 0,
            connections: HashMap::new(),
            strangers: BTreeMap::new(),
            gone: BTreeSet::new(),
            held: HashMap::new(),
            job_data: HashMap::new(),
            modex: Modex::default(),
            gets: Gets::default(),
            collectives: Collectives::default(),
            groups: Groups::default(),
            names: Names::default(),
            event_cache: EventCache::new(limits.stored),
            shared_files: BTreeSet::new(),
            parcels: VecDeque::new(),
            actions: VecDeque::new(),
        })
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
    /// First pass on what is left to read from the rank's [`connection`](Self::connection).
    /// Call it for the ranks of another node only if that node itself is lost.
    pub fn exited(&mut self, rank: Rank) -> Option<Ending> {
        self.job.node_of(rank)?;
        let phase = self.ranks.get(&rank).map(|local| local.phase);
        match phase {
            Some(Phase::Connected(id)) => self.disconnect(id, "its process has ended"),
            Some(_) => self.mark_gone(rank),
            None => {
                self.mark_gone(rank);
                self.abandon_gets(rank);
            }
        }
        self.read_parcels();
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

    /// Takes a parcel from another node's [`Event::Send`]. Any other is [refused](Event::ParcelRefused).
    pub fn deliver(&mut self, parcel: Parcel) {
        let from = parcel.from;
        let reason = if parcel.job != *self.job.name() {
            "it belongs to another job".into()
        } else if from == self.node || from.0 as usize >= self.job.nodes().len() {
            format!("node {from} is not one of the job's other nodes")
        } else {
            self.parcels.push_back(parcel);
            return self.read_parcels();
        };
        self.report(Event::ParcelRefused { reason });
    }

    /// Sets the time. Call it at the [`deadline`](Self::deadline), and before other calls after any wait.
    pub fn advance(&mut self, now: Instant) {
        if !self.clock.advance(now) {
            return;
        }
        for (&rank, local) in &mut self.ranks {
            let is_awaited = local.phase == Phase::Expected && !self.gone.contains(&rank);
            if is_awaited && self.clock.has_passed(local.late_at) {
                local.late_at = Deadline::default();
                self.actions.push_back(Action::Report(Event::Late { rank }));
            }
        }
        self.expire_strangers();
        self.expire_gets();
        self.expire_lookups();
        self.expire_meetings();
        self.read_parcels();
    }

    /// Returns when [`advance`](Self::advance) has to be called next, or `None` if nothing can time out.
    pub fn deadline(&self) -> Option<Instant> {
        self.clock.alarm
    }

    /// Takes the next thing to do.
    pub fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    fn mark_gone(&mut self, rank: Rank) {
        if !self.gone.insert(rank) {
            return;
        }
        if self.ranks.contains_key(&rank) {
            self.post([COORDINATOR], Letter::Gone(rank));
            self.mark_ready(rank);
        }
        self.fail_meetings_of(rank);
        self.forget_publisher(rank);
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

    fn own_name(&self) -> Proc {
        Proc::new("opal-pmix", self.node.0)
    }

    fn own_node(&self) -> &Node {
        &self.job.nodes()[self.node.0 as usize]
    }
}
