//! The example daemon under a real mpirun, beside real daemons.

use std::fs;

use opal_rml::opal_dss::Mode;
use opal_rml::opal_dss::opal::{JobId, ProcessName, Signature, Vpid};
use opal_rml::orte::message::{Command, Message, Xcast};
use opal_rml::orte::{self, Client, Uri};
use opal_rml::{Error, Options, Version};
use opal_rml_interop::{Cluster, Running, eventually};
use rustix::process::Signal;

const DAEMON: &str = env!("CARGO_BIN_EXE_daemon");

/// Prints the rank, the host, and which program is the daemon there.
const WHO: &[&str] = &[
    "sh",
    "-c",
    "echo $OMPI_COMM_WORLD_RANK $(hostname) $(cat /proc/$PPID/comm)",
];

/// In this tree 0 has 1 and 2; 1 has 3 and 5; 2 has 4 and 6; 3 has 7.
const TREE: &str =
    "--mca routed_radix 2 -H node001,node002,node003,node004,node005,node006,node007";
const FLAT_START: &str = "--mca plm_rsh_no_tree_spawn 1";

fn run(stand_ins: &str, options: &str, program: &[&str]) -> (Option<i32>, Running) {
    let cluster = Cluster::with_stand_ins(DAEMON, stand_ins);
    let mut mpirun = cluster.mpirun(options, program);
    (mpirun.wait().code(), mpirun)
}

/// Runs a rank on each host of the tree, and checks that the right daemon started each.
fn check_tree(stand_ins: &str, options: &str) {
    let (code, mpirun) = run(stand_ins, options, WHO);
    let expected = (0..7).map(|rank| {
        let host = format!("node00{}", rank + 1);
        format!(
            "{rank} {host} {}",
            if stand_ins.contains(&host) {
                "daemon"
            } else {
                "orted"
            }
        )
    });
    assert_eq!(mpirun.lines(), expected.collect::<Vec<_>>());
    assert_eq!((code, &*mpirun.stderr()), (Some(0), ""));
}

#[test]
fn it_is_a_leaf_alone_or_beside_a_real_daemon() {
    for mode in ["non-described", "described"] {
        let options = format!("--mca dss_buffer_type {mode} -H node001:2");
        let (code, mpirun) = run("node001", &options, WHO);
        assert_eq!(mpirun.lines(), ["0 node001 daemon", "1 node001 daemon"]);
        assert_eq!(code, Some(0));

        let (code, mpirun) = run("node002", &format!("{options},node002"), WHO);
        assert_eq!(
            mpirun.lines(),
            ["0 node001 orted", "1 node001 orted", "2 node002 daemon"]
        );
        assert_eq!(code, Some(0));
    }
}

#[test]
fn it_is_an_inner_node_when_mpirun_starts_every_daemon() {
    for stand_ins in ["node001", "node002,node003"] {
        check_tree(stand_ins, &format!("{FLAT_START} {TREE}"));
    }
}

#[test]
fn it_is_an_inner_node_that_starts_its_children() {
    for stand_ins in ["node001", "node002,node003", "node001,node003,node007"] {
        check_tree(stand_ins, TREE);
    }
    check_tree("node001", &format!("--mca routed binomial {TREE}"));
}

#[test]
fn it_reads_every_spelling_of_the_regex_from_a_compressed_launch() {
    let padding = format!("-x PADDING={}", "x".repeat(5000));
    for spelling in ["fwd", "reverse", "naive"] {
        let in_launch = format!("--mca regx {spelling} --mca plm_base_node_regex_threshold 0");
        let options = format!("{FLAT_START} {in_launch} {padding} -H r1n08,r1n09,r1n10,spare");
        let (code, mpirun) = run("r1n09,spare", &options, WHO);
        let expected = [
            "0 r1n08 orted",
            "1 r1n09 daemon",
            "2 r1n10 orted",
            "3 spare daemon",
        ];
        assert_eq!(
            (code, mpirun.lines()),
            (Some(0), expected.map(String::from).into())
        );
    }
}

#[test]
fn it_is_the_launch_agent_of_every_host() {
    let options = format!("--mca orte_launch_agent {DAEMON} --mca routed_radix 2 -H a,b,c");
    let (code, mpirun) = run("", &options, WHO);
    assert_eq!(mpirun.lines(), ["0 a daemon", "1 b daemon", "2 c daemon"]);
    assert_eq!(code, Some(0));
}

#[test]
fn it_ranks_as_a_real_daemon_does() {
    let rank = [
        "sh",
        "-c",
        "echo $OMPI_COMM_WORLD_RANK/$OMPI_COMM_WORLD_SIZE $(hostname) $0",
    ];
    let second_app = [":", "-H", "node001:2,node002:3", "-n", "3"];
    let two_apps = [&rank[..], &["a"], &second_app, &rank, &["b"]].concat();
    for (options, program) in [
        ("-H node001:3,node002:2 --map-by node -n 5", &rank[..]),
        ("-H node002:3 -n 1", &two_apps),
        ("--map-by node -H node001:2,node002:3 -n 2", &two_apps),
        (
            "--mca rmaps seq --mca orte_retain_aliases 1 -H node002,node001,node002",
            &rank,
        ),
    ] {
        let (real, ours) = (
            run("", options, program),
            run("node001,node002", options, program),
        );
        assert_eq!((real.0, ours.0), (Some(0), Some(0)), "{options}");
        assert_eq!(ours.1.lines(), real.1.lines(), "{options}");
    }
}

#[test]
fn it_forwards_all_three_streams() {
    let input: String = (0..20_000).map(|number| format!("{number}\n")).collect();
    // Rank 2 is on node003, below node001.
    for stand_ins in ["node001", "node003"] {
        let cluster = Cluster::with_stand_ins(DAEMON, stand_ins);
        let options = "--mca routed_radix 2 -H node001,node002,node003 --stdin 2";
        let program = [
            "sh",
            "-c",
            "cat; [ $OMPI_COMM_WORLD_RANK != 2 ] || echo done >&2",
        ];
        let mut mpirun = cluster.mpirun(options, &program);
        mpirun.feed(&input);
        assert_eq!(mpirun.wait().code(), Some(0));
        assert!(mpirun.stdout() == input);
        assert_eq!(mpirun.stderr(), "done\n");
    }
}

#[test]
fn it_reports_failures() {
    let one_fails = [
        "sh",
        "-c",
        "[ $OMPI_COMM_WORLD_RANK = 1 ] && exit 3; sleep 600",
    ];
    assert_eq!(run("node001", "-H node001:2", &one_fails).0, Some(3));
    assert_eq!(
        run("node001", "-H node001", &["sh", "-c", "kill -9 $$"]).0,
        Some(128 + 9)
    );

    let (code, mpirun) = run("node001", "-H node001", &["/missing"]);
    assert_eq!(code, Some(127));
    assert!(mpirun.stderr().contains("cannot start \"/missing\""));
}

#[test]
fn it_passes_on_signals_and_runs_a_second_job() {
    let cluster = Cluster::with_stand_ins(DAEMON, "node001");
    let program = [
        "sh",
        "-c",
        "trap 'echo caught' USR1; echo ready; while :; do sleep 1; done 2>&-",
    ];
    let mut mpirun = cluster.mpirun("-H node001:2 -n 1", &program);
    mpirun.wait_for_lines(1);
    mpirun.signal(Signal::USR1);
    mpirun.wait_for_lines(2);

    let mut client = Client::connect(&mpirun.uri(), Options::default()).unwrap();
    let first = client.jobs().unwrap()[1].jobid;
    mpirun
        .start_second_job(Version::OPEN_MPI_4, &["echo", "second"])
        .unwrap();
    mpirun.wait_for_lines(3);
    client.end_job(first).unwrap();
    assert_eq!(mpirun.wait().code(), Some(0));
    assert_eq!(mpirun.stdout(), "ready\ncaught\nsecond\n");
}

#[test]
fn its_processes_end_with_its_lifeline() {
    let cluster = Cluster::with_stand_ins(DAEMON, "node001");
    let mpirun = cluster.mpirun("-H node001", &["sh", "-c", "echo $$; exec sleep 600"]);
    mpirun.wait_for_lines(1);
    let status = format!("/proc/{}/status", mpirun.lines()[0]);
    let is_alive = || fs::read_to_string(&status).is_ok_and(|status| !status.contains("zombie"));
    assert!(is_alive());
    mpirun.signal(Signal::KILL);
    eventually(|| (!is_alive()).then_some(()));
}

#[test]
fn it_takes_no_orders_from_outside_its_launch() {
    // Rank 2 prints where its daemon listens. That is daemon 3, between 1 and 7.
    let script = r#"
        [ $OMPI_COMM_WORLD_RANK = 2 ] || exit 0
        ss -Hltnp | awk -v pid="pid=$PPID," 'index($0, pid) { print $4 }'
        until [ -e stop ]; do sleep 0.1; done
        echo survived"#;
    for options in [TREE, &format!("{FLAT_START} {TREE}")] {
        let cluster = Cluster::with_stand_ins(DAEMON, "node003");
        let mut mpirun = cluster.mpirun(options, &["sh", "-c", script]);
        mpirun.wait_for_lines(1);
        let daemon = |vpid| ProcessName::new(mpirun.uri().name().jobid, Vpid(vpid));
        let uri = Uri::new(daemon(3), mpirun.lines()[0].parse().unwrap());
        let outsider = ProcessName::new(JobId::new(!uri.name().jobid.family(), 0), Vpid(0));
        let message = Message::Command(Command::Kill(Vec::new()));
        let kill = Xcast {
            compressed: false,
            signature: Signature::default(),
            message,
        };
        let kill = Message::Xcast(kill.into());

        for name in [outsider, daemon(0), daemon(1), daemon(7)] {
            let mut connection = orte::connect(name, &uri, Options::default()).unwrap();
            let sent = connection.send(
                &kill
                    .to_frame(name, uri.name(), Version::OPEN_MPI_4, Mode::Plain)
                    .unwrap(),
            );
            assert!(matches!(
                sent.and_then(|()| connection.receive()),
                Err(Error::Closed)
            ));
        }
        fs::write(cluster.home().join("stop"), "").unwrap();
        assert_eq!(mpirun.wait().code(), Some(0));
        assert_eq!(mpirun.lines()[1], "survived");
    }
}
