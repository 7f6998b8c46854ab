//! What a rank is told about its job, in the reply to its first request.

use std::collections::HashMap;
use std::fmt::Display;
use std::net::IpAddr;
use std::path::PathBuf;

use opal_dss::pmix::{Info, KeyValue, Rank, Value};
use opal_dss::{Bytes, Pid, Result, Text};

use super::Core;
use super::requests::Call;
use crate::job::{Job, Node, NodeId, Program, Seat};
use crate::message::{Encoding, JobData, ToEnd};

impl Core {
    pub(super) fn send_job_data(&mut self, call: Call) {
        match self.job_data_for(call.rank, call.wire.encoding) {
            Ok(parts) => self.send(call.connection, call.tag, parts),
            Err(error) => {
                let reason = format!("the job's data cannot be packed for it: {error}");
                self.disconnect(call.connection, &reason);
            }
        }
    }

    /// All ranks of one encoding share the same bytes. A rank's own keys follow once more with its
    /// pid, which is known only when it has started.
    fn job_data_for(&mut self, rank: Rank, encoding: Encoding) -> Result<Vec<Bytes>> {
        if !self.job_data.contains_key(&encoding) {
            let bytes = self.pack_job_data(encoding)?;
            self.job_data.insert(encoding, bytes.into());
        }
        let mut parts = vec![self.job_data[&encoding].clone()];
        if let pid @ Pid(1..) = self.ranks[&rank].pid {
            parts.push(self.pack_rank(rank, Some(pid), encoding)?.into());
        }
        Ok(parts)
    }

    fn pack_job_data(&self, encoding: Encoding) -> Result<Vec<u8>> {
        let job = &self.job;
        let mut pairs = with_own_keys(job, Rank::WILDCARD, self.job_keys());
        let nodes = (0..).map(NodeId).zip(job.nodes()).zip(self.aliases());
        pairs.extend(nodes.map(|((id, node), aliases)| {
            let mut keys = node_keys(id, node);
            keys.extend((!aliases.is_empty()).then(|| Info::new("pmix.alias", aliases.join(","))));
            pair("pmix.node.arr", keys)
        }));
        let programs = 0..job.programs().len();
        pairs.extend(programs.map(|number| pair("pmix.app.arr", self.program_keys(number))));
        let nspace = job.name().0.clone();
        let mut bytes = encoding.pack(&JobData { nspace, pairs })?;

        // One rank at a time, since the values of all would take several times the room of their bytes.
        for rank in (0..job.size()).map(Rank) {
            bytes.extend(self.pack_rank(rank, None, encoding)?);
        }
        Ok(bytes)
    }

    fn pack_rank(&self, rank: Rank, pid: Option<Pid>, encoding: Encoding) -> Result<Vec<u8>> {
        let keys = (self.job.seat(rank)).map(|seat| rank_keys(&self.job, rank, seat));
        let mut keys = keys.unwrap_or_default();
        if self.ranks.contains_key(&rank) {
            keys.push(Info::new("pmix.pdir", self.rank_directory(rank)));
            keys.push(Info::new("pmix.reinc", 0u32));
            // libpmix 4.2.2 does not look for it among the keys of the rank's program.
            keys.push(Info::new(
                "pmix.aldr",
                Rank(self.job.spans()[self.job.program_number(rank)].start),
            ));
        }
        keys.extend(pid.map(|pid| Info::new("pmix.ppid", pid)));
        let pairs = with_own_keys(&self.job, rank, keys);
        let blob = Bytes::from(encoding.pack(&(rank, ToEnd(pairs)))?);
        encoding.pack(&pair(JobData::RANK_KEY, blob))
    }

    fn job_keys(&self) -> Vec<Info> {
        let (job, directory, server) = (&self.job, &*self.host.directory, self.own_name());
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
        // A client takes a node's key at the top level to be about its own node.
        keys.extend(node_keys(self.node, self.own_node()));
        let neighbours = self.own_node().ranks.iter().map(|&rank| self.proc(rank));
        keys.push(Info::new("pmix.lprocs", Vec::from_iter(neighbours)));
        keys
    }

    fn program_keys(&self, number: usize) -> Vec<Info> {
        let program = &self.job.programs()[number];
        let words = Vec::from_iter(program.argv.iter().map(|word| word.as_encoded_bytes()));
        let mut keys = vec![
            Info::new("pmix.appnum", number as u32),
            Info::new("pmix.app.size", program.size),
            Info::new("pmix.aldr", Rank(self.job.spans()[number].start)),
            Info::new("pmix.app.argv", Text::from(words.join(&b' '))),
        ];
        if let Some(directory) = self.working_directory(program) {
            let path = directory.as_os_str().as_encoded_bytes();
            keys.push(Info::new("pmix.wdir", Text::from(path)));
        }
        keys
    }

    /// Returns the other names of each node: its name without the domain, and for this node those of
    /// loopback. A name that would fit two nodes is left out.
    fn aliases(&self) -> Vec<Vec<&str>> {
        let nodes = (0..).map(NodeId).zip(self.job.nodes());
        let mut aliases = Vec::from_iter(nodes.map(|(id, Node { name, .. })| {
            let short = name
                .split_once('.')
                .filter(|_| name.parse::<IpAddr>().is_err());
            let mut aliases = Vec::from_iter(short.map(|(short, _)| short));
            aliases.extend(
                ["localhost", "127.0.0.1"]
                    .into_iter()
                    .filter(|_| id == self.node),
            );
            aliases
        }));
        let mut uses = HashMap::<&str, u32>::new();
        let names = self.job.nodes().iter().map(|node| &*node.name);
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

fn rank_keys(job: &Job, rank: Rank, Seat { node, local_rank }: Seat) -> Vec<Info> {
    let program = job.program_number(rank);
    vec![
        Info::new("pmix.hname", &*job.nodes()[node.0 as usize].name),
        Info::new("pmix.nodeid", node.0),
        Info::new("pmix.lrank", local_rank),
        Info::new("pmix.nrank", local_rank),
        Info::new("pmix.grank", rank),
        Info::new("pmix.appnum", program as u32),
        Info::new("pmix.apprank", Rank(rank.0 - job.spans()[program].start)),
    ]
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
