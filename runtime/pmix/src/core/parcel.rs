//! What the servers of one job say to each other.

use std::collections::BTreeSet;

use opal_dss::pmix::{Nspace, Rank, Status};
use opal_dss::{Pack, Unpack};

use super::collective::{Meeting, Share, Verdict};
use super::gets::{Fetch, Fetched};
use super::members::Members;
use super::names::Published;
use super::requests::Handled;
use super::{Core, Event, Ticket};
use crate::job::NodeId;
use crate::message::{Notice, Request};

/// The node that keeps published values, numbers groups, and gathers the fences that span nodes.
pub(super) const COORDINATOR: NodeId = NodeId(0);
/// The longest answer that needs no receipt. `Limits::pending` bounds the number of answers.
const FREE_ANSWER_LEN: usize = 4096;

/// A message from one node's server to another's. It packs in the `Pmix` dialect.
///
/// The launcher carries it on its own transport, which has to lose nothing and to keep the order between
/// each two nodes. The receiver trusts it, so that transport has to keep strangers out. All nodes need the
/// same version of this crate.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub struct Parcel {
    pub(super) job: Nspace,
    pub(super) from: NodeId,
    letter: Box<Letter>,
    /// The receiver sends this back as a receipt.
    postage: Option<Postage>,
}

/// What a rank is charged while a parcel is on its way, so that it cannot flood the transport.
#[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Postage {
    pub payer: Rank,
    pub len: usize,
}

/// The contents of a parcel. A node sends letters to itself too, so that the same code serves local
/// and remote ranks.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Letter {
    /// All members on the sender's node have come to a meeting.
    Arrive(Meeting, Share),
    /// A member on the sender's node has timed out, and the node asks to leave a meeting.
    Withdraw(Meeting),
    /// A meeting is over.
    Release(Meeting, Verdict),
    /// A rank of the sender's node will take part in nothing more.
    Gone(Rank),
    Fetch(Ticket, Fetch),
    Fetched(Ticket, Fetched),
    /// The fetch for this rank needs no answer any more.
    Cancel(Ticket, Rank),
    /// A rank's publish, lookup or unpublish.
    Names(Ticket, Rank, Request),
    /// The values that a lookup has found.
    Found(Ticket, Vec<Published>),
    /// The answer to any other `Names`.
    NamesDone(Ticket, Status),
    Notify(Members, Notice),
    Receipt(Postage),
}

impl Core {
    pub(super) fn post(&mut self, to: impl IntoIterator<Item = NodeId>, letter: Letter) {
        self.dispatch(to, letter, None);
    }

    /// Posts a letter that a rank has asked for, unless too much is on its way for that rank already.
    pub(super) fn post_paid(
        &mut self,
        to: BTreeSet<NodeId>,
        letter: Letter,
        postage: Postage,
    ) -> Handled {
        let copies = to.iter().filter(|&&node| node != self.node).count();
        let is_answer = !matches!(letter, Letter::Notify(..));
        if copies == 0 || is_answer && postage.len <= FREE_ANSWER_LEN {
            self.post(to, letter);
        } else if self.postage.is_overdrawn(postage.payer) {
            return Err(Status::ERR_OUT_OF_RESOURCE);
        } else {
            self.postage
                .add(postage.payer, postage.len.saturating_mul(copies));
            self.dispatch(to, letter, Some(postage));
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        to: impl IntoIterator<Item = NodeId>,
        letter: Letter,
        postage: Option<Postage>,
    ) {
        let (here, to): (Vec<_>, Vec<_>) = to.into_iter().partition(|&node| node == self.node);
        let from = self.node;
        let parcel = Parcel {
            job: self.job.name().clone(),
            from,
            letter: Box::new(letter),
            postage,
        };
        if to.is_empty() {
            return self.parcels.extend((!here.is_empty()).then_some(parcel));
        }
        self.parcels
            .extend((!here.is_empty()).then(|| parcel.clone()));
        self.report(Event::Send { to, parcel });
    }

    /// Handles the parcels for this node, including any that it posts to itself meanwhile.
    pub(super) fn read_parcels(&mut self) {
        while let Some(Parcel {
            from,
            letter,
            postage,
            ..
        }) = self.parcels.pop_front()
        {
            if let Some(postage) = postage.filter(|_| from != self.node) {
                self.post([from], Letter::Receipt(postage));
            }
            match *letter {
                Letter::Arrive(meeting, share) => self.gather(from, meeting, share),
                Letter::Withdraw(meeting) => self.withdraw(from, meeting),
                Letter::Release(meeting, verdict) => self.release(meeting, verdict),
                Letter::Gone(rank) => self.mark_gone(rank),
                Letter::Fetch(ticket, fetch) => self.serve_fetch(from, ticket, fetch),
                Letter::Cancel(ticket, rank) => self.cancel_fetch(from, ticket, rank),
                Letter::Fetched(ticket, card) => self.finish_get(ticket, card),
                Letter::Names(ticket, rank, request) => self.serve_names(ticket, rank, request),
                Letter::Found(ticket, found) => self.finish_lookup(ticket, &found),
                Letter::NamesDone(ticket, status) => self.reply_to_held(ticket, &status.into()),
                Letter::Notify(audience, notice) => self.pass_on(&audience, &notice),
                Letter::Receipt(Postage { payer, len }) => self.postage.refund(payer, len),
            }
        }
    }
}
