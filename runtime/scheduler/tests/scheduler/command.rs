//! The `scheduler` command.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

fn command(directory: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scheduler"));
    command
        .env_clear()
        .current_dir(directory)
        .args(line.split(' '));
    command
}

/// What it printed: to standard output if it succeeded, and to standard error if not.
fn run(directory: &Path, line: &str) -> Result<String, String> {
    let output = command(directory, line).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() {
        Ok(text(output.stdout))
    } else {
        Err(text(output.stderr))
    }
}

/// A server process, killed when this is dropped.
struct Daemon(Child);

impl Daemon {
    fn start(directory: &Path) -> Self {
        let mut daemon = Self(
            command(directory, "serve")
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines = BufReader::new(daemon.0.stdout.take().unwrap()).lines();
        assert_eq!(
            lines.next().unwrap().unwrap(),
            "listening on scheduler.sock"
        );
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_demo_prints_what_the_manual_shows() {
    let manual = include_str!("../../../../docs/scheduler.md");
    let (_, rest) = manual.split_once("```console\n").unwrap();
    let (transcript, _) = rest.split_once("```").unwrap();
    assert_eq!(run(Path::new("."), "demo").unwrap(), transcript);
}

#[test]
fn a_killed_server_recovers_from_the_saved_list_unless_that_is_damaged() {
    let directory = tempfile::tempdir().unwrap();
    let run = |line| run(directory.path(), line);
    let daemon = Daemon::start(directory.path());
    for line in [
        "heartbeat --memory-gb 8 n1",
        "start",
        "submit 1",
        "submit 2 --kind program",
        "epoch --save jobs",
    ] {
        run(line).unwrap();
    }
    let before = run("occupancy").unwrap();
    assert!(before.starts_with("n1: 8 of 8 quanta\n"), "{before}");
    drop(daemon);

    let mut daemon = Daemon::start(directory.path());
    let saved = fs::read(directory.path().join("jobs")).unwrap();
    let mut altered = saved.clone();
    altered[saved.len() / 2] ^= 1;
    fs::write(directory.path().join("altered"), altered).unwrap();
    assert!(run("recover altered").unwrap_err().contains("checksum"));

    run("recover jobs").unwrap();
    assert_eq!(run("epoch").unwrap(), "");
    assert_eq!(run("occupancy").unwrap(), before);
    assert_eq!(
        run("exited 1 99").unwrap_err(),
        "error: job 1 holds no share 99\n"
    );
    for line in ["vary-off n1", "vary-on n1", "end 1", "end 2", "epoch"] {
        assert_eq!(run(line).unwrap(), "");
    }
    assert_eq!(run("occupancy").unwrap(), "n1: 0 of 8 quanta\n");
    run("stop").unwrap();
    assert_eq!(
        run("load").unwrap_err(),
        "error: the scheduler is not ready\n"
    );
    run("shutdown").unwrap();
    assert!(daemon.0.wait().unwrap().success());
}
