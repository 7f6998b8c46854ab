//! How the jobs ended, if no rank and no daemon was reported to have failed.

use std::collections::BTreeSet;
use std::iter;
use std::time::Duration;

use super::finding::{Cause, Finding, node, numbers, span, who};
use super::{Case, Outcome, PATIENCE, Ruling};
use crate::launch::course::Entries;
use crate::launch::name::Name;
use crate::text::Count;

/// Bounds the walk up the routing tree. No real tree is this deep.
const MAX_DEPTH: usize = 64;

const TIMED_OUT: &str = "The job ran past its time limit. `dss capture --full --tag 60` shows \
    where its ranks stood.";
const STOPPED: &str = "mpirun stopped the job, and the capture has no report of a failure. These \
    look alike in it: the failure of a rank on mpirun's own node, a signal, a time limit and a \
    tool's request. See mpirun's output.";
const STILL_RUNNING: &str = "The capture ends while ranks are running, with nothing wrong so far. \
    Capture until mpirun has exited.";

impl Case<'_> {
    pub(super) fn judge_jobs(self) -> Ruling {
        let work = &self.run.work;
        let stop = self
            .run
            .kill
            .iter()
            .chain(self.end())
            .min_by_key(|stop| stop.time);
        let until = stop.map_or(self.horizon(), |stop| stop.time);
        let running = work.running_at(until).count();

        if let Some(finding) = self.failed_beside_mpirun() {
            return Ruling::because(Outcome::Failed, [finding]);
        }
        if let Some(finding) = self.incomplete_collective(until).filter(|_| running > 0) {
            match stop {
                None => return Ruling::because(Outcome::Unknown, [finding]),
                Some(_) if until.saturating_sub(finding.time) < PATIENCE => {}
                Some(_) if work.unseen() == 0 => {
                    return Ruling::because(Outcome::Hung, [finding.shown_by(stop)]);
                }
                // The wait may have been in order, and have been ended by a rank out of sight.
                Some(_) => {
                    let ruling = Ruling::because(Outcome::Failed, [finding.shown_by(stop)]);
                    return ruling.with_note(Some(STOPPED.into()));
                }
            }
        }
        if self.run.has_timed_out {
            return Ruling::unexplained(Outcome::Failed, TIMED_OUT);
        }
        if self.course.is_damaged || self.run.gaps().next().is_some() {
            return Ruling::incomplete();
        }
        let is_unwell = self.has_halted_on_error()
            || self.run.failed_job.is_some()
            || work.ranks.values().any(|rank| rank.was_killed);
        match stop {
            _ if is_unwell => Ruling::unexplained(Outcome::Failed, STOPPED),
            Some(_) if running > 0 => Ruling::unexplained(Outcome::Failed, STOPPED),
            None if running > 0 => Ruling::unexplained(Outcome::Unknown, STILL_RUNNING),
            _ => self.judge_quiet_end(),
        }
    }

    /// Judges a launch in which no rank that the capture shows was cut short.
    fn judge_quiet_end(self) -> Ruling {
        let work = &self.run.work;
        // Only the message that launches a job says how many ranks it has.
        if work.ranks.keys().any(|rank| work.job_of(rank).is_none()) {
            return Ruling::incomplete();
        }
        match (work.unseen(), work.failures.len()) {
            (0, 0) => Ruling::because(Outcome::Succeeded, []),
            (0, failed) => Ruling::unexplained(
                Outcome::Succeeded,
                format!(
                    "{} failed, and the job was set to carry on.",
                    Count(failed, "rank")
                ),
            ),
            _ if self.end().is_none() => Ruling::incomplete(),
            (unseen, _) => Ruling::unexplained(
                Outcome::Unknown,
                format!(
                    "It does not show the end of {}. No daemon reports on the ranks of mpirun's own \
                     node. See mpirun's exit status.",
                    Count(unseen, "rank")
                ),
            ),
        }
    }

    /// Finds a rank that failed on mpirun's own node. No daemon reports such a rank, but Open MPI 5
    /// tells the daemons the job's exit status.
    fn failed_beside_mpirun(self) -> Option<Finding> {
        let (job, status, sighting) = self.run.failed_job.as_ref()?;
        // Otherwise the capture may lack a daemon's report of the failure.
        let has_all_reports = self.is_complete() && self.run.has_every_callback();
        if *status < 0 || self.run.work.unseen_of(job) == 0 || !has_all_reports {
            return None;
        }
        let text = format!("A rank on mpirun's own node ended the job with exit {status}.");
        Some(Finding::new(Cause::ProcFailed, 0, sighting, text).check("mpirun's output."))
    }

    /// The oldest collective that daemons were waiting in, and who kept them waiting.
    fn incomplete_collective(self, until: Duration) -> Option<Finding> {
        let last_entry = |waiting: &'_ Entries| {
            let entries = waiting
                .values()
                .flatten()
                .filter(|entry| entry.time <= until);
            entries.max_by_key(|entry| entry.time).cloned()
        };
        let collectives = self
            .run
            .work
            .collectives
            .iter()
            .filter(|_| self.is_complete());
        let open = collectives
            .filter_map(|(members, waiting)| Some((members, waiting, last_entry(waiting)?)));
        let (members, waiting, entry) = open.min_by_key(|(.., entry)| entry.time)?;

        let (absent, is_certain) = self.absent(members, waiting);
        let waited = span(until.saturating_sub(entry.time));
        // If every daemon has entered, mpirun is waiting for a rank of its own, if it has one.
        if absent.is_empty() && self.run.work.unseen() == 0 {
            let text = format!(
                "mpirun had not ended a collective {waited} after every rank had entered it."
            );
            let finding = Finding::new(Cause::CollectiveIncomplete, None, &entry, text);
            return Some(finding.check("mpirun's output, and the load of its node."));
        }
        let first = absent.first().copied().unwrap_or(0);
        let which = match absent[..] {
            [] | [_] if is_certain => format!("A rank of {}", who(self.run, first)),
            _ if is_certain => format!("Ranks of daemons {}", numbers(&absent)),
            _ => format!("A rank of one of daemons {}", numbers(&absent)),
        };
        let text = format!(
            "{which} had not entered a collective, in which the others waited for {waited}."
        );
        let host = node(self.run, first);
        let advice = match is_certain {
            true => format!(
                "where the ranks on {host} stand. Each has to call MPI_Init and MPI_Finalize, \
                 and run the same Open MPI."
            ),
            false => format!("which daemon it is: capture on {host} too."),
        };
        let daemon = is_certain.then_some(first);
        Some(Finding::new(Cause::CollectiveIncomplete, daemon, &entry, text).check(advice))
    }

    /// The daemons that hold a collective up. The flag is false if they are only suspects.
    fn absent(self, members: &[Name], waiting: &Entries) -> (Vec<u32>, bool) {
        let members = BTreeSet::from_iter(members);
        let line = |daemon| {
            let parent = |daemon: &u32| self.run.daemons.get(daemon)?.parent;
            iter::successors(Some(daemon), parent).take(MAX_DEPTH)
        };
        let outside = Vec::from_iter(self.run.work.ranks.iter().filter(|(name, rank)| {
            let takes_part = members.contains(name) || members.contains(&name.whole_job());
            takes_part
                && !line(rank.daemon).any(|daemon| matches!(waiting.get(&daemon), Some(Some(_))))
        }));
        let unregistered = outside.iter().filter(|(_, rank)| !rank.is_registered);
        let uninitialised = BTreeSet::from_iter(unregistered.map(|(_, rank)| rank.daemon));
        if !uninitialised.is_empty() {
            return (Vec::from_iter(uninitialised), true);
        }
        // A daemon enters only when those below it have, so the blame goes to the lowest.
        let suspects = BTreeSet::from_iter(outside.iter().map(|(_, rank)| rank.daemon));
        let above = BTreeSet::from_iter(suspects.iter().flat_map(|&daemon| line(daemon).skip(1)));
        let is_in_sight = |daemon| {
            self.run
                .daemons
                .get(daemon)
                .is_some_and(|daemon| daemon.hello.is_some())
        };
        match suspects.iter().all(is_in_sight) {
            true => (suspects.difference(&above).copied().collect(), true),
            false => (Vec::from_iter(suspects), false),
        }
    }
}
