//! A launcher's description of a job.

mod placement;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use opal_dss::pmix::{Info, Nspace, Rank, Value};
use opal_dss::{Pack, Pmix, UnknownFields, Unpack};

use self::placement::{seats, spans};
use crate::error::{Error, Result, Trying};

/// The name and the value of an environment variable.
pub(crate) type Variable = (OsString, OsString);

/// A node's place in the job's list of nodes, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct NodeId(pub u32);

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A host, and the ranks that run on it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
#[non_exhaustive]
pub struct Node {
    /// The host's name.
    pub name: String,
    /// Its ranks, in the order of their local numbers.
    pub ranks: Vec<Rank>,
}

impl Node {
    /// Describes a host that runs these ranks.
    pub fn new(name: impl Into<String>, ranks: impl IntoIterator<Item = impl Into<Rank>>) -> Self {
        Self {
            name: name.into(),
            ranks: ranks.into_iter().map(Into::into).collect(),
        }
    }
}

/// A command line, and how many ranks run it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
#[non_exhaustive]
pub struct Program {
    /// The executable, and then its arguments.
    pub argv: Vec<OsString>,
    /// How many ranks run it. The first program has the first ranks, and so on.
    pub size: u32,
    /// Its working directory, if that is not the launcher's.
    pub directory: Option<PathBuf>,
}

impl Program {
    /// Describes a command line that `size` ranks run.
    pub fn new(argv: impl IntoIterator<Item = impl Into<OsString>>, size: u32) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            size,
            directory: None,
        }
    }
}

/// Which programs run, and where.
///
/// Make it once, and send it to every node: it packs in the `Pmix` dialect.
///
/// ```
/// use opal_pmix::opal_dss::Pmix;
/// use opal_pmix::{Job, Node, Program};
///
/// let programs = [Program::new(["./ocean"], 3), Program::new(["./air", "--fast"], 1)];
/// let job = Job::new(programs, [Node::new("node001", [0, 2]), Node::new("node002", [1, 3])])?;
///
/// let bytes = Pmix::PLAIN.to_vec(&job)?;
/// assert_eq!(Pmix::PLAIN.from_slice::<Job>(&bytes)?, job);
/// # Ok::<(), opal_pmix::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix, try_from = Description, into = Description)]
pub struct Job {
    pub(crate) description: Description,
    /// Where each rank runs, indexed by rank.
    seats: Vec<Seat>,
    /// The ranks of each program.
    spans: Vec<Range<u32>>,
}

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix, extensible)]
pub(crate) struct Description {
    name: Nspace,
    programs: Vec<Program>,
    nodes: Vec<Node>,
    /// The launcher's own keys. Those of the whole job are under `WILDCARD`.
    pub keys: BTreeMap<Rank, Vec<Info>>,
    #[dss(default)]
    pub transport_key: TransportKey,
    /// The launcher has chosen the name, so it is no secret.
    #[dss(default)]
    pub is_named: bool,
    /// The first job of the session, unless that is this one.
    #[dss(default)]
    leader: Option<Nspace>,
    /// For each program, if the job was spawned.
    #[dss(default)]
    pub variables: Vec<Vec<Variable>>,
    #[dss(default)]
    processors: BTreeMap<Rank, BTreeSet<u32>>,
    /// A node may pass the job on to others of a later release.
    #[dss(unknown)]
    rest: UnknownFields,
}

/// The secret by which the ranks know each other on an Omni-Path fabric.
#[derive(Clone, Default, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(crate) struct TransportKey(pub String);

impl std::fmt::Debug for TransportKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("<hidden>")
    }
}

/// Where a rank runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Seat {
    pub node: NodeId,
    pub local_rank: u16,
}

impl Job {
    /// Describes a job, and gives it a random name.
    ///
    /// It fails unless each rank of the programs is on exactly one node, and the nodes have distinct names.
    pub fn new(
        programs: impl IntoIterator<Item = Program>,
        nodes: impl IntoIterator<Item = Node>,
    ) -> Result<Self> {
        let random = || getrandom::u64().trying("get random bits for the job's name");
        // A hello has to have the name, so it is hard to guess. Open MPI 5 names its shared memory after
        // 16 bits of a hash of the name and the number after the @, so that number is random too.
        let name = format!("opal-{:016x}@{}", random()?, 1 + random()? % 0x7fff);
        Self::try_from(Description {
            name: name.into(),
            programs: programs.into_iter().collect(),
            nodes: nodes.into_iter().collect(),
            keys: BTreeMap::new(),
            transport_key: TransportKey(format!("{:016x}-{:016x}", random()?, random()?)),
            is_named: false,
            leader: None,
            variables: Vec::new(),
            processors: BTreeMap::new(),
            rest: UnknownFields::NONE,
        })
    }

    /// Gives the job a name of your own, in place of its random one. Do so before another job joins it.
    ///
    /// The name has to differ from that of any job which runs on the same nodes, or has ever been
    /// in its session. It fails unless the name is 1 to 255 ASCII letters, digits and `-_.@`.
    pub fn set_name(&mut self, name: &str) -> Result<()> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte);
        if !(1..=255).contains(&name.len()) || !name.bytes().all(is_allowed) {
            return Err(Error::Invalid(format!(
                "{name:?} is not a job's name, which is 1 to 255 ASCII letters, digits and -_.@"
            )));
        }
        (self.description.name, self.description.is_named) = (name.into(), true);
        Ok(())
    }

    /// Puts this job, which has not started yet, into the *session* of another, which may be running.
    ///
    /// The jobs of a session can connect to each other, and read each other's keys and published
    /// values. The server of the first job's node 0 has to run until all of them have ended.
    pub fn join(&mut self, other: &Self) {
        self.enter(other.leader(), &other.description.transport_key);
    }

    pub(crate) fn enter(&mut self, leader: &Nspace, key: &TransportKey) {
        self.description.leader = (leader != self.name()).then(|| leader.clone());
        self.description.transport_key = key.clone();
    }

    /// Says which processors a rank is bound to, by the numbers that its node's kernel gives them.
    ///
    /// The server then tells the ranks which cores, caches, sockets and NUMA domains they share.
    /// Setting the process's affinity is up to you. It fails if the job has no such rank, or if
    /// there are no processors.
    pub fn bind(&mut self, rank: Rank, processors: impl IntoIterator<Item = u32>) -> Result<()> {
        let processors = BTreeSet::from_iter(processors);
        if self.node_of(rank).is_none() {
            return Err(Error::Invalid(format!("the job has no rank {rank}")));
        } else if processors.is_empty() {
            return Err(Error::Invalid(format!("rank {rank} needs a processor")));
        }
        self.description.processors.insert(rank, processors);
        Ok(())
    }

    /// Adds a key to what the ranks are told about `rank`, or with `Rank::WILDCARD` about the job.
    ///
    /// The value replaces any that the server would give, as for `pmix.univ.size`. It fails if the job
    /// has no such rank, or if the key and value do not pack.
    pub fn set(&mut self, rank: Rank, key: &str, value: impl Into<Value>) -> Result<()> {
        if rank != Rank::WILDCARD && self.node_of(rank).is_none() {
            return Err(Error::Invalid(format!("the job has no rank {rank}")));
        }
        let info = Info::new(key, value);
        Pmix::PLAIN.to_vec(&info)?;
        let infos = self.description.keys.entry(rank).or_default();
        infos.retain(|old| old.key != key);
        infos.push(info);
        Ok(())
    }

    /// Returns the job's name, which PMIx calls its namespace.
    pub fn name(&self) -> &Nspace {
        &self.description.name
    }

    /// Returns how many ranks the job has.
    pub fn size(&self) -> u32 {
        self.seats.len() as u32
    }

    /// Returns the job's programs, in the order of their ranks.
    pub fn programs(&self) -> &[Program] {
        &self.description.programs
    }

    /// Returns the job's nodes. A [`NodeId`] is an index into them.
    pub fn nodes(&self) -> &[Node] {
        &self.description.nodes
    }

    /// Returns the node that a rank runs on, or `None` if the job has no such rank.
    pub fn node_of(&self, rank: Rank) -> Option<NodeId> {
        self.seat(rank).map(|seat| seat.node)
    }

    /// Returns the program that a rank runs, or `None` if the job has no such rank.
    pub fn program_of(&self, rank: Rank) -> Option<&Program> {
        self.programs().get(self.program_number(rank))
    }

    /// Returns the processors that a rank is [bound](Self::bind) to, in order.
    pub fn processors(&self, rank: Rank) -> impl Iterator<Item = u32> {
        self.description
            .processors
            .get(&rank)
            .into_iter()
            .flatten()
            .copied()
    }

    /// Returns the environment variables that a spawned rank's parent has asked for.
    pub fn variables(&self, rank: Rank) -> &[(OsString, OsString)] {
        let variables = self.description.variables.get(self.program_number(rank));
        variables.map_or(&[], |variables| variables)
    }

    /// Returns the name of the first job of the session.
    pub(crate) fn leader(&self) -> &Nspace {
        self.description.leader.as_ref().unwrap_or(self.name())
    }

    pub(crate) fn numbered_nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(self.nodes())
    }

    pub(crate) fn host_name(&self, node: NodeId) -> Option<&str> {
        Some(&self.nodes().get(node.0 as usize)?.name)
    }

    pub(crate) fn seat(&self, rank: Rank) -> Option<Seat> {
        self.seats.get(rank.0 as usize).copied()
    }

    pub(crate) fn program_number(&self, rank: Rank) -> usize {
        self.spans.partition_point(|span| span.end <= rank.0)
    }

    pub(crate) fn spans(&self) -> &[Range<u32>] {
        &self.spans
    }
}

impl From<Job> for Description {
    fn from(job: Job) -> Self {
        job.description
    }
}

impl TryFrom<Description> for Job {
    type Error = Error;

    fn try_from(description: Description) -> Result<Self> {
        let spans = spans(&description.programs).map_err(Error::Invalid)?;
        let size = spans.last().map_or(0, |span| span.end);
        let seats = seats(&description.nodes, size).map_err(Error::Invalid)?;
        Ok(Self {
            description,
            seats,
            spans,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_output_hides_the_transport_key() {
        let job = Job::new([Program::new(["a"], 1)], [Node::new("n", 0..1)]).unwrap();
        assert!(!format!("{job:?}").contains(&job.description.transport_key.0));
    }
}
