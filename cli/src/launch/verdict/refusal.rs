//! Daemons that could not connect. A SYN does not say who sent it, so the circumstances have to.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::finding::{Cause, Finding, who};
use super::{Case, Outcome, PATIENCE, Ruling};
use crate::launch::course::{Course, Ending};
use crate::net::Attempt;

impl<'a> Case<'a> {
    /// The first failed attempt before `time` that is likely a daemon's: one for a port of the launch,
    /// or one that was reset just before the launch `has_failed`.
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

    /// Whether a daemon was still on its way when mpirun went.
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

    /// A daemon that cannot connect exits, and its parent reports only that.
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

/// If no daemon got through, the failed attempts are all that there is.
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
