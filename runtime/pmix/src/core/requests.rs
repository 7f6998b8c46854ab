//! Hands each request to its handler, and keeps the requests whose replies have to wait.

use opal_dss::pmix::{Info, Rank, Status, Value};
use opal_dss::{Pack, Unpack};

use super::collective::Purpose;
use super::event::Stream;
use super::limits::Ledger;
use super::parcel::{COORDINATOR, Letter};
use super::{ConnectionId, Core, Event};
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
pub(super) struct Ticket(u64);

#[derive(Debug)]
pub(super) struct Held {
    pub call: Call,
    /// For a get, whose keys are wanted.
    pub subject: Option<Rank>,
}

/// `Ok` means that the handler has replied, or will.
pub(super) type Handled = Result<(), Status>;

impl Core {
    pub(super) fn handle(&mut self, call: Call, request: Request) {
        let status = match request {
            Request::JobData => return self.send_job_data(call),
            Request::DeregisterEvents { codes } => return self.unsubscribe(call, &codes),

            Request::Query { queries } => match self.check_backlog(call) {
                Ok(()) => return self.reply(call, &self.answer(&queries)),
                refusal => refusal,
            },
            Request::Commit { parts } => self.commit(call, parts),
            Request::RegisterEvents { codes, .. } => self.subscribe(call, codes),
            Request::Notify { code, range, infos } => self.notify(call, code, range, infos),
            Request::Log { entries, .. } => self.log(call.rank, entries),
            Request::JobControl { infos, .. } => self.register_cleanup(call.rank, &infos),
            Request::Abort { code, text, .. } => {
                let (rank, code, text) = (call.rank, code.0, text.to_string());
                self.report(Event::Aborted { rank, code, text });
                Ok(())
            }
            Request::Finalize => {
                self.finalize(call);
                Ok(())
            }
            _ => match self.handle_waiting(call, request) {
                Ok(()) => return,
                refusal => refusal,
            },
        };
        self.reply(call, &status.err().unwrap_or(Status::SUCCESS).into());
    }

    /// Handles the requests that may have to wait for other ranks or nodes.
    fn handle_waiting(&mut self, call: Call, request: Request) -> Handled {
        match request {
            Request::Get {
                nspace,
                rank,
                infos,
                key,
            } if nspace == self.job.name().0 => self.get(call, rank, key, &infos),
            Request::Get { .. } => Err(Status::ERR_NOT_FOUND),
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
                let ticket = self.hold(call, None)?;
                self.post([COORDINATOR], Letter::Names(ticket, call.rank, request));
                Ok(())
            }
            _ => Err(Status::ERR_NOT_SUPPORTED),
        }
    }

    fn log(&mut self, rank: Rank, entries: Vec<Info>) -> Result<(), Status> {
        let mut outcome = Err(Status::ERR_NOT_SUPPORTED);
        for Info { key, value, .. } in entries {
            let (stream, text) = match (key.as_bytes(), value) {
                (b"pmix.log.stdout", Value::String(text)) => (Stream::Output, text.to_string()),
                (b"pmix.log.stderr", Value::String(text)) => (Stream::Error, text.to_string()),
                _ => continue,
            };
            self.report(Event::Log { rank, stream, text });
            outcome = Ok(());
        }
        outcome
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

    pub(super) fn hold(&mut self, call: Call, subject: Option<Rank>) -> Result<Ticket, Status> {
        let local = self.ranks.get_mut(&call.rank);
        let local = local.filter(|local| local.pending < self.limits.pending);
        let local = local.ok_or(Status::ERR_OUT_OF_RESOURCE)?;
        self.ledger.charge(call.rank, call.cost())?;
        local.pending += 1;
        let ticket = Ticket(self.next_serial());
        self.held.insert(ticket, Held { call, subject });
        Ok(ticket)
    }

    /// Adds to what a waiting request costs, even beyond the limit.
    pub(super) fn surcharge(&mut self, ticket: Ticket, bytes: usize) {
        if let Some(Held { call, .. }) = self.held.get_mut(&ticket) {
            call.len += bytes;
            self.ledger.add(call.rank, bytes);
        }
    }

    pub(super) fn take_held(&mut self, ticket: Ticket) -> Option<Held> {
        let held = self.held.remove(&ticket)?;
        self.ledger.refund(held.call.rank, held.call.cost());
        self.ranks.get_mut(&held.call.rank)?.pending -= 1;
        Some(held)
    }

    pub(super) fn reply_to_held(&mut self, ticket: Ticket, reply: &Reply) {
        if let Some(held) = self.take_held(ticket) {
            self.reply(held.call, reply);
        }
    }
}
