//! Daemons that could not connect. A SYN does not name its process, so the sender is inferred from
//! the port and the timing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::finding::{Cause, Finding, who};
use super::{Case, Outcome, PATIENCE, Ruling};
use crate::launch::course::{Course, Ending};
use crate::net::Attempt;

impl<'a> Case<'a> {
    /// The first failed connection up to `time` that is likely a daemon's. Either it was to a port
    /// that the launch uses, or the launch `has_failed` and it was reset just before `time`.
    pub(super) fn refusal_before(self, time: Duration, has_failed: bool) -> Option<&'a Attempt> {
        let (ports, mut last_success) = (self.ports(), BTreeMap::new());
        for hello in self
            .run
            .daemons
            .values()
            .filter_map(|daemon| daemon.hello.as_ref())
        {
            let last = last_success
                .entry((hello.hop.from.ip(), hello.hop.to.port()))
                .or_default();
            *last = hello.sighting.time.max(*last);
        }
        self.course.attempts.iter().find(|attempt| {
            let (from, port) = (attempt.hop.from.ip(), attempt.hop.to.port());
            // A daemon tries each of mpirun's addresses in turn.
            let got_through = last_success
                .get(&(from, port))
                .is_some_and(|&last| last > attempt.last_syn);
            let is_suspect =
                has_failed && attempt.is_reset && time.saturating_sub(attempt.first_syn) < PATIENCE;
            attempt.first_syn <= time && !got_through && (ports.contains(&port) || is_suspect)
        })
    }

    /// Whether a daemon tried to connect after mpirun had begun to shut down.
    pub(super) fn has_latecomers(self) -> bool {
        let ports = self.ports();
        let mut attempts = self.course.attempts.iter();
        attempts.any(|attempt| {
            attempt.first_syn > self.horizon() && ports.contains(&attempt.hop.to.port())
        })
    }

    fn ports(self) -> BTreeSet<u16> {
        let hellos = self
            .run
            .daemons
            .values()
            .filter_map(|daemon| daemon.hello.as_ref());
        hellos.map(|hello| hello.hop.to.port()).collect()
    }

    /// Looks for a failed connection that explains a `DaemonFailed` finding. A daemon that cannot
    /// connect exits, and its parent reports only the exit.
    pub(super) fn refusal_behind(self, failure: &Finding) -> Option<Finding> {
        let daemon = failure
            .daemon
            .filter(|_| failure.cause == Cause::DaemonFailed)?;
        let (ending, _) = self.run.daemons[&daemon].reported.as_ref()?;
        let has_run = !matches!(ending, Some(Ending::Exit(126 | 127 | 255)));
        let attempt = self
            .refusal_before(failure.time, true)
            .filter(|_| has_run)?;
        Some(
            self.refused(attempt, Some(daemon))
                .shown_by(&failure.evidence),
        )
    }

    pub(super) fn refused(self, attempt: &Attempt, daemon: Option<u32>) -> Finding {
        let sender = daemon.map_or("a daemon".into(), |daemon| who(self.run, daemon));
        finding(
            self.course,
            attempt,
            daemon,
            &format!("This was most likely {sender}, which never called back."),
        )
    }
}

/// Judges a capture in which no daemon connected, so that failed connections are the only evidence.
pub(super) fn without_a_launch(course: &Course) -> Ruling {
    let Some(attempt) = course.attempts.first().filter(|_| !course.is_damaged) else {
        return Ruling::unexplained(
            Outcome::Unknown,
            "The capture has no traffic between an mpirun and its daemons. Start `tcpdump -i any -s 0 -w \
             launch.pcap tcp` on mpirun's node before mpirun. If you did, no daemon's packets came this \
             far: capture on a daemon's node, and check that ssh starts it.",
        );
    };
    let outcome = if attempt.is_reset {
        Outcome::Failed
    } else {
        Outcome::Hung
    };
    let remark = "No daemon reached mpirun, so this was likely one that tried.";
    Ruling::because(outcome, [finding(course, attempt, None, remark)])
}

fn finding(course: &Course, attempt: &Attempt, daemon: Option<u32>, remark: &str) -> Finding {
    let (from, to) = (attempt.hop.from.ip(), attempt.hop.to);
    let answer = if attempt.is_reset {
        "was refused"
    } else {
        "had no answer"
    };
    let sighting = course.sighting(
        attempt.first_syn,
        format_args!("{}: a SYN that {answer}", attempt.hop),
    );
    let text = format!("A connection from {from} to {to} {answer}. {remark}");
    let advice = format!(
        "that mpirun or a daemon listens at {to}, and that no firewall keeps {from} from it. Open MPI \
         takes any free port unless it is told otherwise."
    );
    Finding::new(Cause::ConnectionRefused, daemon, &sighting, text).check(advice)
}
