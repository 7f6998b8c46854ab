//! What a restarted server knows of the run before it.

use std::fs;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use opal_dss::{Buffer, Bytes, seal};
use scheduler::{Admin, Client, Reply, Request};
use tempfile::TempDir;

use crate::daemon::{Daemon, command, run};

const STATE: &str = "scheduler.sock.state";
const HEARTBEAT: &str = "heartbeat --memory-gb 64 n1";

/// A server that can be killed and started again in one directory.
struct Site {
    daemon: Option<Daemon>,
    directory: TempDir,
}

impl Site {
    /// A started server with one machine.
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let site = Self {
            daemon: Some(Daemon::start(directory.path())),
            directory,
        };
        site.run_all(&[HEARTBEAT, "start"]);
        site
    }

    fn restart(&mut self, line: &str) {
        self.daemon = None;
        let mut server = command(self.directory.path(), line);
        self.daemon = Some(Daemon::spawn(server.stderr(Stdio::null())));
    }

    /// Restarts with a short heartbeat period, and waits until the server would begin by itself.
    fn restart_and_wait(&mut self) {
        let config = "heartbeat_ms = 10\ndead_after = 4_000_000_000\ndefaults.fixed_share_class = 'fixed'\nclasses.fixed.policy = 'fixed-share'";
        fs::write(self.directory.path().join("config"), config).unwrap();
        self.restart("serve config");
        self.run_all(&[HEARTBEAT]);
        while !matches!(self.call(Request::Machine("n1".into())), Reply::Machine(Some(machine)) if machine.missed_heartbeats >= 2)
        {
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn call(&self, request: Request) -> Reply {
        let socket = self.directory.path().join("scheduler.sock");
        Client::connect(&socket, "u")
            .unwrap()
            .call(request)
            .unwrap()
    }

    fn run(&self, line: &str) -> Result<String, String> {
        run(self.directory.path(), line)
    }

    /// Returns what the last line printed.
    fn run_all(&self, lines: &[&str]) -> String {
        lines
            .iter()
            .fold(String::new(), |_, line| self.run(line).unwrap())
    }
}

#[test]
fn memory_that_is_in_use_is_not_handed_out_again() {
    for (consent, started) in [
        ("recover jobs", ""),
        ("start", "start job 2 share 1 on n1\n"),
    ] {
        let mut site = Site::new();
        site.run_all(&[
            "submit 1 --kind service --memory-gb 60",
            "epoch --save jobs",
        ]);
        for _ in 0..2 {
            site.restart_and_wait();
            site.run_all(&["submit 2 --kind service --memory-gb 60", "reconfigure"]);
            for line in ["epoch", "epoch --save another", "load"] {
                let refused = site.run(line).unwrap_err();
                assert!(
                    refused.contains("an earlier run of the server had jobs"),
                    "{refused}"
                );
            }
        }
        assert_eq!(site.run_all(&[consent, "epoch"]), started);
    }
}

#[test]
fn a_server_whose_jobs_had_all_ended_begins_by_itself() {
    let mut site = Site::new();
    site.run_all(&["submit 1", "epoch", "end 1", "epoch"]);
    site.restart_and_wait();
    assert_eq!(
        site.run_all(&["submit 2 --kind service", "epoch"]),
        "start job 2 share 1 on n1\n"
    );
}

#[test]
fn a_start_does_not_lift_an_administrators_hold() {
    let mut site = Site::new();
    site.run_all(&["submit 1", "epoch"]);
    site.restart("serve");
    site.call(Request::Admin(Admin::SetRecovery(true)));
    site.run_all(&["start"]);
    assert_eq!(
        site.call(Request::Status),
        Reply::Status {
            ready: false,
            must_recover: true
        }
    );
}

#[test]
fn a_machine_stays_varied_off_until_it_is_varied_on() {
    let mut site = Site::new();
    site.run_all(&[
        "submit 1 --kind service",
        "epoch --save jobs",
        "vary-off n1",
    ]);
    // The new server hears of the machine from the list, and then from a heartbeat.
    for lines in [&["recover jobs"][..], &[HEARTBEAT, "start"]] {
        site.restart("serve");
        site.run_all(lines);
        assert!(!site.run_all(&["submit 2", "epoch"]).contains("start"));
        assert!(site.run_all(&["occupancy"]).contains("offline"));
    }

    site.restart("serve");
    assert_eq!(
        site.run("vary-on n1 n9").unwrap_err(),
        "error: unknown machines: n9\n"
    );
    site.restart("serve");
    let update = site.run_all(&[HEARTBEAT, "start", "submit 2", "epoch"]);
    assert_eq!(update, "start job 2 share 1 on n1\n");
}

#[test]
fn a_request_that_cannot_be_recorded_changes_nothing() {
    let site = Site::new();
    fs::create_dir(site.directory.path().join(STATE)).unwrap();
    for line in ["submit 1", "vary-off n1"] {
        let refused = site.run(line).unwrap_err();
        assert!(
            refused.contains("cannot save") && refused.contains(STATE),
            "{refused}"
        );
    }
    assert_eq!(
        site.run_all(&["epoch", "occupancy"]),
        "n1: 0 of 64 quanta\n"
    );
}

#[test]
fn a_damaged_state_file_is_named_and_no_server_starts() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(STATE), "cut").unwrap();
    let refused = run(directory.path(), "serve").unwrap_err();
    assert!(
        refused.contains("cannot read") && refused.contains(STATE),
        "{refused}"
    );
}

/// This layout is never to change.
#[test]
fn the_state_file_is_a_flag_and_a_list_and_keeps_the_fields_of_a_later_release() {
    let state = |has_jobs: bool, offline: Vec<&str>| {
        let fields = opal_dss::to_vec(&(has_jobs, offline, "later")).unwrap();
        let mut buffer = Buffer::plain();
        buffer.pack(&Bytes::from(fields)).unwrap();
        seal::to_bytes(&buffer)
    };
    let mut site = Site::new();
    let file = site.directory.path().join(STATE);
    fs::write(&file, state(false, vec!["n2"])).unwrap();
    site.restart("serve");
    site.run_all(&[HEARTBEAT, "vary-off n1", "submit 1"]);
    assert_eq!(fs::read(file).unwrap(), state(true, vec!["n1", "n2"]));
}
