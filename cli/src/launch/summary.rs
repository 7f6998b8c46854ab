//! Totals by tag, and how far each daemon got and when.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::time::Duration;

use opal_dss::opal::ProcState;
use opal_rml::frame::Kind;
use serde::Serialize;

use super::event::Event;
use super::fact::Fact;
use super::name::{Name, Tag};
use super::timeline::{seconds, tag_name};
use crate::json;
use crate::paint::Painter;
use crate::table::Table;
use crate::text::{Count, Escaped};

/// A wider gap between the numbers of daemons is taken for damage, not for missing daemons.
const MAX_GAP: u32 = 4096;

#[derive(Default)]
pub struct Summary {
    /// Handshakes and the like are under `None`.
    totals: BTreeMap<Option<Tag>, Total>,
    daemons: BTreeMap<Name, Daemon>,
    has_launch: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Total {
    frames: u64,
    bytes: u64,
}

impl Total {
    fn add(&mut self, other: Self) {
        self.frames += other.frames;
        self.bytes += other.bytes;
    }
}

/// Times are in seconds since the first frame.
#[derive(Default, Serialize)]
struct Daemon {
    host: Option<String>,
    connected: Option<f64>,
    called_back: Option<f64>,
    launched: Option<f64>,
    procs_ended: Option<f64>,
    exited: Option<f64>,
    notes: Vec<String>,
    #[serde(skip)]
    has_children: bool,
    #[serde(skip)]
    running: BTreeSet<Name>,
    #[serde(skip)]
    first_failure: Option<String>,
}

impl Summary {
    /// Adds a frame to the totals.
    pub fn count(&mut self, event: &Event) {
        let tag = (event.header.kind == Kind::Message).then_some(event.header.tag);
        let bytes = event.header.length.into();
        self.totals
            .entry(tag)
            .or_default()
            .add(Total { frames: 1, bytes });
    }

    /// Takes what a frame tells about daemons.
    pub fn observe(&mut self, event: &Event) {
        let (origin, time) = (&event.header.origin, seconds(event.elapsed));
        self.update(&event.header.destination, |_| {});
        self.update(origin, |daemon| {
            if event.header.kind == Kind::Ident {
                daemon.connected.get_or_insert(time);
            }
        });
        for fact in event
            .message()
            .map(|message| message.facts())
            .unwrap_or_default()
        {
            match fact {
                Fact::CalledBack {
                    daemon: name,
                    host,
                    is_merged,
                } => self.update(&name, |daemon| {
                    daemon.called_back.get_or_insert(time);
                    daemon.has_children |= name == *origin && is_merged;
                    daemon.host = Some(Escaped(host).to_string());
                }),
                Fact::Placed { daemon, host } => self.update(&origin.sibling(daemon), |daemon| {
                    daemon.host = Some(Escaped(host).to_string())
                }),
                Fact::DaemonFailed {
                    daemon,
                    wait_status,
                } => self.update(&origin.sibling(daemon), |daemon| {
                    daemon.first_failure = Some(format!("failed to start (status {wait_status})"));
                }),
                Fact::Launched => self.has_launch = true,
                Fact::Changed { proc, state } => {
                    self.update(origin, |daemon| daemon.take_state(proc, state, time))
                }
            }
        }
    }

    /// Notes that one process closed its connection to another. A daemon closes the one that leads
    /// to mpirun as it exits.
    pub(crate) fn observe_closing(&mut self, [sender, receiver]: &[Name; 2], elapsed: Duration) {
        if sender.is_sibling_of(receiver) && receiver.number() < sender.number() {
            self.update(sender, |daemon| {
                daemon.exited = Some(seconds(elapsed).max(daemon.exited.unwrap_or(0.0)))
            });
        }
    }

    /// Changes the record of a process, if it is a daemon other than mpirun.
    fn update(&mut self, name: &Name, change: impl FnOnce(&mut Daemon)) {
        if name.is_daemon() && name.number() != 0 {
            change(self.daemons.entry(name.clone()).or_default());
        }
    }

    /// Draws the conclusions, and then keeps the daemons that are wanted.
    pub fn conclude(&mut self, is_wanted: impl Fn(u32) -> bool) {
        // Daemons are numbered from 1 with no gaps, so one that left no trace shows by its number.
        let mut last: Option<Name> = None;
        for name in Vec::from_iter(self.daemons.keys().cloned()) {
            let before = last.filter(|last| last.is_sibling_of(&name));
            let first = before.map_or(1, |before| before.number() + 1);
            if name.number() - first <= MAX_GAP {
                (first..name.number())
                    .for_each(|number| self.update(&name.sibling(number), |_| {}));
            }
            last = Some(name);
        }
        self.daemons.values_mut().for_each(Daemon::conclude);
        // A parent holds its callback until it has its children's, so their delay is not its own.
        self.mark_last("slowest to call back", |daemon| {
            if daemon.has_children {
                daemon.connected
            } else {
                daemon.called_back
            }
        });
        self.mark_last("slowest to launch", |daemon| daemon.launched);
        self.daemons.retain(|name, _| is_wanted(name.number()));
    }

    fn mark_last(&mut self, note: &str, time: impl Fn(&Daemon) -> Option<f64>) {
        let mut timed: Vec<_> = self
            .daemons
            .values_mut()
            .filter_map(|daemon| Some((time(daemon)?, daemon)))
            .collect();
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let [.., (runner_up, _), (last, daemon)] = &mut timed[..] {
            daemon
                .notes
                .push(format!("{note}, by {:.3} s", *last - *runner_up));
        }
    }

    pub fn write_text(&self, out: &mut impl Write, painter: Painter) -> io::Result<()> {
        let mut totals = Table::new(["TAG", "FRAMES", "BYTES"]);
        let mut sum = Total::default();
        for (tag, total) in &self.totals {
            totals.push([
                tag.map_or("handshakes".into(), tag_name),
                total.frames.to_string(),
                total.bytes.to_string(),
            ]);
            sum.add(*total);
        }
        totals.push(["all".into(), sum.frames.to_string(), sum.bytes.to_string()]);
        totals.write(out, painter)?;
        if self.daemons.is_empty() {
            return Ok(());
        }

        let mut daemons = Table::new([
            "DAEMON",
            "HOST",
            "CONNECTED",
            "CALLED BACK",
            "LAUNCHED",
            "PROCS ENDED",
            "EXITED",
            "NOTES",
        ]);
        let time = |time: Option<f64>| time.map_or("-".into(), |seconds| format!("{seconds:.6}"));
        for (name, daemon) in &self.daemons {
            daemons.push([
                name.to_string(),
                daemon.host.clone().unwrap_or("-".into()),
                time(daemon.connected),
                time(daemon.called_back),
                time(daemon.launched),
                time(daemon.procs_ended),
                time(daemon.exited),
                daemon.notes.join("; "),
            ]);
        }
        writeln!(out)?;
        daemons.write(out, painter)?;
        if !self.has_launch {
            writeln!(
                out,
                "\nNo launch message was seen. mpirun sends it once every daemon has called back, and one \
                 with\na higher number than these would leave no trace here."
            )?;
        }
        Ok(())
    }

    pub(crate) fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Record<'a> {
            handshakes: Total,
            tags: BTreeMap<u32, Total>,
            launch_seen: bool,
            daemons: Vec<Named<'a>>,
        }
        #[derive(Serialize)]
        struct Named<'a> {
            name: &'a Name,
            #[serde(flatten)]
            daemon: &'a Daemon,
        }
        let mut tags = BTreeMap::<u32, Total>::new();
        for (tag, total) in &self.totals {
            if let Some(tag) = tag {
                tags.entry(tag.number).or_default().add(*total);
            }
        }
        let record = Record {
            handshakes: self.totals.get(&None).copied().unwrap_or_default(),
            tags,
            launch_seen: self.has_launch,
            daemons: self
                .daemons
                .iter()
                .map(|(name, daemon)| Named { name, daemon })
                .collect(),
        };
        json::write_line(out, &record)
    }
}

impl Daemon {
    fn take_state(&mut self, proc: Name, state: ProcState, time: f64) {
        if state > ProcState::ERROR {
            self.first_failure
                .get_or_insert_with(|| format!("rank {} {state}", proc.number()));
        }
        if state > ProcState::UNTERMINATED {
            self.running.remove(&proc);
            self.procs_ended = Some(time);
        } else {
            self.running.insert(proc);
            self.launched.get_or_insert(time);
        }
    }

    fn conclude(&mut self) {
        self.notes.extend(self.first_failure.take());
        match (self.connected, self.called_back) {
            (None, None) => self
                .notes
                .push("missing: no connection or callback seen".into()),
            (Some(_), None) => self
                .notes
                .push("no callback seen: it may be waiting for a child".into()),
            (_, Some(_)) => {}
        }
        if !self.running.is_empty() {
            self.notes.push(format!(
                "{} not seen to end",
                Count(self.running.len(), "proc")
            ));
        }
    }
}
