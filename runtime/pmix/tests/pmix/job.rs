//! The description of a job, and what its ranks are told.

use std::collections::HashMap;
use std::time::Instant;

use opal_dss::Pmix;
use opal_dss::pmix::{DataArray, KeyValue, Rank, Value};
use opal_pmix::core::{Core, Host};
use opal_pmix::message::{Body, Request};
use opal_pmix::{Job, Limits, Node, NodeId, Program};

use crate::world::World;

#[test]
fn a_wrong_description_is_refused_with_its_cause() {
    let two = || Program::new(["a"], 2);
    for (program, nodes, cause) in [
        (
            two(),
            vec![Node::new("n", [0])],
            "2 ranks, but the nodes have 1",
        ),
        (
            two(),
            vec![Node::new("n", [0, 0])],
            "rank 0 is placed twice",
        ),
        (two(), vec![Node::new("n", [0, 2])], "n has rank 2"),
        (
            two(),
            vec![Node::new("n", [0]), Node::new("n", [1])],
            "two nodes are called n",
        ),
        (two(), vec![Node::new("a,b", [0, 1])], "not a host name"),
        (
            Program::new(["a\0"], 1),
            vec![Node::new("n", [0])],
            "has a NUL",
        ),
        (
            Program::new([""; 0], 1),
            vec![Node::new("n", [0])],
            "needs a command",
        ),
        (
            Program::new(["a"], 1 << 16),
            vec![Node::new("n", 0..1 << 16)],
            "65,535",
        ),
    ] {
        let error = Job::new([program], nodes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_description_that_arrives_is_checked_too() {
    let job = Job::new(
        [Program::new(["a"], 2)],
        [Node::new("m", [0]), Node::new("n", [1])],
    )
    .unwrap();
    let mut bytes = Pmix::PLAIN.to_vec(&job).unwrap();
    *bytes.iter_mut().rfind(|byte| **byte == b'n').unwrap() = b'm';
    let error = Pmix::PLAIN.from_slice::<Job>(&bytes).unwrap_err();
    assert!(error.to_string().contains("two nodes are called m"));
}

#[test]
fn each_job_has_a_name_of_its_own() {
    let name = || World::unconnected(1, 1, |_| {}).job.name().clone();
    assert_ne!(name(), name());
}

#[test]
fn ranks_are_told_their_program_their_node_and_the_launcher_s_own_keys() {
    let programs = [Program::new(["ocean"], 1), Program::new(["air"], 3)];
    let mut job = Job::new(programs, [Node::new("a", [0, 2]), Node::new("b", [3, 1])]).unwrap();
    job.set(Rank::WILDCARD, "pmix.univ.size", 64u32).unwrap();
    job.set(Rank(1), "pmix.cpuset", "0-3").unwrap();
    assert!(job.set(Rank(4), "pmix.cpuset", "0-3").is_err());
    let mut world = World::of(job, |_| {});
    world.connect(1);
    let Some(Body::Job(data)) = world.call(1, &Request::JobData).unwrap().body else {
        panic!("no job data");
    };
    let values = |pairs: &[KeyValue], keys: [&str; 4]| {
        keys.map(|key| {
            Vec::from_iter(
                pairs
                    .iter()
                    .filter(|pair| pair.key == key)
                    .map(|pair| pair.value.clone()),
            )
        })
    };
    assert_eq!(
        values(
            &data.pairs,
            [
                "pmix.job.size",
                "pmix.univ.size",
                "pmix.lpeers",
                "pmix.hname"
            ]
        ),
        [
            [Value::from(4u32)],
            [64u32.into()],
            ["3,1".into()],
            ["b".into()]
        ]
    );
    let ranks = data.ranks(world.wire(1)).unwrap();
    assert_eq!(
        values(
            &ranks[1].pairs,
            ["pmix.lrank", "pmix.appnum", "pmix.apprank", "pmix.cpuset"]
        ),
        [
            [Value::from(1u16)],
            [1u32.into()],
            [Rank(0).into()],
            ["0-3".into()]
        ]
    );
    assert!(world.cores[0].environment(Rank(1)).is_none());
}

fn job_keys(world: &mut World) -> Vec<KeyValue> {
    world.connect(0);
    match world.call(0, &Request::JobData).unwrap().body {
        Some(Body::Job(data)) => data.pairs,
        other => panic!("{other:?}"),
    }
}

fn variables(core: &Core, rank: u32) -> HashMap<&'static str, String> {
    core.environment(Rank(rank)).unwrap().into_iter().collect()
}

#[test]
fn only_an_oversubscribed_node_has_the_key_and_the_variable_that_say_so() {
    for (cores, is_oversubscribed) in [(2, false), (1, true)] {
        let mut world = World::unconnected(1, 2, |_| {});
        let mut host = Host::new(([127, 0, 0, 1], 1).into(), "/tmp/job");
        host.cores = cores;
        world.cores[0] = Core::new(
            world.job.clone(),
            NodeId(0),
            host,
            Limits::default(),
            Instant::now(),
        )
        .unwrap();
        let has_key = job_keys(&mut world)
            .iter()
            .any(|pair| pair.key == "pmix.ndosub");
        let has_variable = variables(&world.cores[0], 0).contains_key("OMPI_MCA_mpi_oversubscribe");
        assert_eq!([has_key, has_variable], [is_oversubscribed; 2]);
    }
}

#[test]
fn the_variables_follow_the_placement_and_the_launcher_s_own_keys() {
    let long = "x".repeat(100_000);
    let programs = [
        Program::new(["ocean"], 3),
        Program::new(["./air", &long, &long], 1),
    ];
    let mut job = Job::new(programs, [Node::new("a", [0]), Node::new("b", [2, 3, 1])]).unwrap();
    job.set(Rank::WILDCARD, "pmix.univ.size", 64u32).unwrap();
    job.set(Rank(3), "pmix.nrank", 9u16).unwrap();
    let world = World::of(job, |_| {});
    let (first, last) = (variables(&world.cores[0], 0), variables(&world.cores[1], 3));
    for (name, value) in [
        ("OMPI_COMM_WORLD_LOCAL_RANK", "1"),
        ("OMPI_COMM_WORLD_LOCAL_SIZE", "3"),
        ("OMPI_COMM_WORLD_NODE_RANK", "9"),
        ("OMPI_UNIVERSE_SIZE", "64"),
        ("OMPI_FIRST_RANKS", "0 3"),
    ] {
        assert_eq!(last[name], value, "{name}");
    }
    // No program could be started with it.
    assert!(!last.contains_key("OMPI_ARGV"));

    let key = "OMPI_MCA_orte_precondition_transports";
    assert_eq!((&first[key], first[key].len()), (&last[key], 33));
    assert_ne!(first[key], variables(&World::new(1, 1).cores[0], 0)[key]);
}

#[test]
fn a_node_has_its_short_name_as_an_alias_unless_that_is_ambiguous() {
    let names = [
        "a.example",
        "b.one.example",
        "b.two.example",
        "c",
        "c.example",
        "192.0.2.1",
        "d.example",
    ];
    let nodes = (0..)
        .zip(names)
        .map(|(rank, name)| Node::new(name, [Rank(rank)]));
    let mut world = World::of(Job::new([Program::new(["a"], 7)], nodes).unwrap(), |_| {});
    let aliases = job_keys(&mut world)
        .into_iter()
        .filter_map(|pair| match pair.value {
            Value::DataArray(DataArray::Info(infos)) => {
                infos.into_iter().find(|info| info.key == "pmix.alias")
            }
            _ => None,
        });
    assert_eq!(
        Vec::from_iter(aliases.map(|info| info.value)),
        ["a,localhost,127.0.0.1".into(), "d".into()]
    );
}
