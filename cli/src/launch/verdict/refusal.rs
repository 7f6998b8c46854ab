//! Connections that failed. A SYN does not name its program, so only its port ties it to a launch.

use std::collections::BTreeMap;
use std::time::Duration;

use super::finding::{Cause, Finding};
use super::{Case, Outcome, Ruling};
use crate::launch::course::Course;
use crate::launch::gist::some_of;
use crate::net::Attempt;

const NO_TRAFFIC: &str = "The capture has no traffic between an mpirun and its daemons. A job on \
    one node has none. For any other, start `tcpdump -i any -s 0 -w launch.pcap tcp` on mpirun's \
    node before mpirun. If you did, no daemon got through: check that ssh starts the daemons, and \
    capture on their nodes.";

impl Case<'_> {
    /// Adds the connections that failed during the launch: one to a port of the launch as a
    /// finding, and the others as a note.
    pub(super) fn with_failed_connections(self, mut ruling: Ruling) -> Ruling {
        let mut last_hellos = BTreeMap::<u16, Duration>::new();
        for hello in self.run.daemons.values().flat_map(|daemon| &daemon.hello) {
            let last = last_hellos.entry(hello.hop.to.port()).or_default();
            *last = hello.sighting.time.max(*last);
        }
        let attempts = self.course.attempts.iter();
        let mut attempts = Vec::from_iter(attempts.filter(|one| one.first_syn <= self.horizon()));
        // A daemon tries each of mpirun's addresses in turn, so a later hello may be its own.
        let is_shut_out = |attempt: &&Attempt| {
            let last_hello = last_hellos.get(&attempt.hop.to.port());
            last_hello.is_some_and(|&last| last < attempt.last_syn)
        };
        if let Some(index) = attempts.iter().position(is_shut_out) {
            ruling
                .findings
                .insert(0, self.refused(attempts.remove(index)));
        }
        ruling.with_note(note_on(attempts))
    }

    fn refused(self, attempt: &Attempt) -> Finding {
        let (from, to, fate) = (attempt.hop.from.ip(), attempt.hop.to, fate(attempt));
        let syn = format!("{}: a SYN that {fate}", attempt.hop);
        let sighting = self.course.sighting(attempt.first_syn, syn);
        let text = format!("A connection from {from} to {to}, a port of this launch, {fate}.");
        let advice = format!(
            "that {} is an address of mpirun or a daemon, and that no firewall keeps {from} from \
             it. Open MPI takes any free port unless it is told otherwise.",
            to.ip()
        );
        Finding::new(Cause::ConnectionRefused, None, &sighting, text).check(advice)
    }
}

/// Judges a capture in which no daemon connected.
pub(super) fn without_a_launch(course: &Course) -> Ruling {
    let ruling = Ruling::unexplained(Outcome::Unknown, NO_TRAFFIC);
    ruling.with_note(note_on(Vec::from_iter(&course.attempts)))
}

/// Lists the connections, the latest first.
fn note_on(attempts: Vec<&Attempt>) -> Option<String> {
    let describe = |attempt: &&Attempt| {
        format!(
            "{} to {} {}",
            attempt.hop.from.ip(),
            attempt.hop.to,
            fate(attempt)
        )
    };
    (!attempts.is_empty()).then(|| {
        format!(
            "Connections failed, of a daemon or of any other program: {}. If mpirun listened on \
             such a port, check the address and the firewall.",
            some_of(attempts.iter().rev().map(describe))
        )
    })
}

fn fate(attempt: &Attempt) -> &'static str {
    match attempt.is_reset {
        true => "was refused",
        false => "had no answer",
    }
}
