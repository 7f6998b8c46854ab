//! The example daemon under Open MPI 5, and the client against Open MPI 3.1.

use opal_rml::opal_dss::opal::{JobState, ValueData};
use opal_rml::orte::Client;
use opal_rml::{Error, Options};
use opal_rml_interop::{Cluster, Running, eventually};
use rustix::process::Signal;

const DAEMON: &str = env!("CARGO_BIN_EXE_daemon");

/// A release of Open MPI, and the version of its PRRTE.
type Release = (&'static str, &'static str);
const FIRST: Release = ("5.0.0", "3.0.2a1");
const LATEST: Release = ("5.0.11", "3.0.14");

/// Prints the rank, the host, and which program is the daemon there.
const WHO: &[&str] = &[
    "sh",
    "-c",
    "echo $OMPI_COMM_WORLD_RANK $(hostname) $(cat /proc/$PPID/comm)",
];

fn start(
    (release, version): Release,
    stand_ins: &str,
    options: &str,
    program: &[&str],
) -> (Running, Cluster) {
    let cluster = Cluster::with_stand_ins(DAEMON, stand_ins).of_release(release);
    (cluster.prterun(version, options, program), cluster)
}

fn run(
    release: Release,
    stand_ins: &str,
    options: &str,
    program: &[&str],
) -> (Option<i32>, Vec<String>) {
    let (mut mpirun, _cluster) = start(release, stand_ins, options, program);
    (mpirun.wait().code(), mpirun.lines())
}

#[test]
fn the_daemon_is_the_only_one() {
    for release in [FIRST, LATEST] {
        let (code, lines) = run(release, "node001", "-H node001:2", WHO);
        assert_eq!(
            (code, lines),
            (
                Some(0),
                vec!["0 node001 daemon".into(), "1 node001 daemon".into()]
            )
        );
    }
}

#[test]
fn the_daemon_is_a_leaf_beside_a_real_one_or_below_it() {
    let options = "--prtemca rml_base_radix 2 -H node001,node002,node003";
    let (code, lines) = run(LATEST, "node002,node003", options, WHO);
    assert_eq!(
        lines,
        ["0 node001 prted", "1 node002 daemon", "2 node003 daemon"]
    );
    assert_eq!(code, Some(0));
}

#[test]
fn the_daemon_sets_variables_and_passes_input() {
    let script = ["sh", "-c", "read line; echo $COLOUR $line"];
    let (mut mpirun, _cluster) = start(LATEST, "node001", "-x COLOUR=teal -H node001", &script);
    mpirun.feed("sea\n");
    assert_eq!(
        (mpirun.wait().code(), &*mpirun.stdout()),
        (Some(0), "teal sea\n")
    );
}

#[test]
fn the_daemon_reports_a_failure_and_passes_signals() {
    assert_eq!(
        run(LATEST, "node001", "-H node001", &["sh", "-c", "exit 3"]).0,
        Some(3)
    );
    assert_ne!(
        run(LATEST, "node001", "-H node001", &["/no/such/program"]).0,
        Some(0)
    );

    let script = [
        "sh",
        "-c",
        "trap 'echo caught; exit' USR1; echo ready; while :; do sleep 0.1; done",
    ];
    let (mut mpirun, _cluster) = start(LATEST, "node001", "-H node001", &script);
    mpirun.wait_for_lines(1);
    mpirun.signal(Signal::USR1);
    mpirun.wait();
    assert_eq!(mpirun.lines(), ["caught", "ready"]);
}

#[test]
fn the_client_needs_the_release_of_open_mpi_3() {
    let cluster = Cluster::real().of_release("3.1.4");
    let waiter = ["sh", "-c", "echo $$; until [ -e stop ]; do sleep 0.1; done"];
    let mut mpirun = cluster.mpirun("-H node001:2,node002 --map-by node -n 2", &waiter);
    mpirun.wait_for_lines(2);

    let impatient = Options::default().with_timeout(Some(std::time::Duration::from_secs(3)));
    let error = Client::connect(&mpirun.uri(), impatient).unwrap_err();
    assert!(matches!(
        error,
        Error::ClosedInHandshake | Error::TimedOut { .. }
    ));
    assert!(error.to_string().contains("their own release"), "{error}");

    let version = "3.1.4".parse().unwrap();
    let options = Options::default().with_version(version);
    let mut client = Client::connect(&mpirun.uri(), options).unwrap();
    let job = eventually(|| {
        client
            .jobs()
            .unwrap()
            .pop()
            .filter(|job| job.state == JobState::RUNNING)
    });
    let hosts = Vec::from_iter(
        client
            .procs(job.jobid)
            .unwrap()
            .iter()
            .map(|info| info.host.to_string()),
    );
    assert_eq!(hosts, ["node001", "node002"]);

    let second = mpirun
        .start_second_job(version, &["echo", "second"])
        .unwrap();
    assert_eq!(second.local(), 2);
    eventually(|| mpirun.stdout().contains("second").then_some(()));

    client.publish("ocean", "port-9").unwrap();
    assert_eq!(
        client.lookup("ocean").unwrap(),
        Some(ValueData::from("port-9"))
    );
    assert!(client.unpublish("ocean").unwrap());

    std::fs::write(cluster.home().join("stop"), "").unwrap();
    assert_eq!(mpirun.wait().code(), Some(0));
}
