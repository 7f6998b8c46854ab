//! Our client under a real mpirun, and under our own server.

use opal_rml_interop::{Cluster, Running};

use crate::{NODE, RANK, finish, for_each_setup};

/// Starts four ranks of a command line on two nodes, under the mpirun of a release.
type Mpirun = fn(&[&str]) -> (Running, Cluster);

fn mpirun_4(cluster: Cluster, line: &[&str]) -> (Running, Cluster) {
    (cluster.mpirun("-H node000:2,node001:2 -n 4", line), cluster)
}

#[cfg(feature = "releases")]
fn mpirun_5(release: &str, line: &[&str]) -> (Running, Cluster) {
    let cluster = Cluster::real().of_release(release);
    (
        cluster.prterun("", "-H node000:2,node001:2 -n 4", line),
        cluster,
    )
}

for_each_setup! {
    [ranks_exchange_keys, abort_gives_its_code]

    debian: |line| mpirun_4(Cluster::real(), line);
    #[cfg(feature = "releases")]
    open_mpi_4_1_6: |line| mpirun_4(Cluster::real().of_release("4.1.6"), line);
    #[cfg(feature = "releases")]
    open_mpi_5_0_0: |line| mpirun_5("5.0.0", line);
    #[cfg(feature = "releases")]
    open_mpi_5_0_11: |line| mpirun_5("5.0.11", line);
}

fn ranks_exchange_keys(mpirun: Mpirun) {
    let (mut job, _cluster) = mpirun(&[RANK]);
    assert!(job.wait().success());
    assert_eq!(
        job.lines(),
        [0, 1, 2, 3].map(|rank| format!("rank {rank} of 4, local {}", rank % 2))
    );
}

fn abort_gives_its_code(mpirun: Mpirun) {
    assert_eq!(mpirun(&[RANK, "abort"]).0.wait().code(), Some(7));
}

#[test]
fn ranks_exchange_keys_under_our_server() {
    let cluster = Cluster::real();
    let mut job = cluster.run_on_two_nodes(NODE, &["4", RANK]);
    assert_eq!(finish(&cluster, &mut job), 0);
    assert_eq!(
        job.lines(),
        [0, 1, 2, 3].map(|rank| format!("rank {rank} of 4, local {}", rank / 2))
    );
}

#[test]
fn the_tool_refuses_the_server_of_open_mpi_4() {
    let cluster = Cluster::real();
    let job = cluster.mpirun(
        "-n 1",
        &["sh", "-c", "echo $PMIX_SERVER_URI41; exec sleep 600"],
    );
    job.wait_for_lines(1);
    let uri = job.stdout().trim().parse().unwrap();
    let error = opal_pmix::Tool::connect(&uri, std::time::Duration::from_secs(60)).unwrap_err();
    assert!(error.to_string().contains("crashes when a tool connects"));
}
