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

/// mpirun gives up within this time of a message that it cannot unpack.
const REACTION: Duration = Duration::from_millis(20);
const IDLE: &str = "The daemons of a persistent virtual machine all called back, and were sent no \
    job. If one was submitted, see the output of the program that submitted it.";
/// No more missing daemons than this are looked at.
const MAX_MISSING: usize = 1 << 10;

impl<'a> Case<'a> {
    pub(super) fn judge_startup(self) -> Ruling {
        let Some(progress) = self.last_progress().filter(|_| self.is_complete()) else {
            return Ruling::incomplete();
        };
        if self.run.has_every_callback() && self.run.mpirun.is_of_a_dvm() {
            return Ruling::unexplained(Outcome::Unknown, IDLE);
        }
        let (outcome, missing) = (self.outcome_of_wait(progress.time), self.missing());
        // When one daemon fails, mpirun does not wait for the rest. So a daemon that is absent then
        // is at fault only if nothing else can be.
        let is_only_suspect = || {
            let mut absent = self.run.absent();
            self.run.daemon_count.is_some()
                && absent.nth(1).is_none()
                && self.waiting().next().is_none()
                && self.suspect_topology().is_none()
        };
        let findings = match (self.blind_spot(), self.waiting().last()) {
            _ if outcome == Outcome::Failed && (missing.is_empty() || !is_only_suspect()) => {
                vec![self.job_not_sent(progress, outcome)]
            }
            (Some((daemon, hello)), _) if self.may_have_children(daemon) => {
                vec![self.stalled_or_waiting(daemon, hello)]
            }
            _ if !missing.is_empty() => {
                let ranges = missing.chunk_by(|a, b| b - a == 1).take(MAX_FINDINGS);
                Vec::from_iter(ranges.map(|range| self.never_connected(range, progress, outcome)))
            }
            (_, Some((daemon, hello))) if self.may_have_children(daemon) => {
                vec![self.stalled_or_waiting(daemon, hello)]
            }
            (_, Some((daemon, hello))) => vec![self.stalled(daemon, hello)],
            (_, None) => vec![self.job_not_sent(progress, outcome)],
        };
        let findings = findings.into_iter().map(|one| one.shown_by(self.end()));
        let ruling = Ruling::because(outcome, findings);
        match self.run.has_every_callback() {
            true => ruling,
            false => self.with_failed_connections(ruling),
        }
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

    /// Whether some daemon that has not connected could be a child of this one.
    fn may_have_children(self, daemon: u32) -> bool {
        let mut absent = self.run.absent().take(MAX_MISSING);
        self.run.daemon_count.is_none() || absent.any(|other| other > daemon)
    }

    /// The daemons that never showed themselves, less those that a missing parent should have started.
    fn missing(self) -> Vec<u32> {
        let tree = self.tree();
        let parent = |daemon| tree.parent(Vpid(daemon)).map_or(0, |parent| parent.0);
        let missing = BTreeSet::from_iter(self.run.absent().take(MAX_MISSING));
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

    /// A description of hardware that mpirun may have been unable to read, as it gave up at once.
    fn suspect_topology(self) -> Option<&'a (u32, Sighting)> {
        let gave_up = match self.run.mpirun.generation() {
            Generation::Orte => self.has_halted_on_error(),
            Generation::Prrte => matches!(self.run.end, Some((End::Silent, _))),
        };
        self.run.topology.as_ref().filter(|(_, topology)| {
            let delay = self.horizon().checked_sub(topology.time);
            gave_up && delay.is_some_and(|delay| delay < REACTION)
        })
    }

    /// A finding that blames nobody, and lists each cause that the capture leaves open.
    fn job_not_sent(self, progress: &Sighting, outcome: Outcome) -> Finding {
        let mut late = Vec::from_iter(self.run.absent().take(MAX_MISSING));
        late.extend(self.waiting().map(|(daemon, _)| daemon));
        late.sort_unstable();
        let last = self.run.daemons.keys().last().copied().unwrap_or(0);
        // Open MPI 3.1 and 4 seldom say how many daemons there are, and a missing last daemon
        // leaves no gap in the numbers.
        let beyond = self
            .run
            .daemon_count
            .is_none()
            .then(|| format!("any after daemon {last}"));
        let known = (!late.is_empty()).then(|| format!("number {}", numbers(&late)));
        let suspects = known
            .into_iter()
            .chain(beyond)
            .reduce(|a, b| format!("{a}, or {b}"));
        let topology = self.suspect_topology();

        let mut causes = Vec::from_iter(suspects.map(|suspects| {
            let advice = self.advice_on_starting("its host");
            format!("a daemon that did not start or connect ({suspects}): see {advice}")
        }));
        causes.extend(topology.map(|(daemon, _)| {
            let node = node(self.run, *daemon);
            format!("a description of hardware that mpirun could not unpack: see that {node} has mpirun's version of hwloc")
        }));
        causes.extend(
            late.is_empty()
                .then(|| "too few slots, or a mapping that cannot be done".into()),
        );
        let text = format!(
            "No job was sent, and {}. The capture does not show why.",
            self.sequel(progress, outcome)
        );
        let advice = format!(
            "mpirun's output. Besides an interruption or a fault on its own node, these look alike here:\n- {}",
            causes.join("\n- ")
        );
        let finding = Finding::new(Cause::JobNotSent, None, progress, text);
        finding
            .shown_by(topology.map(|(_, topology)| topology))
            .check(advice)
    }

    fn stalled_or_waiting(self, daemon: u32, hello: &Sighting) -> Finding {
        let text = format!(
            "No callback came from {}, though it had connected. The capture does not show whether \
             it stalled, or waited for a daemon below it.",
            who(self.run, daemon)
        );
        let address = self.run.daemons[&daemon]
            .hello
            .as_ref()
            .map(|hello| format!(" ({})", hello.hop.from.ip()));
        let advice = format!(
            "what {} prints, with mpirun --leave-session-attached, and the traffic of its \
             children: capture on {}{} too.",
            self.daemon_program(),
            node(self.run, daemon),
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

    fn never_connected(self, range: &[u32], progress: &Sighting, outcome: Outcome) -> Finding {
        let first = range[0];
        let which = match range {
            [_] => who(self.run, first),
            _ => format!("daemons {}", numbers(range)),
        };
        let sequel = self.sequel(progress, outcome);
        let text = format!("No connection came from {which}, and {sequel}.");
        let advice = self.advice_on_starting(&node(self.run, first))
            + ". Daemons are numbered in the order of the hosts.";
        Finding::new(Cause::DaemonMissing, first, progress, text).check(advice)
    }

    /// What mpirun did after the last sign of progress.
    fn sequel(self, progress: &Sighting, outcome: Outcome) -> String {
        let wait = span(self.horizon().saturating_sub(progress.time));
        match outcome {
            Outcome::Failed => format!("mpirun gave up after {wait}"),
            Outcome::Unknown => format!("mpirun had waited for {wait} when the capture ended"),
            _ => format!("mpirun waited for {wait}"),
        }
    }

    fn advice_on_starting(self, host: &str) -> String {
        format!(
            "that ssh reaches {host} with no prompt, that it finds {} there, and that no firewall drops \
             the connection back",
            self.daemon_program()
        )
    }
}
