//! The jobs of a launch, and what became of their ranks.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use opal_dss::Text;
use opal_dss::opal::{ExitCode, ProcState};

use super::{ENTRY, ENTRY_WITH_EVIDENCE, Seen, Sighting};
use crate::launch::fact::Job;
use crate::launch::name::Name;

#[derive(Default)]
pub(crate) struct Work {
    /// The jobs, by the name of their rank 0.
    pub jobs: BTreeMap<Name, Job>,
    /// The jobs that mpirun announced to have ended with the status 0, of their own accord.
    pub ended_well: BTreeSet<Name>,
    /// The ranks that a daemon has reported on. No daemon reports the ranks on mpirun's own node.
    pub ranks: BTreeMap<Name, Rank>,
    /// The first failure of each rank, in order of time.
    pub failures: Vec<Failure>,
    /// The collective of each set of ranks.
    pub collectives: BTreeMap<Vec<Name>, Entries>,
}

/// The daemons that have ever entered a collective, with the entry of those that wait in it now.
pub(crate) type Entries = BTreeMap<u32, Option<Sighting>>;

pub(crate) struct Rank {
    pub daemon: u32,
    pub is_registered: bool,
    pub ended: Option<Duration>,
    pub was_killed: bool,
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
    pub(super) fn launch(&mut self, name: Name, job: Job, seen: &Seen<'_>) {
        self.jobs.entry(name).or_insert_with(|| {
            let paths = job
                .programs
                .iter()
                .map(|(_, path)| ENTRY + path.as_bytes().len());
            seen.keep(ENTRY_WITH_EVIDENCE + paths.sum::<usize>());
            job
        });
    }

    /// A rank that the frame's origin reports on.
    pub(super) fn rank(&mut self, name: Name, seen: &Seen<'_>) -> &mut Rank {
        self.ranks.entry(name).or_insert_with_key(|name| {
            seen.keep(ENTRY + name.weight());
            Rank {
                daemon: seen.event.header.origin.number(),
                is_registered: false,
                ended: None,
                was_killed: false,
                has_failed: false,
            }
        })
    }

    pub(super) fn enter(&mut self, ranks: Vec<Name>, seen: &Seen<'_>) {
        let entries = self.collectives.entry(ranks).or_insert_with_key(|ranks| {
            seen.keep(ranks.iter().map(Name::weight).sum());
            BTreeMap::new()
        });
        let daemon = seen.event.header.origin.number();
        if entries.insert(daemon, Some(seen.sighting())).is_none() {
            seen.keep(ENTRY_WITH_EVIDENCE);
        }
    }

    pub(super) fn release(&mut self, ranks: &[Name], seen: &Seen<'_>) {
        let daemon = seen.event.header.destination.number();
        if let Some(entries) = self.collectives.get_mut(ranks) {
            entries.entry(daemon).and_modify(|entry| *entry = None);
        }
    }

    pub(super) fn change(
        &mut self,
        name: Name,
        state: ProcState,
        ExitCode(exit_code): ExitCode,
        seen: &Seen<'_>,
    ) {
        let daemon = seen.event.header.origin.number();
        let rank = self.rank(name.clone(), seen);
        if state <= ProcState::UNTERMINATED {
            return;
        }
        rank.ended.get_or_insert(seen.event.time);
        rank.was_killed |= state == ProcState::KILLED_BY_CMD;
        let is_failure =
            state != ProcState::KILLED_BY_CMD && (state > ProcState::ERROR || exit_code != 0);
        if is_failure && !std::mem::replace(&mut rank.has_failed, true) {
            let sighting = seen.sighting();
            seen.keep(2 * ENTRY + name.weight() + sighting.line.len());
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

    /// Whether the job goes on, and can succeed, when this rank fails.
    pub(crate) fn can_spare(&self, rank: &Name) -> bool {
        self.job_of(rank).is_some_and(|job| job.is_recoverable)
            || self.ended_well.contains(&rank.sibling(0))
    }

    /// How many ranks of a job were launched, and never reported on.
    pub(crate) fn unseen_of(&self, job: &Name) -> usize {
        let seen = self.ranks.range(job.clone()..=job.whole_job()).count();
        self.jobs
            .get(job)
            .map_or(0, |job| job.size.saturating_sub(seen))
    }

    /// How many ranks the capture tells nothing of, neither by a report nor by their job's status.
    pub(crate) fn unseen(&self) -> usize {
        let open = self
            .jobs
            .keys()
            .filter(|job| !self.ended_well.contains(job));
        open.map(|job| self.unseen_of(job))
            .fold(0, usize::saturating_add)
    }

    /// When the last rank ended, or `None` unless every rank was seen to end.
    pub(crate) fn done(&self) -> Option<Duration> {
        let ends: Option<Vec<_>> = self.ranks.values().map(|rank| rank.ended).collect();
        ends?.into_iter().max().filter(|_| self.unseen() == 0)
    }
}
