//! Named groups of ranks, from which MPI sessions make their communicators.

use std::collections::HashMap;

use opal_dss::pmix::{Info, InfoDirectives, Rank, Status};
use opal_dss::{Size, Text};

use super::Core;
use super::card::QUALIFIED_VALUE;
use super::job_data::pair;
use super::limits::Ledger;
use super::members::Members;
use super::requests::{Call, Handled};
use crate::message::{Body, RankData};

/// A group's context id becomes the number of its MPI communicator, so the ids start above the
/// numbers that Open MPI gives out itself.
const FIRST_CONTEXT: u64 = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct Groups {
    /// Each group's members, and the call that is charged for it. MPI lets groups with no member
    /// in common have the same name.
    by_name: HashMap<Text, Vec<(Members, Call)>>,
    /// The keys that each member gave when it joined, by context id. They outlast the group,
    /// because Open MPI reads them after the destruct.
    keys: HashMap<(u64, Rank), Vec<Info>>,
    contexts_given: u64,
}

impl Core {
    /// Finds the group of this name that a rank belongs to.
    pub(super) fn group(&self, name: &Text, member: Rank) -> Option<&Members> {
        let mut namesakes = self
            .groups
            .by_name
            .get(name)?
            .iter()
            .map(|(members, _)| members);
        namesakes.find(|members| members.contains(member))
    }

    /// Returns a new context id. Only the coordinator calls this, so the id is unique in the job.
    pub(super) fn new_context(&mut self) -> u64 {
        self.groups.contexts_given += 1;
        FIRST_CONTEXT + self.groups.contexts_given
    }

    pub(super) fn add_group(&mut self, name: &Text, members: &Members, payer: Call) {
        self.remove_group(name, members);
        self.ledger.add(payer.rank, payer.cost());
        let namesakes = self.groups.by_name.entry(name.clone()).or_default();
        namesakes.push((members.clone(), payer));
    }

    pub(super) fn remove_group(&mut self, name: &Text, members: &Members) {
        let Some(namesakes) = self.groups.by_name.get_mut(name) else {
            return;
        };
        for (_, payer) in namesakes.extract_if(.., |(theirs, _)| theirs == members) {
            self.ledger.refund(payer.rank, payer.cost());
        }
        if namesakes.is_empty() {
            self.groups.by_name.remove(name);
        }
    }

    pub(super) fn keep_group_keys(&mut self, context: u64, all: Vec<(Rank, Vec<Info>)>) {
        for (rank, keys) in all {
            if self.ranks.contains_key(&rank) {
                self.ledger.add(rank, Ledger::cost_of(&keys));
            }
            self.groups.keys.insert((context, rank), keys);
        }
    }

    /// Answers a get for what a member said when it joined a group.
    pub(super) fn get_group_keys(&mut self, call: Call, rank: Rank, context: u64) -> Handled {
        self.check_backlog(call)?;
        let keys = (self.groups.keys.get(&(context, rank))).ok_or(Status::ERR_NOT_FOUND)?;
        let qualifier = Info {
            flags: InfoDirectives::QUALIFIER,
            ..Info::new("pmix.grp.ctxid", Size(context))
        };
        let qualified = |info: &Info| pair(QUALIFIED_VALUE, vec![info.clone(), qualifier.clone()]);
        let (proc, pairs) = (self.proc(rank), keys.iter().map(qualified).collect());
        self.reply(call, &Body::Ranks(vec![RankData { proc, pairs }]).into());
        Ok(())
    }
}
