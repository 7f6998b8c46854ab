//! Gets, and the refreshes of a client's cache.
//!
//! The caller's node keeps the request and its deadline. It sends a *fetch* to the node of the rank
//! that is asked for, or to all nodes if any rank will do. The fetch waits there for the key.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use opal_dss::pmix::{Info, Rank, Scope, Status};
use opal_dss::{Pack, Text, Unpack};

use super::Core;
use super::card::Card;
use super::clock::Deadline;
use super::members::Members;
use super::modex::{Edition, Snapshot, candidates};
use super::parcel::{Letter, Postage};
use super::requests::{Call, Handled, Ticket};
use crate::job::NodeId;
use crate::key;

/// How long a get waits for a key that a neighbour has left out of its commit. libpmix waits as long.
const LATER_COMMIT_TIME: Duration = Duration::from_secs(2);
/// Open MPI commits the addresses of its transports once, and learns from a failed get that a peer
/// lacks a transport.
const TRANSPORT_PREFIXES: [&[u8]; 3] = [b"btl.", b"mtl.", b"pml."];

#[derive(Debug, Default)]
pub(super) struct Gets {
    /// The gets of this node's ranks that have no answer yet.
    open: BTreeMap<Ticket, Get>,
    /// The fetches that wait on this node, by the rank that they name.
    waiting: HashMap<Rank, BTreeMap<(NodeId, Ticket), Fetch>>,
    /// The ranks of nodes that are lost.
    unreachable: HashSet<Rank>,
}

#[derive(Debug)]
struct Get {
    rank: Rank,
    form: Form,
    deadline: Deadline,
}

/// How a reply holds a card.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// As a blob, which those of the caller's neighbours may follow.
    Blobs,
    /// As a blob alone. Those of the neighbours would replace it with one of another scope.
    Blob,
    /// As bare pairs, for a refresh.
    Pairs,
}

/// Asks a node for the card of a rank, or with `Rank::UNDEF` of any rank that has the key.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Fetch {
    caller: Rank,
    rank: Rank,
    key: Option<Text>,
    /// `REMOTE` asks for the card for other nodes, even of a neighbour.
    scope: Scope,
    may_wait: bool,
}

/// The answer to a fetch.
pub(super) type Fetched = Result<(Rank, Edition, Card), Status>;

impl Core {
    pub(super) fn get(
        &mut self,
        call: Call,
        rank: Rank,
        key: Option<Text>,
        infos: &[Info],
    ) -> Handled {
        let key = key.filter(|key| !key.is_null());
        let is_any = rank == Rank::UNDEF && key.is_some();
        if !is_any && self.job.node_of(rank).is_none() {
            return Err(Status::ERR_NOT_FOUND);
        } else if let Some(context) = key::number(infos, "pmix.grp.ctxid") {
            return self.get_group_keys(call, rank, context);
        }
        let scope = key::find(infos, "pmix.scope").and_then(|scope| scope.get());
        let scope = scope.unwrap_or(Scope::UNDEF);
        let is_refresh = key::is_set(infos, "pmix.get.refresh");
        let is_immediate = key::is_set(infos, "pmix.immediate");
        let is_reserved = key.as_ref().is_some_and(key::is_reserved);
        if scope == Scope::INTERNAL {
            return Err(Status::ERR_NOT_FOUND);
        } else if scope != Scope::LOCAL
            && !is_refresh
            && let Some((rank, card)) = self.modex.copy(rank, key.as_ref())
        {
            return self.send_card(call, rank, &card, Form::Blob);
        }

        // libpmix looks for its own keys under any rank, and those gets must not go to every node.
        let stays_here =
            scope == Scope::LOCAL || is_immediate && !is_refresh || is_any && is_reserved;
        let mut nodes = self.nodes_to_ask(rank)?;
        nodes.retain(|&node| node == self.node || !stays_here);
        let fetch = Fetch {
            caller: call.rank,
            rank,
            key,
            scope,
            may_wait: !is_immediate && !is_reserved,
        };
        let timeout = key::timeout(infos).or(is_any.then_some(LATER_COMMIT_TIME));
        let form = match scope {
            Scope::REMOTE => Form::Blob,
            _ => Form::Blobs,
        };
        self.open_get(call, nodes, fetch, form, timeout)
    }

    /// Sends all keys of a rank as they are now.
    pub(super) fn refresh_cache(&mut self, call: Call, rank: Rank) -> Handled {
        match rank {
            Rank::UNDEF => return Err(Status::ERR_NOT_SUPPORTED),
            // The job's keys never change, and the caller has the newest values of its own.
            _ if rank == Rank::WILDCARD || rank == call.rank => {
                self.reply(call, &Status::SUCCESS.into())
            }
            _ => {
                let fetch = Fetch {
                    caller: call.rank,
                    rank,
                    key: None,
                    scope: Scope::UNDEF,
                    may_wait: false,
                };
                self.open_get(call, self.nodes_to_ask(rank)?, fetch, Form::Pairs, None)?;
            }
        }
        Ok(())
    }

    fn nodes_to_ask(&self, rank: Rank) -> Result<BTreeSet<NodeId>, Status> {
        match rank {
            Rank::UNDEF => Ok(self.nodes_of(&Members::All)),
            _ if self.gets.unreachable.contains(&rank) => Err(Status::ERR_UNREACH),
            _ => Ok(self.job.node_of(rank).into_iter().collect()),
        }
    }

    fn open_get(
        &mut self,
        call: Call,
        nodes: BTreeSet<NodeId>,
        mut fetch: Fetch,
        form: Form,
        timeout: Option<Duration>,
    ) -> Handled {
        if nodes.is_empty() {
            return Err(Status::ERR_NOT_FOUND);
        }
        // The first answer ends the get, so of several nodes only one that has the key may answer.
        fetch.may_wait |= nodes.len() > 1;
        let (ticket, rank, deadline) = (self.hold(call)?, fetch.rank, self.clock.after(timeout));
        self.gets.open.insert(
            ticket,
            Get {
                rank,
                form,
                deadline,
            },
        );
        self.post(nodes, Letter::Fetch(ticket, fetch));
        Ok(())
    }

    pub(super) fn serve_fetch(&mut self, asker: NodeId, ticket: Ticket, fetch: Fetch) {
        let scope = match fetch.scope != Scope::REMOTE && asker == self.node {
            true => Scope::LOCAL,
            false => Scope::REMOTE,
        };
        let found = (self.modex.own.range_mut(candidates(fetch.rank))).find_map(|(&rank, own)| {
            let card = own.card(scope, fetch.key.as_ref())?.clone();
            own.is_copied |= asker != self.node;
            Some((rank, own.edition, card))
        });
        let outcome = match found {
            Some(found) => {
                let (payer, len) = (fetch.caller, found.2.len());
                self.post_paid(
                    [asker].into(),
                    Letter::Fetched(ticket, Ok(found)),
                    Postage { payer, len },
                )
            }
            None if self.may_still_come(asker, &fetch) => return self.defer(asker, ticket, fetch),
            None => Err(Status::ERR_NOT_FOUND),
        };
        if let Err(status) = outcome {
            self.post([asker], Letter::Fetched(ticket, Err(status)));
        }
    }

    /// Whether to wait for a key that is not there.
    fn may_still_come(&self, asker: NodeId, fetch: &Fetch) -> bool {
        if !fetch.may_wait || self.gone.contains(&fetch.rank) {
            return false;
        }
        let Some(own) = self.modex.own.get(&fetch.rank).filter(|own| own.is_ready) else {
            return true;
        };
        fetch.key.as_ref().is_some_and(|key| {
            let is_transport = TRANSPORT_PREFIXES
                .iter()
                .any(|prefix| key.as_bytes().starts_with(prefix));
            let is_in_other_scope = [Scope::LOCAL, Scope::REMOTE]
                .iter()
                .any(|&scope| own.card(scope, Some(key)).is_some());
            !(is_in_other_scope || is_transport && asker != self.node)
        })
    }

    fn defer(&mut self, asker: NodeId, ticket: Ticket, fetch: Fetch) {
        if asker == self.node
            && self
                .modex
                .own
                .get(&fetch.rank)
                .is_some_and(|own| own.is_ready)
            && let Some(get) = self.gets.open.get_mut(&ticket)
            && get.deadline == Deadline::default()
        {
            get.deadline = self.clock.after(Some(LATER_COMMIT_TIME));
        }
        let waiting = self.gets.waiting.entry(fetch.rank).or_default();
        waiting.insert((asker, ticket), fetch);
    }

    pub(super) fn retry_fetches(&mut self, rank: Rank) {
        for ((asker, ticket), fetch) in self.gets.waiting.remove(&rank).unwrap_or_default() {
            self.serve_fetch(asker, ticket, fetch);
        }
    }

    pub(super) fn cancel_fetch(&mut self, asker: NodeId, ticket: Ticket, rank: Rank) {
        if let Some(waiting) = self.gets.waiting.get_mut(&rank) {
            waiting.remove(&(asker, ticket));
        }
    }

    pub(super) fn expire_gets(&mut self) {
        let late = self
            .gets
            .open
            .iter()
            .filter(|(_, get)| self.clock.has_passed(get.deadline));
        for ticket in Vec::from_iter(late.map(|(&ticket, _)| ticket)) {
            self.finish_get(ticket, Err(Status::ERR_TIMEOUT));
        }
    }

    /// Fails the gets for a rank whose node is lost, and will never answer.
    pub(super) fn abandon_gets(&mut self, rank: Rank) {
        self.gets.unreachable.insert(rank);
        let theirs = self.gets.open.iter().filter(|(_, get)| get.rank == rank);
        for ticket in Vec::from_iter(theirs.map(|(&ticket, _)| ticket)) {
            self.finish_get(ticket, Err(Status::ERR_UNREACH));
        }
    }

    pub(super) fn finish_get(&mut self, ticket: Ticket, answer: Fetched) {
        let Some((get, call)) = self
            .gets
            .open
            .remove(&ticket)
            .and_then(|get| Some((get, self.take_held(ticket)?)))
        else {
            return;
        };
        // In these cases a fetch may still be waiting.
        if get.rank == Rank::UNDEF || answer == Err(Status::ERR_TIMEOUT) {
            let nodes = self.nodes_to_ask(get.rank).unwrap_or_default();
            self.post(nodes, Letter::Cancel(ticket, get.rank));
        }
        let sent = answer.and_then(|(rank, edition, card)| {
            self.keep_copy(
                rank,
                Snapshot {
                    edition,
                    card: Some(card.clone()),
                },
            );
            self.send_card(call, rank, &card, get.form)
        });
        if let Err(status) = sent {
            self.reply(call, &status.into());
        }
    }

    fn send_card(&mut self, call: Call, rank: Rank, card: &Card, form: Form) -> Handled {
        self.check_backlog(call)?;
        let encoding = call.wire.encoding;
        let keys = match form {
            Form::Blobs | Form::Blob => self.blob(rank, card, encoding).map(Into::into),
            Form::Pairs => card.bytes_in(encoding),
        };
        let parts = keys.and_then(|keys| Ok(vec![encoding.pack(&Status::SUCCESS)?.into(), keys]));
        let mut parts = parts.map_err(|_| Status::ERR_PACK_FAILURE)?;
        if form == Form::Blobs && self.ranks.contains_key(&rank) {
            parts.extend(self.introduce(call));
        }
        self.send(call.connection, call.tag, parts);
        Ok(())
    }
}
