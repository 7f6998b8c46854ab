//! One mpirun and its daemons.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use opal_dss::Text;
use opal_dss::opal::ProcState;
use opal_rml::Limits;
use opal_rml::frame::{Handshake, Kind};
use opal_rml::orte::text::expand_node_regex;

use super::daemon::{Daemon, Hello};
use super::work::Work;
use super::{ENTRY, ENTRY_WITH_EVIDENCE, Seen, Sighting};
use crate::launch::ending::Ending;
use crate::launch::event::Body;
use crate::launch::fact::{Fact, Order};
use crate::launch::name::Name;
use crate::text::{Escaped, clipped};

/// A daemon has evidence for each of its steps, a row in the summary and perhaps a finding.
const DAEMON_WEIGHT: usize = 2 * ENTRY_WITH_EVIDENCE;

pub(crate) struct Run {
    pub mpirun: Name,
    /// mpirun and each daemon that has sent a frame, been sent one or been reported on, by number.
    pub daemons: BTreeMap<u32, Daemon>,
    /// How many daemons there should be, counting mpirun, if a message has said so.
    pub daemon_count: Option<usize>,
    /// The host of each daemon, as mpirun names it.
    pub placed: BTreeMap<u32, Text>,
    pub node_regex: Option<(Text, Sighting)>,
    /// The last hardware description to reach mpirun, and the daemon that it describes.
    pub topology: Option<(u32, Sighting)>,
    pub work: Work,
    pub has_timed_out: bool,
    /// The first order to kill ranks.
    pub kill: Option<Sighting>,
    /// The first job that mpirun announced to have failed, and its exit status.
    pub failed_job: Option<(Name, i32, Sighting)>,
    pub end: Option<(End, Sighting)>,
}

/// The first sign that mpirun is shutting down.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Exit,
    Halt,
    /// mpirun closed a connection without first ordering the daemons to exit or halt.
    Silent,
}

impl Run {
    pub(super) fn new(mpirun: &Name, seen: &Seen<'_>) -> Self {
        seen.keep(2 * DAEMON_WEIGHT);
        Self {
            mpirun: mpirun.clone(),
            daemons: BTreeMap::from([(0, Daemon::default())]),
            daemon_count: None,
            placed: BTreeMap::new(),
            node_regex: None,
            topology: None,
            work: Work::default(),
            has_timed_out: false,
            kill: None,
            failed_job: None,
            end: None,
        }
    }

    /// Records a frame between two daemons of this launch.
    pub(super) fn observe(&mut self, seen: &Seen<'_>) {
        let (event, header) = (seen.event, &seen.event.header);
        let way = [header.origin.number(), header.destination.number()];
        let [sender, receiver] = event
            .ends
            .as_ref()
            .map_or(way, |ends| ends.each_ref().map(Name::number));
        self.daemon(way[0], seen)
            .last_sent
            .get_or_insert(event.time);
        self.daemon(sender, seen).last_sent = Some(event.time);
        if let Some(hello) = &mut self.daemon(way[1], seen).hello {
            hello.is_answered |= hello.hop == event.hop.reversed();
        }
        if header.kind == Kind::Ident {
            self.greet(way, seen);
        } else if receiver < sender && event.ends.is_some() {
            self.daemon(sender, seen).parent = Some(receiver);
        }
        if let Some(mode) = event.mode().filter(|_| !event.payload.is_empty()) {
            self.daemon(way[0], seen)
                .mode
                .get_or_insert_with(|| (mode, seen.sighting()));
        }
        seen.facts().for_each(|fact| self.take(fact, way, seen));
    }

    /// Records what mpirun tells a tool. That may be the only trace of a missing daemon.
    pub(super) fn overhear(&mut self, seen: &Seen<'_>) {
        for fact in seen.facts() {
            if matches!(fact, Fact::Placed { .. } | Fact::DaemonCount(_)) {
                self.take(fact, [0, 0], seen);
            }
        }
    }

    fn daemon(&mut self, number: u32, seen: &Seen<'_>) -> &mut Daemon {
        self.daemons.entry(number).or_insert_with(|| {
            seen.keep(DAEMON_WEIGHT);
            Daemon::default()
        })
    }

    fn greet(&mut self, [origin, peer]: [u32; 2], seen: &Seen<'_>) {
        let daemon = self.daemon(origin, seen);
        daemon.connected.get_or_insert(seen.event.time);
        if let Body::Handshake(Handshake::Hello { version }) = &seen.event.body {
            seen.keep(version.len());
            daemon.version = Some(version.as_str().into());
        }
        if peer < origin && daemon.hello.is_none() {
            let (hop, sighting) = (seen.event.hop, seen.sighting());
            daemon.hello = Some(Hello {
                peer,
                hop,
                is_answered: false,
                sighting,
            });
            daemon.parent.get_or_insert(peer);
        }
    }

    fn take(&mut self, fact: Fact, [origin, destination]: [u32; 2], seen: &Seen<'_>) {
        match fact {
            Fact::CalledBack { daemon, host }
                if daemon.is_daemon() && daemon.is_sibling_of(&self.mpirun) =>
            {
                let number = daemon.number();
                self.daemon(origin, seen).has_children |= number != origin;
                let daemon = self.daemon(number, seen);
                seen.keep(host.as_bytes().len());
                daemon.host = Some(host);
                daemon.callback.get_or_insert_with(|| seen.sighting());
                daemon.parent = daemon.parent.or((origin < number).then_some(origin));
            }
            Fact::CalledBack { .. } => {}
            Fact::SentTopology(daemon) if destination == 0 => {
                self.topology = Some((daemon.unwrap_or(origin), seen.sighting()))
            }
            Fact::SentTopology(_) => {}
            Fact::NodeRegex(regex)
                if self
                    .node_regex
                    .as_ref()
                    .is_some_and(|(last, _)| *last == regex) => {}
            Fact::NodeRegex(regex) => {
                seen.keep(regex.as_bytes().len());
                self.node_regex = Some((regex, seen.sighting()));
            }
            Fact::Placed { daemon, host } if self.placed.get(&daemon) == Some(&host) => {}
            Fact::Placed { daemon, host } => {
                seen.keep(ENTRY + host.as_bytes().len());
                self.placed.insert(daemon, host);
            }
            Fact::DaemonCount(count) => self.daemon_count = self.daemon_count.max(Some(count)),
            Fact::DaemonFailed {
                daemon,
                wait_status,
            } => {
                let ending = Some(Ending::of_wait_status(wait_status));
                let reported = &mut self.daemon(daemon, seen).reported;
                reported.get_or_insert_with(|| (ending, seen.sighting()));
            }
            Fact::Launched(name, job) => self.work.launch(name, job, seen),
            Fact::Changed { proc, state, .. } if proc.is_sibling_of(&self.mpirun) => {
                if state > ProcState::ERROR && proc.is_daemon() {
                    let reported = &mut self.daemon(proc.number(), seen).reported;
                    reported.get_or_insert_with(|| (None, seen.sighting()));
                }
            }
            Fact::Changed {
                proc,
                state,
                exit_code,
            } => {
                let (daemon, time) = (self.daemon(origin, seen), seen.event.time);
                match state > ProcState::UNTERMINATED {
                    true => daemon.ranks_ended = Some(time),
                    false => daemon.launched = daemon.launched.or(Some(time)),
                }
                self.work.change(proc, state, exit_code, seen);
            }
            Fact::Registered(rank) => self.work.rank(rank, seen).is_registered = true,
            Fact::Entered(ranks) => self.work.enter(ranks, seen),
            Fact::Released(ranks) => self.work.release(&ranks, seen),
            Fact::Ordered(Order::StackTraces) => self.has_timed_out = true,
            Fact::Ordered(Order::KillRanks) => {
                self.kill.get_or_insert_with(|| seen.sighting());
            }
            Fact::Ordered(order) => {
                let end = if order == Order::Halt {
                    End::Halt
                } else {
                    End::Exit
                };
                self.end.get_or_insert_with(|| (end, seen.sighting()));
            }
            // mpirun gives the status 0 to a job that it has stopped itself, too.
            Fact::JobEnded(_, 0) if self.kill.is_some() || self.end.is_some() => {}
            Fact::JobEnded(job, 0) => {
                if self.work.ended_well.insert(job) {
                    seen.keep(ENTRY_WITH_EVIDENCE);
                }
            }
            Fact::JobEnded(job, status) => {
                self.failed_job
                    .get_or_insert_with(|| (job, status, seen.sighting()));
            }
        }
    }

    pub(super) fn observe_closing(
        &mut self,
        [from, to]: [u32; 2],
        is_first: bool,
        closing: Sighting,
    ) {
        let daemon = self.daemons.entry(from).or_default();
        // Two daemons that dial each other at once close one of the connections, and carry on.
        let is_leaving = is_first && daemon.last_sent.is_none_or(|sent| sent <= closing.time);
        if to < from {
            daemon.exited = daemon.exited.max(Some(closing.time));
            if is_leaving
                && daemon
                    .left
                    .as_ref()
                    .is_none_or(|left| closing.time < left.time)
            {
                daemon.left = Some(closing);
            }
        } else if from == 0
            && is_leaving
            && self
                .end
                .as_ref()
                .is_none_or(|(_, end)| closing.time < end.time)
        {
            self.end = Some((End::Silent, closing));
        }
    }

    /// Learns the daemons' hosts from the node regex, unless it expands to more than `budget`
    /// bytes.
    pub(super) fn expand_hosts(&mut self, budget: usize) {
        let limits = Limits::default().with_max_bytes(budget);
        let regex = self
            .node_regex
            .as_ref()
            .map(|(regex, _)| regex.to_str().unwrap_or_default());
        let hosts = regex.and_then(|regex| expand_node_regex(regex, limits).ok());
        for host in hosts.into_iter().flatten() {
            if let Some(daemon) = host.daemon {
                self.placed.insert(daemon.0, host.name.into());
                self.daemon_count = self.daemon_count.max((daemon.0 as usize).checked_add(1));
            }
        }
    }

    /// The daemon's host. The name in its callback is preferred, since the node regex can garble
    /// names.
    pub(crate) fn host(&self, daemon: u32) -> Option<String> {
        let own = self
            .daemons
            .get(&daemon)
            .and_then(|daemon| daemon.host.as_ref());
        let host = own.or(self.placed.get(&daemon))?;
        Some(clipped(Escaped(host.as_bytes())))
    }

    /// The daemons that are known to exist, and never showed themselves.
    pub(crate) fn absent(&self) -> impl Iterator<Item = u32> {
        let daemons = self.daemons.iter().skip(1);
        let unheard = daemons.filter(|(_, daemon)| !daemon.has_shown_itself());
        unheard
            .map(|(&number, _)| number)
            .chain(self.gaps().flatten())
    }

    /// Whether the capture shows how many daemons there are, and the callback of each.
    pub(crate) fn has_every_callback(&self) -> bool {
        let mut daemons = self.daemons.values().skip(1);
        self.daemon_count.is_some()
            && self.gaps().next().is_none()
            && daemons.all(|daemon| daemon.callback.is_some())
    }

    /// The daemons that must exist but are not in `daemons`. Daemons are numbered consecutively, so
    /// any unused number below a known one, or below `daemon_count`, is such a daemon.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        let count = self
            .daemon_count
            .and_then(|count| u32::try_from(count).ok());
        let next = self.daemons.keys().skip(1).copied().chain(count);
        let gaps = self
            .daemons
            .keys()
            .zip(next)
            .filter(|&(&before, after)| after.saturating_sub(before) > 1);
        gaps.map(|(before, after)| before + 1..=after - 1)
    }
}
