//! A rank's request while it is served, or waits for its reply.

use opal_dss::pmix::{Rank, Status};
use opal_dss::{Pack, Unpack};

use super::limits::ENTRY_COST;
use super::{ConnectionId, Core};
use crate::message::{Reply, Tag, Wire};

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
        self.len + ENTRY_COST
    }
}

/// Names a request that waits for its reply. A ticket outlasts the connection, so a rank cannot
/// reset its count of waiting requests by reconnecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub(super) struct Ticket(u64);

/// `Ok` means that the handler has replied, or will.
pub(super) type Handled = Result<(), Status>;

impl Core {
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
