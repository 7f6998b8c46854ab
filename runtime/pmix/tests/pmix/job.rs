//! The description of a job, and what its ranks are told.

use opal_dss::Pmix;
use opal_dss::pmix::{KeyValue, Rank, Value};
use opal_pmix::message::{Body, Request};
use opal_pmix::{Job, Node, Program};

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
