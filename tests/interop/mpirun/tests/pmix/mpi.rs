//! MPI programs under our server.

use opal_rml_interop::{Cluster, Running};

use crate::{NODE, RUN, finish, for_each_setup};

/// An Open MPI, and a variable for its ranks.
struct Mpi(Cluster, String);

impl Mpi {
    fn debian(variable: &str) -> Self {
        Self(Cluster::real(), variable.into())
    }

    #[cfg(feature = "releases")]
    fn of(release: &str, variable: &str) -> Self {
        Self(Cluster::real().of_release(release), variable.into())
    }

    /// Runs a program to its end. Ranks alternate between the nodes, if there are two.
    fn run(&self, nodes: u32, size: u32, program: &str, arguments: &[&str]) -> (i32, Running) {
        let (size, program) = (size.to_string(), self.0.compile(program));
        let line = [&["-n", &size, "env", &self.1, &program], arguments].concat();
        let mut job = match nodes {
            1 => self.0.run(RUN, &line),
            _ => self.0.run_on_two_nodes(NODE, &line[1..]),
        };
        (finish(&self.0, &mut job), job)
    }

    fn expect_one_world(&self, nodes: u32, size: u32, mode: &str) {
        let (code, job) = self.run(nodes, size, "hello", &[&size.to_string(), mode]);
        let (sum, local) = (size * (size - 1) / 2, size / nodes);
        let mut expected = Vec::from_iter((0..size).map(|rank| {
            let host = if nodes == 1 { 0 } else { 1 + rank % 2 };
            format!("rank {rank} of {size} on node00{host}: sum {sum}, local {local}, app 0, universe {size}")
        }));
        expected.sort();
        assert_eq!((code, job.lines()), (0, expected));
    }

    fn expect_wider(&self, nodes: u32, mode: &str) {
        let (code, job) = self.run(nodes, 4, "wider", &[mode]);
        let expected = Vec::from_iter((0..4).map(|rank| format!("rank {rank} of 4: {mode} ok")));
        assert_eq!((code, job.lines()), (0, expected));
    }
}

const PLAIN: &str = "PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_NON_DESC";

for_each_setup! {
    [is_one_world_on_one_node, is_one_world_on_two_nodes, abort_gives_its_code, a_dead_rank_ends_the_job,
     windows_and_files_work, halves_of_a_job_connect, spawn_fails_cleanly,
     is_one_world_in_a_batch_script, a_missing_transport_is_not_waited_for]

    debian: Mpi::debian(PLAIN);
    #[cfg(feature = "releases")]
    open_mpi_4_1_6_with_libpmix_3: Mpi::of("4.1.6", PLAIN);
    #[cfg(feature = "releases")]
    open_mpi_5_0_0: Mpi::of("5.0.0", PLAIN);
    #[cfg(feature = "releases")]
    open_mpi_5_0_11: Mpi::of("5.0.11", PLAIN);
    #[cfg(feature = "releases")]
    open_mpi_5_with_libpmix_6: Mpi::of("5.0.11", &crate::preload("libpmix-6.1.0"));
}

fn is_one_world_on_one_node(mpi: Mpi) {
    mpi.expect_one_world(1, 4, "names");
}

fn is_one_world_on_two_nodes(mpi: Mpi) {
    mpi.expect_one_world(2, 4, "names");
}

fn abort_gives_its_code(mpi: Mpi) {
    let (code, job) = mpi.run(1, 4, "hello", &["4", "abort"]);
    assert_eq!(code, 7);
    assert!(job.stderr().contains("rank 1 aborted the job with code 7"));
    assert_eq!(mpi.run(2, 4, "hello", &["4", "abort"]).0, 7);
}

fn a_dead_rank_ends_the_job(mpi: Mpi) {
    let (code, job) = mpi.run(1, 4, "hello", &["4", "exit"]);
    assert_eq!(code, 3);
    assert!(
        job.stderr()
            .contains("rank 1 ended (exit status: 3) before it finalized")
    );
}

fn windows_and_files_work(mpi: Mpi) {
    mpi.expect_wider(1, "basics");
}

fn halves_of_a_job_connect(mpi: Mpi) {
    mpi.expect_wider(2, "ports");
}

fn spawn_fails_cleanly(mpi: Mpi) {
    let (code, job) = mpi.run(1, 2, "wider", &["spawn"]);
    assert!(code != 0 && job.stderr().contains("aborted the job"));
}

fn is_one_world_in_a_batch_script(Mpi(cluster, variable): Mpi) {
    let program = cluster.compile("hello");
    for scheduler in [
        ["SLURM_JOBID=7", "SLURM_NODELIST=node000"],
        ["FLUX_JOB_ID=7", "JSM_JSRUN_PORT=7"],
    ] {
        let line = [
            &scheduler[..],
            &[RUN, "-n", "2", "env", &variable, &program, "2"],
        ]
        .concat();
        assert_eq!(finish(&cluster, &mut cluster.run("env", &line)), 0);
    }
}

fn a_missing_transport_is_not_waited_for(Mpi(cluster, variable): Mpi) {
    let program = cluster.compile("send");
    let rank = |btl| ["1", "env", &variable, btl, &program];
    let line = [
        &rank("OMPI_MCA_btl=self,tcp")[..],
        &[":"],
        &rank("OMPI_MCA_btl=self"),
    ]
    .concat();
    let mut job = cluster.run_on_two_nodes(NODE, &line);
    assert_ne!(finish(&cluster, &mut job), 0);
    assert_eq!(job.lines(), ["sending"]);
}

#[test]
fn described_buffers_work() {
    Mpi::debian("PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_FULLY_DESC")
        .expect_one_world(2, 4, "names");
}

#[test]
fn the_v3_coding_works() {
    Mpi::debian("--unset=PMIX_SERVER_URI41").expect_one_world(2, 4, "names");
}

#[test]
fn a_fence_that_collects_nothing_leaves_it_to_the_direct_modex() {
    Mpi::debian("OMPI_MCA_pmix_base_collect_data=0").expect_one_world(2, 4, "");
}

#[test]
fn ranks_that_run_as_singletons_are_noticed() {
    let (code, job) = Mpi::debian("--unset=OMPI_MCA_schizo").run(1, 2, "hello", &["1"]);
    assert_eq!(job.stdout().matches("rank 0 of 1 ").count(), 2);
    assert_eq!(
        (code, job.stderr().matches("never connected").count()),
        (1, 2)
    );
}

#[cfg(feature = "releases")]
#[test]
fn sessions_work() {
    let libraries = ["libpmix-6.0.0", "libpmix-6.1.0"].map(crate::preload);
    for (release, variable) in [
        ("5.0.0", PLAIN),
        ("5.0.11", PLAIN),
        ("5.0.11", &libraries[0]),
        ("5.0.11", &libraries[1]),
    ] {
        for nodes in [1, 2] {
            Mpi::of(release, variable).expect_wider(nodes, "session");
        }
    }
}

#[cfg(feature = "releases")]
#[test]
fn sixty_four_ranks_are_one_world() {
    Mpi::debian(PLAIN).expect_one_world(1, 64, "");
    Mpi::of("4.1.6", PLAIN).expect_one_world(1, 64, "");
    Mpi::of("5.0.11", PLAIN).expect_one_world(2, 64, "");
}
