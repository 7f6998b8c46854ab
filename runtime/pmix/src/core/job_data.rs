//! What a rank is told about its job, and about the jobs that it spawns or connects to.

use std::collections::HashMap;
use std::fmt::Display;
use std::net::IpAddr;
use std::path::PathBuf;

use opal_dss::pmix::{Info, KeyValue, Proc, Rank, Status, Value};
use opal_dss::{Bytes, Pid, Result, Text};

use super::Core;
use super::address::{JobId, ProcId};
use super::call::{Call, Ticket};
use super::members::Members;
use crate::job::{Job, Node, NodeId, Program};
use crate::key;
use crate::message::{Body, Encoding, JobData, RankData, ToEnd};

impl Core {
    pub(super) fn send_job_data(&mut self, call: Call) {
        match self.own_job_data(call.rank, call.wire.encoding) {
            Ok(parts) => self.send(call.connection, call.tag, parts),
            Err(error) => {
                let reason = format!("the job's data cannot be packed for it: {error}");
                self.disconnect(call.connection, &reason);
            }
        }
    }

    /// A rank's own keys follow once more with its pid, which is known only when it has started.
    fn own_job_data(&mut self, rank: Rank, encoding: Encoding) -> Result<Vec<Bytes>> {
        let mut parts = vec![self.shared_job_data(self.server.job, encoding)?];
        if let pid @ Pid(1..) = self.ranks[&rank].pid {
            let mut keys = self.rank_keys(&self.job, rank, self.server.node);
            keys.push(Info::new("pmix.ppid", pid));
            parts.push(pack_rank(&self.job, rank, keys, encoding)?.into());
        }
        Ok(parts)
    }

    /// Answers a connect with the data of each other job that takes part.
    pub(super) fn send_other_jobs(&mut self, ticket: Ticket, members: &Members) {
        let Some(call) = self.take_held(ticket) else {
            return;
        };
        let (own, encoding) = (self.server.job, call.wire.encoding);
        let others = members.jobs().filter(|&job| job != own);
        let status = encoding.pack(&Status::SUCCESS).map(Bytes::from);
        let jobs = others.map(|job| self.shared_job_data(job, encoding));
        match [status].into_iter().chain(jobs).collect() {
            Ok(parts) => self.send(call.connection, call.tag, parts),
            Err(_) => self.reply(call, &Status::ERR_PACK_FAILURE.into()),
        }
    }

    /// All ranks of one encoding share the same bytes. Those of another job are a byte object.
    fn shared_job_data(&mut self, id: JobId, encoding: Encoding) -> Result<Bytes> {
        if let Some(job) = self.session.job(id)
            && !self.job_data.contains_key(&(id, encoding))
        {
            let mut bytes = Bytes::from(self.pack_job_data(job, encoding)?);
            if id != self.server.job {
                bytes = encoding.pack(&bytes)?.into();
            }
            self.job_data.insert((id, encoding), bytes);
        }
        Ok(self
            .job_data
            .get(&(id, encoding))
            .cloned()
            .unwrap_or_default())
    }

    /// Answers a get for what the launcher says of another job, or of one of its ranks.
    pub(super) fn keys_of_other_job(&self, of: ProcId, key: Option<&Text>) -> Option<Body> {
        let job = (self.session.job(of.job)).filter(|_| of.job != self.server.job)?;
        let keys = match of.rank {
            Rank::WILDCARD => self.job_keys(job),
            // Most gets are for the keys that ranks have put.
            _ if !key.is_some_and(key::is_reserved) => return None,
            rank => self.rank_keys(job, rank, self.node_ids(job)[job.node_of(rank)?.0 as usize]),
        };
        let (proc, pairs) = (self.session.proc(of), with_own_keys(job, of.rank, keys));
        let is_there = of.rank == Rank::WILDCARD || pairs.iter().any(|pair| Some(&pair.key) == key);
        is_there.then(|| Body::Ranks(vec![RankData { proc, pairs }]))
    }

    pub(super) fn pack_job_data(&self, job: &Job, encoding: Encoding) -> Result<Vec<u8>> {
        let mut pairs = with_own_keys(job, Rank::WILDCARD, self.job_keys(job));
        let ids = self.node_ids(job);
        let nodes = ids.iter().zip(job.nodes()).zip(self.aliases(job));
        pairs.extend(nodes.map(|((&id, node), aliases)| {
            let mut keys = node_keys(id, node);
            keys.extend((!aliases.is_empty()).then(|| Info::new("pmix.alias", aliases.join(","))));
            pair("pmix.node.arr", keys)
        }));
        let programs = 0..job.programs().len();
        pairs.extend(programs.map(|number| pair("pmix.app.arr", self.program_keys(job, number))));
        let nspace = job.name().0.clone();
        let mut bytes = encoding.pack(&JobData { nspace, pairs })?;

        // One rank at a time, since the values of all would take several times the room of their bytes.
        for (rank, node) in (0..)
            .map(Rank)
            .map_while(|rank| Some((rank, job.node_of(rank)?)))
        {
            let keys = self.rank_keys(job, rank, ids[node.0 as usize]);
            bytes.extend(pack_rank(job, rank, keys, encoding)?);
        }
        Ok(bytes)
    }

    /// Numbers a job's nodes as this server's job does, and any others after those. A client takes
    /// the nodes of two jobs for the same if their numbers are.
    fn node_ids(&self, job: &Job) -> Vec<NodeId> {
        let own = HashMap::<_, _>::from_iter(
            self.job.numbered_nodes().map(|(id, node)| (&node.name, id)),
        );
        let number = |(id, node): (NodeId, &Node)| {
            own.get(&node.name)
                .copied()
                .unwrap_or(NodeId(own.len() as u32 + id.0))
        };
        job.numbered_nodes().map(number).collect()
    }

    fn job_keys(&self, job: &Job) -> Vec<Info> {
        let mut keys = vec![
            Info::new("pmix.jobid", job.name().0.clone()),
            Info::new("pmix.job.size", job.size()),
            Info::new("pmix.max.size", job.size()),
            Info::new("pmix.univ.size", job.size()),
            Info::new("pmix.offset", Rank(0)),
            Info::new("pmix.job.napps", job.programs().len() as u32),
            Info::new("OMPI_APP_SIZES", app_sizes(job)),
            Info::new("OMPI_FIRST_RANKS", first_ranks(job)),
            Info::new("pmix.num.nodes", job.nodes().len() as u32),
            Info::new(
                "pmix.nlist",
                joined(job.nodes().iter().map(|node| &node.name), ","),
            ),
        ];
        if job.name() == self.job.name() {
            keys.extend(self.server_keys());
        }
        // A client takes a node's key at the top level to be about its own node.
        if let Some(node) = self.node_here(job) {
            keys.extend(node_keys(self.server.node, node));
            let neighbours = node
                .ranks
                .iter()
                .map(|&rank| Proc::new(job.name().clone(), rank));
            keys.push(Info::new("pmix.lprocs", Vec::from_iter(neighbours)));
        }
        keys
    }

    fn server_keys(&self) -> Vec<Info> {
        let (directory, server) = (&*self.host.directory, self.own_name());
        let mut keys = vec![
            Info::new("pmix.srv.nspace", server.nspace.0),
            Info::new("pmix.srv.rank", server.rank),
            Info::new("pmix.tmpdir", directory),
            Info::new("pmix.nsdir", directory),
            Info::new("pmix.tdir.rmclean", true),
        ];
        // Open MPI 5 looks only at whether the key is there.
        keys.extend(
            self.is_oversubscribed()
                .then(|| Info::new("pmix.ndosub", true)),
        );
        keys
    }

    fn program_keys(&self, job: &Job, number: usize) -> Vec<Info> {
        let program = &job.programs()[number];
        let words = Vec::from_iter(program.argv.iter().map(|word| word.as_encoded_bytes()));
        let mut keys = vec![
            Info::new("pmix.appnum", number as u32),
            Info::new("pmix.app.size", program.size),
            Info::new("pmix.aldr", Rank(job.spans()[number].start)),
            Info::new("pmix.app.argv", Text::from(words.join(&b' '))),
        ];
        if let Some(directory) = self.working_directory(program) {
            let path = directory.as_os_str().as_encoded_bytes();
            keys.push(Info::new("pmix.wdir", Text::from(path)));
        }
        keys
    }

    /// `node` is the number that the rank's node goes by here.
    fn rank_keys(&self, job: &Job, rank: Rank, node: NodeId) -> Vec<Info> {
        let Some(seat) = job.seat(rank) else {
            return Vec::new();
        };
        let program = job.program_number(rank);
        let first = job.spans()[program].start;
        let mut keys = vec![
            Info::new("pmix.hname", &*job.nodes()[seat.node.0 as usize].name),
            Info::new("pmix.nodeid", node.0),
            Info::new("pmix.lrank", seat.local_rank),
            Info::new("pmix.nrank", seat.local_rank),
            Info::new("pmix.grank", rank),
            Info::new("pmix.appnum", program as u32),
            Info::new("pmix.apprank", Rank(rank.0 - first)),
        ];
        if node == self.server.node {
            keys.extend(self.binding_keys(job, rank));
            if job.name() == self.job.name() {
                keys.push(Info::new("pmix.pdir", self.rank_directory(rank)));
                keys.push(Info::new("pmix.reinc", 0u32));
                // libpmix 4.2.2 does not look for it among the keys of the rank's program.
                keys.push(Info::new("pmix.aldr", Rank(first)));
            }
        }
        keys
    }

    /// Returns the other names of each node: its name without the domain, and for this node those of
    /// loopback. A name that would fit two nodes is left out.
    fn aliases<'a>(&self, job: &'a Job) -> Vec<Vec<&'a str>> {
        let mut aliases = Vec::from_iter(job.nodes().iter().map(|Node { name, .. }| {
            let short = name
                .split_once('.')
                .filter(|_| name.parse::<IpAddr>().is_err());
            let mut aliases = Vec::from_iter(short.map(|(short, _)| short));
            if *name == self.own_node().name {
                aliases.extend(["localhost", "127.0.0.1"]);
            }
            aliases
        }));
        let mut uses = HashMap::<&str, u32>::new();
        let names = job.nodes().iter().map(|node| &*node.name);
        for name in names.chain(aliases.iter().flatten().copied()) {
            *uses.entry(name).or_default() += 1;
        }
        (aliases.iter_mut()).for_each(|aliases| aliases.retain(|alias| uses[alias] == 1));
        aliases
    }

    pub(super) fn working_directory(&self, program: &Program) -> Option<PathBuf> {
        let paths = [&self.host.working_directory, &program.directory];
        (paths.into_iter().flatten().cloned()).reduce(|base, path| base.join(path))
    }

    pub(super) fn rank_directory(&self, rank: Rank) -> String {
        format!("{}/{}", self.host.directory, rank.0)
    }

    pub(super) fn is_oversubscribed(&self) -> bool {
        self.ranks.len() > self.host.cores
    }
}

pub(super) fn app_sizes(job: &Job) -> String {
    joined(job.programs().iter().map(|program| program.size), " ")
}

pub(super) fn first_ranks(job: &Job) -> String {
    joined(job.spans().iter().map(|span| span.start), " ")
}

fn node_keys(id: NodeId, Node { name, ranks }: &Node) -> Vec<Info> {
    let mut keys = vec![
        Info::new("pmix.hname", &**name),
        Info::new("pmix.nodeid", id.0),
        Info::new("pmix.local.size", ranks.len() as u32),
        Info::new("pmix.node.size", ranks.len() as u32),
    ];
    if let Some(&leader) = ranks.first() {
        keys.push(Info::new("pmix.lldr", leader));
        keys.push(Info::new(
            "pmix.lpeers",
            joined(ranks.iter().map(|rank| rank.0), ","),
        ));
    }
    keys
}

fn pack_rank(job: &Job, rank: Rank, keys: Vec<Info>, encoding: Encoding) -> Result<Vec<u8>> {
    let blob = encoding.pack(&(rank, ToEnd(with_own_keys(job, rank, keys))))?;
    encoding.pack(&pair(JobData::RANK_KEY, Bytes::from(blob)))
}

/// Adds the keys that the launcher has set, in place of any of the same name.
fn with_own_keys(job: &Job, rank: Rank, mut keys: Vec<Info>) -> Vec<KeyValue> {
    for own in job.description.keys.get(&rank).into_iter().flatten() {
        keys.retain(|info| info.key != own.key);
        keys.push(own.clone());
    }
    keys.into_iter()
        .map(|info| pair(info.key, info.value))
        .collect()
}

pub(super) fn pair(key: impl Into<Text>, value: impl Into<Value>) -> KeyValue {
    let (key, value) = (key.into(), value.into());
    KeyValue { key, value }
}

fn joined(items: impl Iterator<Item = impl Display>, separator: &str) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(separator)
}
