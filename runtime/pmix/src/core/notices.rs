//! Events that one rank tells the others of.

use std::collections::{HashMap, HashSet};

use opal_dss::Bytes;
use opal_dss::pmix::{DataArray, DataRange, Info, Rank, Status, Value};

use super::limits::Ledger;
use super::members::Members;
use super::parcel::{Letter, Postage};
use super::requests::Call;
use super::{Core, Phase};
use crate::key;
use crate::message::{Notice, Tag};

/// The code that subscribes to every event.
const ANY: Status = Status(i32::MIN);

/// The codes that a connection has registered for.
#[derive(Debug, Default)]
pub(super) struct Subscriptions(HashSet<Status>);

impl Subscriptions {
    pub(super) fn cost(&self) -> usize {
        self.0.len() * Ledger::ENTRY
    }
}

impl Core {
    pub(super) fn subscribe(&mut self, call: Call, codes: Vec<Status>) -> Result<(), Status> {
        let connection = self.connections.get_mut(&call.connection);
        let Subscriptions(old) = &mut connection.ok_or(Status::ERR_UNREACH)?.subscriptions;
        let codes = if codes.is_empty() { vec![ANY] } else { codes };
        let new = Subscriptions(
            codes
                .into_iter()
                .filter(|code| !old.contains(code))
                .collect(),
        );
        self.ledger.charge(call.rank, new.cost())?;
        old.extend(new.0);
        Ok(())
    }

    pub(super) fn unsubscribe(&mut self, call: Call, codes: &[Status]) {
        if let Some(connection) = self.connections.get_mut(&call.connection) {
            let removed = codes
                .iter()
                .filter(|code| connection.subscriptions.0.remove(code));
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
            (DataRange::RM | DataRange::PROC_LOCAL, _) => return Ok(()),
            (DataRange::LOCAL, _) => self.members(call.rank, &[self.proc(Rank::LOCAL_PEERS)])?,
            (DataRange::CUSTOM, Some(Value::Proc(proc))) => {
                self.members(call.rank, std::slice::from_ref(proc))?
            }
            (DataRange::CUSTOM, Some(Value::DataArray(DataArray::Proc(procs)))) => {
                self.members(call.rank, procs)?
            }
            (DataRange::CUSTOM, _) => return Err(Status::ERR_BAD_PARAM),
            _ => Members::All,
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

    /// Sends a notice to the ranks of this node that want it, except the rank that raised the
    /// event: libpmix has told that rank already.
    pub(super) fn pass_on(&mut self, audience: &Members, notice: &Notice) {
        let (mut bodies, mut due) = (HashMap::new(), Vec::new());
        for (&rank, local) in &self.ranks {
            if let Phase::Connected(id) = local.phase
                && rank != notice.source.rank
                && audience.contains(rank)
                && let Some(connection) = self.connections.get(&id)
                && let Some((_, wire)) = connection.peer
                && [notice.code, ANY].iter().any(|code| connection.subscriptions.0.contains(code))
                && let Ok(body) = (bodies.entry(wire.encoding)).or_insert_with(|| notice.encode(wire).map(Bytes::from))
                // Another rank's events must not take a slow reader over its limit.
                && connection.unwritten + body.len() <= self.limits.unread / 2
            {
                due.push((id, body.clone()));
            }
        }
        for (id, body) in due {
            self.send(id, Tag::NOTICE, vec![body]);
        }
    }
}
