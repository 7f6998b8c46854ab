//! The modex: the keys that each rank commits, and the copies of them.
//!
//! A rank's keys stay on its own node. Other nodes get a copy in a fence that collects, or else
//! fetch a copy when one of their ranks asks, which PMIx calls a direct modex.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use opal_dss::pmix::{Rank, Scope, Status};
use opal_dss::{Bytes, ErrorKind, Pack, Tail, Text, Unpack};

use super::Core;
use super::card::Card;
use super::requests::Call;
use crate::message::{Blob, Commit, Encoding};

/// The most bytes of keys that a client is sent unasked.
const MAX_INTRODUCTION_LEN: usize = 4 << 20;

/// Counts a rank's commits. Cards reach a node by several routes, so an older one can come later.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Pack, Unpack)]
pub(super) struct Edition(u64);

/// What one node knows of the card of a rank on another.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Snapshot {
    pub edition: Edition,
    /// `None` says only that earlier editions are outdated.
    pub card: Option<Card>,
}

#[derive(Debug, Default)]
pub(super) struct Modex {
    pub own: BTreeMap<Rank, Committed>,
    /// The cards of ranks on other nodes.
    copies: BTreeMap<Rank, Snapshot>,
    /// How many collecting fences the whole job has been through.
    pub collections: u64,
    introductions: HashMap<Encoding, Introduction>,
}

impl Modex {
    /// Finds a copy that has the key. With `Rank::UNDEF` it may be any rank's.
    pub(super) fn copy(&self, rank: Rank, key: Option<&Text>) -> Option<(Rank, Card)> {
        self.copies
            .range(candidates(rank))
            .find_map(|(&rank, copy)| {
                let card = copy.card.as_ref().filter(|card| card.has(key))?;
                Some((rank, card.clone()))
            })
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
    pub edition: Edition,
    for_this_node: Option<Card>,
    for_other_nodes: Option<Card>,
    /// The rank has committed, or has reached a fence or its end without a commit.
    pub is_ready: bool,
    /// Another node may have a copy of the rank's card.
    pub is_copied: bool,
    /// The card has changed since it was copied, and every later fence has to tell the other nodes.
    has_stale_copies: bool,
}

impl Committed {
    /// Returns the card of a scope, if it has the key.
    pub(super) fn card(&self, scope: Scope, key: Option<&Text>) -> Option<&Card> {
        let card = match scope {
            Scope::LOCAL => &self.for_this_node,
            _ => &self.for_other_nodes,
        };
        card.as_ref().filter(|card| card.has(key))
    }
}

/// The cards of all ranks of this node, as the blobs of a reply. In `MPI_Init` each rank asks for
/// the card of every other, so adding them all to the first reply saves a round trip for every pair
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
        // Each merge reads the whole card, so a request must not be able to ask for many.
        if parts.len() > new.len() {
            return Err(Status::ERR_BAD_PARAM);
        }
        for Commit { scope, buffer } in parts {
            let kept = match scope {
                Scope::LOCAL => &mut new[0],
                Scope::REMOTE => &mut new[1],
                _ => return Err(Status::ERR_BAD_PARAM),
            };
            let card = Card::new(call.wire.encoding, buffer.bytes).map_err(|error| match error
                .kind()
            {
                ErrorKind::LimitExceeded { .. } => Status::ERR_OUT_OF_RESOURCE,
                _ => Status::ERR_UNPACK_FAILURE,
            })?;
            *kept = Some(match kept {
                Some(earlier) => card
                    .merged_with(earlier)
                    .map_err(|_| Status::ERR_PACK_FAILURE)?,
                None => card,
            });
        }
        let len = |cards: &[Option<Card>]| cards.iter().flatten().map(Card::len).sum();
        self.ledger.exchange(call.rank, len(&old), len(&new))?;
        own.has_stale_copies |= own.is_copied && old[1] != new[1];
        [own.for_this_node, own.for_other_nodes] = new;
        own.edition.0 += 1;
        own.is_ready = true;
        self.modex.introductions.clear();
        self.retry_fetches(call.rank);
        self.retry_fetches(Rank::UNDEF);
        Ok(())
    }

    /// Notes that a rank has reached a fence or its end, so that a get no longer waits for its first commit.
    pub(super) fn mark_ready(&mut self, rank: Rank) {
        let own = self.modex.own.entry(rank).or_default();
        if !std::mem::replace(&mut own.is_ready, true) || self.gone.contains(&rank) {
            self.retry_fetches(rank);
        }
    }

    /// Packs a card as it is in the reply to a get.
    pub(super) fn blob(
        &self,
        rank: Rank,
        card: &Card,
        encoding: Encoding,
    ) -> opal_dss::Result<Vec<u8>> {
        encoding.pack(&Blob((self.proc(rank), Tail(card.bytes_in(encoding)?))))
    }

    /// Returns the cards of the caller's neighbours, once after each collecting fence.
    pub(super) fn introduce(&mut self, call: Call) -> Vec<Bytes> {
        let collections = self.modex.collections;
        let is_due = (self.connections.get_mut(&call.connection)).is_some_and(|connection| {
            std::mem::replace(&mut connection.introduced_at, collections) < collections
        });
        if !is_due {
            return Vec::new();
        }
        // The client's own card is left out, since it may have put newer values.
        let Introduction { bytes, places } = self.introduction(call.wire.encoding);
        let own = places.get(&call.rank).cloned().unwrap_or_default();
        vec![bytes.slice(..own.start), bytes.slice(own.end..)]
    }

    fn introduction(&mut self, encoding: Encoding) -> &Introduction {
        let mut made = Introduction::default();
        if !self.modex.introductions.contains_key(&encoding) {
            let mut bytes = Vec::new();
            for (&rank, own) in &self.modex.own {
                if let Some(card) = &own.for_this_node
                    && bytes.len() + card.len() <= MAX_INTRODUCTION_LEN
                    && let Ok(blob) = self.blob(rank, card, encoding)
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

    /// The length of the card that a rank has committed for other nodes.
    pub(super) fn exported_len(&self, rank: Rank) -> usize {
        let card = (self.modex.own.get(&rank)).and_then(|own| own.for_other_nodes.as_ref());
        card.map_or(0, Card::len)
    }

    /// What other nodes have to hear about a rank in a fence: its card, or that their copy is outdated.
    pub(super) fn news_of(&mut self, rank: Rank, collects: bool) -> Option<Snapshot> {
        let own = self.modex.own.get_mut(&rank)?;
        own.is_copied |= collects;
        (collects || own.has_stale_copies).then(|| Snapshot {
            edition: own.edition,
            card: own.for_other_nodes.clone().filter(|_| collects),
        })
    }

    pub(super) fn keep_copy(&mut self, rank: Rank, new: Snapshot) {
        if !self.ranks.contains_key(&rank) {
            let kept = self.modex.copies.entry(rank).or_default();
            if (new.edition, new.card.is_some()) > (kept.edition, kept.card.is_some()) {
                *kept = new;
            }
        }
    }
}
