//! What the servers of a session say to each other.

use opal_dss::pmix::{Info, Rank, Scope, Status};
use opal_dss::{Bytes, Pack, Text, Unpack};

use super::address::{JobId, ProcId};
use super::call::Ticket;
use super::members::Members;
use super::modex_data::{Epoch, ModexData, Snapshot};
use crate::job::Job;
use crate::message::{Notice, Request};

/// The contents of a parcel. A server sends commands to itself too, so that the same code serves
/// local and remote ranks. A bare rank is one of the sender's job, unless the command says otherwise.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Command {
    /// All of the sender's members have called a collective.
    Arrive(Signature, Contribution),
    /// One of them has timed out, and the sender asks to leave the collective.
    Withdraw(Signature),
    /// A collective is over.
    Release(Signature, Outcome),
    /// A rank will take part in nothing more.
    Gone(Rank),
    /// A rank's node is lost, and will answer no fetch.
    Unreachable(Rank),
    Fetch(Ticket, Fetch),
    Fetched(Ticket, Fetched),
    /// The fetch for this rank of the receiver's job needs no answer any more.
    Cancel(Ticket, Rank),
    /// A rank's publish, lookup or unpublish.
    Names(Ticket, Rank, Request),
    /// The values that a lookup has found.
    Found(Ticket, Vec<Published>),
    /// The answer to any other `Names`.
    NamesDone(Ticket, Status),
    /// An event of a rank, or with `Rank::WILDCARD` of the launcher.
    Notify(Rank, Members, Notice),
    Receipt(Charge),
    /// Asks the coordinator to take a job into the session.
    Join(Job),
    /// Jobs of the session that the receiver has not heard of.
    Jobs(Vec<Job>),
    /// All ranks of a job are gone.
    Ended(JobId),
    Ping(Ticket),
    Pong(Ticket),
}

/// What a rank is charged while a parcel is on its way, so that it cannot flood the transport.
#[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Charge {
    pub payer: ProcId,
    pub len: usize,
}

/// Calls belong together if they have the same purpose and members.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Signature {
    pub purpose: Purpose,
    pub members: Members,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Purpose {
    Fence,
    Connect,
    Disconnect,
    /// Makes the group of this name.
    Construct(Text),
    Destruct(Text),
}

/// What a server brings to a collective, or what all have brought.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Contribution {
    /// Each rank's committed keys.
    pub snapshots: Vec<(ProcId, Snapshot)>,
    /// What the members of a new group say about themselves.
    pub group_keys: Vec<(ProcId, Vec<Info>)>,
}

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Outcome {
    /// All members have come. The number is the context id, if a group was made.
    Met(Contribution, Option<u64>),
    Missing(ProcId),
    /// The server has left, as it asked to.
    Withdrawn,
}

/// Asks a server for the keys of one of its ranks, or with `Rank::UNDEF` of any that has the key.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Fetch {
    pub caller: Rank,
    /// The caller's host. A neighbour is sent the keys for this node, whatever its job.
    pub host: String,
    pub rank: Rank,
    pub key: Option<Text>,
    /// `REMOTE` asks for the keys for other nodes, even of a neighbour.
    pub scope: Scope,
    pub may_wait: bool,
}

/// The answer to a fetch.
pub(super) type Fetched = Result<(Rank, Epoch, ModexData), Status>;

/// A packed `PublishedData`, whose bytes all lookups share.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Published(pub Bytes);
