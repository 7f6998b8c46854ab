//! What bound ranks are told.

use opal_dss::pmix::{Rank, Value};
use opal_pmix::core::{Core, Host};
use opal_pmix::message::{Body, Request};
use opal_pmix::{Job, Limits, Node, NodeId, Program};

use crate::world::World;

fn job() -> Job {
    Job::new(
        [Program::new(["./solver"], 4)],
        [Node::new("a", 0..3), Node::new("b", [3])],
    )
    .unwrap()
}

#[test]
fn ranks_are_told_the_places_of_their_bound_neighbours() {
    let mut job = job();
    for (rank, processors) in [(0, &[1][..]), (1, &[5, 3, 2, 3]), (3, &[0])] {
        job.bind(Rank(rank), processors.iter().copied()).unwrap();
    }
    let mut world = World::of(job, |_| {});
    world.connect(0);
    let Some(Body::Job(data)) = world.call(0, &Request::JobData).unwrap().body else {
        panic!("no job data");
    };
    let ranks = data.ranks(world.wire(0)).unwrap();
    let told = |rank: usize| {
        let keys = ranks[rank]
            .pairs
            .iter()
            .filter(|pair| pair.key == "pmix.cpuset" || pair.key == "pmix.locstr");
        Vec::from_iter(keys.map(|pair| pair.value.clone()))
    };
    assert_eq!(told(0), ["hwloc:1", "SK0:CR0:HT1:NM0"].map(Value::from));
    assert_eq!(
        told(1),
        ["hwloc:2,3,5", "SK0,1:CR1,2:HT2,3,5:NM0,1"].map(Value::from)
    );
    assert_eq!([told(2), told(3)], [[], []]);
}

#[test]
fn a_binding_that_cannot_hold_is_refused() {
    let mut job = job();
    assert!(job.bind(Rank(4), [0]).is_err() && job.bind(Rank(0), []).is_err());
    job.bind(Rank(2), [9]).unwrap();
    let host = Host::new(([127, 0, 0, 1], 1).into(), "/tmp/job");
    let error = Core::new(
        job,
        NodeId(0),
        host,
        Limits::default(),
        std::time::Instant::now(),
    );
    assert_eq!(
        error.unwrap_err().to_string(),
        "rank 2 is bound to processor 9, which the node lacks"
    );
}
