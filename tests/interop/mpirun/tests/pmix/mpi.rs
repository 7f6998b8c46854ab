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
     windows_and_files_work, halves_of_a_job_connect, spawns_on_one_node, spawns_across_two_nodes,
     no_rank_waits_after_a_refused_spawn, joined_jobs_connect,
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

/// Ranks of different jobs talk over TCP even on one node, and here that node has only loopback.
const OVER_LOOPBACK: &str = "OMPI_MCA_btl_tcp_if_include=lo";

/// The lines of `jobs.c`, for ranks with these roles and hosts.
fn roll_call(ranks: &[(&str, u32)]) -> Vec<String> {
    let line = |(rank, (role, host))| format!("{rank} of {}: {role} on node00{host}", ranks.len());
    ranks.iter().copied().enumerate().map(line).collect()
}

fn spawns_on_one_node(Mpi(cluster, variable): Mpi) {
    let line = [
        OVER_LOOPBACK,
        &variable,
        RUN,
        "-n",
        "2",
        &cluster.compile("jobs"),
        "spawn",
        "2",
    ];
    let mut job = cluster.run("env", &line);
    assert_eq!(finish(&cluster, &mut job), 0);
    let roles = ["spawn", "spawn", "child", "child", "grandchild"];
    assert_eq!(job.lines(), roll_call(&roles.map(|role| (role, 0))));
}

fn spawns_across_two_nodes(mpi: Mpi) {
    let (code, job) = mpi.run(2, 2, "jobs", &["spawn", "2"]);
    let ranks = [
        ("spawn", 1),
        ("spawn", 2),
        ("child", 2),
        ("child", 1),
        ("grandchild", 2),
    ];
    assert_eq!((code, job.lines()), (0, roll_call(&ranks)));
}

fn no_rank_waits_after_a_refused_spawn(mpi: Mpi) {
    let (code, job) = mpi.run(1, 1, "jobs", &["refused"]);
    assert_eq!((code, job.lines()), (0, vec!["0: refused".into()]));
    assert!(
        job.stderr()
            .contains("the spawn of rank 0 is refused: cannot start ./nothing")
    );

    let (code, job) = mpi.run(1, 2, "jobs", &["refused"]);
    match job
        .stderr()
        .contains("aborted the job with code 1: its spawn has failed")
    {
        true => assert_eq!(code, 1),
        false => assert_eq!(
            (code, job.lines()),
            (0, vec!["0: refused".into(), "1: refused".into()])
        ),
    }
}

fn joined_jobs_connect(Mpi(cluster, variable): Mpi) {
    let program = cluster.compile("jobs");
    let job = |role| ["2", "env", &variable, &program, role, "port"];
    let line = [&job("accept")[..], &["+"], &job("connect")].concat();
    let mut jobs = cluster.run_on_two_nodes(NODE, &line);
    assert_eq!(finish(&cluster, &mut jobs), 0);
    let ranks = [("accept", 1), ("accept", 2), ("connect", 1), ("connect", 2)];
    assert_eq!(jobs.lines(), roll_call(&ranks));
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

#[cfg(feature = "releases")]
#[test]
fn the_survivors_of_a_killed_rank_shrink_and_go_on() {
    for variable in [PLAIN.into(), crate::preload("libpmix-6.1.0")] {
        let cluster = Cluster::real().of_release("5.0.11");
        let line = [
            "-n",
            "3",
            "--keep-going",
            "env",
            &variable,
            &cluster.compile("survive"),
        ];
        let mut job = cluster.run(RUN, &line);
        assert_eq!(finish(&cluster, &mut job), 137);
        assert_eq!(
            job.lines(),
            [0, 1].map(|rank| format!("rank {rank} is one of 2 survivors"))
        );
    }
}
