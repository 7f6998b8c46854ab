//! What our server tells a rank, against what mpirun tells it.

use std::collections::BTreeMap;
use std::fs;

use opal_rml_interop::{Cluster, Running};

use crate::{AS_IT_IS, NODE, RUN, finish, for_each_setup};

struct OpenMpi {
    cluster: Cluster,
    is_5: bool,
    /// A word for `env` that gives a plain client the libpmix of this release.
    libpmix: String,
}

impl OpenMpi {
    fn mpirun(&self, options: &str, line: &[&str]) -> Running {
        let mut job = match self.is_5 {
            true => self.cluster.prterun("", options, line),
            false => self.cluster.mpirun(options, line),
        };
        assert!(job.wait().success());
        job
    }

    /// Has mpirun and then our launcher run a job of two programs, with the same command line, on
    /// two nodes. Each rank writes lines of `NAME=VALUE` to the file `STEM.RANK`.
    ///
    /// A name that starts with one of `differing` may have another value, and one that starts with
    /// one of `withheld` may be missing.
    fn compare(&self, line: &[&str], stem: &str, differing: &[&str], withheld: &[&str]) {
        let read = |rank| {
            let path = self.cluster.home().join(format!("{stem}.{rank}"));
            let text = fs::read_to_string(&path).unwrap();
            fs::remove_file(path).unwrap();
            let pairs = text.lines().filter_map(|line| line.split_once('='));
            BTreeMap::from_iter(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())))
        };
        let options = "-H node001:2,node002:2 --map-by node -n 2";
        self.mpirun(options, &[line, &[":", "-n", "2"], line].concat());
        let theirs = [0, 1, 2, 3].map(read);
        let mut job = self
            .cluster
            .run_on_two_nodes(NODE, &[&["2"], line, &[":", "2"], line].concat());
        assert_eq!(finish(&self.cluster, &mut job), 0);
        let ours = [0, 1, 2, 3].map(read);

        let mut faults = Vec::new();
        for (rank, (theirs, ours)) in theirs.iter().zip(&ours).enumerate() {
            assert!(theirs.len() > 20, "{theirs:?}");
            for (name, value) in theirs {
                let is_among = |starts: &[&str]| {
                    let bare = name.rsplit(' ').next().unwrap();
                    starts.iter().any(|start| bare.starts_with(start))
                };
                match ours.get(name) {
                    Some(own) if own == value || is_among(differing) => {}
                    _ if is_among(withheld) => {}
                    own => faults.push(format!("rank {rank}: {name} is {own:?}, not {value:?}")),
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

for_each_setup! {
    [variables_are_the_same, keys_are_the_same, mpi_has_the_same_settings]

    debian: OpenMpi { cluster: Cluster::real(), is_5: false, libpmix: AS_IT_IS.into() };
    #[cfg(feature = "releases")]
    open_mpi_5_0_11: OpenMpi {
        cluster: Cluster::real().of_release("5.0.11"),
        is_5: true,
        libpmix: crate::preload("openmpi-5.0.11"),
    };
}

fn variables_are_the_same(mpi: OpenMpi) {
    let differing = [
        // These name the job or its files.
        "OMPI_FILE_LOCATION",
        "OMPI_MCA_orte_precondition_transports",
        "OMPI_MCA_orte_tmpdir_base",
        // mpirun counts the unused slots too.
        "OMPI_UNIVERSE_SIZE",
        // mpirun gives 0 for every program.
        "OMPI_FIRST_RANKS",
    ];
    let withheld = [
        // mpirun's own options, and how to reach it and its daemons.
        "OMPI_MCA_ess",
        "OMPI_MCA_pmix",
        "OMPI_MCA_plm",
        "OMPI_MCA_rmaps",
        "OMPI_MCA_routed",
        "OMPI_MCA_hwloc",
        "OMPI_MCA_shmem",
        "OMPI_MCA_orte_launch",
        "OMPI_MCA_orte_hnp_uri",
        "OMPI_MCA_orte_parent_uri",
        "OMPI_MCA_orte_local_daemon_uri",
        "OMPI_MCA_orte_node_regex",
        // About mpirun's own installation.
        "OMPI_LIBDIR_LOC",
        "OMPI_MCA_PREFIXES",
        "OMPI_TOOL_NAME",
        "OMPI_VERSION",
        // A rank has these from its keys, or from the system.
        "OMPI_MCA_orte_app_num",
        "OMPI_MCA_orte_ess_node_rank",
        "OMPI_MCA_orte_num_nodes",
        "OMPI_MCA_orte_jobfam_session_dir",
        "OMPI_MCA_orte_top_session_dir",
        "OMPI_MCA_num_restarts",
        "OMPI_MCA_cpu_type",
        // Unset is the same as 0.
        "OMPI_MCA_mpi_oversubscribe",
    ];
    let script = r#"env | grep ^OMPI_ > variables.$PMIX_RANK; exec "$0""#;
    let line = ["sh", "-c", script, crate::RANK];
    mpi.compare(&line, "variables", &differing, &withheld);
}

fn keys_are_the_same(mpi: OpenMpi) {
    let differing = [
        // These name the job, its server or its files.
        "pmix.jobid",
        "pmix.srv",
        "pmix.tmpdir",
        "pmix.nsdir",
        "pmix.pdir",
        // mpirun counts its own node and the unused slots too, and knows the nodes' addresses.
        "pmix.nodeid",
        "pmix.univ.size",
        "pmix.max.size",
        "pmix.alias",
        // mpirun gets these wrong in a job of several programs.
        "OMPI_FIRST_RANKS",
        "pmix.aldr",
        "pmix.node.size",
        "pmix.num.nodes",
    ];
    let withheld = [
        // The server knows nothing of the hardware, or of how ranks were placed and bound.
        "pmix.hwloc",
        "pmix.ltopo",
        "pmix.topo",
        "pmix.pmem",
        "pmix.locstr",
        "pmix.bindto",
        "pmix.mapby",
        "pmix.rankby",
        // These are about the insides of mpirun's own server.
        "pmix.bfrops.mod",
        "pmix.pdata",
        "pmix.fqdn",
    ];
    let mut header = mpi.cluster.command("sh");
    header.args([
        "-c",
        r#"echo '#include <pmix.h>' | /usr/bin/cc -E -dM $(pkg-config --cflags pmix) - |
            grep -o '"pmix\.[^"]*"' | tr -d '"' | sort -u"#,
    ]);
    let keys = String::from_utf8(header.output().unwrap().stdout).unwrap();
    let program = mpi.cluster.compile_for_pmix("told");
    let mut line = vec![
        "env",
        &mpi.libpmix,
        &program,
        "OMPI_APP_SIZES",
        "OMPI_FIRST_RANKS",
    ];
    line.extend(keys.lines());
    mpi.compare(&line, "keys", &differing, &withheld);
}

/// One rank oversubscribes no machine.
fn mpi_has_the_same_settings(mpi: OpenMpi) {
    let program = mpi.cluster.compile("settings");
    let mut ours = mpi.cluster.run(RUN, &["-n", "1", &program]);
    assert_eq!(finish(&mpi.cluster, &mut ours), 0);
    assert_eq!(ours.stdout(), mpi.mpirun("-n 1", &[&program]).stdout());
    assert!(ours.stdout().starts_with("yields: 0\n"));
}

/// Each is given one rank for each of the machine's first two processors.
fn expect_the_locality_of_mpirun(cluster: &Cluster) {
    let program = cluster.compile("bound");
    let with_real_hardware = |launcher: &[&str]| {
        let line = [
            &["-u", "HWLOC_SYNTHETIC", "taskset", "-c", "0,1"],
            launcher,
            &["-n", "2", &program],
        ];
        let mut job = cluster.run("env", &line.concat());
        assert!(job.wait().success());
        job.lines()
    };
    let ours = with_real_hardware(&[RUN, "--bind"]);
    let by_thread = [
        "--use-hwthread-cpus",
        "--map-by",
        "hwthread",
        "--bind-to",
        "hwthread",
    ];
    assert_eq!(
        ours,
        with_real_hardware(&[&["mpirun"], &by_thread[..]].concat())
    );
    assert!(ours[1].starts_with("1 processors, from 1: NUMA 2") && ours[1].ends_with("HWTHREAD 1"));
}

#[test]
fn bound_ranks_split_as_under_mpirun() {
    expect_the_locality_of_mpirun(&Cluster::real());
    #[cfg(feature = "releases")]
    expect_the_locality_of_mpirun(&Cluster::real().of_release("5.0.11"));
}
