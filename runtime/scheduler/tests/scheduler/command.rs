//! The `scheduler` command.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::daemon::{Daemon, run};

#[test]
fn the_demo_prints_what_the_manual_shows() {
    let manual = include_str!("../../README.md");
    let (_, rest) = manual.split_once("```console\n").unwrap();
    let (transcript, _) = rest.split_once("```").unwrap();
    assert_eq!(run(Path::new("."), "demo").unwrap(), transcript);
}

#[test]
fn the_socket_is_private_whatever_the_umask() {
    let directory = tempfile::tempdir().unwrap();
    let _daemon = Daemon::after(directory.path(), "umask 0");
    let socket = directory.path().join("scheduler.sock").metadata().unwrap();
    assert_eq!(socket.permissions().mode() & 0o777, 0o600);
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
