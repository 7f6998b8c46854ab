//! One mpirun and its daemons.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use opal_dss::Text;
use opal_dss::opal::ProcState;
use opal_rml::Limits;
use opal_rml::frame::{Handshake, Kind};
use opal_rml::text::expand_node_regex;

use super::daemon::{Daemon, Ending, Hello};
use super::work::Work;
use super::{Seen, Sighting};
use crate::launch::event::Body;
use crate::launch::fact::{Fact, Order};
use crate::launch::name::Name;
use crate::text::Escaped;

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
    /// The exit status of the first job that mpirun announced to have failed.
    pub failed_job: Option<(i32, Sighting)>,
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
    pub(super) fn new(mpirun: &Name) -> Self {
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
        self.daemon(way[0]).last_sent.get_or_insert(event.time);
        self.daemon(sender).last_sent = Some(event.time);
        if let Some(hello) = &mut self.daemon(way[1]).hello {
            hello.is_answered |= hello.hop == event.hop.reversed();
        }
        if header.kind == Kind::Ident {
            self.greet(way, seen);
        } else if receiver < sender && event.ends.is_some() {
            self.daemon(sender).parent = Some(receiver);
        }
        if let Some(mode) = event.mode().filter(|_| !event.payload.is_empty()) {
            self.daemon(way[0])
                .mode
                .get_or_insert_with(|| (mode, seen.sighting()));
        }
        event
            .facts()
            .into_iter()
            .for_each(|fact| self.take(fact, way, seen));
    }

    /// Records what mpirun tells a tool. That may be the only trace of a missing daemon.
    pub(super) fn overhear(&mut self, seen: &Seen<'_>) {
        for fact in seen.event.facts() {
            if matches!(fact, Fact::Placed { .. } | Fact::DaemonCount(_)) {
                self.take(fact, [0, 0], seen);
            }
        }
    }

    fn daemon(&mut self, number: u32) -> &mut Daemon {
        self.daemons.entry(number).or_default()
    }

    fn greet(&mut self, [origin, peer]: [u32; 2], seen: &Seen<'_>) {
        let daemon = self.daemon(origin);
        daemon.connected.get_or_insert(seen.event.time);
        if let Body::Handshake(Handshake::Hello { version }) = &seen.event.body {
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
                self.daemon(origin).has_children |= number != origin;
                let daemon = self.daemon(number);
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
            Fact::NodeRegex(regex) => self.node_regex = Some((regex, seen.sighting())),
            Fact::Placed { daemon, host } => drop(self.placed.insert(daemon, host)),
            Fact::DaemonCount(count) => self.daemon_count = self.daemon_count.max(Some(count)),
            Fact::DaemonFailed {
                daemon,
                wait_status,
            } => {
                let ending = Some(Ending::of_wait_status(wait_status));
                let reported = &mut self.daemon(daemon).reported;
                reported.get_or_insert_with(|| (ending, seen.sighting()));
            }
            Fact::Launched(name, job) => drop(self.work.jobs.insert(name, job)),
            Fact::Changed { proc, state, .. } if proc.is_sibling_of(&self.mpirun) => {
                if state > ProcState::ERROR && proc.is_daemon() {
                    let reported = &mut self.daemon(proc.number()).reported;
                    reported.get_or_insert_with(|| (None, seen.sighting()));
                }
            }
            Fact::Changed {
                proc,
                state,
                exit_code,
            } => {
                let (daemon, time) = (self.daemon(origin), seen.event.time);
                match state > ProcState::UNTERMINATED {
                    true => daemon.ranks_ended = Some(time),
                    false => daemon.launched = daemon.launched.or(Some(time)),
                }
                self.work.change(proc, state, exit_code, seen);
            }
            Fact::Registered(rank) => self.work.rank(rank, origin).is_registered = true,
            Fact::Entered(ranks) => {
                let waiting = self.work.collectives.entry(ranks).or_default();
                waiting.insert(origin, seen.sighting());
            }
            Fact::Released(ranks) => {
                if let Some(waiting) = self.work.collectives.get_mut(&ranks) {
                    waiting.remove(&destination);
                }
            }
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
            Fact::JobEnded(0) => {}
            Fact::JobEnded(status) => {
                self.failed_job
                    .get_or_insert_with(|| (status, seen.sighting()));
            }
        }
    }

    pub(super) fn observe_closing(
        &mut self,
        [from, to]: [u32; 2],
        is_first: bool,
        closing: Sighting,
    ) {
        let daemon = self.daemon(from);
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
        Some(Escaped(host.as_bytes()).to_string())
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
