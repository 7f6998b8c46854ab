//! What a rank is told about its job: in its environment, and in the reply to its first request.

use std::fmt::Display;

use opal_dss::pmix::{Info, KeyValue, Proc, Rank, Value};
use opal_dss::{Bytes, Result, Text};

use super::Core;
use super::requests::Call;
use crate::job::{Job, Node, NodeId, Seat};
use crate::message::{Encoding, JobData, ToEnd};
use crate::uri::Uri;

impl Core {
    /// Returns the variables that a rank has to be started with, or `None` if it is not on this node.
    ///
    /// The rank must inherit no other `PMIX_` variable that names a server, a job or a store.
    pub fn environment(&self, rank: Rank) -> Option<Vec<(&'static str, String)>> {
        self.ranks.get(&rank)?;
        let uri = Uri {
            server: Proc::new("opal-pmix", self.node.0),
            address: self.host.address,
        };
        let mut variables = vec![
            ("PMIX_NAMESPACE", self.job.name().to_string()),
            ("PMIX_RANK", rank.0.to_string()),
            ("PMIX_HOSTNAME", self.own_node().name.clone()),
            // libpmix 4.1 and later read the first, and libpmix 3.2 and 4.0 the second.
            ("PMIX_SERVER_URI41", uri.to_string()),
            ("PMIX_SERVER_URI3", uri.to_string()),
            ("PMIX_GDS_MODULE", "hash".into()),
            ("PMIX_SECURITY_MODE", "native".into()),
            // Without this, Open MPI 4 ignores the server and runs each rank as a job of its own.
            ("OMPI_MCA_schizo", "^orte".into()),
            // If a rank runs as its own job anyway, its files are still deleted with this job's.
            ("OMPI_MCA_orte_tmpdir_base", self.host.directory.clone()),
        ];
        if self.is_oversubscribed() {
            variables.push(("OMPI_MCA_mpi_oversubscribe", "1".into()));
        }
        Some(variables)
    }

    /// All ranks of one encoding share the same bytes.
    pub(super) fn send_job_data(&mut self, call: Call) {
        let encoding = call.wire.encoding;
        if !self.job_data.contains_key(&encoding) {
            match self.pack_job_data(encoding) {
                Ok(bytes) => _ = self.job_data.insert(encoding, bytes.into()),
                Err(error) => {
                    let reason = format!("the job's data cannot be packed for it: {error}");
                    return self.disconnect(call.connection, &reason);
                }
            }
        }
        let bytes = self.job_data[&encoding].clone();
        self.send(call.connection, call.tag, vec![bytes]);
    }

    fn pack_job_data(&self, encoding: Encoding) -> Result<Vec<u8>> {
        let job = &self.job;
        let mut pairs = with_own_keys(job, Rank::WILDCARD, self.job_keys());
        let nodes = (0..).map(NodeId).zip(job.nodes());
        pairs.extend(nodes.map(|(id, node)| pair("pmix.node.arr", node_keys(id, node))));
        let programs = 0..job.programs().len();
        pairs.extend(programs.map(|number| pair("pmix.app.arr", program_keys(job, number))));
        let nspace = job.name().0.clone();
        let mut bytes = encoding.pack(&JobData { nspace, pairs })?;

        // One rank at a time, since the values of all would take several times the room of their bytes.
        for rank in (0..job.size()).map(Rank) {
            let keys = job.seat(rank).map(|seat| rank_keys(job, rank, seat));
            let pairs = with_own_keys(job, rank, keys.unwrap_or_default());
            let blob = Bytes::from(encoding.pack(&(rank, ToEnd(pairs)))?);
            bytes.extend(encoding.pack(&pair(JobData::RANK_KEY, blob))?);
        }
        Ok(bytes)
    }

    fn job_keys(&self) -> Vec<Info> {
        let (job, directory) = (&self.job, &*self.host.directory);
        let mut keys = vec![
            Info::new("pmix.jobid", job.name().0.clone()),
            Info::new("pmix.job.size", job.size()),
            Info::new("pmix.max.size", job.size()),
            Info::new("pmix.univ.size", job.size()),
            Info::new("pmix.job.napps", job.programs().len() as u32),
            Info::new("pmix.num.nodes", job.nodes().len() as u32),
            Info::new(
                "pmix.nlist",
                joined(job.nodes().iter().map(|node| &node.name)),
            ),
            Info::new("pmix.tmpdir", directory),
            Info::new("pmix.nsdir", directory),
            Info::new("pmix.tdir.rmclean", true),
            Info::new("pmix.ndosub", self.is_oversubscribed()),
        ];
        // A client takes a node's key at the top level to be about its own node.
        keys.extend(node_keys(self.node, self.own_node()));
        keys
    }

    fn is_oversubscribed(&self) -> bool {
        self.ranks.len() > self.host.cores
    }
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
            joined(ranks.iter().map(|rank| rank.0)),
        ));
    }
    keys
}

fn program_keys(job: &Job, number: usize) -> Vec<Info> {
    let program = &job.programs()[number];
    let words = Vec::from_iter(program.argv.iter().map(|word| word.as_encoded_bytes()));
    let mut keys = vec![
        Info::new("pmix.appnum", number as u32),
        Info::new("pmix.app.size", program.size),
        Info::new("pmix.aldr", Rank(job.spans()[number].start)),
        Info::new("pmix.app.argv", Text::from(words.join(&b' '))),
    ];
    if let Some(directory) = &program.directory {
        let path = directory.as_os_str().as_encoded_bytes();
        keys.push(Info::new("pmix.wdir", Text::from(path)));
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

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(",")
}
