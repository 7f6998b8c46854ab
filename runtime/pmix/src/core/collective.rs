//! The calls that ranks make together: fence, connect, disconnect, and the making and ending of groups.
//!
//! Each is a *meeting*. A node waits for its own members in a *round*, and then tells the meeting's
//! *host*: the coordinator, or the node itself if no other takes part. The host releases all the
//! nodes once it has heard from each.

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
    TimedOut,
}

#[derive(Debug, Default)]
pub(super) struct Collectives {
    /// A rank may call again before its first call is over, so each meeting has a queue of rounds.
    /// No queue is empty, and the host hears only of the round at the front.
    rounds: HashMap<Meeting, VecDeque<Round>>,
    gatherings: HashMap<Meeting, Gathering>,
}

#[derive(Debug)]
struct Round {
    /// The first call. For a new group, `procs` has the members in the order that it gave.
    opener: Call,
    procs: Vec<Proc>,
    expected: usize,
    arrived: BTreeMap<Rank, Ticket>,
    collects: bool,
    group_keys: Vec<(Rank, Vec<Info>)>,
    deadline: Deadline,
    is_announced: bool,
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
        let ticket = self.hold(call, None)?;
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
        let rounds = self.collectives.rounds.entry(meeting.clone()).or_default();
        let open = rounds
            .iter()
            .position(|round| !round.arrived.contains_key(&call.rank));
        let index = open.unwrap_or(rounds.len());
        rounds.extend(open.is_none().then(|| Round {
            opener: call,
            procs: match meeting.purpose {
                Purpose::Construct(_) => without_repeats(procs),
                _ => Vec::new(),
            },
            expected,
            arrived: BTreeMap::new(),
            collects: false,
            group_keys: Vec::new(),
            deadline: Deadline::default(),
            is_announced: false,
        }));
        let round = &mut rounds[index];
        round.arrived.insert(call.rank, ticket);
        round.collects |= collects;
        if round.deadline == Deadline::default() {
            round.deadline = self.clock.after(key::timeout(infos));
        }
        if let (Purpose::Construct(_), Some(Value::DataArray(DataArray::Info(keys)))) =
            (&meeting.purpose, key::find(infos, "pmix.grp.info"))
        {
            round.group_keys.push((call.rank, keys.clone()));
        }
        self.announce(meeting);
        Ok(())
    }

    /// Tells the host, if all of this node's members are in the meeting's first round.
    fn announce(&mut self, meeting: Meeting) {
        let first = (self.collectives.rounds.get_mut(&meeting)).and_then(VecDeque::front_mut);
        let Some(round) =
            first.filter(|round| round.arrived.len() == round.expected && !round.is_announced)
        else {
            return;
        };
        round.is_announced = true;
        let (ranks, collects) = (
            Vec::from_iter(round.arrived.keys().copied()),
            round.collects,
        );
        let mut share = Share {
            cards: Vec::new(),
            group_keys: std::mem::take(&mut round.group_keys),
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

    /// Takes a node that has timed out from a gathering. If the node is no longer in the gathering,
    /// its release is on the way already.
    pub(super) fn withdraw(&mut self, node: NodeId, meeting: Meeting) {
        let gatherings = &mut self.collectives.gatherings;
        if let Some(gathering) = gatherings.get_mut(&meeting)
            && gathering.shares.remove(&node).is_some()
        {
            if gathering.shares.is_empty() {
                gatherings.remove(&meeting);
            }
            self.post([node], Letter::Release(meeting, Verdict::TimedOut));
        }
    }

    pub(super) fn release(&mut self, meeting: Meeting, verdict: Verdict) {
        let rounds =
            (self.collectives.rounds.get_mut(&meeting)).filter(|rounds| rounds[0].is_announced);
        let Some((Some(round), is_last)) =
            rounds.map(|rounds| (rounds.pop_front(), rounds.is_empty()))
        else {
            return;
        };
        if is_last {
            self.collectives.rounds.remove(&meeting);
        }
        self.conclude(&meeting, round, verdict);
        self.announce(meeting);
    }

    fn conclude(&mut self, meeting: &Meeting, round: Round, verdict: Verdict) {
        let reply: Reply = match verdict {
            Verdict::TimedOut => Status::ERR_TIMEOUT.into(),
            Verdict::Missing(missing) => {
                self.report(Event::FenceFailed { missing });
                Status::ERR_UNREACH.into()
            }
            Verdict::Met(Share { cards, group_keys }, context) => {
                (cards.into_iter()).for_each(|(rank, card)| self.keep_copy(rank, card));
                self.modex.collections +=
                    u64::from(round.collects && meeting.members == Members::All);
                match (&meeting.purpose, context) {
                    (Purpose::Construct(name), Some(context)) => {
                        self.add_group(name, &meeting.members, round.opener);
                        self.keep_group_keys(context, group_keys);
                        let (members, context) = (round.procs, Some(Size(context)));
                        Body::Group(Group {
                            members,
                            context,
                            ..Group::default()
                        })
                        .into()
                    }
                    (Purpose::Destruct(name), _) => {
                        self.remove_group(name, &meeting.members);
                        Status::SUCCESS.into()
                    }
                    _ => Status::SUCCESS.into(),
                }
            }
        };
        (round.arrived.into_values()).for_each(|ticket| self.reply_to_held(ticket, &reply));
    }

    /// Fails the meetings that need a rank that is gone. An announced round is left to its host,
    /// which may have released it already.
    pub(super) fn fail_meetings_of(&mut self, rank: Rank) {
        let gatherings = &mut self.collectives.gatherings;
        let failed =
            Vec::from_iter(gatherings.extract_if(|meeting, _| meeting.members.contains(rank)));
        for (meeting, gathering) in failed {
            let letter = Letter::Release(meeting, Verdict::Missing(rank));
            self.post(gathering.shares.into_keys(), letter);
        }
        let is_doomed = |meeting: &Meeting, _: &Round| meeting.members.contains(rank);
        for (meeting, round) in take_unannounced(&mut self.collectives.rounds, is_doomed) {
            self.conclude(&meeting, round, Verdict::Missing(rank));
        }
    }

    pub(super) fn expire_rounds(&mut self) {
        let is_late = |_: &Meeting, round: &Round| self.clock.has_passed(round.deadline);
        for (meeting, round) in take_unannounced(&mut self.collectives.rounds, is_late) {
            self.conclude(&meeting, round, Verdict::TimedOut);
            self.announce(meeting);
        }
        let mut withdrawn = Vec::new();
        for (meeting, rounds) in &mut self.collectives.rounds {
            if let Some(round) = rounds.front_mut().filter(|round| round.is_announced)
                && self.clock.has_passed(round.deadline)
            {
                round.deadline = Deadline::default();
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

/// Removes and returns the chosen rounds, except any that have been announced to their host.
fn take_unannounced(
    all: &mut HashMap<Meeting, VecDeque<Round>>,
    mut is_chosen: impl FnMut(&Meeting, &Round) -> bool,
) -> Vec<(Meeting, Round)> {
    let mut taken = Vec::new();
    all.retain(|meeting, rounds| {
        for round in std::mem::take(rounds) {
            match !round.is_announced && is_chosen(meeting, &round) {
                true => taken.push((meeting.clone(), round)),
                false => rounds.push_back(round),
            }
        }
        !rounds.is_empty()
    });
    taken
}
