//! Published values, which the coordinator keeps for the whole session.

use std::collections::{BTreeSet, HashMap, HashSet};

use opal_dss::pmix::{
    DataRange, Info, InfoDirectives, Persist, PublishedData, Rank, Status, Value,
};
use opal_dss::{Pmix, Text};

use super::address::{JobId, ProcId, ServerId};
use super::call::{Handled, Ticket};
use super::clock::Deadline;
use super::command::{Charge, Command, Published};
use super::limits::{ENTRY_COST, Ledger};
use super::{Core, directives};
use crate::key;
use crate::message::{Body, Reply, Request};

#[derive(Debug)]
pub(super) struct Names {
    entries: HashMap<Slot, Entry>,
    by_publisher: HashMap<ProcId, HashSet<Slot>>,
    ledger: Ledger<ProcId>,
    waiting: Vec<Lookup>,
    /// How many ranks of each program are gone, by the job and the program's number.
    gone: HashMap<(JobId, usize), u32>,
}

impl Names {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            entries: HashMap::new(),
            by_publisher: HashMap::new(),
            ledger: Ledger::new(limit),
            waiting: Vec::new(),
            gone: HashMap::new(),
        }
    }

    /// Keeps only what a job that has ended has published for others.
    pub(super) fn forget(&mut self, job: JobId) {
        self.gone.retain(|&(of, _), _| of != job);
        for (publisher, slots) in self.by_publisher.extract_if(|proc, _| proc.job == job) {
            let private = [Audience::Rank(publisher), Audience::Job(job)];
            for slot in slots
                .iter()
                .filter(|(_, audience)| private.contains(audience))
            {
                let cost = self.entries.remove(slot).map_or(0, |entry| entry.cost());
                self.ledger.refund(publisher, cost);
            }
        }
    }
}

/// A key may be published once for each audience.
type Slot = (Text, Audience);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Audience {
    Rank(ProcId),
    Host(String),
    Job(JobId),
    Session,
}

/// A rank that publishes or looks up.
#[derive(Clone, Debug)]
struct Caller {
    proc: ProcId,
    host: String,
}

impl Caller {
    /// Returns the audiences that it is in, the narrowest first.
    fn audiences(&self) -> [Audience; 4] {
        [
            Audience::Rank(self.proc),
            Audience::Host(self.host.clone()),
            Audience::Job(self.proc.job),
            Audience::Session,
        ]
    }

    /// Reads the range that it has given, if it has given one.
    fn range(&self, infos: &[Info]) -> Result<Option<Audience>, Status> {
        let [rank, host, job, session] = self.audiences();
        Ok(match code::<DataRange>(infos, "pmix.range")? {
            None | Some(DataRange::UNDEF) => None,
            Some(DataRange::PROC_LOCAL) => Some(rank),
            Some(DataRange::LOCAL) => Some(host),
            Some(DataRange::NAMESPACE) => Some(job),
            Some(DataRange::SESSION | DataRange::GLOBAL) => Some(session),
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

#[derive(Debug)]
struct Entry {
    publisher: Caller,
    data: Published,
    persist: Option<Persist>,
}

impl Entry {
    fn cost(&self) -> usize {
        self.data.0.len() + ENTRY_COST
    }
}

#[derive(Debug)]
struct Lookup {
    ticket: Ticket,
    caller: Caller,
    server: ServerId,
    keys: BTreeSet<Text>,
    /// Whose values may be found.
    publishers: Audience,
    /// How many of the keys have to be published before the lookup is answered.
    needed: usize,
    deadline: Deadline,
}

impl Core {
    pub(super) fn serve_names(
        &mut self,
        server: ServerId,
        ticket: Ticket,
        rank: Rank,
        request: Request,
    ) {
        if let Err(status) = self.try_names(server, ticket, rank, request) {
            self.post([server], Command::NamesDone(ticket, status));
        }
    }

    fn try_names(
        &mut self,
        server: ServerId,
        ticket: Ticket,
        rank: Rank,
        request: Request,
    ) -> Handled {
        let proc = server.job.rank(rank);
        let host = self
            .session
            .host_of(proc)
            .ok_or(Status::ERR_UNREACH)?
            .into();
        let caller = Caller { proc, host };
        match request {
            Request::Publish { infos, .. } => self.publish(&caller, infos)?,
            Request::Unpublish { keys, infos, .. } => {
                self.unpublish(proc, keys, caller.range(&infos)?)?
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
                    publishers: caller.range(&infos)?.unwrap_or(Audience::Session),
                    caller,
                    server,
                    keys,
                    needed,
                    deadline,
                });
                return Ok(());
            }
            _ => return Err(Status::ERR_NOT_SUPPORTED),
        }
        self.post([server], Command::NamesDone(ticket, Status::SUCCESS));
        Ok(())
    }

    /// Publishes all of the values, or none.
    fn publish(&mut self, caller: &Caller, mut infos: Vec<Info>) -> Result<(), Status> {
        let audience = caller.range(&infos)?.unwrap_or(Audience::Session);
        let persist = code::<Persist>(&infos, "pmix.persist")?;
        if persist.is_some_and(|persist| persist > Persist::SESSION) {
            return Err(Status::ERR_BAD_PARAM);
        }
        infos.retain(|info| !directives::is_directive(info));

        let mut new = HashMap::new();
        for Info { key, value, .. } in infos {
            let (slot, proc) = (
                (key.clone(), audience.clone()),
                self.session.proc(caller.proc),
            );
            let packed = Pmix::PLAIN.to_vec(&PublishedData { proc, key, value });
            let entry = Entry {
                publisher: caller.clone(),
                data: Published(packed.map_err(|_| Status::ERR_PACK_FAILURE)?.into()),
                persist,
            };
            if self.names.entries.contains_key(&slot) || new.insert(slot, entry).is_some() {
                return Err(Status::ERR_DUPLICATE_KEY);
            }
        }
        self.names
            .ledger
            .charge(caller.proc, new.values().map(Entry::cost).sum())?;
        let own = self.names.by_publisher.entry(caller.proc).or_default();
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
        let is_in_range = |entry: &Entry| entry.publisher.audiences().contains(&lookup.publishers);
        let nearest = |key: &Text| {
            let mut slots = lookup
                .caller
                .audiences()
                .into_iter()
                .map(|audience| (key.clone(), audience));
            slots.find(|slot| self.names.entries.get(slot).is_some_and(is_in_range))
        };
        let slots = Vec::from_iter(lookup.keys.iter().filter_map(nearest));
        if slots.len() < lookup.needed {
            return self.names.waiting.push(lookup);
        }
        if let Err(status) = self.answer_lookup(&lookup, &slots) {
            self.post([lookup.server], Command::NamesDone(lookup.ticket, status));
        }
    }

    fn answer_lookup(&mut self, lookup: &Lookup, slots: &[Slot]) -> Handled {
        let entries = slots.iter().map(|slot| &self.names.entries[slot]);
        let (payer, len) = (lookup.caller.proc, entries.clone().map(Entry::cost).sum());
        if slots.is_empty() {
            return Err(Status::ERR_NOT_FOUND);
        } else if len > self.limits.unread {
            return Err(Status::ERR_OUT_OF_RESOURCE);
        }
        let found = Command::Found(
            lookup.ticket,
            entries.map(|entry| entry.data.clone()).collect(),
        );
        self.post_paid([lookup.server].into(), found, Charge { payer, len })?;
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
        publisher: ProcId,
        keys: Vec<Text>,
        audience: Option<Audience>,
    ) -> Result<(), Status> {
        let keys = HashSet::<_>::from_iter(keys);
        let count = self.remove_names_of(publisher, |(key, theirs), _| {
            (keys.is_empty() || keys.contains(key))
                && audience.as_ref().is_none_or(|audience| audience == theirs)
        });
        match count == 0 && !keys.is_empty() {
            true => Err(Status::ERR_NOT_FOUND),
            false => Ok(()),
        }
    }

    /// Drops the values that were to last only as long as a rank, or as its program. Its waiting
    /// lookups go too, or they could use up a value that may be read only once.
    pub(super) fn forget_publisher(&mut self, proc: ProcId) {
        self.remove_names_of(proc, |_, entry| entry.persist == Some(Persist::PROC));
        self.names
            .waiting
            .retain(|lookup| lookup.caller.proc != proc);

        let Some(job) = self.session.job(proc.job) else {
            return;
        };
        let program = job.program_number(proc.rank);
        let gone = self.names.gone.entry((proc.job, program)).or_default();
        *gone += 1;
        let span = (job.spans().get(program)).filter(|span| span.len() == *gone as usize);
        for rank in span.cloned().into_iter().flatten().map(Rank) {
            self.remove_names_of(proc.job.rank(rank), |_, entry| {
                entry.persist == Some(Persist::APP)
            });
        }
    }

    fn remove_names_of(
        &mut self,
        publisher: ProcId,
        is_chosen: impl Fn(&Slot, &Entry) -> bool,
    ) -> usize {
        let own = self
            .names
            .by_publisher
            .get(&publisher)
            .into_iter()
            .flatten();
        let chosen = Vec::from_iter(
            own.filter(|slot| is_chosen(slot, &self.names.entries[slot]))
                .cloned(),
        );
        chosen.iter().for_each(|slot| self.remove_name(slot));
        chosen.len()
    }

    fn remove_name(&mut self, slot: &Slot) {
        if let Some(entry) = self.names.entries.remove(slot) {
            self.names.ledger.refund(entry.publisher.proc, entry.cost());
            (self.names.by_publisher.entry(entry.publisher.proc))
                .and_modify(|own| _ = own.remove(slot));
        }
    }

    pub(super) fn expire_lookups(&mut self) {
        let late =
            (self.names.waiting).extract_if(.., |lookup| self.clock.has_passed(lookup.deadline));
        for lookup in Vec::from_iter(late) {
            self.post(
                [lookup.server],
                Command::NamesDone(lookup.ticket, Status::ERR_TIMEOUT),
            );
        }
    }
}
