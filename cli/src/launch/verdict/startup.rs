//! Why mpirun sent no job. It sends the job only after every daemon has called back.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::time::Duration;

use opal_dss::opal::Vpid;
use opal_rml::routing::{Module, Tree};

use super::finding::{Cause, Finding, node, numbers, span, who};
use super::{Case, MAX_FINDINGS, Outcome, Ruling};
use crate::launch::course::{End, Sighting};
use crate::net::Generation;

/// mpirun gives up this soon after a message that it cannot unpack.
const REACTION: Duration = Duration::from_millis(20);
/// No more missing daemons than this are looked at.
const MAX_MISSING: usize = 1 << 10;

impl<'a> Case<'a> {
    pub(super) fn judge_startup(self) -> Ruling {
        let Some(progress) = self.last_progress().filter(|_| self.is_complete()) else {
            return Ruling::incomplete();
        };
        let outcome = self.outcome_of_wait(progress.time);
        let has_failed = outcome == Outcome::Failed;
        let refusal = self.refusal_before(self.horizon(), has_failed);
        // mpirun assigns ranks to nodes as soon as the last daemon has called back. That can fail
        // too, so a prompt failure need not mean that a daemon is missing.
        let is_prompt = self.horizon().saturating_sub(progress.time) < REACTION;
        let may_have_all =
            has_failed && (is_prompt || matches!(self.run.end, Some((End::Exit, _))));
        let missing = self.missing(refusal.is_some() || !may_have_all);
        let blind_spot = self.blind_spot();
        let culprit = match missing[..] {
            [only] if blind_spot.is_none() && !self.has_latecomers() => Some(only),
            _ => None,
        };

        let findings = if let Some(attempt) = refusal.filter(|_| !missing.is_empty()) {
            vec![self.refused(attempt, culprit)]
        } else if let Some(finding) = self.unreadable_topology(progress, &missing) {
            vec![finding]
        } else if let Some((parent, hello)) = blind_spot {
            vec![self.waits_out_of_sight(parent, hello)]
        } else if missing.is_empty() {
            Vec::from_iter(
                self.waiting()
                    .last()
                    .map(|(daemon, hello)| self.stalled(daemon, hello)),
            )
        } else if has_failed && culprit.is_none() {
            vec![self.one_of(&missing, progress)]
        } else {
            let ranges = missing.chunk_by(|a, b| b - a == 1);
            ranges
                .take(MAX_FINDINGS)
                .map(|range| self.never_connected(range, progress, outcome))
                .collect()
        };
        if findings.is_empty() {
            return Ruling::unexplained(
                outcome,
                "No daemon is seen to be at fault, and mpirun sent no job. Its own output should say \
                 why: there may be too few slots, or a mapping that cannot be done.",
            );
        }
        Ruling::because(
            outcome,
            findings
                .into_iter()
                .map(|finding| finding.shown_by(self.end())),
        )
    }

    fn last_progress(self) -> Option<&'a Sighting> {
        let steps = self.run.daemons.values().flat_map(|daemon| {
            let hello = daemon.hello.as_ref().map(|hello| &hello.sighting);
            hello.into_iter().chain(&daemon.callback)
        });
        steps
            .filter(|step| step.time <= self.horizon())
            .max_by_key(|step| step.time)
    }

    /// The daemons that connected and did not call back. A parent that waits for its children looks
    /// like this.
    fn waiting(self) -> impl Iterator<Item = (u32, &'a Sighting)> {
        let silent = self
            .run
            .daemons
            .iter()
            .filter(|(_, daemon)| daemon.callback.is_none());
        let hellos =
            silent.filter_map(|(&number, daemon)| Some((number, &daemon.hello.as_ref()?.sighting)));
        hellos.filter(move |(_, hello)| hello.time <= self.horizon())
    }

    /// A waiting daemon whose connections to its children, if it has any, would not be in this
    /// capture.
    fn blind_spot(self) -> Option<(u32, &'a Sighting)> {
        let mut in_sight = BTreeSet::new();
        for (&number, daemon) in &self.run.daemons {
            if let Some(hello) = &daemon.hello {
                in_sight.insert(hello.peer);
                in_sight.extend((hello.hop.from.ip() == hello.hop.to.ip()).then_some(number));
            }
        }
        self.waiting()
            .find(|(daemon, _)| !in_sight.contains(daemon))
    }

    /// The daemons that never showed themselves, less those that a missing parent should have started.
    fn missing(self, expects_more: bool) -> Vec<u32> {
        let (daemons, tree) = (&self.run.daemons, self.tree());
        let parent = |daemon| tree.parent(Vpid(daemon)).map_or(0, |parent| parent.0);
        let unheard = daemons
            .iter()
            .skip(1)
            .filter(|(_, daemon)| !daemon.has_shown_itself());
        let mut missing = BTreeSet::from_iter(self.run.gaps().flatten().take(MAX_MISSING));
        missing.extend(unheard.map(|(number, _)| number));

        // Open MPI 3.1 and 4 seldom say how many daemons there are, and a missing last daemon
        // leaves no gap in the numbers. So guess that there is one more.
        if missing.is_empty() && self.run.daemon_count.is_none() && expects_more {
            let next = daemons
                .keys()
                .last()
                .map_or(1, |last| last.saturating_add(1));
            let waiting = Vec::from_iter(self.waiting().map(|(daemon, _)| daemon));
            missing.extend((waiting.is_empty() || waiting.contains(&parent(next))).then_some(next));
        }
        let roots = missing
            .iter()
            .filter(|&&daemon| !missing.contains(&parent(daemon)));
        roots.copied().collect()
    }

    /// The likeliest routing tree that fits the connections in the capture.
    fn tree(self) -> Tree {
        let radixes = (2..=64)
            .rev()
            .filter_map(NonZeroU32::new)
            .map(Module::Radix);
        let tree = |module| Tree::new(module, Vpid::WILDCARD.0);
        let fits = |tree: &Tree| {
            self.run.daemons.iter().all(|(&number, daemon)| {
                let peer = daemon
                    .hello
                    .as_ref()
                    .filter(|hello| hello.sighting.time <= self.horizon());
                peer.is_none_or(|hello| tree.parent(Vpid(number)) == Some(Vpid(hello.peer)))
            })
        };
        let mut trees = radixes.chain([Module::Binomial]).map(tree);
        trees.find(fits).unwrap_or(tree(Module::Direct))
    }

    fn unreadable_topology(self, progress: &Sighting, missing: &[u32]) -> Option<Finding> {
        let (daemon, topology) = self.run.topology.as_ref()?;
        let gave_up = match self.run.mpirun.generation() {
            Generation::Orte => self.has_halted_on_error(),
            Generation::Prrte => matches!(self.run.end, Some((End::Silent, _))),
        };
        let delay = self
            .horizon()
            .checked_sub(topology.time)
            .filter(|&delay| gave_up && delay < REACTION)?;
        let has_all =
            missing.is_empty() && self.waiting().next().is_none() && !self.has_latecomers();
        let reading = match has_all {
            true if progress.time > topology.time => return None,
            true => {
                "Either it could not unpack that, or it found too few slots: its own output says which"
            }
            false => "Most likely it could not unpack that",
        };
        let text = format!(
            "mpirun gave up {} after {} described its hardware. {reading}.",
            span(delay),
            who(self.run, *daemon)
        );
        let advice = format!(
            "that Open MPI on {} uses the same version of hwloc as on mpirun's node.",
            node(self.run, *daemon)
        );
        Some(Finding::new(Cause::TopologyMismatch, *daemon, topology, text).check(advice))
    }

    fn waits_out_of_sight(self, parent: u32, hello: &Sighting) -> Finding {
        let text = format!(
            "No callback came from {}. It is likely waiting for a daemon below it, and the \
             capture does not show which.",
            who(self.run, parent)
        );
        let address = self.run.daemons[&parent]
            .hello
            .as_ref()
            .map(|hello| format!(" ({})", hello.hop.from.ip()));
        let advice = format!(
            "the traffic of its children: capture on {}{} too.",
            node(self.run, parent),
            address.unwrap_or_default()
        );
        Finding::new(Cause::DaemonMissing, None, hello, text).check(advice)
    }

    fn stalled(self, daemon: u32, hello: &Sighting) -> Finding {
        let text = format!(
            "No callback came from {}, though it had connected.",
            who(self.run, daemon)
        );
        let advice = format!(
            "what {} prints on {}, with mpirun --leave-session-attached, and that it \
             is of the same build as mpirun.",
            self.daemon_program(),
            node(self.run, daemon)
        );
        Finding::new(Cause::DaemonMissing, daemon, hello, text).check(advice)
    }

    /// A finding that blames no single daemon. When one fails, mpirun does not wait for the rest,
    /// so several can be missing.
    fn one_of(self, missing: &[u32], progress: &Sighting) -> Finding {
        let text = format!(
            "mpirun gave up on a daemon that never connected. Others were still on their way, so the \
             capture does not show which. Not seen: {}, and any of a higher number.",
            numbers(missing)
        );
        let advice = self.advice_on_starting("each of those hosts");
        Finding::new(Cause::DaemonMissing, None, progress, text).check(advice)
    }

    fn never_connected(self, range: &[u32], progress: &Sighting, outcome: Outcome) -> Finding {
        let first = range[0];
        let which = match range {
            [_] => who(self.run, first),
            _ => format!("daemons {}", numbers(range)),
        };
        let parent = self.tree().parent(Vpid(first)).map_or(0, |parent| parent.0);
        let sequel = match outcome {
            Outcome::Failed => "mpirun gave up before it had sent the job".into(),
            Outcome::Unknown => format!(
                "{} was waiting for it when the capture ended",
                who(self.run, parent)
            ),
            _ => format!(
                "{} waited for {}",
                who(self.run, parent),
                span(self.horizon().saturating_sub(progress.time))
            ),
        };
        let text = format!("No connection came from {which}, and {sequel}.");
        let advice = self.advice_on_starting(&node(self.run, first));
        Finding::new(Cause::DaemonMissing, first, progress, text).check(advice)
    }

    fn advice_on_starting(self, host: &str) -> String {
        format!(
            "that ssh reaches {host} with no prompt, that it finds {} there, and that no firewall drops \
             the connection back. Daemons are numbered in the order of the hosts.",
            self.daemon_program()
        )
    }
}
