//! The example launcher, and what the server does with other users.

use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::time::Duration;

use opal_pmix::{Event, Job, Node, NodeId, Options, Program, Rank, Server};
use opal_rml_interop::{Cluster, Running, eventually};
use rustix::process::Signal;

use crate::{MANUAL, RANK, RUN, finish};

const NOBODY: u32 = 65534;

#[test]
fn passes_on_input_and_output_and_notices_that_no_rank_connected() {
    let cluster = Cluster::real();
    let mut job = cluster.run(
        RUN,
        &["-n", "2", "sh", "-c", "echo $PMIX_RANK $(cat); echo oh >&2"],
    );
    job.feed("input");
    assert_eq!(finish(&cluster, &mut job), 1);
    assert_eq!(job.lines(), ["0 input", "1"]);
    assert_eq!(job.stderr().matches("oh\n").count(), 2);
    assert_eq!(job.stderr().matches("and never connected").count(), 2);
}

#[test]
fn a_rank_that_exits_without_connecting_ends_those_that_wait_for_it() {
    let cluster = Cluster::real();
    let script = r#"[ $PMIX_RANK = 2 ] || exec "$0""#;
    let mut job = cluster.run(
        RUN,
        &["-n", "4", "sh", "-c", script, &cluster.compile("hello")],
    );
    assert_ne!(finish(&cluster, &mut job), 0);
    assert!(
        job.stderr()
            .contains("a fence cannot complete, because rank 2 has ended")
    );
}

#[test]
fn a_signal_ends_the_job_and_leaves_nothing() {
    let cluster = Cluster::real();
    // The others wait for rank 0 in MPI_Init, when they have made their shared memory.
    let script = r#"[ $PMIX_RANK = 0 ] && exec sleep 600; exec "$0""#;
    let mut job = cluster.run(
        RUN,
        &["-n", "3", "sh", "-c", script, &cluster.compile("hello")],
    );
    eventually(|| {
        cluster
            .litter()
            .iter()
            .any(|name| name.starts_with("vader_segment"))
            .then_some(())
    });
    job.signal(Signal::INT);
    assert_eq!(finish(&cluster, &mut job), 130);
}

/// Starts two shells that say when they are ready, each with a child whose pid it prints.
fn start_with_children(cluster: &Cluster, traps: &str) -> (Running, Vec<String>) {
    let script = format!("{traps}; sleep 600 & echo $!; while :; do wait; sleep 0.1; done");
    let job = cluster.run(RUN, &["-n", "2", "sh", "-c", &script]);
    job.wait_for_lines(2);
    let children = job.lines();
    (job, children)
}

fn are_gone(pids: &[String]) -> bool {
    pids.iter()
        .all(|pid| !fs::exists(format!("/proc/{pid}")).unwrap())
}

#[test]
fn ranks_have_time_to_save_and_leave_no_children() {
    let cluster = Cluster::real();
    let (mut job, children) =
        start_with_children(&cluster, "trap 'sleep 0.3; echo saved; exit' TERM");
    job.signal(Signal::TERM);
    assert_eq!(finish(&cluster, &mut job), 143);
    assert_eq!(job.lines()[2..], ["saved", "saved"]);
    assert!(are_gone(&children));
}

#[test]
fn ranks_that_ignore_term_are_killed() {
    let cluster = Cluster::real();
    let (mut job, children) = start_with_children(&cluster, "trap '' TERM");
    job.signal(Signal::HUP);
    assert_eq!(finish(&cluster, &mut job), 129);
    assert!(are_gone(&children));
}

#[test]
fn a_user_s_signal_reaches_the_ranks_and_their_children() {
    let cluster = Cluster::real();
    let (mut job, children) = start_with_children(&cluster, "trap 'echo caught' USR1");
    // A shell's child that has not yet become `sleep` would put the signal off.
    let is_asleep = |pid| fs::read_to_string(format!("/proc/{pid}/comm")).unwrap() == "sleep\n";
    eventually(|| children.iter().all(is_asleep).then_some(()));
    job.signal(Signal::USR1);
    job.wait_for_lines(4);
    eventually(|| are_gone(&children).then_some(()));
    job.signal(Signal::INT);
    assert_eq!(finish(&cluster, &mut job), 130);
}

#[test]
fn a_job_stops_and_goes_on_as_a_whole() {
    let cluster = Cluster::real();
    let (mut job, children) = start_with_children(&cluster, "true");
    let is_stopped = |pid: &String| {
        fs::read_to_string(format!("/proc/{pid}/status"))
            .unwrap()
            .contains("T (stopped)")
    };
    job.signal(Signal::TSTP);
    eventually(|| children.iter().all(is_stopped).then_some(()));
    // The launcher stops itself last, so one signal could come too early.
    eventually(|| {
        job.signal(Signal::CONT);
        (!children.iter().any(is_stopped)).then_some(())
    });
    job.signal(Signal::TERM);
    assert_eq!(finish(&cluster, &mut job), 143);
}

#[test]
fn the_children_of_a_rank_that_has_ended_go_with_the_job() {
    let cluster = Cluster::real();
    let mut job = cluster.run(
        RUN,
        &[
            "-n",
            "1",
            "sh",
            "-c",
            r#"sleep 600 & echo $! >&2; exec "$0""#,
            RANK,
        ],
    );
    assert_eq!(finish(&cluster, &mut job), 0);
    assert!(are_gone(&[job
        .stderr()
        .trim()
        .parse::<u32>()
        .unwrap()
        .to_string()]));
}

#[test]
fn a_job_with_a_known_name_lets_in_only_its_own_processes() {
    let cluster = Cluster::real();
    let hello = cluster.compile("hello");
    let mut job = Job::new(
        [Program::new([&hello, "1"], 1)],
        [Node::new("node000", [0])],
    )
    .unwrap();
    job.set_name("batch.7@1").unwrap();
    let mut server = Server::start(job, NodeId(0), Options::default()).unwrap();
    let mut events_of = |script: &str| {
        let mut command = cluster.command("sh");
        command
            .args(["-c", script, &hello])
            .envs(server.environment(Rank(0)).unwrap());
        let (mut rank, mut events) = (command.spawn().unwrap(), Vec::new());
        server.started(Rank(0), rank.id());
        while rank.try_wait().unwrap().is_none() {
            events.extend(server.wait(Some(Duration::from_millis(20))).unwrap());
        }
        events
    };
    let reason = "it claims to be rank 0, but its process does not have the job's key".into();
    assert_eq!(
        events_of(r#"OPAL_PMIX_JOB_KEY=0123456789abcdef exec "$0" 1"#)[0],
        Event::Refused { reason }
    );
    for script in [r#"exec "$0" 1"#, r#""$0" 1; true"#] {
        let rank = Rank(0);
        assert_eq!(
            events_of(script),
            [Event::Connected { rank }, Event::Finalized { rank }]
        );
    }
}

#[test]
fn a_killed_rank_gives_128_and_its_signal() {
    let cluster = Cluster::real();
    let mut job = cluster.run(
        RUN,
        &[
            "-n",
            "2",
            "sh",
            "-c",
            "[ $PMIX_RANK = 0 ] && exec sleep 600; kill -9 $$",
        ],
    );
    assert_eq!(finish(&cluster, &mut job), 137);
}

#[test]
fn bad_command_lines_are_explained() {
    let cluster = Cluster::real();
    for (arguments, message) in [
        (&["-n", "two", "true"][..], "usage: run -n RANKS"),
        (&["-n", "0", "true"], "at least one rank"),
        (&["-n", "1"], "needs a command"),
        (&["-n", "1", "./nothing"], "cannot start ./nothing"),
    ] {
        let mut job = cluster.run(RUN, arguments);
        assert_eq!(finish(&cluster, &mut job), 2);
        assert!(job.stderr().contains(message));
    }
}

#[test]
fn a_launcher_s_own_pmix_variables_do_not_reach_its_ranks() {
    let cluster = Cluster::real();
    let mut job = cluster.run(
        "env",
        &[
            "PMIX_SERVER_URI61=stale",
            "PMIX_PREFIX=/kept",
            RUN,
            "-n",
            "1",
            "env",
        ],
    );
    job.wait();
    assert!(job.stdout().contains("PMIX_PREFIX=/kept") && !job.stdout().contains("stale"));
}

#[test]
fn a_rank_s_text_cannot_steer_the_terminal_or_forge_a_line() {
    let cluster = Cluster::real();
    let text = "oh\x1b[2J\nrun: forged";
    let mut job = cluster.run(
        RUN,
        &[
            "-n",
            "1",
            &cluster.compile_for_pmix("requests"),
            "shout",
            text,
        ],
    );
    assert_eq!(finish(&cluster, &mut job), 7);
    let expected = [
        r"rank 0 says: oh\u{1b}[2J",
        "rank 0 says: run: forged",
        r"run: rank 0 aborted the job with code 7: oh\u{1b}[2J\nrun: forged",
    ];
    assert_eq!(Vec::from_iter(job.stderr().lines()), expected);
}

#[test]
fn the_launcher_of_the_manual_fails_when_a_rank_does() {
    let manual = include_str!("../../../../../docs/pmix-server.md");
    assert!(manual.contains(include_str!("../../src/bin/manual.rs")));
    let cluster = Cluster::real();
    let hello = cluster.compile("hello");
    assert_eq!(finish(&cluster, &mut cluster.run(MANUAL, &[])), 0);
    fs::rename(&hello, cluster.home().join("real")).unwrap();
    for script in [
        "exit 1",
        "[ $PMIX_RANK = 2 ] || exec ./real",
        "exec ./real 4 abort",
    ] {
        // A shell writes it, since a child of another test could inherit a file that is open here.
        let write = r#"printf '#!/bin/sh\n%s\n' "$0" > hello; chmod +x hello; exec "$1""#;
        assert_eq!(
            finish(
                &cluster,
                &mut cluster.run("sh", &["-c", write, script, MANUAL])
            ),
            1
        );
    }
}

/// libpmix 3.2 takes 16 MiB unless it is told otherwise, and libpmix 6.1 takes 32.
#[cfg(feature = "releases")]
#[test]
fn the_data_of_a_very_large_job_arrives() {
    for (release, variable) in [
        ("4.1.6", crate::AS_IT_IS.into()),
        ("5.0.11", crate::preload("libpmix-6.1.0")),
    ] {
        let cluster = Cluster::real().of_release(release);
        let mut job = Job::new([Program::new(["hello"], 1)], [Node::new("node000", [0])]).unwrap();
        job.set(
            Rank::WILDCARD,
            "ballast",
            opal_pmix::opal_dss::Bytes::from(vec![0; 40 << 20]),
        )
        .unwrap();
        let mut server = Server::start(job, NodeId(0), Options::default()).unwrap();
        let mut command = cluster.command("env");
        command.args([&*variable, &cluster.compile("hello"), "1"]);
        let mut rank = command
            .envs(server.environment(Rank(0)).unwrap())
            .spawn()
            .unwrap();
        let status = eventually(|| {
            server.wait(Some(Duration::from_millis(100))).unwrap();
            rank.try_wait().unwrap()
        });
        assert!(status.success());
        assert_eq!(server.exited(Rank(0)), Some(opal_pmix::Ending::Finalized));
    }
}

/// Starts a server for `owner`'s job, and its one rank as `user`, with the right environment.
fn serve(owner: u32, user: u32) -> (Server, Running, Cluster) {
    // The build folder may be closed to other users, but a file that is open already is not.
    let (cluster, program) = (Cluster::real(), fs::File::open(RANK).unwrap());
    let job = Job::new([Program::new(["rank"], 1)], [Node::new("node000", [0])]).unwrap();
    let mut options = Options::default();
    options.user = owner;
    let server = Server::start(job, NodeId(0), options).unwrap();
    let mut command = cluster.command(&format!("/proc/self/fd/{}", program.as_raw_fd()));
    command
        .current_dir("/")
        .envs(server.environment(Rank(0)).unwrap())
        .uid(user);
    (server, Running::spawn(command), cluster)
}

#[test]
fn another_user_is_turned_away_though_it_knows_the_job_s_name() {
    for (owner, user) in [(0, NOBODY), (NOBODY, 0)] {
        let (mut server, mut rank, _cluster) = serve(owner, user);
        let reason = format!("it belongs to user {user}, and the job to user {owner}");
        assert_eq!(server.wait(None).unwrap(), [Event::Refused { reason }]);
        assert!(!rank.wait().success());
    }
}

#[test]
fn root_serves_a_job_of_another_user() {
    let (mut server, mut rank, _cluster) = serve(NOBODY, NOBODY);
    let finalized = Event::Finalized { rank: Rank(0) };
    while !server.wait(None).unwrap().contains(&finalized) {}
    assert!(rank.wait().success());
}
