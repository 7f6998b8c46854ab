//! Plain libpmix clients under our server, on two nodes.

use opal_rml_interop::Cluster;

use crate::{AS_IT_IS, NODE, RANK, RUN, finish, for_each_setup};

const TWO_NODES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/two-nodes.sh");

for_each_setup! {
    [every_command_works, keys_come_with_no_fence, gets_are_fresh_and_events_wait,
     each_caller_waits_for_its_own_time, a_node_is_known_by_its_short_name,
     too_few_descriptors_are_named_and_leave_nothing, parents_and_children_read_each_other_s_keys,
     our_client_reads_a_long_string]

    debian: AS_IT_IS;
    #[cfg(feature = "releases")]
    libpmix_5: &crate::preload("openmpi-5.0.11");
    #[cfg(feature = "releases")]
    libpmix_6_0: &crate::preload("libpmix-6.0.0");
    #[cfg(feature = "releases")]
    libpmix_6_1: &crate::preload("libpmix-6.1.0");
}

/// Returns the lines that four ranks print, and the launchers' messages.
fn run(variable: &str, program: &str, mode: &str) -> (Vec<String>, String) {
    let cluster = Cluster::real();
    let program = cluster.compile_for_pmix(program);
    let mut job = cluster.run_on_two_nodes(NODE, &["4", "env", variable, &program, mode]);
    assert_eq!(finish(&cluster, &mut job), 0);
    (job.lines(), job.stderr())
}

fn every_command_works(variable: &str) {
    for mode in ["direct", "extras"] {
        let (lines, messages) = run(variable, "client", mode);
        let count = |end: &str| lines.iter().filter(|line| line.ends_with(end)).count();
        // A key that was put for its own node is not to be had from the other.
        assert_eq!((count("finalize: 0"), count("get local: -46")), (4, 4));
        if mode == "extras" {
            assert_eq!((count("events: 1"), count("job control: 0")), (4, 4));
            assert_eq!(messages.matches("says: a log line").count(), 4);
        }
    }
}

fn keys_come_with_no_fence(variable: &str) {
    let line = |rank| format!("rank {rank} sees node001/0 node002/0 node001/1 node002/1");
    assert_eq!(run(variable, "more", "keys").0, [0, 1, 2, 3].map(line));
}

fn gets_are_fresh_and_events_wait(variable: &str) {
    assert_eq!(run(variable, "requests", "gets").0, [""; 0]);
}

fn each_caller_waits_for_its_own_time(variable: &str) {
    assert_eq!(run(variable, "requests", "waits").0, [""; 0]);
}

fn parents_and_children_read_each_other_s_keys(variable: &str) {
    let cluster = Cluster::real();
    let program = cluster.compile_for_pmix("family");
    // Children inherit the variable from their launcher.
    let launchers = [
        &[variable, RUN, "-n", "1", &program][..],
        &[variable, TWO_NODES, NODE, "1", &program],
    ];
    for line in launchers {
        let mut job = cluster.run("env", line);
        assert_eq!(finish(&cluster, &mut job), 0);
        let children = [10, 11].map(|number| format!("{number} reads 0, of a job of 1"));
        assert_eq!(job.lines()[0], "0 reads 11, of a job of 2");
        assert_eq!(job.lines()[1..], children);
    }
}

fn our_client_reads_a_long_string(variable: &str) {
    let cluster = Cluster::real();
    let script = r#"[ $PMIX_RANK = 0 ] || exec "$0" long; exec env "$@""#;
    let long = cluster.compile_for_pmix("long");
    let mut job = cluster.run(RUN, &["-n", "2", "sh", "-c", script, RANK, variable, &long]);
    assert_eq!(finish(&cluster, &mut job), 0);
}

fn a_node_is_known_by_its_short_name(variable: &str) {
    let cluster = Cluster::real();
    let script =
        r#"hostname node001.example; exec "$0" -n 2 env "$@" host node001 node001.example"#;
    let program = cluster.compile_for_pmix("requests");
    let mut job = cluster.run(
        "unshare",
        &["--uts", "sh", "-c", script, RUN, variable, &program],
    );
    assert_eq!(finish(&cluster, &mut job), 0);
    assert_eq!(job.lines(), ["2 peers"; 4]);
}

fn too_few_descriptors_are_named_and_leave_nothing(variable: &str) {
    let cluster = Cluster::real();
    let script = r#"ulimit -n 28; exec "$0" -n 16 env "$@" keys"#;
    let mut job = cluster.run(
        "sh",
        &[
            "-c",
            script,
            RUN,
            variable,
            &cluster.compile_for_pmix("more"),
        ],
    );
    assert_ne!(finish(&cluster, &mut job), 0);
    let messages = job.stderr();
    let is_cause = |line: &str| line.starts_with("run: ") && line.contains("Too many open files");
    assert!(messages.lines().any(is_cause) && !messages.contains("cannot delete"));
}

#[test]
fn ranks_of_different_codings_and_modes_read_each_other() {
    let cluster = Cluster::real();
    let script = r#"
        [ $((PMIX_RANK & 1)) = 0 ] || unset PMIX_SERVER_URI41
        [ $((PMIX_RANK & 2)) = 0 ] || export PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_FULLY_DESC
        exec "$0""#;
    let mut job = cluster.run_on_two_nodes(
        NODE,
        &["4", "sh", "-c", script, &cluster.compile_for_pmix("client")],
    );
    assert_eq!(finish(&cluster, &mut job), 0);
    assert_eq!(job.stdout().matches(": get: 0\n").count(), 4);
}

#[cfg(feature = "releases")]
#[test]
fn the_members_of_a_group_get_one_context_and_each_other_s_keys() {
    for release in ["openmpi-5.0.11", "libpmix-6.0.0", "libpmix-6.1.0"] {
        let (lines, _) = run(&crate::preload(release), "more", "group");
        assert_eq!(lines, ["context 1048577"; 4]);
    }
}
