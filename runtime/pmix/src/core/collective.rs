//! The calls that ranks make together: fence, connect, disconnect, and the making and ending of groups.
//!
//! Each is a *meeting*. A node waits until each of its own members has called, and then tells the
//! meeting's *host*: the coordinator, or the node itself if no other takes part. The host releases
//! all the nodes once it has heard from each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use opal_dss::pmix::{DataArray, Info, Proc, Rank, Status, Value};
use opal_dss::{Pack, Size, Text, Unpack};

use super::clock::Deadline;
use super::members::Members;
use super::modex::Snapshot;
use super::parcel::{COORDINATOR, Letter};
use super::requests::{Call, Handled, Ticket};
use super::{Core, Event};
use crate::job::NodeId;
use crate::key;
use crate::message::{Body, Group, Reply};

/// Calls belong together if they have the same purpose and members.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Meeting {
    purpose: Purpose,
    members: Members,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Purpose {
    Fence,
    Connect,
    Disconnect,
    /// Makes the group of this name.
    Construct(Text),
    Destruct(Text),
}

/// What a node brings to a meeting, or what all have brought.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(super) struct Share {
    /// Each rank's committed keys.
    cards: Vec<(Rank, Snapshot)>,
    /// What the members of a new group say about themselves.
    group_keys: Vec<(Rank, Vec<Info>)>,
}

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix, discriminant = u8)]
pub(super) enum Verdict {
    /// All members have come. The number is the context id, if a group was made.
    Met(Share, Option<u64>),
    Missing(Rank),
    /// The node has left, as it asked to.
    Withdrawn,
}

#[derive(Debug, Default)]
pub(super) struct Collectives {
    queues: HashMap<Meeting, Queue>,
    gatherings: HashMap<Meeting, Gathering>,
}

/// A meeting as a node of its members sees it.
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

/// A meeting as its host sees it.
#[derive(Debug)]
struct Gathering {
    expected: BTreeSet<NodeId>,
    shares: BTreeMap<NodeId, Share>,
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
        if !members.contains(call.rank) {
            return Err(Status::ERR_BAD_PARAM);
        }
        if let Some(missing) = self.first_gone(&members) {
            self.report(Event::FenceFailed { missing });
            return Err(Status::ERR_UNREACH);
        }
        call.len += members.cost();
        let ticket = self.hold(call)?;
        let collects = key::is_set(infos, "pmix.collect");
        if collects {
            // The host keeps a copy of the rank's keys for each meeting.
            self.surcharge(ticket, self.exported_len(call.rank));
        }
        self.mark_ready(call.rank);

        let expected = match &members {
            Members::All => self.ranks.len(),
            Members::Listed(ranks) => ranks
                .iter()
                .filter(|rank| self.ranks.contains_key(rank))
                .count(),
        };
        let meeting = Meeting { purpose, members };
        let is_construct = matches!(meeting.purpose, Purpose::Construct(_));
        let queue = (self.collectives.queues.entry(meeting.clone())).or_insert_with(|| Queue {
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
        self.proceed(meeting);
        Ok(())
    }

    /// Tells the host if all of this node's members have called, and forgets a meeting with no calls.
    fn proceed(&mut self, meeting: Meeting) {
        let Some(queue) = self.collectives.queues.get_mut(&meeting) else {
            return;
        };
        if queue.arrivals.is_empty() {
            self.collectives.queues.remove(&meeting);
            return;
        } else if queue.arrivals.len() < queue.expected || queue.stage != Stage::Unannounced {
            return;
        }
        queue.stage = Stage::Announced;
        let ranks = Vec::from_iter(queue.arrivals.keys().copied());
        let collects = queue.round().any(|(_, call)| call.collects);
        let group_keys =
            (queue.round()).filter_map(|(rank, call)| Some((rank, call.group_keys.clone()?)));
        let mut share = Share {
            cards: Vec::new(),
            group_keys: group_keys.collect(),
        };
        let is_local = self.nodes_of(&meeting.members).len() == 1;
        if !is_local {
            let news = |rank| Some((rank, self.news_of(rank, collects)?));
            share.cards = ranks.into_iter().filter_map(news).collect();
        }
        self.post([self.host_of(&meeting)], Letter::Arrive(meeting, share));
    }

    /// A meeting of this node's ranks alone stays here, unless it needs a context id.
    fn host_of(&self, meeting: &Meeting) -> NodeId {
        match meeting.purpose {
            Purpose::Construct(_) => COORDINATOR,
            _ if self.nodes_of(&meeting.members).len() == 1 => self.node,
            _ => COORDINATOR,
        }
    }

    pub(super) fn gather(&mut self, node: NodeId, meeting: Meeting, share: Share) {
        if let Some(missing) = self.first_gone(&meeting.members) {
            return self.post([node], Letter::Release(meeting, Verdict::Missing(missing)));
        }
        let mut gathering =
            (self.collectives.gatherings.remove(&meeting)).unwrap_or_else(|| Gathering {
                expected: self.nodes_of(&meeting.members),
                shares: BTreeMap::new(),
            });
        if gathering.expected.contains(&node) {
            gathering.shares.insert(node, share);
        }
        if gathering.shares.len() < gathering.expected.len() {
            self.collectives.gatherings.insert(meeting, gathering);
            return;
        }
        let mut all = Share::default();
        for share in gathering.shares.into_values() {
            all.cards.extend(share.cards);
            all.group_keys.extend(share.group_keys);
        }
        let context = matches!(meeting.purpose, Purpose::Construct(_)).then(|| self.new_context());
        self.post(
            gathering.expected,
            Letter::Release(meeting, Verdict::Met(all, context)),
        );
    }

    /// Takes a node from a gathering. If it is no longer there, its release is on the way already.
    pub(super) fn withdraw(&mut self, node: NodeId, meeting: Meeting) {
        let gatherings = &mut self.collectives.gatherings;
        if let Some(gathering) = gatherings.get_mut(&meeting)
            && gathering.shares.remove(&node).is_some()
        {
            if gathering.shares.is_empty() {
                gatherings.remove(&meeting);
            }
            self.post([node], Letter::Release(meeting, Verdict::Withdrawn));
        }
    }

    pub(super) fn release(&mut self, meeting: Meeting, verdict: Verdict) {
        let queue = self.collectives.queues.get_mut(&meeting);
        let Some(queue) = queue.filter(|queue| queue.stage != Stage::Unannounced) else {
            return;
        };
        queue.stage = Stage::Unannounced;
        let collects = queue.round().any(|(_, call)| call.collects);
        let tickets = queue.take(|is_current, call| match verdict {
            Verdict::Withdrawn => self.clock.has_passed(call.deadline),
            _ => is_current,
        });
        let reply = match verdict {
            Verdict::Withdrawn => Status::ERR_TIMEOUT.into(),
            Verdict::Missing(missing) => {
                self.report(Event::FenceFailed { missing });
                Status::ERR_UNREACH.into()
            }
            Verdict::Met(share, context) => {
                self.modex.collections += u64::from(collects && meeting.members == Members::All);
                self.conclude(&meeting, share, context)
            }
        };
        self.dismiss(meeting, tickets, &reply);
    }

    fn conclude(&mut self, meeting: &Meeting, share: Share, context: Option<u64>) -> Reply {
        (share.cards.into_iter()).for_each(|(rank, card)| self.keep_copy(rank, card));
        match (&meeting.purpose, context) {
            (Purpose::Construct(name), Some(context)) => {
                let Queue { opener, procs, .. } = &self.collectives.queues[meeting];
                let group = Group {
                    members: procs.clone(),
                    context: Some(Size(context)),
                    ..Group::default()
                };
                self.add_group(name, &meeting.members, *opener);
                self.keep_group_keys(context, share.group_keys);
                return Body::Group(group).into();
            }
            (Purpose::Destruct(name), _) => self.remove_group(name, &meeting.members),
            _ => {}
        }
        Status::SUCCESS.into()
    }

    /// Answers the calls that have been taken from a meeting's queue.
    fn dismiss(&mut self, meeting: Meeting, tickets: Vec<Ticket>, reply: &Reply) {
        (tickets.into_iter()).for_each(|ticket| self.reply_to_held(ticket, reply));
        self.proceed(meeting);
    }

    /// Fails the meetings that need a rank that is gone.
    pub(super) fn fail_meetings_of(&mut self, rank: Rank) {
        let gatherings = &mut self.collectives.gatherings;
        let failed =
            Vec::from_iter(gatherings.extract_if(|meeting, _| meeting.members.contains(rank)));
        for (meeting, gathering) in failed {
            let letter = Letter::Release(meeting, Verdict::Missing(rank));
            self.post(gathering.shares.into_keys(), letter);
        }
        let is_doomed = |meeting: &Meeting, _: &Arrival| meeting.members.contains(rank);
        for (meeting, tickets) in take_unannounced(&mut self.collectives.queues, is_doomed) {
            self.report(Event::FenceFailed { missing: rank });
            self.dismiss(meeting, tickets, &Status::ERR_UNREACH.into());
        }
    }

    /// A call that times out leaves alone. The others go on waiting, each for its own time.
    pub(super) fn expire_meetings(&mut self) {
        let is_late = |_: &Meeting, call: &Arrival| self.clock.has_passed(call.deadline);
        for (meeting, tickets) in take_unannounced(&mut self.collectives.queues, is_late) {
            self.dismiss(meeting, tickets, &Status::ERR_TIMEOUT.into());
        }
        let mut withdrawn = Vec::new();
        for (meeting, queue) in &mut self.collectives.queues {
            if queue.stage == Stage::Announced
                && queue
                    .round()
                    .any(|(_, call)| self.clock.has_passed(call.deadline))
            {
                queue.stage = Stage::Withdrawing;
                withdrawn.push(meeting.clone());
            }
        }
        for meeting in withdrawn {
            self.post([self.host_of(&meeting)], Letter::Withdraw(meeting));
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

/// Removes the chosen calls from all queues, and returns them by meeting.
fn take_unannounced(
    queues: &mut HashMap<Meeting, Queue>,
    mut is_chosen: impl FnMut(&Meeting, &Arrival) -> bool,
) -> Vec<(Meeting, Vec<Ticket>)> {
    let take = |(meeting, queue): (&Meeting, &mut Queue)| {
        let tickets = queue.take_unannounced(|call| is_chosen(meeting, call));
        (!tickets.is_empty()).then(|| (meeting.clone(), tickets))
    };
    queues.iter_mut().filter_map(take).collect()
}
