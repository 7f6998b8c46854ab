//! What a server sends.

use opal_dss::pmix::{
    Command, DataRange, Info, KeyValue, Proc, PublishedData, Rank, Status, Value,
};
use opal_dss::{Bytes, Pack, Size, Tail, Text, Unpack};

use super::lists::{Blob, Counted, ToEnd};
use super::request::command_name;
use super::wire::{Release, Wire};
use crate::error::{Error, Result};

/// A server's reply to a request.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Reply {
    /// Whether the request succeeded. The reply to `req` has none on the wire, and reads as `SUCCESS`.
    pub status: Status,
    /// What follows the status. Any reply may end without it.
    pub body: Option<Body>,
}

/// What a reply holds after its status. The layout depends on the request, which the reply does not name.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub enum Body {
    /// For `req`: the client's own job.
    Job(JobData),
    /// For a spawn: the new job.
    Spawned(JobData),
    /// For a connect: the other jobs.
    Jobs(Vec<JobData>),
    /// For a get: the keys of the rank that was asked for, and perhaps of others.
    Ranks(Vec<RankData>),
    /// For a lookup: what was found.
    Published(Vec<PublishedData>),
    /// For a query or a job control.
    Infos(Vec<Info>),
    /// For a group construct.
    Group(Group),
    /// For any other request.
    Bytes(Bytes),
    /// For a refresh of the cache: the keys of the rank.
    Pairs(Vec<KeyValue>),
}

impl Reply {
    /// Reads the body of a frame that answers `command`.
    pub fn decode(wire: Wire, command: Command, body: &[u8]) -> Result<Self> {
        let (encoding, name) = (wire.encoding, command_name(command));
        if name == "req" {
            return Ok(Body::Job(encoding.unpack(body)?).into());
        }
        let (status, Tail(rest)) = encoding.unpack(body)?;
        let start = body.len() - rest.len();
        let body = match name {
            _ if rest.is_empty() => return Ok(Self::from(status)),
            "spawn" => encoding.unpack(&rest).map(Body::Spawned),
            "connect" => (encoding.unpack(&rest).map(ToEnd::into_contents)).map(Body::Jobs),
            "get" => (encoding.unpack(&rest).map(ToEnd::into_contents)).map(Body::Ranks),
            "lookup" => (encoding.unpack(&rest)).map(|Counted(found)| Body::Published(found)),
            "query" | "job_control" => encoding.unpack(&rest).map(|Counted(all)| Body::Infos(all)),
            "group_construct" => Group::decode(wire, &rest).map(Body::Group),
            "refresh_cache" => encoding
                .unpack(&rest)
                .map(|ToEnd(pairs)| Body::Pairs(pairs)),
            _ => Ok(Body::Bytes(rest)),
        };
        let body = Some(body.map_err(|error| error.shifted_by(start))?);
        Ok(Self { status, body })
    }

    /// Writes the body of a frame.
    pub fn encode(&self, wire: Wire) -> Result<Vec<u8>> {
        let encoding = wire.encoding;
        let rest = match &self.body {
            None => Vec::new(),
            Some(Body::Job(job)) if self.status == Status::SUCCESS => {
                return Ok(encoding.pack(job)?);
            }
            Some(Body::Job(_)) => return Err(Error::Invalid("job data has no status".into())),
            Some(Body::Spawned(job)) => encoding.pack(job)?,
            Some(Body::Jobs(jobs)) => encoding.pack(&ToEnd(jobs.iter().map(Blob).collect()))?,
            Some(Body::Ranks(ranks)) => encoding.pack(&ToEnd(ranks.iter().map(Blob).collect()))?,
            Some(Body::Published(found)) => encoding.pack(&Counted(found.clone()))?,
            Some(Body::Infos(infos)) => encoding.pack(&Counted(infos.clone()))?,
            Some(Body::Group(group)) => group.encode(wire)?,
            Some(Body::Pairs(pairs)) => encoding.pack(&ToEnd(pairs.clone()))?,
            Some(Body::Bytes(bytes)) => bytes.to_vec(),
        };
        Ok([encoding.pack(&self.status)?, rest].concat())
    }
}

impl From<Status> for Reply {
    fn from(status: Status) -> Self {
        Self { status, body: None }
    }
}

/// Makes a successful reply with this body.
impl From<Body> for Reply {
    fn from(body: Body) -> Self {
        Self {
            status: Status::SUCCESS,
            body: Some(body),
        }
    }
}

/// What a launcher says about a job.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct JobData {
    /// The job's name.
    pub nspace: Text,
    /// Keys such as `pmix.job.size`. Each `pmix.pblob` holds the keys of one rank, still packed.
    #[dss(count = rest)]
    pub pairs: Vec<KeyValue>,
}

impl JobData {
    /// The key of a pair that holds the keys of one rank.
    pub const RANK_KEY: &str = "pmix.pblob";

    /// Unpacks the keys of each rank.
    pub fn ranks(&self, wire: Wire) -> Result<Vec<RankData>> {
        let blobs = self.pairs.iter().filter_map(|pair| match &pair.value {
            Value::ByteObject(bytes) if pair.key == Self::RANK_KEY => Some(bytes),
            _ => None,
        });
        let unpack = |bytes: &Bytes| {
            let (rank, ToEnd(pairs)): (Rank, _) = wire.encoding.unpack(bytes)?;
            let proc = Proc::new(self.nspace.clone(), rank);
            Ok(RankData { proc, pairs })
        };
        blobs.map(unpack).collect()
    }
}

/// The keys of one rank.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct RankData {
    /// The rank.
    pub proc: Proc,
    /// Its keys and values.
    #[dss(count = rest)]
    pub pairs: Vec<KeyValue>,
}

/// A group that has been constructed. Which fields are sent depends on the client's release of libpmix.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Group {
    /// Its members, from 4.2.4 on.
    pub members: Vec<Proc>,
    /// A number that no other group has.
    pub context: Option<Size>,
    /// The jobs of its members, from 4.2.4 to 5.0.
    pub jobs: Vec<JobData>,
    /// What its members have said about themselves, from 6.1 on.
    pub infos: Option<Vec<Info>>,
}

/// A group for libpmix 4.2.4 to 5.0, of which all but the members may be missing.
#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Group5(
    Counted<Proc>,
    #[dss(trailing)] Option<(Size, ToEnd<Blob<JobData>>)>,
);

#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Group6 {
    members: Counted<Proc>,
    #[dss(flag = bool)]
    context: Option<Size>,
    #[dss(trailing, count = Size, each)]
    infos: Option<Vec<Info>>,
}

impl Group {
    fn decode(wire: Wire, bytes: &[u8]) -> opal_dss::Result<Self> {
        let mut group = Self::default();
        if wire.release < Release::GROUP_MEMBERS {
            group.context = Some(wire.encoding.unpack(bytes)?);
        } else if wire.release < Release::GROUP_FLAG {
            let Group5(members, more) = wire.encoding.unpack(bytes)?;
            group.members = members.0;
            if let Some((context, jobs)) = more {
                (group.context, group.jobs) = (Some(context), jobs.into_contents());
            }
        } else {
            let read: Group6 = wire.encoding.unpack(bytes)?;
            (group.members, group.context, group.infos) =
                (read.members.0, read.context, read.infos);
        }
        Ok(group)
    }

    fn encode(&self, wire: Wire) -> opal_dss::Result<Vec<u8>> {
        let (members, context) = (Counted(self.members.clone()), self.context);
        if wire.release < Release::GROUP_MEMBERS {
            context.map_or(Ok(Vec::new()), |context| wire.encoding.pack(&context))
        } else if wire.release < Release::GROUP_FLAG {
            let jobs = ToEnd(self.jobs.iter().cloned().map(Blob).collect());
            (wire.encoding).pack(&Group5(members, context.zip(Some(jobs))))
        } else {
            let infos = self.infos.clone();
            wire.encoding.pack(&Group6 {
                members,
                context,
                infos,
            })
        }
    }
}

/// An event that the server passes on to a client that has registered for it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Notice {
    /// What has happened.
    pub code: Status,
    /// Who says so.
    pub source: Proc,
    /// The details.
    #[dss(count = Size)]
    pub infos: Vec<Info>,
    /// Who is told.
    #[dss(trailing)]
    pub range: Option<DataRange>,
}

impl Notice {
    const COMMAND: Command = Command(12);

    /// Reads the body of a frame whose tag is [`Tag::NOTICE`](super::Tag::NOTICE).
    pub fn decode(wire: Wire, body: &[u8]) -> Result<Self> {
        match wire.encoding.unpack(body)? {
            (Self::COMMAND, notice) => Ok(notice),
            (other, _) => Err(Error::Protocol(format!("an event has the command {other}"))),
        }
    }

    /// Writes the body of a frame.
    pub fn encode(&self, wire: Wire) -> Result<Vec<u8>> {
        Ok(wire.encoding.pack(&(Self::COMMAND, self))?)
    }
}
