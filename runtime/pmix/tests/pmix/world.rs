//! The cores of some jobs' nodes, with ranks and a transport that are all in memory.
//!
//! The cores and the ranks of each further job are numbered on from those of the first.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use opal_dss::pmix::{Command, Info, KeyValue, Proc, Rank, Scope, Status, Value};
use opal_dss::{Bytes, Pmix};
use opal_pmix::core::{Action, ConnectionId, Core, Host, Processor};
use opal_pmix::message::{
    Body, Commit, Conversation, Hello, Message, Reply, Request, Side, Tag, Wire,
};
use opal_pmix::{Event, Job, Limits, Node, NodeId, Parcel, Program};

pub(crate) struct World {
    /// The first job.
    pub job: Job,
    pub cores: Vec<Core>,
    /// Each rank's name, and its core.
    procs: Vec<(Proc, usize)>,
    limits: Limits,
    pub events: Vec<Event>,
    /// The parcels that are on their way to a core. They stay here while `is_transport_held`.
    pub in_transit: VecDeque<(usize, Vec<u8>)>,
    pub is_transport_held: bool,
    pub bytes_carried: usize,
    /// By the rank whose node they connect to.
    pub peers: BTreeMap<u32, Peer>,
    now: Instant,
}

pub(crate) struct Peer {
    node: usize,
    id: ConnectionId,
    conversation: Conversation,
    next_tag: u32,
    pub received: VecDeque<Message>,
    /// The command of each request that has no reply yet.
    pub open: BTreeMap<Tag, Command>,
    /// Unless this is set, the core is not told that its bytes were written.
    pub is_reading: bool,
    pub is_closed: bool,
}

impl World {
    /// Deals `size` ranks out to the nodes in turn, and connects them.
    pub(crate) fn new(nodes: u32, size: u32) -> Self {
        Self::limited(nodes, size, |_| {})
    }

    pub(crate) fn limited(nodes: u32, size: u32, set: impl Fn(&mut Limits)) -> Self {
        let mut world = Self::unconnected(nodes, size, set);
        (0..size).for_each(|rank| world.connect(rank));
        world.events.clear();
        world
    }

    pub(crate) fn unconnected(nodes: u32, size: u32, set: impl Fn(&mut Limits)) -> Self {
        let node = |n| Node::new(format!("node{n}"), (n..size).step_by(nodes as usize));
        let job = Job::new([Program::new(["./solver"], size)], (0..nodes).map(node));
        Self::of(job.unwrap(), set)
    }

    pub(crate) fn of(job: Job, set: impl Fn(&mut Limits)) -> Self {
        let (mut limits, now) = (Limits::default(), Instant::now());
        set(&mut limits);
        let mut world = Self {
            job: job.clone(),
            cores: Vec::new(),
            procs: Vec::new(),
            limits,
            events: Vec::new(),
            in_transit: VecDeque::new(),
            is_transport_held: false,
            bytes_carried: 0,
            peers: BTreeMap::new(),
            now,
        };
        world.add(&job);
        world
    }

    /// Starts the cores of another job, and returns the numbers of its ranks, which are not connected.
    pub(crate) fn add(&mut self, job: &Job) -> Range<u32> {
        let mut host = Host::new(([127, 0, 0, 1], 1).into(), "/tmp/job");
        host.processors
            .extend((0..8).map(|number| (number, processor(number))));
        let (first_core, first_rank) = (self.cores.len(), self.procs.len() as u32);
        for node in (0..job.nodes().len() as u32).map(NodeId) {
            self.cores
                .push(Core::new(job.clone(), node, host.clone(), self.limits, self.now).unwrap());
        }
        for rank in (0..job.size()).map(Rank) {
            let core = first_core + job.node_of(rank).unwrap().0 as usize;
            self.procs.push((Proc::new(job.name().clone(), rank), core));
        }
        self.settle();
        first_rank..self.procs.len() as u32
    }

    /// A number that is no rank's, such as `WILDCARD`, goes with the first job.
    pub(crate) fn proc(&self, rank: impl Into<Rank>) -> Proc {
        let rank = rank.into();
        match self.procs.get(rank.0 as usize) {
            Some((proc, _)) => proc.clone(),
            None => Proc::new(self.job.name().clone(), rank),
        }
    }

    pub(crate) fn core_of(&mut self, rank: u32) -> &mut Core {
        let core = self.node_of(rank);
        &mut self.cores[core]
    }

    pub(crate) fn connect(&mut self, rank: u32) {
        self.greet(rank, &Hello::of_rank(self.proc(rank)));
    }

    /// Opens a connection to the node of `rank`, and returns the answer to a hello.
    pub(crate) fn greet(&mut self, rank: u32, hello: &Hello) -> Option<Message> {
        self.open(rank);
        self.write(rank, &hello.encode().unwrap());
        self.peer(rank).received.pop_front()
    }

    pub(crate) fn open(&mut self, rank: u32) {
        let node = self.node_of(rank);
        let peer = Peer {
            node,
            id: self.cores[node].accept(),
            conversation: Conversation::default(),
            next_tag: Tag::FIRST_REQUEST.0,
            received: VecDeque::new(),
            open: BTreeMap::new(),
            is_reading: true,
            is_closed: false,
        };
        self.peers.insert(rank, peer);
        self.settle();
    }

    pub(crate) fn peer(&mut self, rank: u32) -> &mut Peer {
        self.peers.get_mut(&rank).unwrap()
    }

    pub(crate) fn wire(&mut self, rank: u32) -> Wire {
        self.peer(rank).conversation.wire().unwrap()
    }

    pub(crate) fn write(&mut self, rank: u32, bytes: &[u8]) {
        let peer = self.peers.get_mut(&rank).unwrap();
        let requests = peer.conversation.push(Side::Client, bytes).into_iter();
        peer.open
            .extend(requests.filter_map(|seen| seen.tag.zip(seen.command)));
        self.cores[peer.node].receive(peer.id, bytes);
        self.settle();
    }

    /// Sends a request, and returns its status if the reply has come at once.
    pub(crate) fn send(&mut self, rank: u32, request: &Request) -> Option<Status> {
        self.call(rank, request).map(|reply| reply.status)
    }

    pub(crate) fn call(&mut self, rank: u32, request: &Request) -> Option<Reply> {
        let body = request.encode(self.wire(rank)).unwrap();
        self.write_frame(rank, &body);
        self.reply(rank)
    }

    pub(crate) fn write_frame(&mut self, rank: u32, body: &[u8]) {
        let (wire, peer) = (self.wire(rank), self.peer(rank));
        peer.next_tag += 1;
        let frame = wire.frame(Tag(peer.next_tag), body).unwrap();
        self.write(rank, &frame);
    }

    /// The oldest reply that a rank has not looked at.
    pub(crate) fn reply(&mut self, rank: u32) -> Option<Reply> {
        let received = &mut self.peer(rank).received;
        let index = received
            .iter()
            .position(|message| matches!(message, Message::Reply(_)))?;
        match received.remove(index) {
            Some(Message::Reply(reply)) => Some(reply),
            _ => None,
        }
    }

    pub(crate) fn status(&mut self, rank: u32) -> Option<Status> {
        self.reply(rank).map(|reply| reply.status)
    }

    pub(crate) fn close(&mut self, rank: u32) {
        let Peer { node, id, .. } = self.peers[&rank];
        self.cores[node].closed(id);
        self.settle();
    }

    pub(crate) fn exit(&mut self, rank: u32) -> Option<opal_pmix::Ending> {
        let own = self.proc(rank).rank;
        let ending = self.core_of(rank).exited(own);
        self.settle();
        ending
    }

    /// Lets time pass, and wakes each core only if it has asked for that.
    pub(crate) fn sleep(&mut self, seconds: u64) {
        let end = self.now + Duration::from_secs(seconds);
        while let Some(due) = self
            .cores
            .iter()
            .filter_map(Core::deadline)
            .min()
            .filter(|&due| due <= end)
        {
            self.cores.iter_mut().for_each(|core| core.advance(due));
            self.settle();
        }
        self.now = end;
        self.cores.iter_mut().for_each(|core| core.advance(end));
    }

    /// Does what the cores ask, until they ask for nothing more.
    pub(crate) fn settle(&mut self) {
        loop {
            for node in 0..self.cores.len() {
                while let Some(action) = self.cores[node].next_action() {
                    self.perform(node, action);
                }
            }
            if self.is_transport_held || !self.carry_one() {
                return;
            }
        }
    }

    pub(crate) fn carry_one(&mut self) -> bool {
        let Some((node, bytes)) = self.in_transit.pop_front() else {
            return false;
        };
        self.bytes_carried += bytes.len();
        self.cores[node].deliver(Pmix::PLAIN.from_slice::<Parcel>(&bytes).unwrap());
        true
    }

    fn perform(&mut self, node: usize, action: Action) {
        let mut peers = self.peers.values_mut();
        let mut find = |id| peers.find(|peer| (peer.node, peer.id) == (node, id));
        match action {
            Action::Write(id, bytes) => {
                if let Some(peer) = find(id) {
                    // What answers a bad hello cannot be decoded.
                    if peer.conversation.wire().is_some() {
                        for seen in peer.conversation.push(Side::Server, &bytes) {
                            seen.tag.and_then(|tag| peer.open.remove(&tag));
                            peer.received.push_back(seen.message.unwrap());
                        }
                    }
                    if peer.is_reading {
                        self.cores[node].written(id, bytes.len());
                    }
                }
            }
            Action::Close(id) => find(id).into_iter().for_each(|peer| peer.is_closed = true),
            Action::Report(Event::Send { to, parcel }) => {
                let bytes = Pmix::PLAIN.to_vec(&parcel).unwrap();
                let first = self
                    .cores
                    .iter()
                    .position(|core| core.job().name() == parcel.job());
                // The servers of a spawned job may not have been started.
                for core in to.iter().filter_map(|node| Some(first? + node.0 as usize)) {
                    assert_ne!(core, node);
                    self.in_transit.push_back((core, bytes.clone()));
                }
            }
            Action::Report(event) => self.events.push(event),
        }
    }

    fn node_of(&self, rank: u32) -> usize {
        self.procs[rank as usize].1
    }

    /// Commits one key, for this node and for the others.
    pub(crate) fn commit(
        &mut self,
        rank: u32,
        key: &str,
        value: impl Into<Value>,
    ) -> Option<Status> {
        let (wire, pair) = (self.wire(rank), pair(key, value));
        let part = |scope| Commit::new(wire, scope, vec![pair.clone()]).unwrap();
        let parts = vec![part(Scope::LOCAL), part(Scope::REMOTE)];
        self.send(rank, &Request::Commit { parts })
    }

    /// No ranks means the whole job.
    pub(crate) fn fence(&mut self, rank: u32, ranks: &[u32], infos: &[Info]) -> Option<Status> {
        let procs = ranks.iter().map(|&rank| self.proc(rank)).collect();
        let infos = infos.to_vec();
        self.send(rank, &Request::Fence { procs, infos })
    }

    /// Takes all ranks through a fence.
    pub(crate) fn fence_all(&mut self, collects: bool) {
        let (infos, last) = ([Info::new("pmix.collect", collects)], self.job.size() - 1);
        (0..last).for_each(|rank| assert_eq!(self.fence(rank, &[], &infos), None));
        assert_eq!(self.fence(last, &[], &infos), OK);
        (0..last).for_each(|rank| assert_eq!(self.status(rank), OK));
    }

    pub(crate) fn get(
        &mut self,
        rank: u32,
        of: u32,
        key: &str,
        infos: &[Info],
    ) -> Option<Result<Value, Status>> {
        let request = Request::Get {
            nspace: self.proc(of).nspace.0,
            rank: self.proc(of).rank,
            infos: infos.to_vec(),
            key: Some(key.into()),
        };
        self.call(rank, &request).map(first_value)
    }
}

/// Two sockets of two cores with two threads each, and no word of caches.
fn processor(number: u32) -> Processor {
    let mut processor = Processor::default();
    (processor.numa, processor.package) = (Some(number / 4), Some(number / 4));
    processor.core = Some(number / 2);
    processor
}

pub(crate) const OK: Option<Status> = Some(Status::SUCCESS);
pub(crate) const FULL: Option<Status> = Some(Status::ERR_OUT_OF_RESOURCE);

pub(crate) fn megabyte() -> Bytes {
    vec![0; 1 << 20].into()
}

pub(crate) fn pair(key: &str, value: impl Into<Value>) -> KeyValue {
    let (key, value) = (key.into(), value.into());
    KeyValue { key, value }
}

/// The first value in the reply to a get or a lookup.
pub(crate) fn first_value(reply: Reply) -> Result<Value, Status> {
    match reply.body {
        Some(Body::Ranks(ranks)) => Ok(ranks[0].pairs[0].value.clone()),
        Some(Body::Published(found)) => Ok(found[0].value.clone()),
        _ => Err(reply.status),
    }
}

pub(crate) fn timeout(seconds: u32) -> Info {
    Info::new("pmix.timeout", seconds)
}
