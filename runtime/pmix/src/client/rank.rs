//! A rank's connection to the server of its node.

use std::collections::BTreeMap;
use std::env;
use std::time::Duration;

use opal_dss::Text;
use opal_dss::pmix::{Info, KeyValue, Nspace, Proc, Rank, Scope, Status, Value};

use super::compressed::inflated;
use super::job_keys::{JobKeys, find};
use super::link::Link;
use crate::error::{Error, Result};
use crate::key;
use crate::message::{Body, Commit, Hello, Request};

/// How long the server may take to greet a rank, or to read more of a request. A node that starts a
/// thousand ranks at once is slow to get to the last.
const PATIENCE: Duration = Duration::from_secs(120);
/// Open MPI's own number for "not found", which mpirun 4 passes on untranslated from another node.
const OPAL_NOT_FOUND: Status = Status(-13);

/// A process of a job that mpirun, or another PMIx launcher, has started.
///
/// Every call blocks until the server has answered. It fails if the server reads nothing of the
/// request for two minutes. A launcher takes a rank that ends without [`finalize`](Self::finalize)
/// for one that has failed.
///
/// ```no_run
/// use opal_pmix::{Client, Rank};
///
/// let mut client = Client::connect()?;
/// client.put("address", format!("10.0.0.1:{}", 7000 + client.rank().0))?;
/// client.commit()?;
/// client.fence()?;
///
/// let next = Rank((client.rank().0 + 1) % client.size());
/// let address: Option<String> = client.get(next, "address")?.and_then(|value| value.get());
/// client.finalize()?;
/// # Ok::<(), opal_pmix::Error>(())
/// ```
#[derive(Debug)]
pub struct Client {
    link: Link,
    name: Proc,
    size: u32,
    job_keys: JobKeys,
    own: BTreeMap<Text, Value>,
    has_committed: bool,
    has_fenced: bool,
}

impl Client {
    /// Connects to the server that the environment names, and reads the job's data.
    pub fn connect() -> Result<Self> {
        Self::connect_with(|name| env::var(name).ok())
    }

    /// Connects as [`connect`](Self::connect) does, but gets each environment variable from `variable`.
    pub fn connect_with(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let required = |name| variable(name).ok_or(Error::NotLaunched(name));
        let (nspace, rank) = (required("PMIX_NAMESPACE")?, required("PMIX_RANK")?);
        let rank: u32 = (rank.parse())
            .map_err(|_| Error::Invalid(format!("PMIX_RANK is {rank:?}, and not a number")))?;
        let name = Proc::new(nspace, rank);

        // The name of the variable tells which coding the server has.
        let mut hello = Hello::of_rank(name.clone());
        let uri = match variable("PMIX_SERVER_URI41") {
            Some(uri) => uri,
            None => {
                (hello.coding, hello.version) = ("v3".into(), "3.2.5".into());
                required("PMIX_SERVER_URI3")?
            }
        };
        if variable("PMIX_BFROP_BUFFER_TYPE").is_some_and(|mode| mode.ends_with("FULLY_DESC")) {
            hello.mode = 2;
        }

        let mut link = Link::open(&uri.parse()?, &hello, PATIENCE)?;
        let Some(Body::Job(job)) = link.call(&Request::JobData, Some(PATIENCE))? else {
            return Err(Error::Protocol("the server sent no job data".into()));
        };
        let size = find(&job.pairs, "pmix.job.size").and_then(|size| size.get());
        let size = size.ok_or_else(|| {
            let cause = "the job's data has no size: if other ranks use libpmix, give mpirun \
                         PMIX_MCA_gds=hash in its environment";
            Error::Protocol(cause.into())
        })?;
        let job_keys = JobKeys::new(name.rank, job, link.wire)?;
        Ok(Self {
            link,
            name,
            size,
            job_keys,
            own: BTreeMap::new(),
            has_committed: false,
            has_fenced: false,
        })
    }

    /// Returns the name of the job.
    pub fn job(&self) -> &Nspace {
        &self.name.nspace
    }

    /// Returns this process's number in the job, from 0.
    pub fn rank(&self) -> Rank {
        self.name.rank
    }

    /// Returns how many ranks the job has.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Sets a key for the other ranks to read. Nothing is sent until [`commit`](Self::commit).
    ///
    /// It fails if the key starts with `pmix`, is over 511 bytes, or cannot be packed with its value.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let info = Info::new(key, value);
        if key::is_reserved(&info.key) {
            return Err(Error::Invalid(format!("PMIx reserves the key {key:?}")));
        }
        self.link.wire.encoding.pack(&info)?;
        self.own.insert(info.key, info.value);
        Ok(())
    }

    /// Sends all the keys that have been put to the server.
    pub fn commit(&mut self) -> Result<()> {
        let pairs = self.own.clone().into_iter();
        let pairs = pairs.map(|(key, value)| KeyValue { key, value }).collect();
        let local = Commit::new(self.link.wire, Scope::LOCAL, pairs)?;
        let remote = Commit {
            scope: Scope::REMOTE,
            ..local.clone()
        };
        let parts = vec![local, remote];
        self.link.call(&Request::Commit { parts }, None)?;
        self.has_committed = true;
        Ok(())
    }

    /// Waits until every rank of the job has entered the fence. What they have committed can then be read.
    pub fn fence(&mut self) -> Result<()> {
        // A server holds every get for a rank's keys until the rank has committed once.
        if !self.has_committed {
            self.commit()?;
        }
        let request = Request::Fence {
            procs: vec![Proc::new(self.job().clone(), Rank::WILDCARD)],
            infos: vec![Info::new("pmix.collect", true)],
        };
        self.link.call(&request, None)?;
        self.has_fenced = true;
        Ok(())
    }

    /// Reads a key that a rank has committed, or `None` if it has no such key. With `Rank::UNDEF` any
    /// rank's will do.
    ///
    /// Before the first [`fence`](Self::fence) it waits for the key, and may wait for ever.
    /// From then on it does not, so have a fence between each commit and the gets that need it.
    ///
    /// The launcher's own keys can be read too: those of a rank, such as `pmix.lrank` and `pmix.hname`, and
    /// with `Rank::WILDCARD` those of the job, and of this process's node and program.
    pub fn get(&mut self, rank: Rank, key: &str) -> Result<Option<Value>> {
        self.get_as_sent(rank, key)?.map(inflated).transpose()
    }

    fn get_as_sent(&mut self, rank: Rank, key: &str) -> Result<Option<Value>> {
        let is_any = rank == Rank::UNDEF;
        let own = self
            .own
            .get(&Text::from(key))
            .filter(|_| is_any || rank == self.rank());
        let known = (self
            .job_keys
            .get(if is_any { Rank::WILDCARD } else { rank }, key))
        .or(own);
        if known.is_some() || rank == self.rank() || rank.0 >= self.size && !is_any {
            return Ok(known.cloned());
        }
        let request = |infos, key: Option<&str>| Request::Get {
            nspace: self.name.nspace.0.clone(),
            rank,
            infos,
            key: key.map(Text::from),
        };
        let immediate = request(vec![Info::new("pmix.immediate", true)], Some(key));
        // mpirun 5 finds a rank on another node only if the get may wait, and would then wait for
        // ever for a missing key. So the second request asks for all of the rank's keys. It cannot
        // be the only request, because libpmix 3 does not understand it.
        let requests = match self.has_fenced {
            false => vec![request(Vec::new(), Some(key))],
            true if is_any => vec![immediate],
            true => vec![immediate, request(Vec::new(), None)],
        };
        let mut answers = requests.iter().map(|request| self.ask(request, rank, key));
        answers.find_map(Result::transpose).transpose()
    }

    fn ask(&mut self, get: &Request, rank: Rank, key: &str) -> Result<Option<Value>> {
        match self.link.call(get, None) {
            Ok(Some(Body::Ranks(ranks))) => {
                let mut theirs = ranks
                    .iter()
                    .filter(|data| rank == Rank::UNDEF || data.proc.rank == rank);
                Ok(theirs.find_map(|data| find(&data.pairs, key)).cloned())
            }
            // libpmix waits two seconds for a missing key, and then says that time is up.
            Ok(_)
            | Err(Error::Refused {
                status: Status::ERR_NOT_FOUND | Status::ERR_TIMEOUT | OPAL_NOT_FOUND,
                ..
            }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Asks the launcher to end the whole job with this exit code.
    pub fn abort(&mut self, code: i32, text: &str) -> Result<()> {
        let request = Request::Abort {
            code: Status(code),
            text: text.into(),
            procs: Vec::new(),
        };
        self.link.call(&request, None).map(drop)
    }

    /// Tells the launcher that this rank has ended well, and disconnects.
    pub fn finalize(mut self) -> Result<()> {
        self.link.finalize()
    }
}
