//! Posts commands to other servers, and hands each command that comes to its handler.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use opal_dss::pmix::Status;

use super::Core;
use super::address::{JobId, ProcId, ServerId};
use super::call::Handled;
use super::command::{Charge, Command};
use super::event::Event;
use super::limits::Ledger;
use super::parcel::Parcel;
use crate::job::{Job, NodeId};

/// The longest answer that needs no receipt. `Limits::pending` bounds the number of answers.
const FREE_ANSWER_LEN: usize = 4096;

#[derive(Debug)]
pub(super) struct Transport {
    inbox: VecDeque<(ServerId, Command)>,
    /// What has been sent for each rank, and has no receipt yet.
    ledger: Ledger<ProcId>,
    /// The same by the job that it went to, which sends no receipts once it has ended.
    by_job: HashMap<JobId, HashMap<ProcId, usize>>,
}

impl Transport {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            inbox: VecDeque::new(),
            ledger: Ledger::new(limit),
            by_job: HashMap::new(),
        }
    }

    fn charge(&mut self, to: JobId, Charge { payer, len }: Charge) {
        self.ledger.add(payer, len);
        let owed = self.by_job.entry(to).or_default().entry(payer).or_default();
        *owed = owed.saturating_add(len);
    }

    fn refund(&mut self, from: JobId, Charge { payer, len }: Charge) {
        if let Some(owed) = (self.by_job.get_mut(&from)).and_then(|owed| owed.get_mut(&payer)) {
            *owed = owed.saturating_sub(len);
            self.ledger.refund(payer, len);
        }
    }

    pub(super) fn forget(&mut self, job: JobId) {
        for (payer, len) in self.by_job.remove(&job).unwrap_or_default() {
            self.ledger.refund(payer, len);
        }
    }
}

impl Core {
    /// Takes a parcel from another server's [`Event::Send`]. One that is for another job, or from
    /// another session, is [refused](Event::ParcelRefused).
    pub fn deliver(&mut self, parcel: Parcel) {
        let (name, node) = &parcel.from;
        let from = JobId::of(name).server(*node);
        let lacks_node = |job: &Arc<Job>| job.host_name(from.node).is_none();
        let reason = if parcel.job != *self.job.name() {
            "it belongs to another job".into()
        } else if parcel.leader != self.coordinator.job {
            "it comes from a job of another session".into()
        } else if from == self.server || self.session.job(from.job).is_some_and(lacks_node) {
            format!("node {node} is not one of the job's other nodes")
        } else {
            self.session.learn(name);
            if let Some(charge) = parcel.charge {
                self.post([from], Command::Receipt(charge));
            }
            self.transport.inbox.push_back((from, *parcel.command));
            return self.obey();
        };
        self.report(Event::ParcelRefused { reason });
    }

    pub(super) fn post(&mut self, to: impl IntoIterator<Item = ServerId>, command: Command) {
        self.dispatch(to, command, None);
    }

    /// Posts a command that a rank has asked for, unless too much is on its way for that rank already.
    pub(super) fn post_paid(
        &mut self,
        to: BTreeSet<ServerId>,
        command: Command,
        charge: Charge,
    ) -> Handled {
        let is_local = to.iter().all(|&server| server == self.server);
        let is_answer = !matches!(command, Command::Notify(..));
        if is_local || is_answer && charge.len <= FREE_ANSWER_LEN {
            self.post(to, command);
        } else if self.transport.ledger.is_overdrawn(charge.payer) {
            return Err(Status::ERR_OUT_OF_RESOURCE);
        } else {
            self.dispatch(to, command, Some(charge));
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        to: impl IntoIterator<Item = ServerId>,
        command: Command,
        charge: Option<Charge>,
    ) {
        let (mut is_for_here, mut others) = (false, BTreeMap::<JobId, Vec<NodeId>>::new());
        for server in to {
            if server == self.server {
                is_for_here = true;
            } else if server == self.coordinator || !self.session.has_ended(server.job) {
                others.entry(server.job).or_default().push(server.node);
                charge.inspect(|&charge| self.transport.charge(server.job, charge));
            }
        }
        let mut copies = std::iter::repeat_n(command, others.len() + usize::from(is_for_here));
        for ((job, to), command) in others.into_iter().zip(&mut copies) {
            let parcel = Parcel {
                job: self.session.name(job),
                leader: self.coordinator.job,
                from: (self.job.name().clone(), self.server.node),
                command: Box::new(command),
                charge,
            };
            self.report(Event::Send { to, parcel });
        }
        self.transport
            .inbox
            .extend(copies.map(|command| (self.server, command)));
    }

    /// Handles the commands for this server, including any that it posts to itself meanwhile.
    pub(super) fn obey(&mut self) {
        while let Some((from, command)) = self.transport.inbox.pop_front() {
            match command {
                Command::Arrive(signature, contribution) => {
                    self.gather(from, signature, contribution)
                }
                Command::Withdraw(signature) => self.withdraw(from, signature),
                Command::Release(signature, outcome) => self.release(signature, outcome),
                Command::Gone(rank) => self.leave(from.job.rank(rank)),
                Command::Unreachable(rank) => self.abandon_gets(from.job.rank(rank)),
                Command::Fetch(ticket, fetch) => self.serve_fetch(from, ticket, fetch),
                Command::Cancel(ticket, rank) => self.cancel_fetch(from, ticket, rank),
                Command::Fetched(ticket, answer) => self.finish_get(ticket, answer),
                Command::Names(ticket, rank, request) => {
                    self.serve_names(from, ticket, rank, request)
                }
                Command::Found(ticket, found) => self.finish_lookup(ticket, &found),
                Command::NamesDone(ticket, status) => self.reply_to_held(ticket, &status.into()),
                Command::Notify(source, audience, notice) => {
                    self.pass_on(from.job.rank(source), &audience, &notice)
                }
                Command::Receipt(charge) => self.transport.refund(from.job, charge),
                Command::Join(job) => self.admit(from, job),
                Command::Jobs(jobs) => jobs
                    .into_iter()
                    .for_each(|job| _ = self.session.add(job.into())),
                Command::Ended(job) => self.forget_job(job),
                Command::Ping(ticket) => self.post([from], Command::Pong(ticket)),
                Command::Pong(ticket) => self.resume(ticket),
            }
        }
    }
}
