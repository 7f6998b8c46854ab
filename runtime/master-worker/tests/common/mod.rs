//! What the tests share. Programs wait for files or messages, never for a length of time.

#![allow(dead_code, reason = "each test uses a part")]

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use master_worker::{Abort, Config, EventKind, FileName, Filter, Master, Outcome, Spec, UnitId};
use tempfile::TempDir;

/// Reached only by a test that fails.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// Shell functions for programs: `say TEXT`, `subresult NAME TEXT`, `await FILE` and `hang`.
const PRELUDE: &str = r#"
    say() { said=$((said + 1)); printf %s "$1" >draft; mv draft ../outbox/$said; }
    subresult() { printf %s "$2" >draft; mv draft "../subresults/$1"; }
    await() { until [ -e "$1" ]; do sleep 0.02; done; }
    hang() { await never; }
"#;

pub(crate) fn shell(script: &str) -> Spec {
    Spec::new("sh", &["-c", &format!("{PRELUDE}{script}")])
}

/// A temporary folder, with the working directory of a master that has one worker.
pub(crate) struct Site(TempDir);

impl Site {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub(crate) fn folder(&self, id: UnitId) -> PathBuf {
        self.path(&format!("state/units/{id}"))
    }

    pub(crate) fn config(&self) -> Config {
        Config::new(self.path("state")).with("Master", "Workers", "1")
    }

    pub(crate) fn open(&self) -> Master {
        Master::open(self.config()).unwrap()
    }
}

pub(crate) fn start(master: &Master, spec: Spec) -> UnitId {
    let id = master.create(spec).unwrap();
    master.submit(id).unwrap();
    id
}

/// Waits for a unit's next event, and acknowledges it.
pub(crate) fn next(master: &Master, id: UnitId) -> EventKind {
    let event = master
        .wait(Filter::Unit(id), PATIENCE)
        .unwrap()
        .expect("an event");
    master.acknowledge(&event).unwrap();
    event.kind
}

pub(crate) fn outcome(master: &Master, id: UnitId) -> Outcome {
    match next(master, id) {
        EventKind::Finished(outcome) => outcome,
        other => panic!("expected a result, got {other:?}"),
    }
}

pub(crate) fn failure(master: &Master, id: UnitId) -> String {
    match next(master, id) {
        EventKind::Aborted(Abort::Failed(cause)) => cause,
        other => panic!("expected a failure, got {other:?}"),
    }
}

pub(crate) fn message(master: &Master, id: UnitId) -> String {
    match next(master, id) {
        EventKind::Message(text) => text,
        other => panic!("expected a message, got {other:?}"),
    }
}

pub(crate) fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

pub(crate) fn stdout(master: &Master, id: UnitId) -> String {
    read(outcome(master, id).output(FileName::STDOUT).unwrap())
}

pub(crate) fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) fn await_death(pid: &str) {
    eventually("the program is dead", || {
        let probe = Command::new("sh")
            .args(["-c", "kill -0 $0", pid])
            .stderr(Stdio::null())
            .status();
        // An orphan stays a zombie where nothing reaps it, as in some containers.
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        !probe.unwrap().success() || stat.contains(") Z ")
    });
}

#[track_caller]
pub(crate) fn assert_says(text: impl Display, part: &str) {
    assert!(
        text.to_string().contains(part),
        "{part:?} is not in: {text}"
    );
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: master_worker::Result<T>, cause: &str) {
    assert_says(result.err().expect("an error"), cause);
}

/// Sends its process id, and on SIGTERM leaves a checkpoint. Prints the checkpoint if it finds one.
pub(crate) fn checkpointing() -> Spec {
    let script = "[ -e saved ] && exec cat saved; trap 'echo half >saved; exit' TERM; say $$; hang";
    Spec {
        checkpoint: Some(FileName::new("saved").unwrap()),
        ..shell(script)
    }
}
