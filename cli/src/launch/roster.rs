//! The summary's row for each daemon.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;

use super::course::{Course, Daemon, Run};
use super::name::Name;
use super::verdict::{Cause, Verdict};
use crate::text::Count;

const MISSING: &str = "missing: no connection or callback seen";

/// One daemon, or a range of missing daemons. Times are in seconds since the first frame.
#[derive(Serialize)]
pub(super) struct Row {
    name: Name,
    /// For several missing daemons in a row, the number of the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<u32>,
    host: Option<String>,
    connected: Option<f64>,
    called_back: Option<f64>,
    launched: Option<f64>,
    procs_ended: Option<f64>,
    exited: Option<f64>,
    notes: Vec<String>,
}

pub(super) fn rows(course: &Course, verdict: &Verdict<'_>) -> Vec<Row> {
    let culprits = verdict
        .culprits()
        .map(|(run, daemon, cause)| (run.mpirun.sibling(daemon), cause));
    let culprits = BTreeMap::from_iter(culprits);
    let mut rows = Vec::new();
    for run in course.runs.values() {
        let mut own = rows_of_daemons(course, run, &culprits);
        own.extend(run.gaps().map(|gap| (*gap.start(), Row::missing(run, gap))));
        rows.extend(own.into_values());
    }
    rows
}

fn rows_of_daemons(
    course: &Course,
    run: &Run,
    culprits: &BTreeMap<Name, Cause>,
) -> BTreeMap<u32, Row> {
    let (mut rows, mut running) = (BTreeMap::new(), BTreeMap::<u32, usize>::new());
    for (&number, daemon) in run.daemons.iter().skip(1) {
        let seconds = |time: Option<Duration>| time.map(|time| course.seconds(time));
        let name = run.mpirun.sibling(number);
        let row = Row {
            last: None,
            host: run.host(number),
            connected: seconds(daemon.connected),
            called_back: seconds(daemon.callback.as_ref().map(|callback| callback.time)),
            launched: seconds(daemon.launched),
            procs_ended: seconds(daemon.ranks_ended),
            exited: seconds(daemon.exited),
            notes: Vec::from_iter(trouble(
                daemon,
                culprits.get(&name),
                run.work.jobs.is_empty(),
            )),
            name,
        };
        rows.insert(number, row);
    }

    let mut note = |daemon, note| {
        rows.entry(daemon).and_modify(|row| row.notes.push(note));
    };
    let first_failures = run
        .work
        .failures
        .iter()
        .rev()
        .map(|failure| (failure.daemon, failure));
    for (daemon, failure) in BTreeMap::from_iter(first_failures) {
        note(
            daemon,
            format!("rank {} {}", failure.rank.number(), failure.state),
        );
    }
    for (_, rank) in run.work.running_at(Duration::MAX) {
        *running.entry(rank.daemon).or_default() += 1;
    }
    for (daemon, count) in running {
        note(daemon, format!("{} not seen to end", Count(count, "proc")));
    }
    // A parent delays its callback until its children have called back, so it is timed by its
    // connection instead.
    let ready = |daemon: &Daemon| match daemon.has_children {
        true => daemon.connected,
        false => daemon.callback.as_ref().map(|callback| callback.time),
    };
    for (what, slowest) in [
        ("call back", slowest(run, ready)),
        ("launch", slowest(run, |daemon| daemon.launched)),
    ] {
        if let Some((daemon, lead)) = slowest {
            note(
                daemon,
                format!("slowest to {what}, by {:.3} s", lead.as_secs_f64()),
            );
        }
    }
    rows
}

fn trouble(daemon: &Daemon, cause: Option<&Cause>, is_starting: bool) -> Option<String> {
    let ending = daemon.reported.as_ref().and_then(|(ending, _)| *ending);
    let how = ending.map_or(String::new(), |ending| format!(" ({ending})"));
    Some(match cause {
        Some(Cause::DaemonLost) => format!("lost{how}"),
        Some(Cause::DaemonFailed) => format!("failed to start{how}"),
        Some(Cause::ProcFailed) => return None,
        Some(cause) if daemon.has_shown_itself() => cause.name().into(),
        _ if !is_starting || daemon.callback.is_some() => return None,
        _ if daemon.connected.is_some() => "no callback seen: it may be waiting for a child".into(),
        _ if daemon.has_shown_itself() => return None,
        _ => MISSING.into(),
    })
}

/// The daemon with the latest time, and how far it was behind the next latest.
fn slowest(run: &Run, time: impl Fn(&Daemon) -> Option<Duration>) -> Option<(u32, Duration)> {
    let daemons = run.daemons.iter().skip(1);
    let mut timed =
        Vec::from_iter(daemons.filter_map(|(&number, daemon)| Some((time(daemon)?, number))));
    timed.sort_unstable();
    let &[(runner_up, _), (last, daemon)] = timed.last_chunk()?;
    Some((daemon, last - runner_up))
}

impl Row {
    pub(super) const HEADINGS: [&str; 8] = [
        "DAEMON",
        "HOST",
        "CONNECTED",
        "CALLED BACK",
        "LAUNCHED",
        "PROCS ENDED",
        "EXITED",
        "NOTES",
    ];

    fn missing(run: &Run, numbers: RangeInclusive<u32>) -> Self {
        let (first, last) = numbers.into_inner();
        Self {
            name: run.mpirun.sibling(first),
            last: (last > first).then_some(last),
            host: run.host(first),
            connected: None,
            called_back: None,
            launched: None,
            procs_ended: None,
            exited: None,
            notes: vec![MISSING.into()],
        }
    }

    pub(super) fn covers(&self, daemon: u32) -> bool {
        let first = self.name.number();
        (first..=self.last.unwrap_or(first)).contains(&daemon)
    }

    pub(super) fn cells(&self) -> [String; 8] {
        let time = |time: Option<f64>| time.map_or("-".into(), |seconds| format!("{seconds:.6}"));
        [
            self.last.map_or(self.name.to_string(), |last| {
                format!("{} to {last}", self.name)
            }),
            self.host.clone().unwrap_or("-".into()),
            time(self.connected),
            time(self.called_back),
            time(self.launched),
            time(self.procs_ended),
            time(self.exited),
            self.notes.join("; "),
        ]
    }
}
