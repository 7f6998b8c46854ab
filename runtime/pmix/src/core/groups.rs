//! Named groups of ranks, from which MPI sessions make their communicators.

use std::collections::HashMap;

use opal_dss::pmix::{Info, InfoDirectives, Rank, Status};
use opal_dss::{Size, Text};

use super::Core;
use super::address::{JobId, ProcId};
use super::call::{Call, Handled};
use super::job_data::pair;
use super::limits::cost_of;
use super::members::Members;
use super::modex_data::QUALIFIED_VALUE;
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
    keys: HashMap<(u64, ProcId), Vec<Info>>,
    contexts_given: u64,
}

impl Groups {
    pub(super) fn forget(&mut self, job: JobId) {
        self.keys.retain(|(_, proc), _| proc.job != job);
    }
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
        namesakes.find(|members| members.contains(self.id(member)))
    }

    /// Returns a new context id. Only the coordinator calls this, so the id is unique in the session.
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

    pub(super) fn keep_group_keys(&mut self, context: u64, all: Vec<(ProcId, Vec<Info>)>) {
        for (proc, keys) in all {
            if self.is_own(proc) {
                self.ledger.add(proc.rank, cost_of(&keys));
            }
            self.groups.keys.insert((context, proc), keys);
        }
    }

    /// Answers a get for what a member said when it joined a group.
    pub(super) fn get_group_keys(&mut self, call: Call, of: ProcId, context: u64) -> Handled {
        self.check_backlog(call)?;
        let keys = (self.groups.keys.get(&(context, of))).ok_or(Status::ERR_NOT_FOUND)?;
        let qualifier = Info {
            flags: InfoDirectives::QUALIFIER,
            ..Info::new("pmix.grp.ctxid", Size(context))
        };
        let qualified = |info: &Info| pair(QUALIFIED_VALUE, vec![info.clone(), qualifier.clone()]);
        let (proc, pairs) = (self.session.proc(of), keys.iter().map(qualified).collect());
        self.reply(call, &Body::Ranks(vec![RankData { proc, pairs }]).into());
        Ok(())
    }
}
