//! A finding is one cause of a launch's trouble. This also has the phrases that findings share.

use std::fmt::Display;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::launch::course::{Run, Sighting};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    VersionMismatch,
    ModeMismatch,
    HandshakeUnanswered,
    JobNotSent,
    ConnectionRefused,
    DaemonMissing,
    DaemonFailed,
    DaemonLost,
    CollectiveIncomplete,
    ProcFailed,
    BadHostName,
}

impl Cause {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::VersionMismatch => "version-mismatch",
            Self::ModeMismatch => "mode-mismatch",
            Self::HandshakeUnanswered => "handshake-unanswered",
            Self::JobNotSent => "job-not-sent",
            Self::ConnectionRefused => "connection-refused",
            Self::DaemonMissing => "daemon-missing",
            Self::DaemonFailed => "daemon-failed",
            Self::DaemonLost => "daemon-lost",
            Self::CollectiveIncomplete => "collective-incomplete",
            Self::ProcFailed => "proc-failed",
            Self::BadHostName => "bad-host-name",
        }
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.serialize_str(self.name())
    }
}

pub(crate) struct Finding {
    pub cause: Cause,
    /// The daemon at fault, if the capture can tell.
    pub daemon: Option<u32>,
    /// When the cause showed: the time of the evidence that was given to `new`.
    pub time: Duration,
    pub text: String,
    pub evidence: Vec<Sighting>,
    /// What to check next.
    pub advice: String,
}

impl Finding {
    pub(super) fn new(
        cause: Cause,
        daemon: impl Into<Option<u32>>,
        evidence: &Sighting,
        text: String,
    ) -> Self {
        Self {
            cause,
            daemon: daemon.into(),
            time: evidence.time,
            text,
            evidence: vec![evidence.clone()],
            advice: String::new(),
        }
    }

    pub(super) fn shown_by<'a>(mut self, more: impl IntoIterator<Item = &'a Sighting>) -> Self {
        self.evidence.extend(more.into_iter().cloned());
        self.evidence.sort_by_key(|sighting| sighting.time);
        self.evidence.dedup_by(|a, b| a.line == b.line);
        self
    }

    pub(super) fn check(mut self, advice: impl Into<String>) -> Self {
        self.advice = advice.into();
        self
    }
}

/// "daemon 2 on node002", or as much of that as is known.
pub(super) fn who(run: &Run, daemon: u32) -> String {
    match run.host(daemon) {
        _ if daemon == 0 => "mpirun".into(),
        Some(host) => format!("daemon {daemon} on {host}"),
        None => format!("daemon {daemon}"),
    }
}

/// The host of a daemon, for advice.
pub(super) fn node(run: &Run, daemon: u32) -> String {
    match run.host(daemon) {
        _ if daemon == 0 => "mpirun's node".into(),
        Some(host) => host,
        None => format!("the host of daemon {daemon}"),
    }
}

/// Formats sorted numbers as ranges, such as "2, 4-6".
pub(super) fn numbers(numbers: &[u32]) -> String {
    let ranges = numbers
        .chunk_by(|a, b| b - a == 1)
        .map(|range| match range {
            [first, .., last] => format!("{first}-{last}"),
            _ => range[0].to_string(),
        });
    crate::launch::gist::some_of(Vec::from_iter(ranges))
}

pub(super) fn span(time: Duration) -> impl Display {
    match time.as_secs() {
        0 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        _ => format!("{:.1} s", time.as_secs_f64()),
    }
}
