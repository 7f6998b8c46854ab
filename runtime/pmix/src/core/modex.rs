//! The modex: the keys that each rank commits, and the copies of them.
//!
//! A rank's keys stay on its own node. Other nodes get a copy in a fence that collects, or else
//! fetch a copy when one of their ranks asks, which PMIx calls a direct modex.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use opal_dss::pmix::{Rank, Scope, Status};
use opal_dss::{Bytes, ErrorKind, Tail, Text};

use super::Core;
use super::address::{JobId, ProcId};
use super::call::Call;
use super::modex_data::{Epoch, ModexData, Snapshot};
use crate::message::{Blob, Commit, Encoding};

/// The most bytes of keys that a client is sent unasked.
const MAX_INTRODUCTION_LEN: usize = 4 << 20;

#[derive(Debug, Default)]
pub(super) struct Modex {
    pub own: BTreeMap<Rank, Committed>,
    /// The keys of ranks on other nodes.
    copies: HashMap<JobId, BTreeMap<Rank, Snapshot>>,
    /// How many collecting fences the whole job has been through.
    pub collections: u64,
    introductions: HashMap<Encoding, Introduction>,
}

impl Modex {
    /// Finds a copy that has the key. With `Rank::UNDEF` it may be any rank's.
    pub(super) fn copy(&self, of: ProcId, key: Option<&Text>) -> Option<(ProcId, ModexData)> {
        let mut copies = self.copies.get(&of.job)?.range(candidates(of.rank));
        copies.find_map(|(&rank, copy)| {
            let data = copy.data.as_ref().filter(|data| data.has(key))?;
            Some((of.job.rank(rank), data.clone()))
        })
    }

    pub(super) fn forget(&mut self, job: JobId) {
        self.copies.remove(&job);
    }
}

/// The ranks that a get for `rank` may be answered from.
pub(super) fn candidates(rank: Rank) -> RangeInclusive<Rank> {
    match rank {
        Rank::UNDEF => Rank(0)..=rank,
        _ => rank..=rank,
    }
}

/// What a rank of this node has committed.
#[derive(Debug, Default)]
pub(super) struct Committed {
    pub epoch: Epoch,
    for_this_node: Option<ModexData>,
    for_other_nodes: Option<ModexData>,
    /// The rank has committed, or has reached a fence or its end without a commit.
    pub is_ready: bool,
    /// Another node may have a copy of the rank's data.
    pub is_copied: bool,
    /// The data has changed since it was copied, and every later fence has to tell the other nodes.
    has_stale_copies: bool,
}

impl Committed {
    /// Returns the data of a scope, if it has the key.
    pub(super) fn data(&self, scope: Scope, key: Option<&Text>) -> Option<&ModexData> {
        let data = match scope {
            Scope::LOCAL => &self.for_this_node,
            _ => &self.for_other_nodes,
        };
        data.as_ref().filter(|data| data.has(key))
    }
}

/// The keys of all ranks of this node, as the blobs of a reply. In `MPI_Init` each rank asks for
/// the data of every other, so adding them all to the first reply saves a round trip for every pair
/// of ranks.
#[derive(Debug, Default)]
struct Introduction {
    bytes: Bytes,
    places: HashMap<Rank, Range<usize>>,
}

impl Core {
    /// Merges by key, since a client may leave out the keys that it has committed before.
    pub(super) fn commit(&mut self, call: Call, parts: Vec<Commit>) -> Result<(), Status> {
        let own = self.modex.own.entry(call.rank).or_default();
        let old = [own.for_this_node.clone(), own.for_other_nodes.clone()];
        let mut new = old.clone();
        // Each merge reads all of the data, so a request must not be able to ask for many.
        if parts.len() > new.len() {
            return Err(Status::ERR_BAD_PARAM);
        }
        for Commit { scope, buffer } in parts {
            let kept = match scope {
                Scope::LOCAL => &mut new[0],
                Scope::REMOTE => &mut new[1],
                _ => return Err(Status::ERR_BAD_PARAM),
            };
            let data =
                ModexData::new(call.wire.encoding, buffer.bytes).map_err(|error| {
                    match error.kind() {
                        ErrorKind::LimitExceeded { .. } => Status::ERR_OUT_OF_RESOURCE,
                        _ => Status::ERR_UNPACK_FAILURE,
                    }
                })?;
            *kept = Some(match kept {
                Some(earlier) => data
                    .merged_with(earlier)
                    .map_err(|_| Status::ERR_PACK_FAILURE)?,
                None => data,
            });
        }
        let len = |scopes: &[Option<ModexData>]| scopes.iter().flatten().map(ModexData::len).sum();
        self.ledger.exchange(call.rank, len(&old), len(&new))?;
        own.has_stale_copies |= own.is_copied && old[1] != new[1];
        [own.for_this_node, own.for_other_nodes] = new;
        own.epoch.0 += 1;
        own.is_ready = true;
        self.modex.introductions.clear();
        self.retry_fetches(call.rank);
        self.retry_fetches(Rank::UNDEF);
        Ok(())
    }

    /// Notes that a rank has reached a fence or its end, so that a get no longer waits for its first commit.
    pub(super) fn mark_ready(&mut self, rank: Rank) {
        let own = self.modex.own.entry(rank).or_default();
        if !std::mem::replace(&mut own.is_ready, true) || self.is_gone(rank) {
            self.retry_fetches(rank);
        }
    }

    /// Packs a rank's keys as they are in the reply to a get.
    pub(super) fn blob(
        &self,
        of: ProcId,
        data: &ModexData,
        encoding: Encoding,
    ) -> opal_dss::Result<Vec<u8>> {
        encoding.pack(&Blob((
            self.session.proc(of),
            Tail(data.bytes_in(encoding)?),
        )))
    }

    /// Returns the keys of the caller's neighbours, once after each collecting fence.
    pub(super) fn introduce(&mut self, call: Call) -> Vec<Bytes> {
        let collections = self.modex.collections;
        let is_due = (self.connections.get_mut(&call.connection)).is_some_and(|connection| {
            std::mem::replace(&mut connection.introduced_at, collections) < collections
        });
        if !is_due {
            return Vec::new();
        }
        // The client's own data is left out, since it may have put newer values.
        let Introduction { bytes, places } = self.introduction(call.wire.encoding);
        let own = places.get(&call.rank).cloned().unwrap_or_default();
        vec![bytes.slice(..own.start), bytes.slice(own.end..)]
    }

    fn introduction(&mut self, encoding: Encoding) -> &Introduction {
        let mut made = Introduction::default();
        if !self.modex.introductions.contains_key(&encoding) {
            let mut bytes = Vec::new();
            for (&rank, own) in &self.modex.own {
                if let Some(data) = &own.for_this_node
                    && bytes.len() + data.len() <= MAX_INTRODUCTION_LEN
                    && let Ok(blob) = self.blob(self.id(rank), data, encoding)
                {
                    made.places
                        .insert(rank, bytes.len()..bytes.len() + blob.len());
                    bytes.extend(blob);
                }
            }
            made.bytes = bytes.into();
        }
        self.modex.introductions.entry(encoding).or_insert(made)
    }

    /// The length of the data that a rank has committed for other nodes.
    pub(super) fn exported_len(&self, rank: Rank) -> usize {
        let data = (self.modex.own.get(&rank)).and_then(|own| own.for_other_nodes.as_ref());
        data.map_or(0, ModexData::len)
    }

    /// What other nodes have to hear about a rank in a fence: its data, or that their copy is outdated.
    pub(super) fn news_of(&mut self, rank: Rank, collects: bool) -> Option<Snapshot> {
        let own = self.modex.own.get_mut(&rank)?;
        own.is_copied |= collects;
        (collects || own.has_stale_copies).then(|| Snapshot {
            epoch: own.epoch,
            data: own.for_other_nodes.clone().filter(|_| collects),
        })
    }

    /// A neighbour's keys are not copied, since it is asked for those of the other scope.
    pub(super) fn keep_copy(&mut self, of: ProcId, new: Snapshot) {
        if (self.session.host_of(of)).is_some_and(|host| host != self.own_node().name) {
            let copies = self.modex.copies.entry(of.job).or_default();
            let kept = copies.entry(of.rank).or_default();
            if (new.epoch, new.data.is_some()) > (kept.epoch, kept.data.is_some()) {
                *kept = new;
            }
        }
    }
}
