//! Events that one rank tells the others of.
//!
//! An event is cached for the ranks that cannot be told at once: those that have not registered for
//! it yet, and those that are slow to read.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use opal_dss::pmix::{DataArray, DataRange, Info, Rank, Status, Value};
use opal_dss::{Bytes, Pmix};

use super::limits::Ledger;
use super::members::Members;
use super::parcel::{Letter, Postage};
use super::requests::{Call, Handled};
use super::{ConnectionId, Core};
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
        self.codes.len() * Ledger::ENTRY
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
    events: BTreeMap<(Rank, u64), Cached>,
    /// This is apart from what a rank has stored, because nobody may ever register for its events.
    ledger: Ledger,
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

    /// Makes room by dropping the oldest events of the same source.
    fn insert(&mut self, source: Rank, serial: u64, event: Cached) {
        self.ledger.add(source, event.cost);
        while self.ledger.is_overdrawn(source)
            && let Some((&oldest, _)) = self.events.range((source, 0)..(source, serial)).next()
        {
            self.remove(oldest);
        }
        self.events.insert((source, serial), event);
    }

    fn mark_told(&mut self, place: (Rank, u64), rank: Rank) {
        if let Some(event) = self.events.get_mut(&place)
            && event.untold.remove(&rank)
            && event.untold.is_empty()
        {
            self.remove(place);
        }
    }

    fn remove(&mut self, place @ (source, _): (Rank, u64)) {
        if let Some(event) = self.events.remove(&place) {
            self.ledger.refund(source, event.cost);
        }
    }
}

impl Core {
    /// The cached events follow the reply, as they do under libpmix.
    pub(super) fn subscribe(&mut self, call: Call, codes: Vec<Status>) -> Handled {
        let connection = self.connections.get_mut(&call.connection);
        let old = &mut connection.ok_or(Status::ERR_UNREACH)?.subscriptions.codes;
        let codes = if codes.is_empty() { vec![ANY] } else { codes };
        let new = HashSet::<_>::from_iter(codes.into_iter().filter(|code| !old.contains(code)));
        self.ledger.charge(call.rank, new.len() * Ledger::ENTRY)?;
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
            self.ledger
                .refund(call.rank, removed.count() * Ledger::ENTRY);
        }
    }

    pub(super) fn notify(
        &mut self,
        call: Call,
        code: Status,
        range: DataRange,
        infos: Vec<Info>,
    ) -> Result<(), Status> {
        let audience = match (range, key::find(&infos, "pmix.evrange")) {
            (DataRange::PROC_LOCAL, _) => return Ok(()),
            (DataRange::RM, _) => return Err(Status::ERR_NOT_SUPPORTED),
            (DataRange::LOCAL, _) => self.members(call.rank, &[self.proc(Rank::LOCAL_PEERS)])?,
            (DataRange::CUSTOM, Some(Value::Proc(proc))) => {
                self.members(call.rank, std::slice::from_ref(proc))?
            }
            (DataRange::CUSTOM, Some(Value::DataArray(DataArray::Proc(procs)))) => {
                self.members(call.rank, procs)?
            }
            (
                DataRange::UNDEF | DataRange::NAMESPACE | DataRange::SESSION | DataRange::GLOBAL,
                _,
            ) => Members::All,
            _ => return Err(Status::ERR_BAD_PARAM),
        };
        let (source, range) = (self.proc(call.rank), Some(range));
        let notice = Notice {
            code,
            source,
            infos,
            range,
        };
        let (payer, len) = (call.rank, call.cost() + audience.cost());
        self.post_paid(
            self.nodes_of(&audience),
            Letter::Notify(audience, notice),
            Postage { payer, len },
        )
    }

    /// Sends a notice to the audience on this node, except the rank that raised the event: libpmix
    /// has told that rank already.
    pub(super) fn pass_on(&mut self, audience: &Members, notice: &Notice) {
        let handlers = Handlers {
            code: notice.code,
            includes_default: !key::is_set(&notice.infos, "pmix.evnondef"),
        };
        let (source, may_cache) = (
            notice.source.rank,
            !key::is_set(&notice.infos, "pmix.evnocache"),
        );
        let mut untold = BTreeSet::from_iter(self.ranks.keys().copied());
        untold.retain(|&rank| {
            rank != source && audience.contains(rank) && !self.gone.contains(&rank)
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
            let cost = bytes.len() + untold.len() * size_of::<Rank>() + Ledger::ENTRY;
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
