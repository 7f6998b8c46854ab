//! Whether a launch succeeded, and if not, why.
//!
//! `shown` has the rules for causes that a frame shows outright. The earliest of those is the root
//! cause. Without one, `startup` and `running` tell what mpirun was waiting for. Where several causes
//! look alike on the wire, a rule names them all and picks none.

mod finding;
mod output;
mod refusal;
mod running;
mod shown;
mod startup;

use std::time::Duration;

use serde::Serialize;

pub(super) use self::finding::Cause;
use self::finding::Finding;
use super::course::{Course, End, Run, Sighting};
use crate::net::Generation;

/// If mpirun is stopped after a wait this long, the launch counts as hung.
const PATIENCE: Duration = Duration::from_secs(2);
/// A thousand daemons tend to share one problem, which need not be told a thousand times.
const MAX_FINDINGS: usize = 10;

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Succeeded,
    Unknown,
    Hung,
    Failed,
}

pub struct Verdict<'a> {
    course: &'a Course,
    /// One for each launch, the worst first. There is at least one.
    rulings: Vec<(Option<&'a Run>, Ruling)>,
}

struct Ruling {
    outcome: Outcome,
    /// The root cause first.
    findings: Vec<Finding>,
    /// What the capture cannot tell.
    note: Option<String>,
}

impl Ruling {
    fn because(outcome: Outcome, findings: impl IntoIterator<Item = Finding>) -> Self {
        let findings = findings.into_iter().take(MAX_FINDINGS).collect();
        let note = (outcome == Outcome::Unknown).then(|| {
            "The capture ends while mpirun waits, so it cannot tell a hang from a delay. Stop \
             mpirun before tcpdump to be sure."
                .into()
        });
        Self {
            outcome,
            findings,
            note,
        }
    }

    fn with_note(mut self, more: Option<String>) -> Self {
        self.note = self
            .note
            .into_iter()
            .chain(more)
            .reduce(|first, second| first + "\n" + &second);
        self
    }

    fn unexplained(outcome: Outcome, note: impl Into<String>) -> Self {
        let (findings, note) = (Vec::new(), Some(note.into()));
        Self {
            outcome,
            findings,
            note,
        }
    }

    fn incomplete() -> Self {
        Self::unexplained(
            Outcome::Unknown,
            "The capture lacks part of the launch. Start `tcpdump -i any -s 0 -w launch.pcap tcp` \
             on mpirun's node before mpirun, and stop it after.",
        )
    }
}

impl<'a> Verdict<'a> {
    pub fn of(course: &'a Course) -> Self {
        let judge = |run| (Some(run), Case { course, run }.judge());
        let mut rulings = Vec::from_iter(course.runs.values().map(judge));
        if rulings.is_empty() {
            rulings.push((None, refusal::without_a_launch(course)));
        }
        rulings.sort_by_key(|(_, ruling)| std::cmp::Reverse(ruling.outcome));
        Self { course, rulings }
    }

    pub(crate) fn is_success(&self) -> bool {
        self.rulings[0].1.outcome == Outcome::Succeeded
    }

    /// The daemons at fault in each launch, and their causes.
    pub(super) fn culprits(&self) -> impl Iterator<Item = (&'a Run, u32, Cause)> {
        self.rulings.iter().flat_map(|(run, ruling)| {
            let findings = ruling.findings.iter();
            findings.filter_map(|finding| Some(((*run)?, finding.daemon?, finding.cause)))
        })
    }
}

/// What the rules work on: one launch of a capture.
#[derive(Clone, Copy)]
struct Case<'a> {
    course: &'a Course,
    run: &'a Run,
}

impl<'a> Case<'a> {
    fn judge(self) -> Ruling {
        let has_launched = !self.run.work.jobs.is_empty() || !self.run.work.ranks.is_empty();
        let mut ruling = match self.shown_causes() {
            causes if !causes.is_empty() => self.judge_shown(causes),
            _ if has_launched => self.judge_jobs(),
            _ => self.judge_startup(),
        };
        ruling.findings.extend(self.garbled_host_name());
        ruling
    }

    fn judge_shown(self, causes: Vec<Finding>) -> Ruling {
        let root = causes[0].cause;
        let ruling = Ruling::because(Outcome::Failed, causes);
        match root {
            // A daemon that cannot connect exits, and its parent reports only the exit.
            Cause::DaemonFailed => self.with_failed_connections(ruling),
            _ => ruling,
        }
    }

    fn end(self) -> Option<&'a Sighting> {
        self.run.end.as_ref().map(|(_, end)| end)
    }

    /// When mpirun began to shut down, or else the end of the capture. Later events are
    /// consequences, and never causes.
    fn horizon(self) -> Duration {
        self.end().map_or(self.course.last_packet, |end| end.time)
    }

    /// Open MPI 3.1 and 4 halt their daemons only after an error. Open MPI 5 also halts them on
    /// Ctrl-C, so its halt proves nothing.
    fn has_halted_on_error(self) -> bool {
        matches!(self.run.end, Some((End::Halt, _)))
            && self.run.mpirun.generation() == Generation::Orte
    }

    /// The outcome of a launch that made no progress after `since`.
    fn outcome_of_wait(self, since: Duration) -> Outcome {
        match self.horizon().saturating_sub(since) {
            _ if self.has_halted_on_error() => Outcome::Failed,
            _ if self.end().is_none() => Outcome::Unknown,
            waited if waited >= PATIENCE => Outcome::Hung,
            _ => Outcome::Failed,
        }
    }

    /// Whether the absence of a frame means that it was never sent.
    fn is_complete(self) -> bool {
        !self.course.is_damaged && !self.course.starts_late
    }
}
