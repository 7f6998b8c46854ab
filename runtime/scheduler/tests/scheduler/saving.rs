//! The job list that `epoch --save` keeps and `recover` reads.

use std::fs::{self, File};
use std::io;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use opal_dss::{Buffer, Bytes, Opal, Pack, seal};
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use scheduler::{JobSpec, load_jobs, save_jobs};

use crate::daemon::{Daemon, command, run};
use crate::support::{Rig, service};

/// A started server with one machine, and job 1 waiting for its first epoch.
fn with_a_job(directory: &Path) -> Daemon {
    let daemon = Daemon::start(directory);
    for line in ["heartbeat --memory-gb 8 n1", "start", "submit 1"] {
        run(directory, line).unwrap();
    }
    daemon
}

/// A server that has begun to schedule because two heartbeat periods have passed.
fn self_started(directory: &Path) -> Daemon {
    let config = "heartbeat_ms = 10\ndead_after = 4_000_000_000\nclasses.normal = {}";
    fs::write(directory.join("config"), config).unwrap();
    let daemon = Daemon::spawn(command(directory, "serve config").stderr(Stdio::null()));
    while run(directory, "load").is_err_and(|error| error.contains("not ready")) {
        thread::sleep(Duration::from_millis(10));
    }
    daemon
}

fn saved_count(directory: &Path) -> usize {
    load_jobs(&directory.join("jobs")).unwrap().len()
}

#[test]
fn the_list_is_saved_even_if_nobody_reads_the_output() {
    let directory = tempfile::tempdir().unwrap();
    let _daemon = with_a_job(directory.path());
    let (_, closed_pipe) = io::pipe().unwrap();
    let mut epoch = command(directory.path(), "epoch --save jobs");
    epoch.stdout(closed_pipe).output().unwrap();
    assert_eq!(saved_count(directory.path()), 1);
}

#[test]
fn a_failure_to_save_does_not_hide_what_the_epoch_decided() {
    let directory = tempfile::tempdir().unwrap();
    let _daemon = with_a_job(directory.path());
    let refused = run(directory.path(), "epoch --save absent/jobs").unwrap_err();
    assert!(refused.contains("cannot save absent/jobs"), "{refused}");

    fs::create_dir(directory.path().join("jobs")).unwrap();
    let failed = command(directory.path(), "epoch --save jobs").output();
    let failed = failed.unwrap();
    assert!(!failed.status.success());
    assert_eq!(failed.stdout, b"start job 1 share 1 on n1\n");
}

#[test]
fn no_other_save_can_come_between_an_epoch_and_its_own() {
    let directory = tempfile::tempdir().unwrap();
    let mock = UnixListener::bind(directory.path().join("scheduler.sock")).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| run(directory.path(), "epoch --save jobs"));
        let (stream, _) = mock.accept().unwrap();
        let mut request = opal_dss::Buffer::plain();
        assert!(request.read_from(&stream, 1 << 20).unwrap());
        let rival = File::open(directory.path()).unwrap();
        let locked = flock(rival, FlockOperation::NonBlockingLockExclusive);
        assert_eq!(locked, Err(Errno::WOULDBLOCK));
    });
}

#[test]
fn a_restarted_server_replaces_the_list_only_once_it_has_recovered_or_is_started() {
    for (consent, jobs_after) in [("recover jobs", 1), ("start", 0)] {
        let directory = tempfile::tempdir().unwrap();
        let run = |line| run(directory.path(), line);
        let first = self_started(directory.path());
        for line in [
            "epoch --save jobs",
            "submit 1 --class normal",
            "epoch --save jobs",
        ] {
            run(line).unwrap();
        }
        drop(first);
        // As if an older release had run, or the socket had moved.
        fs::remove_file(directory.path().join("scheduler.sock.state")).unwrap();

        let _second = self_started(directory.path());
        run("reconfigure").unwrap();
        run("epoch --save another").unwrap();
        let refused = run("epoch --save jobs").unwrap_err();
        assert!(refused.contains("jobs was saved by another run"));
        assert_eq!(saved_count(directory.path()), 1);

        run(consent).unwrap();
        run("epoch --save jobs").unwrap();
        assert_eq!(saved_count(directory.path()), jobs_after);
    }
}

#[test]
fn a_list_of_over_64_mib_is_recovered() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("jobs");
    // Long names make a large list at the least cost. A wide character is checked once.
    let padding = "\u{1f5a5}".repeat(62);
    let machines = (0..262_144).map(|number| format!("{number:06}{padding}"));
    let update = Rig::new(&[]).run([JobSpec {
        machines: Some(machines.collect()),
        ..service(1, 1)
    }]);
    save_jobs(&file, update.jobs.into_values()).unwrap();
    assert!(file.metadata().unwrap().len() > 64 << 20);

    let _daemon = Daemon::start(directory.path());
    run(directory.path(), "recover jobs").unwrap();
    let again = run(directory.path(), "submit 1").unwrap_err();
    assert_eq!(again, "error: job 1 exists already\n");
}

/// The first release wrote `golden/jobs.dss`. It is never to be rewritten.
#[test]
fn the_golden_list_is_recovered_and_saved_again_byte_for_byte() {
    let directory = tempfile::tempdir().unwrap();
    let (file, golden) = (
        directory.path().join("jobs"),
        include_bytes!("golden/jobs.dss"),
    );
    fs::write(&file, golden).unwrap();
    let _daemon = Daemon::start(directory.path());
    run(directory.path(), "recover jobs").unwrap();
    let update = run(directory.path(), "epoch --save jobs").unwrap();
    assert_eq!(update, "job 3 is refused: its class does not exist\n");
    assert_eq!(fs::read(file).unwrap(), golden);
    let occupancy = run(directory.path(), "occupancy").unwrap();
    assert!(occupancy.starts_with("n1: 8 of 8 quanta\n"), "{occupancy}");
}

#[test]
fn the_fields_of_a_later_release_go_through_the_server_and_back_into_the_list() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("jobs");
    let job = Rig::new(&[8])
        .run([service(1, 4)])
        .jobs
        .into_values()
        .next()
        .unwrap();
    let (id, share) = job.shares.first_key_value().unwrap();
    let node = with_later_field(&*share.node);
    let flags = (share.evicted, share.purged, share.blacklisted);
    let times = (share.initialization, share.investment);
    let share = packed(&(
        share.job,
        node,
        share.order,
        share.policy,
        times,
        flags,
        "later",
    ));
    let progress = (job.initialized, job.items_remaining, job.time_per_item);
    let head = (
        with_later_field(&job.spec),
        job.order,
        job.status,
        &job.state,
        progress,
    );
    let mut list = Buffer::plain();
    list.pack(&vec![packed(&(head, vec![(id, share)], "later"))])
        .unwrap();
    let later = seal::to_bytes(&list);
    fs::write(&file, &later).unwrap();

    let _daemon = Daemon::start(directory.path());
    for line in ["recover jobs", "reconfigure", "epoch --save jobs"] {
        run(directory.path(), line).unwrap();
    }
    assert_eq!(fs::read(file).unwrap(), later);
}

fn packed(value: &impl Pack<Opal>) -> Bytes {
    opal_dss::to_vec(value).unwrap().into()
}

/// The fields of an extensible struct, and one more.
fn with_later_field(value: &impl Pack<Opal>) -> Bytes {
    let fields: Bytes = opal_dss::from_slice(&packed(value)).unwrap();
    [fields, packed(&"later")].concat().into()
}
