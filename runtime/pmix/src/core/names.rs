//! Published values, which the coordinator keeps for the whole job.

use std::collections::{BTreeSet, HashMap, HashSet};

use opal_dss::pmix::{
    DataRange, Info, InfoDirectives, Persist, PublishedData, Rank, Status, Value,
};
use opal_dss::{Bytes, Pack, Pmix, Text, Unpack};

use super::clock::Deadline;
use super::limits::Ledger;
use super::parcel::{Letter, Postage};
use super::requests::{Handled, Ticket};
use super::{Core, directives};
use crate::job::NodeId;
use crate::key;
use crate::message::{Body, Reply, Request};

#[derive(Debug, Default)]
pub(super) struct Names {
    entries: HashMap<Slot, Entry>,
    by_publisher: HashMap<Rank, HashSet<Slot>>,
    waiting: Vec<Lookup>,
    /// How many ranks of each program are gone, by the program's number.
    gone: HashMap<usize, u32>,
}

/// A key may be published once for each audience.
type Slot = (Text, Audience);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Audience {
    Rank(Rank),
    Node(NodeId),
    Job,
}

impl Audience {
    /// Reads the range that a rank has given, if it has given one.
    fn of(infos: &[Info], rank: Rank, node: NodeId) -> Result<Option<Self>, Status> {
        Ok(match code::<DataRange>(infos, "pmix.range")? {
            None | Some(DataRange::UNDEF) => None,
            Some(DataRange::PROC_LOCAL) => Some(Self::Rank(rank)),
            Some(DataRange::LOCAL) => Some(Self::Node(node)),
            Some(DataRange::NAMESPACE | DataRange::SESSION | DataRange::GLOBAL) => Some(Self::Job),
            Some(_) => return Err(Status::ERR_NOT_SUPPORTED),
        })
    }
}

/// Reads a range or a persistence. Open MPI 4 sends them as plain integers.
fn code<T: From<u8> + TryFrom<Value>>(infos: &[Info], key: &str) -> Result<Option<T>, Status> {
    let as_number = || u8::try_from(key::number(infos, key)?).ok().map(T::from);
    let read = |value: &Value| value.get().or_else(as_number).ok_or(Status::ERR_BAD_PARAM);
    key::find(infos, key).map(read).transpose()
}

/// A packed [`PublishedData`], whose bytes all lookups share.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Published(Bytes);

#[derive(Debug)]
struct Entry {
    publisher: Rank,
    data: Published,
    persist: Option<Persist>,
}

impl Entry {
    fn cost(&self) -> usize {
        self.data.0.len() + Ledger::ENTRY
    }
}

#[derive(Debug)]
struct Lookup {
    ticket: Ticket,
    rank: Rank,
    node: NodeId,
    keys: BTreeSet<Text>,
    /// Whose values may be found.
    publishers: Audience,
    /// How many of the keys have to be published before the lookup is answered.
    needed: usize,
    deadline: Deadline,
}

impl Core {
    pub(super) fn serve_names(&mut self, ticket: Ticket, rank: Rank, request: Request) {
        let Some(node) = self.job.node_of(rank) else {
            return;
        };
        if let Err(status) = self.try_names(ticket, rank, node, request) {
            self.post([node], Letter::NamesDone(ticket, status));
        }
    }

    fn try_names(&mut self, ticket: Ticket, rank: Rank, node: NodeId, request: Request) -> Handled {
        match request {
            Request::Publish { infos, .. } => self.publish(rank, node, infos)?,
            Request::Unpublish { keys, infos, .. } => {
                self.unpublish(rank, keys, Audience::of(&infos, rank, node)?)?
            }
            Request::Lookup {
                keys, mut infos, ..
            } => {
                let keys = BTreeSet::from_iter(keys);
                // `pmix.wait` is a flag, or how many keys to wait for, with 0 for all.
                let needed = match key::number(&infos, "pmix.wait") {
                    Some(count @ 1..) => count.min(keys.len() as u64) as usize,
                    None if !key::is_set(&infos, "pmix.wait") => 0,
                    _ => keys.len(),
                };
                let deadline = self.clock.after(key::timeout(&infos));
                // `MPI_Lookup_name` of Open MPI 5 sends a range that it has not initialised.
                infos.retain(|info| info.flags.contains(InfoDirectives::REQD));
                self.try_lookup(Lookup {
                    ticket,
                    rank,
                    node,
                    keys,
                    publishers: Audience::of(&infos, rank, node)?.unwrap_or(Audience::Job),
                    needed,
                    deadline,
                });
                return Ok(());
            }
            _ => return Err(Status::ERR_NOT_SUPPORTED),
        }
        self.post([node], Letter::NamesDone(ticket, Status::SUCCESS));
        Ok(())
    }

    /// Publishes all of the values, or none.
    fn publish(&mut self, rank: Rank, node: NodeId, mut infos: Vec<Info>) -> Result<(), Status> {
        let audience = Audience::of(&infos, rank, node)?.unwrap_or(Audience::Job);
        let persist = code::<Persist>(&infos, "pmix.persist")?;
        if persist.is_some_and(|persist| persist > Persist::SESSION) {
            return Err(Status::ERR_BAD_PARAM);
        }
        infos.retain(|info| !directives::is_directive(info));

        let mut new = HashMap::new();
        for Info { key, value, .. } in infos {
            let (slot, proc) = ((key.clone(), audience), self.proc(rank));
            let packed = Pmix::PLAIN.to_vec(&PublishedData { proc, key, value });
            let entry = Entry {
                publisher: rank,
                data: Published(packed.map_err(|_| Status::ERR_PACK_FAILURE)?.into()),
                persist,
            };
            if self.names.entries.contains_key(&slot) || new.insert(slot, entry).is_some() {
                return Err(Status::ERR_DUPLICATE_KEY);
            }
        }
        (self.ledger).charge(rank, new.values().map(Entry::cost).sum())?;
        let own = self.names.by_publisher.entry(rank).or_default();
        own.extend(new.keys().cloned());
        let is_wanted = |lookup: &mut Lookup| new.keys().any(|(key, _)| lookup.keys.contains(key));
        let woken = Vec::from_iter(self.names.waiting.extract_if(.., is_wanted));
        self.names.entries.extend(new);
        for lookup in woken {
            self.try_lookup(lookup);
        }
        Ok(())
    }

    fn try_lookup(&mut self, lookup: Lookup) {
        let audiences = [
            Audience::Rank(lookup.rank),
            Audience::Node(lookup.node),
            Audience::Job,
        ];
        let is_in_range = |entry: &Entry| match lookup.publishers {
            Audience::Rank(rank) => entry.publisher == rank,
            Audience::Node(node) => self.job.node_of(entry.publisher) == Some(node),
            Audience::Job => true,
        };
        let nearest = |key: &Text| {
            let mut slots = audiences
                .into_iter()
                .map(|audience| (key.clone(), audience));
            slots.find(|slot| self.names.entries.get(slot).is_some_and(is_in_range))
        };
        let slots = Vec::from_iter(lookup.keys.iter().filter_map(nearest));
        if slots.len() < lookup.needed {
            return self.names.waiting.push(lookup);
        }
        if let Err(status) = self.answer_lookup(&lookup, &slots) {
            self.post([lookup.node], Letter::NamesDone(lookup.ticket, status));
        }
    }

    fn answer_lookup(&mut self, lookup: &Lookup, slots: &[Slot]) -> Handled {
        let entries = slots.iter().map(|slot| &self.names.entries[slot]);
        let (payer, len) = (lookup.rank, entries.clone().map(Entry::cost).sum());
        if slots.is_empty() {
            return Err(Status::ERR_NOT_FOUND);
        } else if len > self.limits.unread {
            return Err(Status::ERR_OUT_OF_RESOURCE);
        }
        let found = Letter::Found(
            lookup.ticket,
            entries.map(|entry| entry.data.clone()).collect(),
        );
        self.post_paid([lookup.node].into(), found, Postage { payer, len })?;
        for slot in slots {
            if self.names.entries[slot].persist == Some(Persist::FIRST_READ) {
                self.remove_name(slot);
            }
        }
        Ok(())
    }

    pub(super) fn finish_lookup(&mut self, ticket: Ticket, found: &[Published]) {
        let Some(call) = self.take_held(ticket) else {
            return;
        };
        let unpack = |Published(bytes): &Published| {
            Pmix::PLAIN
                .from_slice(bytes)
                .map_err(|_| Status::ERR_UNPACK_FAILURE)
        };
        let body = (self.check_backlog(call))
            .and_then(|()| found.iter().map(unpack).collect())
            .map(Body::Published);
        self.reply(call, &body.map_or_else(Reply::from, Reply::from));
    }

    /// A rank removes only its own values. No keys means all of them, and no audience means any.
    fn unpublish(
        &mut self,
        rank: Rank,
        keys: Vec<Text>,
        audience: Option<Audience>,
    ) -> Result<(), Status> {
        let keys = HashSet::<_>::from_iter(keys);
        let count = self.remove_names_of(rank, |(key, theirs), _| {
            (keys.is_empty() || keys.contains(key))
                && audience.is_none_or(|audience| audience == *theirs)
        });
        match count == 0 && !keys.is_empty() {
            true => Err(Status::ERR_NOT_FOUND),
            false => Ok(()),
        }
    }

    /// Drops the values that were to last only as long as a rank, or as its program. Its waiting
    /// lookups go too, or they could use up a value that may be read only once.
    pub(super) fn forget_publisher(&mut self, rank: Rank) {
        self.remove_names_of(rank, |_, entry| entry.persist == Some(Persist::PROC));
        self.names.waiting.retain(|lookup| lookup.rank != rank);

        let program = self.job.program_number(rank);
        let gone = self.names.gone.entry(program).or_default();
        *gone += 1;
        let span = self
            .job
            .spans()
            .get(program)
            .filter(|span| span.len() == *gone as usize);
        for rank in span.cloned().into_iter().flatten().map(Rank) {
            self.remove_names_of(rank, |_, entry| entry.persist == Some(Persist::APP));
        }
    }

    fn remove_names_of(&mut self, rank: Rank, is_chosen: impl Fn(&Slot, &Entry) -> bool) -> usize {
        let own = self.names.by_publisher.get(&rank).into_iter().flatten();
        let chosen = Vec::from_iter(
            own.filter(|slot| is_chosen(slot, &self.names.entries[slot]))
                .cloned(),
        );
        chosen.iter().for_each(|slot| self.remove_name(slot));
        chosen.len()
    }

    fn remove_name(&mut self, slot: &Slot) {
        if let Some(entry) = self.names.entries.remove(slot) {
            self.ledger.refund(entry.publisher, entry.cost());
            (self.names.by_publisher.entry(entry.publisher).or_default()).remove(slot);
        }
    }

    pub(super) fn expire_lookups(&mut self) {
        let late =
            (self.names.waiting).extract_if(.., |lookup| self.clock.has_passed(lookup.deadline));
        for lookup in Vec::from_iter(late) {
            self.post(
                [lookup.node],
                Letter::NamesDone(lookup.ticket, Status::ERR_TIMEOUT),
            );
        }
    }
}
