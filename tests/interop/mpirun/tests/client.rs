//! The client against a real mpirun and a real orte-server.

use opal_rml::opal_dss::opal::{JobId, JobState, ProcState, ValueData};
use opal_rml::orte::Client;
use opal_rml::{Error, Options, Version};
use opal_rml_interop::{Cluster, Running, eventually};

const MODES: [&str; 2] = ["non-described", "described"];

/// Each rank prints its pid, and runs until there is a file `stop`.
const WAITER: &[&str] = &["sh", "-c", "echo $$; until [ -e stop ]; do sleep 0.1; done"];

fn connect(peer: &Running) -> Client {
    Client::connect(&peer.uri(), Options::default()).unwrap()
}

/// An mpirun with two daemons, a rank on each, and two free slots on each.
fn start(cluster: &Cluster, mode: &str) -> (Running, Client, JobId) {
    let options = format!("--mca dss_buffer_type {mode} -H node001:3,node002:3 --map-by node -n 2");
    let mpirun = cluster.mpirun(&options, WAITER);
    mpirun.wait_for_lines(2);
    let mut client = connect(&mpirun);
    let job = eventually(|| {
        client
            .jobs()
            .unwrap()
            .pop()
            .filter(|job| job.state == JobState::RUNNING)
    });
    (mpirun, client, job.jobid)
}

fn stop(cluster: &Cluster, mut mpirun: Running) {
    std::fs::write(cluster.home().join("stop"), "").unwrap();
    assert_eq!(mpirun.wait().code(), Some(0));
}

#[test]
fn lists_jobs_nodes_and_procs() {
    for mode in MODES {
        let cluster = Cluster::real();
        let (mpirun, first_client, job) = start(&cluster, mode);
        drop(first_client);
        let mut client = connect(&mpirun);

        let jobs = client.jobs().unwrap();
        assert!(
            jobs.iter()
                .map(|job| (job.jobid.local(), job.num_procs()))
                .eq([(0, 3), (1, 2)])
        );
        assert!(
            jobs[1].apps[0]
                .argv
                .iter()
                .map(|arg| arg.to_string())
                .eq(WAITER.iter().copied())
        );

        let nodes = client.nodes().unwrap();
        let nodes: Vec<_> = nodes
            .iter()
            .map(|node| format!("{} {}", node.name, node.num_procs))
            .collect();
        assert_eq!(nodes, ["node000 0", "node001 1", "node002 1"]);

        let procs = client.procs(job).unwrap();
        assert!(
            procs
                .iter()
                .map(|info| info.host.to_string())
                .eq(["node001", "node002"])
        );
        assert!(
            procs
                .iter()
                .all(|info| info.proc.state == ProcState::RUNNING)
        );
        let mut pids: Vec<_> = procs.iter().map(|info| info.pid.to_string()).collect();
        pids.sort();
        assert_eq!(pids, mpirun.lines());

        assert_eq!(client.procs(client.peer().jobid).unwrap().len(), 3);
        stop(&cluster, mpirun);
    }
}

#[test]
fn ending_one_job_spares_the_other() {
    let cluster = Cluster::real();
    let (mut mpirun, mut client, first) = start(&cluster, MODES[0]);
    let second = mpirun
        .start_second_job(Version::OPEN_MPI_4, &["sleep", "600"])
        .unwrap();
    let process = format!("/proc/{}", client.procs(second).unwrap()[0].pid);
    assert!(std::fs::exists(&process).unwrap());

    client.end_job(second).unwrap();
    eventually(|| (!std::fs::exists(&process).unwrap()).then_some(()));
    assert!(
        client
            .procs(first)
            .unwrap()
            .iter()
            .all(|info| info.proc.state == ProcState::RUNNING)
    );

    client.end_job(first).unwrap();
    assert_eq!(mpirun.wait().code(), Some(0));
    assert!(matches!(client.jobs(), Err(Error::Closed)));
}

#[test]
fn mistaken_requests_leave_mpirun_unharmed() {
    let cluster = Cluster::real();
    let (mpirun, mut client, job) = start(&cluster, MODES[0]);
    for unknown in [
        JobId::new(job.family(), 9),
        JobId::new(!job.family(), 1),
        JobId::WILDCARD,
    ] {
        assert!(matches!(
            client.procs(unknown),
            Err(Error::UnknownJob { .. })
        ));
        assert!(matches!(
            client.end_job(unknown),
            Err(Error::UnknownJob { .. })
        ));
    }
    assert!(matches!(
        client.end_job(client.peer().jobid),
        Err(Error::BadRequest { .. })
    ));
    assert_eq!(client.procs(job).unwrap().len(), 2);
    stop(&cluster, mpirun);
}

/// This is why `Client` starts no jobs.
#[test]
fn a_second_job_that_fails_ends_the_first() {
    for program in ["false", "/missing"] {
        let cluster = Cluster::real();
        let (mut mpirun, _, _) = start(&cluster, MODES[0]);
        let started = mpirun.start_second_job(Version::OPEN_MPI_4, &[program]);
        assert!(matches!(started, Ok(_) | Err(Error::Closed)), "{started:?}");
        assert!(!mpirun.wait().success());
    }
}

#[test]
fn an_mpirun_with_no_daemons_is_served_alike() {
    let cluster = Cluster::real();
    let mpirun = cluster.mpirun("-n 1", WAITER);
    mpirun.wait_for_lines(1);
    let mut client = connect(&mpirun);
    let job = eventually(|| {
        client
            .jobs()
            .unwrap()
            .pop()
            .filter(|job| job.state == JobState::RUNNING)
    });
    assert_eq!(
        client.procs(job.jobid).unwrap()[0].host.to_string(),
        "node000"
    );
    stop(&cluster, mpirun);
}

#[test]
fn mpi_lookup_name_finds_what_we_publish() {
    let cluster = Cluster::real();
    let (server, lookup) = (cluster.orte_server(&[]), cluster.compile("lookup"));
    let mut client = connect(&server);
    client.publish("ocean", "port-9").unwrap();
    client.publish("ice", "port-10").unwrap();
    drop(client);

    let mut client = connect(&server);
    assert_eq!(
        client.lookup("ice").unwrap(),
        Some(ValueData::from("port-10"))
    );
    assert!(client.unpublish("ice").unwrap());
    assert!(!client.unpublish("ice").unwrap());
    assert_eq!(client.lookup("ice").unwrap(), None);

    let server_option = format!("--ompi-server file:{}", server.uri_file().display());
    let options = format!("--mca btl self {server_option} -H node001 -n 1");
    let mut mpirun = cluster.mpirun(&options, &[&lookup, "ocean", "ice"]);
    assert_eq!(mpirun.wait().code(), Some(0));
    assert_eq!(mpirun.lines(), ["ice: absent", "ocean: port-9"]);
}

#[test]
fn a_name_is_published_once() {
    let cluster = Cluster::real();
    let server = cluster.orte_server(&[]);
    let (mut first, mut second) = (connect(&server), connect(&server));
    first.publish("ocean", "port-1").unwrap();
    for client in [&mut first, &mut second] {
        let outcome = client.publish("ocean", "port-2");
        assert!(matches!(outcome, Err(Error::AlreadyPublished { .. })));
        assert_eq!(client.lookup("ocean").unwrap(), Some("port-1".into()));
    }
    assert!(second.unpublish("ocean").unwrap());
    second.publish("ocean", "port-2").unwrap();
    assert_eq!(first.lookup("ocean").unwrap(), Some("port-2".into()));
}

#[test]
fn mpirun_is_a_data_server_too() {
    for mode in MODES {
        let cluster = Cluster::real();
        let (mpirun, _, _) = start(&cluster, mode);
        connect(&mpirun).publish("ocean", "port-9").unwrap();
        assert_eq!(
            connect(&mpirun).lookup("ocean").unwrap(),
            Some(ValueData::from("port-9"))
        );
        stop(&cluster, mpirun);
    }
}
