//! Totals by tag, and how far each daemon got and when.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::time::Duration;

use opal_dss::opal::{JobId, ProcState, ProcessName, RmlTag, Vpid};
use opal_rml::Limits;
use opal_rml::frame::Kind;
use opal_rml::message::{Command, JobReport, Message, Plm};
use opal_rml::text::expand_node_regex;
use serde::Serialize;

use super::event::Event;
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
    totals: BTreeMap<Option<RmlTag>, Total>,
    daemons: BTreeMap<ProcessName, Daemon>,
    has_launch: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Total {
    frames: u64,
    bytes: u64,
}

/// Times are in seconds since the first frame.
#[derive(Default, Serialize)]
struct Daemon {
    name: ProcessName,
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
    running: BTreeSet<ProcessName>,
    #[serde(skip)]
    first_failure: Option<String>,
}

impl Summary {
    /// Adds a frame to the totals.
    pub fn count(&mut self, event: &Event) {
        let tag = (event.header.kind == Kind::Message).then_some(event.header.tag);
        let total = self.totals.entry(tag).or_default();
        total.frames += 1;
        total.bytes += u64::from(event.length);
    }

    /// Takes what a frame tells about daemons.
    pub fn observe(&mut self, event: &Event) {
        let (origin, time) = (event.header.origin, seconds(event.elapsed));
        let peer = |vpid| ProcessName::new(origin.jobid, vpid);
        self.update(event.header.destination, |_| {});
        self.update(origin, |daemon| {
            if event.header.kind == Kind::Ident {
                daemon.connected.get_or_insert(time);
            }
        });
        match event.innermost() {
            Some(Message::Callbacks(callbacks)) => callbacks.iter().for_each(|callback| {
                self.update(callback.contact.name, |daemon| {
                    daemon.called_back.get_or_insert(time);
                    daemon.has_children |= callback.contact.name == origin && callbacks.len() > 1;
                    daemon.host = Some(Escaped(callback.host.as_bytes()).to_string());
                });
            }),
            Some(Message::Plm(Plm::ProcStates(jobs))) => {
                self.update(origin, |daemon| daemon.take_states(jobs, time))
            }
            Some(Message::DaemonFailed(failure)) => self.update(peer(failure.daemon), |daemon| {
                daemon.first_failure = Some(format!(
                    "failed to start (status {})",
                    failure.wait_status.0
                ));
            }),
            Some(Message::NodeRegex(regex)) => {
                let hosts =
                    expand_node_regex(regex.to_str().unwrap_or_default(), Limits::default());
                for host in hosts.unwrap_or_default() {
                    if let Some(vpid) = host.daemon {
                        self.update(peer(vpid), |daemon| {
                            daemon.host = Some(Escaped(&host.name).to_string())
                        });
                    }
                }
            }
            Some(Message::Command(Command::Launch(_) | Command::DvmLaunch(_))) => {
                self.has_launch = true
            }
            _ => {}
        }
    }

    /// Notes that one process closed its connection to another. A daemon closes the one that leads
    /// to mpirun as it exits.
    pub(crate) fn observe_closing(
        &mut self,
        [sender, receiver]: [ProcessName; 2],
        elapsed: Duration,
    ) {
        if sender.jobid == receiver.jobid && receiver.vpid < sender.vpid {
            self.update(sender, |daemon| {
                daemon.exited = Some(seconds(elapsed).max(daemon.exited.unwrap_or(0.0)))
            });
        }
    }

    /// Changes the record of a process, if it is a daemon other than mpirun.
    fn update(&mut self, name: ProcessName, change: impl FnOnce(&mut Daemon)) {
        if name.jobid.local() == 0 && (1..Vpid::WILDCARD.0).contains(&name.vpid.0) {
            change(self.daemons.entry(name).or_insert_with(|| Daemon {
                name,
                ..Daemon::default()
            }));
        }
    }

    /// Draws the conclusions, and then keeps the daemons that are wanted.
    pub fn conclude(&mut self, is_wanted: impl Fn(Vpid) -> bool) {
        // Daemons are numbered from 1 with no gaps, so one that left no trace shows by its number.
        let mut last = ProcessName::new(JobId::INVALID, Vpid(0));
        for name in Vec::from_iter(self.daemons.keys().copied()) {
            let first = if name.jobid == last.jobid {
                last.vpid.0 + 1
            } else {
                1
            };
            if name.vpid.0 - first <= MAX_GAP {
                (first..name.vpid.0)
                    .for_each(|vpid| self.update(ProcessName::new(name.jobid, Vpid(vpid)), |_| {}));
            }
            last = name;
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
        self.daemons.retain(|name, _| is_wanted(name.vpid));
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
            sum = Total {
                frames: sum.frames + total.frames,
                bytes: sum.bytes + total.bytes,
            };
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
        for daemon in self.daemons.values() {
            daemons.push([
                daemon.name.to_string(),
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
            daemons: Vec<&'a Daemon>,
        }
        let record = Record {
            handshakes: self.totals.get(&None).copied().unwrap_or_default(),
            tags: self
                .totals
                .iter()
                .filter_map(|(tag, total)| Some(((*tag)?.0, *total)))
                .collect(),
            launch_seen: self.has_launch,
            daemons: self.daemons.values().collect(),
        };
        json::write_line(out, &record)
    }
}

impl Daemon {
    fn take_states(&mut self, jobs: &[JobReport], time: f64) {
        for (job, proc) in jobs
            .iter()
            .flat_map(|report| report.procs.iter().map(|proc| (report.job, proc)))
        {
            let name = ProcessName::new(job, proc.vpid);
            if proc.state > ProcState::UNTERMINATED {
                self.running.remove(&name);
                self.procs_ended = Some(time);
            } else {
                self.running.insert(name);
                self.launched.get_or_insert(time);
            }
            if proc.state > ProcState::ERROR {
                self.first_failure
                    .get_or_insert_with(|| format!("rank {} {}", proc.vpid, proc.state));
            }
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
