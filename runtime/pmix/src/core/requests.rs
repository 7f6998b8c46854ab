//! Hands each request to its handler, and keeps the requests whose replies have to wait.

use std::collections::BTreeSet;

use opal_dss::pmix::{Info, Proc, Rank, Status, Value};
use opal_dss::{Pack, Text, Unpack};

use super::collective::Purpose;
use super::event::Stream;
use super::limits::Ledger;
use super::parcel::{COORDINATOR, Letter};
use super::{ConnectionId, Core, Event, directives};
use crate::key;
use crate::message::{Reply, Request, Tag, Wire};

/// Where a request came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    pub connection: ConnectionId,
    pub tag: Tag,
    pub rank: Rank,
    pub wire: Wire,
    /// The length in bytes of the request, and of what is kept with it.
    pub len: usize,
}

impl Call {
    /// What it costs to keep the request.
    pub(super) fn cost(self) -> usize {
        self.len + Ledger::ENTRY
    }
}

/// Names a request that waits for its reply. A ticket outlasts the connection, so a rank cannot
/// reset its count of waiting requests by reconnecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub(super) struct Ticket(u64);

/// `Ok` means that the handler has replied, or will.
pub(super) type Handled = Result<(), Status>;

impl Core {
    pub(super) fn handle(&mut self, call: Call, request: Request) {
        if let Err(status) = directives::check(&request).and_then(|()| self.serve(call, request)) {
            self.reply(call, &status.into());
        }
    }

    /// Serves the requests whose reply is a status alone, and is sent at once.
    fn serve(&mut self, call: Call, request: Request) -> Handled {
        match request {
            Request::Commit { parts } => self.commit(call, parts)?,
            Request::Notify { code, range, infos } => self.notify(call, code, range, infos)?,
            Request::Log { entries, infos, .. } => self.log(call.rank, &entries, &infos)?,
            Request::JobControl { infos, .. } => self.register_cleanup(call.rank, &infos)?,
            Request::Abort { code, text, procs } => self.abort(call.rank, code, &text, &procs)?,
            Request::Finalize => self.finalize(call),
            _ => return self.hand_on(call, request),
        }
        self.reply(call, &Status::SUCCESS.into());
        Ok(())
    }

    /// Serves the requests whose handlers send the reply.
    fn hand_on(&mut self, call: Call, request: Request) -> Handled {
        match request {
            Request::JobData => {
                self.send_job_data(call);
                Ok(())
            }
            Request::RegisterEvents { codes, .. } => self.subscribe(call, codes),
            Request::DeregisterEvents { codes } => {
                self.unsubscribe(call, &codes);
                Ok(())
            }
            Request::Query { queries } => {
                self.check_backlog(call)?;
                self.reply(call, &self.answer(&queries));
                Ok(())
            }
            Request::Get { nspace, .. } | Request::RefreshCache { nspace, .. }
                if nspace != self.job.name().0 =>
            {
                Err(Status::ERR_NOT_FOUND)
            }
            Request::Get {
                rank, infos, key, ..
            } => self.get(call, rank, key, &infos),
            Request::RefreshCache { rank, .. } => self.refresh_cache(call, rank),
            Request::Fence { procs, infos } => self.join(call, Purpose::Fence, &procs, &infos),
            Request::Connect { procs, infos, .. } => {
                self.join(call, Purpose::Connect, &procs, &infos)
            }
            Request::Disconnect { procs, infos } => {
                self.join(call, Purpose::Disconnect, &procs, &infos)
            }
            Request::GroupConstruct { name, procs, infos } => {
                self.join(call, Purpose::Construct(name), &procs, &infos)
            }
            Request::GroupDestruct { name, infos, .. } => {
                self.join(call, Purpose::Destruct(name), &[], &infos)
            }
            Request::Publish { .. } | Request::Lookup { .. } | Request::Unpublish { .. } => {
                let ticket = self.hold(call)?;
                self.post([COORDINATOR], Letter::Names(ticket, call.rank, request));
                Ok(())
            }
            _ => Err(Status::ERR_NOT_SUPPORTED),
        }
    }

    /// The launcher can only end the whole job, which it would also do if the caller alone failed.
    fn abort(
        &mut self,
        rank: Rank,
        code: Status,
        text: &Text,
        procs: &[Proc],
    ) -> Result<(), Status> {
        let names_caller = |proc: &Proc| {
            let members = self.members(rank, std::slice::from_ref(proc));
            members.is_ok_and(|members| members.contains(rank))
        };
        if !procs.is_empty() && !BTreeSet::from_iter(procs).into_iter().any(names_caller) {
            return Err(Status::ERR_PARAM_VALUE_NOT_SUPPORTED);
        }
        let (code, text) = (code.0, text.to_string());
        self.report(Event::Aborted { rank, code, text });
        Ok(())
    }

    /// Logs all of the entries, or none. With `pmix.log.once` it logs the first that is served.
    fn log(&mut self, rank: Rank, entries: &[Info], infos: &[Info]) -> Result<(), Status> {
        let mut events = entries.iter().map(|Info { key, value, .. }| {
            let (stream, text) = match (key.as_bytes(), value) {
                (b"pmix.log.stdout", Value::String(text)) => (Stream::Output, text.to_string()),
                (b"pmix.log.stderr", Value::String(text)) => (Stream::Error, text.to_string()),
                _ => return None,
            };
            Some(Event::Log { rank, stream, text })
        });
        let events: Option<Vec<_>> = match key::is_set(infos, "pmix.log.once") {
            true => events.find_map(|event| Some(vec![event?])),
            false => events.collect(),
        };
        for event in events.ok_or(Status::ERR_NOT_SUPPORTED)? {
            self.report(event);
        }
        Ok(())
    }

    pub(super) fn reply(&mut self, call: Call, reply: &Reply) {
        // A value from a rank with another libpmix release may not pack in this client's encoding.
        let body = (reply.encode(call.wire))
            .or_else(|_| Reply::from(Status::ERR_PACK_FAILURE).encode(call.wire));
        self.send(
            call.connection,
            call.tag,
            vec![body.unwrap_or_default().into()],
        );
    }

    pub(super) fn hold(&mut self, call: Call) -> Result<Ticket, Status> {
        let local = self.ranks.get_mut(&call.rank);
        let local = local.filter(|local| local.pending < self.limits.pending);
        let local = local.ok_or(Status::ERR_OUT_OF_RESOURCE)?;
        self.ledger.charge(call.rank, call.cost())?;
        local.pending += 1;
        let ticket = Ticket(self.next_serial());
        self.held.insert(ticket, call);
        Ok(ticket)
    }

    /// Adds to what a waiting request costs, even beyond the limit.
    pub(super) fn surcharge(&mut self, ticket: Ticket, bytes: usize) {
        if let Some(call) = self.held.get_mut(&ticket) {
            call.len += bytes;
            self.ledger.add(call.rank, bytes);
        }
    }

    pub(super) fn take_held(&mut self, ticket: Ticket) -> Option<Call> {
        let call = self.held.remove(&ticket)?;
        self.ledger.refund(call.rank, call.cost());
        self.ranks.get_mut(&call.rank)?.pending -= 1;
        Some(call)
    }

    pub(super) fn reply_to_held(&mut self, ticket: Ticket, reply: &Reply) {
        if let Some(call) = self.take_held(ticket) {
            self.reply(call, reply);
        }
    }
}
