//! The jobs of a launch, and what became of their ranks.

use std::collections::BTreeMap;
use std::time::Duration;

use opal_dss::Text;
use opal_dss::opal::{ExitCode, ProcState};

use super::{Seen, Sighting};
use crate::launch::fact::Job;
use crate::launch::name::Name;

#[derive(Default)]
pub(crate) struct Work {
    /// The jobs, by the name of their rank 0.
    pub jobs: BTreeMap<Name, Job>,
    /// The ranks that a daemon has reported on. No daemon reports the ranks on mpirun's own node.
    pub ranks: BTreeMap<Name, Rank>,
    /// The first failure of each rank, in order of time.
    pub failures: Vec<Failure>,
    /// For each set of ranks, the daemons that wait in its collective.
    pub collectives: BTreeMap<Vec<Name>, BTreeMap<u32, Sighting>>,
}

pub(crate) struct Rank {
    pub daemon: u32,
    pub is_registered: bool,
    pub ended: Option<Duration>,
    has_failed: bool,
}

pub(crate) struct Failure {
    pub rank: Name,
    pub daemon: u32,
    pub state: ProcState,
    pub exit_code: i32,
    pub sighting: Sighting,
}

impl Work {
    pub(super) fn rank(&mut self, name: Name, daemon: u32) -> &mut Rank {
        let new = Rank {
            daemon,
            is_registered: false,
            ended: None,
            has_failed: false,
        };
        self.ranks.entry(name).or_insert(new)
    }

    pub(super) fn change(
        &mut self,
        name: Name,
        state: ProcState,
        ExitCode(exit_code): ExitCode,
        seen: &Seen<'_>,
    ) {
        let daemon = seen.event.header.origin.number();
        let rank = self.rank(name.clone(), daemon);
        if state <= ProcState::UNTERMINATED {
            return;
        }
        rank.ended.get_or_insert(seen.event.time);
        let is_failure =
            state != ProcState::KILLED_BY_CMD && (state > ProcState::ERROR || exit_code != 0);
        if is_failure && !std::mem::replace(&mut rank.has_failed, true) {
            let sighting = seen.sighting();
            self.failures.push(Failure {
                rank: name,
                daemon,
                state,
                exit_code,
                sighting,
            });
        }
    }

    pub(crate) fn job_of(&self, rank: &Name) -> Option<&Job> {
        self.jobs.get(&rank.sibling(0))
    }

    pub(crate) fn program_of(&self, rank: &Name) -> Option<&Text> {
        let mut programs = self.job_of(rank)?.programs.iter().rev();
        let (_, path) = programs.find(|(first, _)| *first <= rank.number())?;
        Some(path)
    }

    pub(crate) fn running_at(&self, time: Duration) -> impl Iterator<Item = (&Name, &Rank)> {
        let ranks = self.ranks.iter();
        ranks.filter(move |(_, rank)| rank.ended.is_none_or(|ended| ended > time))
    }

    /// How many ranks were launched, and never reported on.
    pub(crate) fn unseen(&self) -> usize {
        let launched = self
            .jobs
            .values()
            .map(|job| job.size)
            .fold(0, usize::saturating_add);
        launched.saturating_sub(self.ranks.len())
    }

    /// When the last rank ended, or `None` unless every rank was seen to end.
    pub(crate) fn done(&self) -> Option<Duration> {
        let ends: Option<Vec<_>> = self.ranks.values().map(|rank| rank.ended).collect();
        ends?.into_iter().max().filter(|_| self.unseen() == 0)
    }
}
