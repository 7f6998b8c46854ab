//! The calls that ranks make together: fence, connect, disconnect, and the making and ending of groups.
//!
//! A server waits until each of its own members has called, and then tells the collective's *host*:
//! the coordinator, or the server itself if no other takes part. The host releases all the servers
//! once it has heard from each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use opal_dss::Size;
use opal_dss::pmix::{DataArray, Info, Proc, Rank, Status, Value};

use super::Core;
use super::address::{ProcId, ServerId};
use super::call::{Call, Handled, Ticket};
use super::clock::Deadline;
use super::command::{Command, Contribution, Outcome, Purpose, Signature};
use super::event::Event;
use super::members::Members;
use crate::key;
use crate::message::{Body, Group, Reply};

#[derive(Debug, Default)]
pub(super) struct Collectives {
    queues: HashMap<Signature, Queue>,
    trackers: HashMap<Signature, Tracker>,
}

/// A collective as a server of its members sees it.
#[derive(Debug)]
struct Queue {
    /// The first call. For a new group, `procs` has the members in the order that it gave.
    opener: Call,
    procs: Vec<Proc>,
    expected: usize,
    /// A rank may call again before its first call is over. The first calls of all ranks make the
    /// current *round*. No rank is here with no call.
    arrivals: BTreeMap<Rank, VecDeque<Arrival>>,
    stage: Stage,
}

#[derive(Debug)]
struct Arrival {
    ticket: Ticket,
    deadline: Deadline,
    collects: bool,
    group_keys: Option<Vec<Info>>,
}

/// What the host knows of the current round.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Unannounced,
    Announced,
    Withdrawing,
}

impl Queue {
    fn round(&self) -> impl Iterator<Item = (Rank, &Arrival)> {
        (self.arrivals.iter()).map(|(&rank, calls)| (rank, &calls[0]))
    }

    /// Removes the chosen calls. `is_chosen` is also told whether a call is in the current round.
    fn take(&mut self, mut is_chosen: impl FnMut(bool, &Arrival) -> bool) -> Vec<Ticket> {
        let mut taken = Vec::new();
        self.arrivals.retain(|_, calls| {
            let mut is_first = true;
            calls.retain(|call| {
                let is_taken = is_chosen(std::mem::take(&mut is_first), call);
                taken.extend(is_taken.then_some(call.ticket));
                !is_taken
            });
            !calls.is_empty()
        });
        taken
    }

    /// Leaves an announced round to its host, which may have released it already.
    fn take_unannounced(&mut self, mut is_chosen: impl FnMut(&Arrival) -> bool) -> Vec<Ticket> {
        let is_announced = self.stage != Stage::Unannounced;
        self.take(|is_current, call| !(is_current && is_announced) && is_chosen(call))
    }
}

/// A collective as its host sees it.
#[derive(Debug)]
struct Tracker {
    expected: BTreeSet<ServerId>,
    contributions: BTreeMap<ServerId, Contribution>,
}

impl Core {
    pub(super) fn join(
        &mut self,
        mut call: Call,
        purpose: Purpose,
        procs: &[Proc],
        infos: &[Info],
    ) -> Handled {
        let members = match &purpose {
            Purpose::Destruct(name) => self
                .group(name, call.rank)
                .ok_or(Status::ERR_NOT_FOUND)?
                .clone(),
            Purpose::Construct(name) if self.group(name, call.rank).is_some() => {
                return Err(Status::ERR_EXISTS);
            }
            _ => self.members(call.rank, procs)?,
        };
        if !members.contains(self.id(call.rank)) {
            return Err(Status::ERR_BAD_PARAM);
        }
        if let Some(missing) = self.first_gone(&members) {
            self.report_missing(missing);
            return Err(Status::ERR_UNREACH);
        }
        call.len += members.cost();
        let ticket = self.hold(call)?;
        let collects = key::is_set(infos, "pmix.collect");
        if collects {
            // The host keeps a copy of the rank's keys for each collective.
            self.surcharge(ticket, self.exported_len(call.rank));
        }
        self.mark_ready(call.rank);

        let expected = self.count_own(&members);
        let signature = Signature { purpose, members };
        let is_construct = matches!(signature.purpose, Purpose::Construct(_));
        let queue = (self.collectives.queues.entry(signature.clone())).or_insert_with(|| Queue {
            opener: call,
            procs: without_repeats(if is_construct { procs } else { &[] }),
            expected,
            arrivals: BTreeMap::new(),
            stage: Stage::Unannounced,
        });
        queue
            .arrivals
            .entry(call.rank)
            .or_default()
            .push_back(Arrival {
                ticket,
                deadline: self.clock.after(key::timeout(infos)),
                collects,
                group_keys: match key::find(infos, "pmix.grp.info") {
                    Some(Value::DataArray(DataArray::Info(keys))) if is_construct => {
                        Some(keys.clone())
                    }
                    _ => None,
                },
            });
        self.proceed(signature);
        Ok(())
    }

    /// Tells the host if all of this server's members have called, and forgets a collective with no calls.
    fn proceed(&mut self, signature: Signature) {
        let Some(queue) = self.collectives.queues.get_mut(&signature) else {
            return;
        };
        if queue.arrivals.is_empty() {
            self.collectives.queues.remove(&signature);
            return;
        } else if queue.arrivals.len() < queue.expected || queue.stage != Stage::Unannounced {
            return;
        }
        queue.stage = Stage::Announced;
        let ranks = Vec::from_iter(queue.arrivals.keys().copied());
        let collects = queue.round().any(|(_, call)| call.collects);
        let job = self.server.job;
        let group_keys = (queue.round())
            .filter_map(|(rank, call)| Some((job.rank(rank), call.group_keys.clone()?)));
        let mut contribution = Contribution {
            snapshots: Vec::new(),
            group_keys: group_keys.collect(),
        };
        if !self.is_own_affair(&signature.members) {
            let news = |rank| Some((job.rank(rank), self.news_of(rank, collects)?));
            contribution.snapshots = ranks.into_iter().filter_map(news).collect();
        }
        self.post(
            [self.host_of(&signature)],
            Command::Arrive(signature, contribution),
        );
    }

    /// A collective of this server's ranks alone stays here, unless it needs a context id.
    fn host_of(&self, signature: &Signature) -> ServerId {
        match signature.purpose {
            Purpose::Construct(_) => self.coordinator,
            _ if self.is_own_affair(&signature.members) => self.server,
            _ => self.coordinator,
        }
    }

    fn is_own_affair(&self, members: &Members) -> bool {
        members.jobs().eq([self.server.job]) && self.servers_of(members).len() == 1
    }

    pub(super) fn gather(
        &mut self,
        server: ServerId,
        signature: Signature,
        contribution: Contribution,
    ) {
        if let Some(missing) = self.first_gone(&signature.members) {
            return self.post(
                [server],
                Command::Release(signature, Outcome::Missing(missing)),
            );
        }
        let mut tracker =
            (self.collectives.trackers.remove(&signature)).unwrap_or_else(|| Tracker {
                expected: self.servers_of(&signature.members),
                contributions: BTreeMap::new(),
            });
        if tracker.expected.contains(&server) {
            tracker.contributions.insert(server, contribution);
        }
        if tracker.contributions.len() < tracker.expected.len() {
            self.collectives.trackers.insert(signature, tracker);
            return;
        }
        let mut all = Contribution::default();
        for contribution in tracker.contributions.into_values() {
            all.snapshots.extend(contribution.snapshots);
            all.group_keys.extend(contribution.group_keys);
        }
        let context =
            matches!(signature.purpose, Purpose::Construct(_)).then(|| self.new_context());
        self.post(
            tracker.expected,
            Command::Release(signature, Outcome::Met(all, context)),
        );
    }

    /// Takes a server from a tracker. If it is no longer there, its release is on the way already.
    pub(super) fn withdraw(&mut self, server: ServerId, signature: Signature) {
        let trackers = &mut self.collectives.trackers;
        if let Some(tracker) = trackers.get_mut(&signature)
            && tracker.contributions.remove(&server).is_some()
        {
            if tracker.contributions.is_empty() {
                trackers.remove(&signature);
            }
            self.post([server], Command::Release(signature, Outcome::Withdrawn));
        }
    }

    pub(super) fn release(&mut self, signature: Signature, outcome: Outcome) {
        let queue = self.collectives.queues.get_mut(&signature);
        let Some(queue) = queue.filter(|queue| queue.stage != Stage::Unannounced) else {
            return;
        };
        queue.stage = Stage::Unannounced;
        let collects = queue.round().any(|(_, call)| call.collects);
        let mut tickets = queue.take(|is_current, call| match outcome {
            Outcome::Withdrawn => self.clock.has_passed(call.deadline),
            _ => is_current,
        });
        let reply = match outcome {
            Outcome::Withdrawn => Status::ERR_TIMEOUT.into(),
            Outcome::Missing(missing) => {
                self.report_missing(missing);
                Status::ERR_UNREACH.into()
            }
            Outcome::Met(contribution, context) => {
                let has_whole_job = signature.members.contains(self.id(Rank::WILDCARD));
                self.modex.collections += u64::from(collects && has_whole_job);
                let reply = self.conclude(&signature, contribution, context);
                if signature.purpose == Purpose::Connect {
                    for ticket in std::mem::take(&mut tickets) {
                        self.send_other_jobs(ticket, &signature.members);
                    }
                }
                reply
            }
        };
        self.dismiss(signature, tickets, &reply);
    }

    fn conclude(
        &mut self,
        signature: &Signature,
        contribution: Contribution,
        context: Option<u64>,
    ) -> Reply {
        (contribution.snapshots.into_iter())
            .for_each(|(proc, snapshot)| self.keep_copy(proc, snapshot));
        match (&signature.purpose, context) {
            (Purpose::Construct(name), Some(context)) => {
                let Queue { opener, procs, .. } = &self.collectives.queues[signature];
                let group = Group {
                    members: procs.clone(),
                    context: Some(Size(context)),
                    ..Group::default()
                };
                self.add_group(name, &signature.members, *opener);
                self.keep_group_keys(context, contribution.group_keys);
                return Body::Group(group).into();
            }
            (Purpose::Destruct(name), _) => self.remove_group(name, &signature.members),
            _ => {}
        }
        Status::SUCCESS.into()
    }

    /// Answers the calls that have been taken from a collective's queue.
    fn dismiss(&mut self, signature: Signature, tickets: Vec<Ticket>, reply: &Reply) {
        (tickets.into_iter()).for_each(|ticket| self.reply_to_held(ticket, reply));
        self.proceed(signature);
    }

    /// Fails the collectives among whose members `missing` finds a rank that is gone.
    pub(super) fn fail_collectives(&mut self, missing: impl Fn(&Members) -> Option<ProcId>) {
        let is_doomed = |signature: &Signature| missing(&signature.members).is_some();
        let failed = (self.collectives.trackers).extract_if(|signature, _| is_doomed(signature));
        for (signature, tracker) in Vec::from_iter(failed) {
            if let Some(proc) = missing(&signature.members) {
                let command = Command::Release(signature, Outcome::Missing(proc));
                self.post(tracker.contributions.into_keys(), command);
            }
        }
        let queues = &mut self.collectives.queues;
        for (signature, tickets) in take_unannounced(queues, |signature, _| is_doomed(signature)) {
            missing(&signature.members).inspect(|&proc| self.report_missing(proc));
            self.dismiss(signature, tickets, &Status::ERR_UNREACH.into());
        }
    }

    fn report_missing(&mut self, proc: ProcId) {
        self.report(match proc.job == self.server.job {
            true => Event::FenceFailed { missing: proc.rank },
            false => Event::ConnectFailed {
                missing: self.session.proc(proc),
            },
        });
    }

    /// A call that times out leaves alone. The others go on waiting, each for its own time.
    pub(super) fn expire_collectives(&mut self) {
        let is_late = |_: &Signature, call: &Arrival| self.clock.has_passed(call.deadline);
        for (signature, tickets) in take_unannounced(&mut self.collectives.queues, is_late) {
            self.dismiss(signature, tickets, &Status::ERR_TIMEOUT.into());
        }
        let mut withdrawn = Vec::new();
        for (signature, queue) in &mut self.collectives.queues {
            if queue.stage == Stage::Announced
                && queue
                    .round()
                    .any(|(_, call)| self.clock.has_passed(call.deadline))
            {
                queue.stage = Stage::Withdrawing;
                withdrawn.push(signature.clone());
            }
        }
        for signature in withdrawn {
            self.post([self.host_of(&signature)], Command::Withdraw(signature));
        }
    }
}

fn without_repeats(procs: &[Proc]) -> Vec<Proc> {
    let mut seen = HashSet::new();
    procs
        .iter()
        .filter(|&proc| seen.insert(proc))
        .cloned()
        .collect()
}

/// Removes the chosen calls from all queues, and returns them by collective.
fn take_unannounced(
    queues: &mut HashMap<Signature, Queue>,
    mut is_chosen: impl FnMut(&Signature, &Arrival) -> bool,
) -> Vec<(Signature, Vec<Ticket>)> {
    let take = |(signature, queue): (&Signature, &mut Queue)| {
        let tickets = queue.take_unannounced(|call| is_chosen(signature, call));
        (!tickets.is_empty()).then(|| (signature.clone(), tickets))
    };
    queues.iter_mut().filter_map(take).collect()
}
