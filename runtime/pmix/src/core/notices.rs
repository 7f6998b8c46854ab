//! Events that a rank or the launcher tells the ranks of.
//!
//! An event is cached for the ranks that cannot be told at once: those that have not registered for
//! it yet, and those that are slow to read.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use opal_dss::pmix::{DataArray, DataRange, Info, Proc, Rank, Status, Value};
use opal_dss::{Bytes, Pmix};

use super::address::{JobId, ProcId, ServerId};
use super::call::{Call, Handled};
use super::command::{Charge, Command};
use super::limits::{ENTRY_COST, Ledger};
use super::members::Members;
use super::{ConnectionId, Core};
use crate::error::{Error, Result};
use crate::key;
use crate::message::{Notice, Tag, Wire};

/// The code that a default handler registers for.
const ANY: Status = Status(i32::MIN);

/// The codes that a connection has registered for.
#[derive(Debug, Default)]
pub(super) struct Subscriptions {
    codes: HashSet<Status>,
    /// An event waits for the client to read, and later ones must not overtake it.
    pub is_behind: bool,
}

impl Subscriptions {
    pub(super) fn cost(&self) -> usize {
        self.codes.len() * ENTRY_COST
    }
}

/// Which handlers an event is for.
#[derive(Clone, Copy, Debug)]
struct Handlers {
    code: Status,
    includes_default: bool,
}

#[derive(Debug)]
pub(super) struct EventCache {
    /// By source, and then by serial number.
    events: BTreeMap<(ProcId, u64), Cached>,
    /// This is apart from what a rank has stored, because nobody may ever register for its events.
    ledger: Ledger<ProcId>,
}

#[derive(Debug)]
struct Cached {
    handlers: Handlers,
    /// The packed [`Notice`].
    bytes: Vec<u8>,
    untold: BTreeSet<Rank>,
    cost: usize,
}

impl EventCache {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            events: BTreeMap::new(),
            ledger: Ledger::new(limit),
        }
    }

    /// Has the events of a job that has ended count as those of `heir`, so that the events of
    /// many jobs stay within one limit.
    pub(super) fn bequeath(&mut self, job: JobId, heir: ProcId) {
        let theirs = self.events.keys().filter(|(source, _)| source.job == job);
        for place @ (_, serial) in Vec::from_iter(theirs.copied()) {
            if let Some(event) = self.remove(place) {
                self.insert(heir, serial, event);
            }
        }
    }

    /// Makes room by dropping the oldest events of the same source.
    fn insert(&mut self, source: ProcId, serial: u64, event: Cached) {
        self.ledger.add(source, event.cost);
        while self.ledger.is_overdrawn(source)
            && let Some((&oldest, _)) = self.events.range((source, 0)..=(source, u64::MAX)).next()
        {
            self.remove(oldest);
        }
        self.events.insert((source, serial), event);
    }

    fn mark_told(&mut self, place: (ProcId, u64), rank: Rank) {
        if let Some(event) = self.events.get_mut(&place)
            && event.untold.remove(&rank)
            && event.untold.is_empty()
        {
            self.remove(place);
        }
    }

    fn remove(&mut self, place @ (source, _): (ProcId, u64)) -> Option<Cached> {
        let event = self.events.remove(&place)?;
        self.ledger.refund(source, event.cost);
        Some(event)
    }
}

impl Core {
    /// The cached events follow the reply, as they do under libpmix.
    pub(super) fn subscribe(&mut self, call: Call, codes: Vec<Status>) -> Handled {
        let connection = self.connections.get_mut(&call.connection);
        let old = &mut connection.ok_or(Status::ERR_UNREACH)?.subscriptions.codes;
        let codes = if codes.is_empty() { vec![ANY] } else { codes };
        let new = HashSet::<_>::from_iter(codes.into_iter().filter(|code| !old.contains(code)));
        self.ledger.charge(call.rank, new.len() * ENTRY_COST)?;
        old.extend(new);
        self.reply(call, &Status::SUCCESS.into());
        self.catch_up(call.connection);
        Ok(())
    }

    pub(super) fn unsubscribe(&mut self, call: Call, codes: &[Status]) {
        if let Some(connection) = self.connections.get_mut(&call.connection) {
            let removed = codes
                .iter()
                .filter(|code| connection.subscriptions.codes.remove(code));
            self.ledger.refund(call.rank, removed.count() * ENTRY_COST);
        }
    }

    /// Raises an event for these ranks of the job, on whichever node they run, or with
    /// `Rank::WILDCARD` for all. It fails if the job has no such rank, or if `infos` do not pack.
    ///
    /// An Open MPI program aborts on an event that it has no handler of its own for.
    pub fn notify(&mut self, ranks: &[Rank], code: Status, infos: Vec<Info>) -> Result<()> {
        let procs = Vec::from_iter(ranks.iter().map(|&rank| self.proc(rank)));
        let audience = (self.members(Rank::WILDCARD, &procs))
            .map_err(|_| Error::Invalid(format!("the job does not have all of {ranks:?}")))?;
        let (source, range) = (self.own_name(), Some(DataRange::NAMESPACE));
        let notice = Notice {
            code,
            source,
            infos,
            range,
        };
        Pmix::PLAIN.to_vec(&notice)?;
        if !ranks.is_empty() {
            self.post(
                self.servers_of(&audience),
                Command::Notify(Rank::WILDCARD, audience, notice),
            );
            self.obey();
        }
        Ok(())
    }

    /// Tells the job's ranks on these servers that a rank has ended without finalizing.
    pub(super) fn announce_death(&mut self, rank: Rank, to: BTreeSet<ServerId>) {
        let notice = Notice {
            code: Status::ERR_PROC_TERM_WO_SYNC,
            source: self.proc(rank),
            infos: vec![
                Info::new("pmix.evproc", self.proc(rank)),
                Info::new("pmix.evrange", self.proc(Rank::WILDCARD)),
            ],
            range: Some(DataRange::CUSTOM),
        };
        self.post(
            to,
            Command::Notify(rank, Members::all_of([self.server.job]), notice),
        );
    }

    pub(super) fn raise(
        &mut self,
        call: Call,
        code: Status,
        range: DataRange,
        infos: Vec<Info>,
    ) -> Handled {
        let audience = match (range, custom_range(&infos)) {
            (DataRange::PROC_LOCAL, _) => return Ok(()),
            (DataRange::RM, _) => return Err(Status::ERR_NOT_SUPPORTED),
            (DataRange::LOCAL, _) => {
                let neighbours = |(job, _)| self.session.proc(JobId::rank(job, Rank::LOCAL_PEERS));
                self.members(
                    call.rank,
                    &Vec::from_iter(self.session.jobs().map(neighbours)),
                )?
            }
            (DataRange::CUSTOM, Some(procs)) => self.members(call.rank, procs)?,
            (DataRange::UNDEF | DataRange::NAMESPACE, _) => Members::all_of([self.server.job]),
            (DataRange::SESSION | DataRange::GLOBAL, _) => {
                Members::all_of(self.session.jobs().map(|(job, _)| job))
            }
            _ => return Err(Status::ERR_BAD_PARAM),
        };
        let (source, range) = (self.proc(call.rank), Some(range));
        let notice = Notice {
            code,
            source,
            infos,
            range,
        };
        let (payer, len) = (self.id(call.rank), call.cost() + audience.cost());
        self.post_paid(
            self.servers_of(&audience),
            Command::Notify(call.rank, audience, notice),
            Charge { payer, len },
        )
    }

    /// Sends a notice to the audience on this server, except the rank that raised the event: libpmix
    /// has told that rank already.
    pub(super) fn pass_on(&mut self, source: ProcId, audience: &Members, notice: &Notice) {
        let handlers = Handlers {
            code: notice.code,
            includes_default: !key::is_set(&notice.infos, "pmix.evnondef"),
        };
        let may_cache = !key::is_set(&notice.infos, "pmix.evnocache");
        let mut untold = BTreeSet::from_iter(self.ranks.keys().copied());
        untold.retain(|&rank| {
            self.id(rank) != source && audience.contains(self.id(rank)) && !self.is_gone(rank)
        });

        let mut bodies = HashMap::new();
        untold.retain(|&rank| {
            let Some((id, wire)) = self.listener(rank, handlers) else {
                return may_cache;
            };
            let body = (bodies.entry(wire.encoding))
                .or_insert_with(|| notice.encode(wire).map(Bytes::from));
            body.as_ref()
                .is_ok_and(|body| !self.offer(id, body.clone()))
        });
        if !untold.is_empty()
            && let Ok(bytes) = Pmix::PLAIN.to_vec(notice)
        {
            let cost = bytes.len() + untold.len() * size_of::<Rank>() + ENTRY_COST;
            let serial = self.next_serial();
            self.event_cache.insert(
                source,
                serial,
                Cached {
                    handlers,
                    bytes,
                    untold,
                    cost,
                },
            );
        }
    }

    /// Sends a client the cached events that it has registered for, oldest first.
    pub(super) fn catch_up(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(&id) else {
            return;
        };
        connection.subscriptions.is_behind = false;
        let Some((rank, wire)) = connection.peer else {
            return;
        };
        let due = self.event_cache.events.iter().filter(|(_, event)| {
            event.untold.contains(&rank) && self.listener(rank, event.handlers) == Some((id, wire))
        });
        let mut due = Vec::from_iter(due.map(|(&place, _)| place));
        due.sort_by_key(|&(_, serial)| serial);
        for place in due {
            let notice = Pmix::PLAIN.from_slice::<Notice>(&self.event_cache.events[&place].bytes);
            if let Ok(Ok(body)) = notice.map(|notice| notice.encode(wire))
                && !self.offer(id, body.into())
            {
                return;
            }
            self.event_cache.mark_told(place, rank);
        }
    }

    /// Returns a rank's connection, if it has registered one of these handlers.
    fn listener(
        &self,
        rank: Rank,
        Handlers {
            code,
            includes_default,
        }: Handlers,
    ) -> Option<(ConnectionId, Wire)> {
        let id = self.connection(rank)?;
        let connection = self.connections.get(&id)?;
        let ((_, wire), codes) = (connection.peer?, &connection.subscriptions.codes);
        (codes.contains(&code) || includes_default && codes.contains(&ANY)).then_some((id, wire))
    }

    /// Sends an event and returns true, unless it would take a slow reader towards its limit.
    fn offer(&mut self, id: ConnectionId, body: Bytes) -> bool {
        let Some(connection) = self.connections.get_mut(&id) else {
            return false;
        };
        let (unwritten, is_behind) = (
            connection.unwritten,
            &mut connection.subscriptions.is_behind,
        );
        *is_behind |= unwritten > 0 && unwritten + body.len() > self.limits.unread / 2;
        if *is_behind {
            return false;
        }
        self.send(id, Tag::NOTICE, vec![body]);
        true
    }
}

/// Returns the processes that an event is for, if it lists them.
pub(super) fn custom_range(infos: &[Info]) -> Option<&[Proc]> {
    match key::find(infos, "pmix.evrange")? {
        Value::Proc(proc) => Some(std::slice::from_ref(proc)),
        Value::DataArray(DataArray::Proc(procs)) => Some(procs),
        _ => None,
    }
}
