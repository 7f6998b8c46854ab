//! Jobs that the launcher has joined, and jobs that it has not.

use opal_dss::pmix::{DataRange, Info, KeyValue, Proc, Rank, Scope, Status, Value};
use opal_pmix::message::{Body, Commit, Hello, Request};
use opal_pmix::{Event, Job, Node, Program};

use crate::events::{register, told};
use crate::services;
use crate::world::{OK, World, megabyte, pair};

fn another() -> Job {
    Job::new(
        [Program::new(["./child"], 2)],
        [Node::new("node1", [0]), Node::new("node2", [1])],
    )
    .unwrap()
}

fn start(world: &mut World, job: &Job) {
    world.add(job).for_each(|rank| world.connect(rank));
    world.events.clear();
}

/// Ranks 0 and 1 are the first job's, on nodes 0 and 1. Ranks 2 and 3 are the second's, on nodes 1 and 2.
fn joined() -> World {
    let (mut world, mut job) = (World::new(2, 2), another());
    job.join(&world.job);
    start(&mut world, &job);
    world
}

fn connect(world: &World, ranks: &[u32]) -> Request {
    Request::Connect {
        procs: ranks.iter().map(|&rank| world.proc(rank)).collect(),
        infos: Vec::new(),
        more: Vec::new(),
    }
}

fn publish(world: &mut World, rank: u32, key: &str, range: DataRange) -> Option<Status> {
    services::publish(world, rank, key, &[Info::new("pmix.range", range)])
}

fn look_up(world: &mut World, rank: u32, key: &str) -> Option<u32> {
    services::lookup(world, rank, key, &[]).unwrap().ok()?.get()
}

#[test]
fn a_connect_brings_each_rank_the_other_job() {
    let mut world = joined();
    let request = connect(&world, &[0, 1, 2, 3]);
    (0..3).for_each(|rank| assert_eq!(world.call(rank, &request), None));
    let last = world.call(3, &request);
    let replies = [world.reply(0), world.reply(1), world.reply(2), last];
    for (reply, (other, neighbours)) in
        replies
            .into_iter()
            .zip([(2, None), (2, Some("0")), (0, Some("1")), (0, None)])
    {
        let Some(Body::Jobs(jobs)) = reply.unwrap().body else {
            panic!("no job data");
        };
        assert!(
            jobs.iter()
                .map(|job| &job.nspace)
                .eq([&world.proc(other).nspace.0])
        );
        let peers = jobs[0].pairs.iter().find(|pair| pair.key == "pmix.lpeers");
        assert_eq!(
            peers.map(|pair| pair.value.clone()),
            neighbours.map(Value::from)
        );
    }
}

#[test]
fn a_neighbour_of_another_job_reads_the_keys_for_the_node() {
    let mut world = joined();
    let wire = world.wire(2);
    let part = |scope, value: &str| Commit::new(wire, scope, vec![pair("key", value)]).unwrap();
    let parts = vec![part(Scope::LOCAL, "near"), part(Scope::REMOTE, "far")];
    assert_eq!(world.send(2, &Request::Commit { parts }), OK);
    for _ in ["before a fence that collects", "after it"] {
        let read = [0, 1, 3].map(|rank| world.get(rank, 2, "key", &[]));
        assert_eq!(
            read,
            ["far", "near", "far"].map(|value| Some(Ok(value.into())))
        );
        (0..4).for_each(|rank| {
            _ = world.fence(rank, &[0, 1, 2, 3], &[Info::new("pmix.collect", true)])
        });
        (0..3).for_each(|rank| assert_eq!(world.status(rank), OK));
    }
}

#[test]
fn the_keys_of_other_job_of_another_job_are_read_with_no_connect() {
    let mut world = joined();
    let nspace = world.proc(2).nspace.0;
    let mut has = |rank, expected: KeyValue| {
        let (nspace, key) = (nspace.clone(), Some(expected.key.clone()));
        let reply = world.call(
            0,
            &Request::Get {
                nspace,
                rank,
                infos: Vec::new(),
                key,
            },
        );
        matches!(reply.unwrap().body, Some(Body::Ranks(ranks)) if ranks[0].pairs.contains(&expected))
    };
    assert!(has(Rank::WILDCARD, pair("pmix.job.size", 2u32)));
    assert!(has(Rank(1), pair("pmix.hname", "node2")));
}

#[test]
fn published_values_keep_to_their_range() {
    let mut world = joined();
    for (key, range) in [
        ("all", DataRange::SESSION),
        ("job", DataRange::NAMESPACE),
        ("node", DataRange::LOCAL),
    ] {
        assert_eq!(publish(&mut world, 2, key, range), OK);
    }
    let mut readers = |key| [0, 1, 3].map(|rank| look_up(&mut world, rank, key) == Some(2));
    assert_eq!(readers("all"), [true, true, true]);
    assert_eq!(readers("job"), [false, false, true]);
    assert_eq!(readers("node"), [false, true, false]);
    assert_eq!(
        publish(&mut world, 0, "all", DataRange::SESSION),
        Some(Status::ERR_DUPLICATE_KEY)
    );
}

#[test]
fn events_keep_to_their_range_and_a_death_to_its_job() {
    let mut world = joined();
    (0..4).for_each(|rank| _ = register(&mut world, rank, &[]));
    for (code, range) in [
        (1, DataRange::SESSION),
        (2, DataRange::NAMESPACE),
        (3, DataRange::LOCAL),
    ] {
        let (code, infos) = (Status(code), Vec::new());
        assert_eq!(world.send(2, &Request::Notify { code, range, infos }), OK);
    }
    world.exit(2);
    assert_eq!(
        [0, 1, 3].map(|rank| told(&mut world, rank)),
        [&[1][..], &[1, 3], &[1, 2, -200]]
    );
}

#[test]
fn the_event_of_a_job_that_has_ended_waits_for_its_handler() {
    let mut world = joined();
    let (code, range, infos) = (Status(1), DataRange::SESSION, Vec::new());
    assert_eq!(world.send(2, &Request::Notify { code, range, infos }), OK);
    (2..4).for_each(|rank| _ = world.exit(rank));
    assert_eq!(register(&mut world, 1, &[]), [1]);
}

#[test]
fn a_rank_may_hear_of_a_job_before_its_server_does() {
    let (mut world, mut job) = (World::new(2, 2), another());
    job.join(&world.job);
    world.is_transport_held = true;
    start(&mut world, &job);
    let request = connect(&world, &[1, 3]);
    assert_eq!([1, 3].map(|rank| world.send(rank, &request)), [None; 2]);
    world.is_transport_held = false;
    world.settle();
    assert_eq!([1, 3].map(|rank| world.status(rank)), [OK; 2]);
}

#[test]
fn nobody_waits_for_a_job_that_has_ended() {
    let mut world = joined();
    let (request, missing) = (connect(&world, &[1, 3]), world.proc(3));
    assert_eq!(world.send(1, &request), None);
    world.exit(3);
    assert_eq!(world.status(1), Some(Status::ERR_UNREACH));
    assert!(world.events.contains(&Event::ConnectFailed { missing }));

    // The get is on its way when the job ends, and its server is closed.
    world.is_transport_held = true;
    assert_eq!(world.get(1, 2, "key", &[]), None);
    world.in_transit.clear();
    world.is_transport_held = false;
    world.exit(2);
    assert_eq!(world.status(1), Some(Status::ERR_UNREACH));
    assert_eq!(
        world.get(1, 2, "key", &[]),
        Some(Err(Status::ERR_NOT_FOUND))
    );
}

#[test]
fn nobody_waits_for_the_lost_node_of_another_job() {
    let mut world = joined();
    assert_eq!(world.get(0, 3, "key", &[]), None);
    assert_eq!(world.core_of(2).exited(Rank(1)), None);
    world.settle();
    assert_eq!(world.status(0), Some(Status::ERR_UNREACH));
    assert_eq!(world.fence(0, &[0, 3], &[]), Some(Status::ERR_UNREACH));
}

#[test]
fn the_later_jobs_of_a_session_outlast_its_first() {
    let (mut world, mut third) = (joined(), another());
    third.join(world.core_of(2).job());
    (0..2).for_each(|rank| _ = world.exit(rank));
    start(&mut world, &third);
    assert_eq!(publish(&mut world, 2, "port", DataRange::SESSION), OK);
    assert_eq!(look_up(&mut world, 5, "port"), Some(2));
    assert_eq!(
        [2, 5].map(|rank| world.fence(rank, &[2, 5], &[])),
        [None, OK]
    );
}

#[test]
fn what_was_sent_to_a_job_that_has_ended_is_no_longer_charged() {
    let (mut world, mut job) = (
        World::limited(2, 2, |limits| limits.unread = 1 << 20),
        another(),
    );
    job.join(&world.job);
    start(&mut world, &job);
    let notify = |to: Proc| Request::Notify {
        code: Status(1),
        range: DataRange::CUSTOM,
        infos: vec![Info::new("pmix.evrange", to), Info::new("load", megabyte())],
    };
    world.is_transport_held = true;
    assert_eq!(world.send(0, &notify(world.proc(3))), OK);
    assert_eq!(
        world.send(0, &notify(world.proc(1))),
        Some(Status::ERR_OUT_OF_RESOURCE)
    );
    world.in_transit.clear();
    world.is_transport_held = false;
    (2..4).for_each(|rank| _ = world.exit(rank));
    assert_eq!(world.send(0, &notify(world.proc(1))), OK);
}

#[test]
fn jobs_that_are_not_joined_stay_strangers() {
    let mut world = World::new(2, 2);
    start(&mut world, &another());
    assert_eq!(world.commit(2, "key", 1), OK);
    assert_eq!(publish(&mut world, 2, "port", DataRange::GLOBAL), OK);
    assert_eq!(
        world.get(1, 2, "key", &[]),
        Some(Err(Status::ERR_NOT_FOUND))
    );
    assert_eq!(look_up(&mut world, 1, "port"), None);
    assert_eq!(
        world.send(1, &connect(&world, &[1, 2])),
        Some(Status::ERR_NOT_SUPPORTED)
    );
}

#[test]
fn a_joined_job_s_rank_is_not_let_in_by_the_other_s_server() {
    let mut world = joined();
    world.greet(1, &Hello::of_rank(world.proc(3)));
    assert_eq!(
        world.events,
        [Event::Refused {
            reason: "it belongs to another job".into()
        }]
    );
}

#[test]
fn two_jobs_of_one_name_are_told_apart() {
    let mut world = World::new(1, 1);
    for size in [1, 2] {
        let mut job = Job::new([Program::new(["a"], size)], [Node::new("node0", 0..size)]).unwrap();
        for name in ["", "a:b", "é", &"n".repeat(256)] {
            assert!(job.set_name(name).is_err());
        }
        job.set_name("twin").unwrap();
        job.join(&world.job);
        world.add(&job);
    }
    let reason = "two jobs of the session are called twin".into();
    assert_eq!(world.events, [Event::ParcelRefused { reason }]);
}
