//! What happened in each launch of a capture. The summary shows it, and the verdict explains it.

mod daemon;
mod run;
mod work;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

pub(super) use self::daemon::Daemon;
pub(super) use self::run::{End, Run};
pub(super) use self::work::{Entries, Failure};
use super::event::{Body, Event};
use super::fact::Fact;
use super::interpreter::Interpreter;
use super::name::Name;
use super::timeline;
use crate::limits::{HISTORY, Limit};
use crate::net::{Attempt, Report};
use crate::paint::Painter;

/// How many bytes the node regexes (compressed host lists) of all launches may expand to. That is
/// some 500,000 hosts.
const HOSTS_BUDGET: usize = 32 << 20;

/// The weight of an entry in one of the course's maps, without the names and the texts in it.
const ENTRY: usize = 160;
/// The same with the lines that are its evidence.
const ENTRY_WITH_EVIDENCE: usize = 2 << 10;

/// The history of every launch in a capture. All times in it are since the Unix epoch.
#[derive(Default)]
pub struct Course {
    /// The launches, by the name of their mpirun.
    pub(super) runs: BTreeMap<Name, Run>,
    pub(super) attempts: Vec<Attempt>,
    /// Times are shown relative to this: the first frame, or with no frames the first failed SYN.
    start: Option<Duration>,
    pub(super) last_packet: Duration,
    /// Whether frames are missing or unreadable, after the start of the capture.
    pub(super) is_damaged: bool,
    pub(super) starts_late: bool,
    /// The approximate memory that all this takes, with what the verdict and the summary add.
    weight: usize,
}

/// Something that the capture shows, as a line of its timeline.
#[derive(Clone)]
pub(super) struct Sighting {
    pub time: Duration,
    pub line: Rc<str>,
}

/// An event and its timeline line. Few events are kept as evidence, so the line is made on demand.
struct Seen<'a> {
    event: &'a Event,
    sighting: OnceCell<Sighting>,
    /// The weight of the course, with what has been kept of this event so far.
    weight: Cell<usize>,
}

impl Seen<'_> {
    fn sighting(&self) -> Sighting {
        let make = || Sighting {
            time: self.event.time,
            line: timeline::line(Painter::default(), self.event).into(),
        };
        self.sighting.get_or_init(make).clone()
    }

    /// Accounts for something that is kept to the end of the capture.
    fn keep(&self, bytes: usize) {
        self.weight.set(self.weight.get().saturating_add(bytes));
    }

    /// The event's facts, for as long as there is room to keep them.
    fn facts(&self) -> impl Iterator<Item = Fact> {
        let has_room = |_: &Fact| HISTORY.admit(self.weight.get()).is_ok();
        self.event.facts().take_while(has_room)
    }
}

impl Course {
    pub fn observe(&mut self, event: &Event) -> Result<(), Limit> {
        self.start.get_or_insert(event.time);
        self.is_damaged |= matches!(event.body, Body::Bad(_));
        let (origin, destination) = (&event.header.origin, &event.header.destination);
        let seen = Seen {
            event,
            sighting: OnceCell::new(),
            weight: self.weight.into(),
        };
        if are_daemons_of_one_launch(origin, destination) {
            let mpirun = origin.sibling(0);
            let run = self
                .runs
                .entry(mpirun)
                .or_insert_with_key(|mpirun| Run::new(mpirun, &seen));
            run.observe(&seen);
        } else if let Some(run) = self.runs.get_mut(origin) {
            run.overhear(&seen);
        }
        self.weight = seen.weight.get();
        HISTORY.admit(self.weight)
    }

    /// Adds what is known only at the end of the capture.
    pub fn finish(&mut self, interpreter: &Interpreter, report: &Report) {
        self.attempts.clone_from(&report.attempts);
        self.start = self
            .start
            .or(report.attempts.first().map(|first| first.first_syn));
        self.last_packet = report.last_packet;
        self.is_damaged |= !report.is_whole() || interpreter.has_lost_frames();
        self.starts_late = report.late_streams() > 0;

        let closed = |stream: &crate::net::EndedStream| Some((stream.hop, stream.closed?));
        let closings = BTreeMap::from_iter(report.streams.iter().filter_map(closed));
        for (&hop, &time) in &closings {
            if let Some([from, to]) = interpreter.ends(hop)
                && are_daemons_of_one_launch(from, to)
            {
                let sighting =
                    self.sighting(time, format_args!("{from} closes its connection to {to}"));
                let is_first = closings
                    .get(&hop.reversed())
                    .is_none_or(|&other| time < other);
                if let Some(run) = self.runs.get_mut(&from.sibling(0)) {
                    run.observe_closing([from.number(), to.number()], is_first, sighting);
                }
            }
        }
        let budget = HOSTS_BUDGET / self.runs.len().max(1);
        self.runs
            .values_mut()
            .for_each(|run| run.expand_hosts(budget));
    }

    pub(super) fn seconds(&self, time: Duration) -> f64 {
        timeline::seconds(time.saturating_sub(self.start.unwrap_or(time)))
    }

    /// Makes a timeline line for something that is not a frame, such as the closing of a
    /// connection.
    pub(super) fn sighting(&self, time: Duration, what: impl std::fmt::Display) -> Sighting {
        let line = format!("{:10.6}  {what}", self.seconds(time));
        Sighting {
            time,
            line: line.into(),
        }
    }
}

/// A tool, a server or another mpirun also has a daemon's kind of name, so the jobs must match too.
fn are_daemons_of_one_launch(one: &Name, other: &Name) -> bool {
    one.is_daemon() && other.is_daemon() && one.is_sibling_of(other)
}
