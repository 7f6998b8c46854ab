//! The modex: the keys that each rank commits, and that the others get.
//!
//! A rank's keys stay on its own node. Other nodes get a copy in a fence that collects, or else
//! fetch a copy when one of their ranks asks, which PMIx calls a direct modex.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use opal_dss::pmix::{Info, KeyValue, Rank, Scope, Status};
use opal_dss::{Bytes, Pack, Tail, Text, Unpack};

use super::Core;
use super::clock::Deadline;
use super::parcel::{Letter, Postage};
use super::requests::{Call, Handled, Ticket};
use crate::job::NodeId;
use crate::key;
use crate::message::{Blob, Commit, Encoding, ToEnd};

/// How long a get waits for a key that a rank has left out of its commit. libpmix waits as long.
const LATER_COMMIT_TIME: Duration = Duration::from_secs(2);
/// The most bytes of keys that a client is sent unasked.
const MAX_INTRODUCTION_LEN: usize = 4 << 20;

/// The keys that one rank has committed for its own node or for the other nodes, as the rank packed them.
#[derive(Clone, Debug, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Card {
    encoding: Encoding,
    bytes: Bytes,
    /// The names of the keys, cached on first use so that each get does not unpack the whole card.
    #[dss(skip)]
    keys: OnceLock<Arc<HashSet<Text>>>,
}

impl PartialEq for Card {
    fn eq(&self, other: &Self) -> bool {
        (self.encoding, &self.bytes) == (other.encoding, &other.bytes)
    }
}

impl Card {
    fn pairs(&self) -> opal_dss::Result<ToEnd<KeyValue>> {
        self.encoding.unpack(&self.bytes)
    }

    fn has(&self, key: Option<&Text>) -> bool {
        let find_keys = || {
            let pairs = self.pairs().into_iter().flat_map(|ToEnd(pairs)| pairs);
            Arc::new(pairs.map(|pair| pair.key).collect())
        };
        key.is_none_or(|key| self.keys.get_or_init(find_keys).contains(key))
    }

    fn bytes_in(&self, encoding: Encoding) -> opal_dss::Result<Bytes> {
        match encoding == self.encoding {
            true => Ok(self.bytes.clone()),
            false => encoding.pack(&self.pairs()?).map(Bytes::from),
        }
    }
}

/// Counts a rank's commits. Cards reach a node by several routes, so an older one can come later.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Pack, Unpack)]
pub(super) struct Edition(u64);

/// What one node knows of the card of a rank on another.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Snapshot {
    edition: Edition,
    /// `None` says only that earlier editions are outdated.
    card: Option<Card>,
}

/// Asks a rank's node for its card.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Fetch {
    ticket: Ticket,
    caller: Rank,
    rank: Rank,
    key: Option<Text>,
    may_wait: bool,
    timeout: Option<Duration>,
}

#[derive(Debug, Default)]
pub(super) struct Modex {
    own: HashMap<Rank, Committed>,
    /// The cards of ranks on other nodes.
    copies: HashMap<Rank, Snapshot>,
    /// The ranks of nodes that are lost.
    unreachable: HashSet<Rank>,
    /// How many collecting fences the whole job has been through.
    pub collections: u64,
    introductions: HashMap<Encoding, Introduction>,
}

/// What a rank of this node has committed.
#[derive(Debug, Default)]
struct Committed {
    edition: Edition,
    for_this_node: Option<Card>,
    for_other_nodes: Option<Card>,
    /// The rank has committed, or has reached a fence or its end without a commit.
    is_ready: bool,
    /// Another node may have a copy of the rank's card.
    is_copied: bool,
    /// The card has changed since it was copied, and every later fence has to tell the other nodes.
    has_stale_copies: bool,
    waiting: Vec<(NodeId, Fetch, Deadline)>,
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
    /// Each commit repeats the keys of the earlier ones, and so replaces them.
    pub(super) fn commit(&mut self, call: Call, parts: Vec<Commit>) -> Result<(), Status> {
        let own = self.modex.own.entry(call.rank).or_default();
        let old = [own.for_this_node.clone(), own.for_other_nodes.clone()];
        let mut new = old.clone();
        for Commit { scope, buffer } in parts {
            let (encoding, bytes) = (call.wire.encoding, buffer.bytes);
            let card = Card {
                encoding,
                bytes,
                keys: OnceLock::new(),
            };
            // A client stops reading a reply at a bad card, and would miss the good ones after it.
            card.pairs().map_err(|_| Status::ERR_UNPACK_FAILURE)?;
            match scope {
                Scope::LOCAL => new[0] = Some(card),
                Scope::REMOTE => new[1] = Some(card),
                _ => return Err(Status::ERR_BAD_PARAM),
            }
        }
        let len =
            |cards: &[Option<Card>]| cards.iter().flatten().map(|card| card.bytes.len()).sum();
        self.ledger.exchange(call.rank, len(&old), len(&new))?;
        own.has_stale_copies |= own.is_copied && old[1] != new[1];
        [own.for_this_node, own.for_other_nodes] = new;
        own.edition.0 += 1;
        own.is_ready = true;
        self.modex.introductions.clear();
        self.retry_fetches(call.rank);
        Ok(())
    }

    /// Notes that a rank has reached a fence or its end, so that a get no longer waits for its first commit.
    pub(super) fn mark_ready(&mut self, rank: Rank) {
        let own = self.modex.own.entry(rank).or_default();
        if !std::mem::replace(&mut own.is_ready, true) || self.gone.contains(&rank) {
            self.retry_fetches(rank);
        }
    }

    pub(super) fn get(
        &mut self,
        call: Call,
        rank: Rank,
        key: Option<Text>,
        infos: &[Info],
    ) -> Handled {
        let key = key.filter(|key| !key.is_null());
        let node = self.job.node_of(rank).ok_or(Status::ERR_NOT_FOUND)?;
        if let Some(context) = key::number(infos, "pmix.grp.ctxid") {
            return self.get_group_keys(call, rank, context);
        }
        if let Some(Snapshot {
            card: Some(card), ..
        }) = self.modex.copies.get(&rank)
            && card.has(key.as_ref())
        {
            return self.send_card(call, rank, &card.clone());
        }
        let is_immediate = key::is_set(infos, "pmix.immediate");
        if self.modex.unreachable.contains(&rank) {
            return Err(Status::ERR_UNREACH);
        } else if is_immediate && node != self.node {
            return Err(Status::ERR_NOT_FOUND);
        }
        let fetch = Fetch {
            ticket: self.hold(call, Some(rank))?,
            caller: call.rank,
            rank,
            may_wait: !is_immediate && !key.as_ref().is_some_and(key::is_reserved),
            timeout: key::timeout(infos),
            key,
        };
        self.post([node], Letter::Fetch(fetch));
        Ok(())
    }

    pub(super) fn serve_fetch(&mut self, asker: NodeId, fetch: Fetch) {
        if self.ranks.contains_key(&fetch.rank) {
            let deadline = self.clock.after(fetch.timeout);
            self.try_fetch(asker, fetch, deadline);
        }
    }

    fn try_fetch(&mut self, asker: NodeId, fetch: Fetch, mut deadline: Deadline) {
        let own = self.modex.own.entry(fetch.rank).or_default();
        let card = match asker == self.node {
            true => &own.for_this_node,
            false => &own.for_other_nodes,
        };
        let outcome = if let Some(card) = card.as_ref().filter(|card| card.has(fetch.key.as_ref()))
        {
            own.is_copied |= asker != self.node;
            let (payer, len) = (fetch.caller, card.bytes.len());
            let letter = Letter::Fetched(fetch.ticket, Ok((own.edition, card.clone())));
            self.post_paid([asker].into(), letter, Postage { payer, len })
        } else if !fetch.may_wait || self.gone.contains(&fetch.rank) {
            Err(Status::ERR_NOT_FOUND)
        } else {
            if own.is_ready && deadline == Deadline::default() {
                deadline = self.clock.after(Some(LATER_COMMIT_TIME));
            }
            return own.waiting.push((asker, fetch, deadline));
        };
        if let Err(status) = outcome {
            self.post([asker], Letter::Fetched(fetch.ticket, Err(status)));
        }
    }

    fn retry_fetches(&mut self, rank: Rank) {
        let own = self.modex.own.entry(rank).or_default();
        for (asker, fetch, deadline) in std::mem::take(&mut own.waiting) {
            self.try_fetch(asker, fetch, deadline);
        }
    }

    pub(super) fn expire_fetches(&mut self) {
        let mut late = Vec::new();
        for own in self.modex.own.values_mut() {
            late.extend(
                own.waiting
                    .extract_if(.., |(.., deadline)| self.clock.has_passed(*deadline)),
            );
        }
        for (asker, fetch, _) in late {
            let status = fetch
                .timeout
                .map_or(Status::ERR_NOT_FOUND, |_| Status::ERR_TIMEOUT);
            self.post([asker], Letter::Fetched(fetch.ticket, Err(status)));
        }
    }

    pub(super) fn finish_get(&mut self, ticket: Ticket, answer: Result<(Edition, Card), Status>) {
        let Some((call, Some(rank))) = self.take_held(ticket).map(|held| (held.call, held.subject))
        else {
            return;
        };
        let sent = answer.and_then(|(edition, card)| {
            self.keep_copy(
                rank,
                Snapshot {
                    edition,
                    card: Some(card.clone()),
                },
            );
            self.send_card(call, rank, &card)
        });
        if let Err(status) = sent {
            self.reply(call, &status.into());
        }
    }

    /// Fails the gets for a rank whose node is lost, and will never answer.
    pub(super) fn abandon_gets(&mut self, rank: Rank) {
        self.modex.unreachable.insert(rank);
        let theirs = self
            .held
            .iter()
            .filter(|(_, held)| held.subject == Some(rank));
        for ticket in Vec::from_iter(theirs.map(|(&ticket, _)| ticket)) {
            self.reply_to_held(ticket, &Status::ERR_UNREACH.into());
        }
    }

    fn send_card(&mut self, call: Call, rank: Rank, card: &Card) -> Handled {
        self.check_backlog(call)?;
        let encoding = call.wire.encoding;
        let own = (encoding.pack(&Status::SUCCESS))
            .and_then(|status| Ok([status, self.blob(rank, card, encoding)?].concat()));
        let mut parts = vec![own.map_err(|_| Status::ERR_PACK_FAILURE)?.into()];
        let collections = self.modex.collections;
        if let Some(connection) = self.connections.get_mut(&call.connection)
            && self.ranks.contains_key(&rank)
            && std::mem::replace(&mut connection.introduced_at, collections) < collections
        {
            // The client's own card is left out, since it may have put newer values.
            let Introduction { bytes, places } = self.introduction(encoding);
            let own = places.get(&call.rank).cloned().unwrap_or_default();
            parts.extend([bytes.slice(..own.start), bytes.slice(own.end..)]);
        }
        self.send(call.connection, call.tag, parts);
        Ok(())
    }

    fn blob(&self, rank: Rank, card: &Card, encoding: Encoding) -> opal_dss::Result<Vec<u8>> {
        encoding.pack(&Blob((self.proc(rank), Tail(card.bytes_in(encoding)?))))
    }

    fn introduction(&mut self, encoding: Encoding) -> &Introduction {
        let mut made = Introduction::default();
        if !self.modex.introductions.contains_key(&encoding) {
            let mut bytes = Vec::new();
            for (&rank, own) in &self.modex.own {
                if let Some(card) = &own.for_this_node
                    && bytes.len() + card.bytes.len() <= MAX_INTRODUCTION_LEN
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
        card.map_or(0, |card| card.bytes.len())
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
