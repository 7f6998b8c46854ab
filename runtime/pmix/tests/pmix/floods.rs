//! Short requests that ask for many bytes.

use opal_dss::pmix::{DataRange, Info, Query, Rank, Status};
use opal_pmix::message::Request;

use crate::world::{FULL, OK, World, megabyte};

/// Rank 0 has committed a megabyte and published another, and a rank may leave 2.5 unread.
fn world(nodes: u32) -> World {
    let mut world = World::limited(nodes, 3, |limits| limits.unread = 5 << 19);
    assert_eq!(
        [
            world.commit(0, "key", megabyte()),
            publish(&mut world, "key")
        ],
        [OK; 2]
    );
    world
}

fn publish(world: &mut World, key: &str) -> Option<Status> {
    let infos = vec![Info::new(key, megabyte())];
    world.send(0, &Request::Publish { uid: 0, infos })
}

fn get(world: &World) -> Request {
    Request::Get {
        nspace: world.job.name().0.clone(),
        rank: Rank(0),
        infos: Vec::new(),
        key: None,
    }
}

fn lookup(keys: &[&str]) -> Request {
    Request::Lookup {
        uid: 0,
        keys: keys.iter().map(|&key| key.into()).collect(),
        infos: vec![Info::new("pmix.wait", true)],
    }
}

fn notify() -> Request {
    Request::Notify {
        code: Status(-1),
        range: DataRange::GLOBAL,
        infos: vec![Info::new("key", megabyte())],
    }
}

#[test]
fn a_rank_that_does_not_read_is_refused_long_replies_and_stays_in_the_job() {
    let mut world = world(1);
    let queries = vec![Query {
        keys: ["pmix.qry.ptable"].into(),
        qualifiers: Vec::new(),
    }];
    let requests = [get(&world), lookup(&["key"]), Request::Query { queries }];
    world.peer(1).is_reading = false;
    (0..3).for_each(|_| assert_eq!(world.send(1, &requests[0]), OK));
    for request in &requests {
        assert_eq!([1, 2].map(|rank| world.send(rank, request)), [FULL, OK]);
    }
    world.fence_all(false);
}

#[test]
fn a_value_that_wakes_many_lookups_is_sent_only_up_to_the_limit() {
    for nodes in [1, 2] {
        let mut world = world(nodes);
        world.peer(1).is_reading = false;
        (0..4000).for_each(|_| assert_eq!(world.send(1, &lookup(&["later"])), None));
        assert_eq!(publish(&mut world, "later"), OK);
        let statuses = Vec::from_iter((0..4000).map(|_| world.status(1)));
        assert_eq!(
            (&statuses[..3], &statuses[3..]),
            (&[OK; 3][..], &[FULL; 3997][..])
        );
        assert!(world.bytes_carried < 4 << 20);
    }
}

#[test]
fn one_lookup_cannot_ask_for_more_than_the_limit() {
    let mut world = world(1);
    assert_eq!(["a", "b"].map(|key| publish(&mut world, key)), [OK; 2]);
    assert_eq!(world.send(1, &lookup(&["a", "b", "key"])), FULL);
    assert_eq!(world.send(1, &lookup(&["a", "b"])), OK);
}

#[test]
fn a_slow_transport_is_not_flooded() {
    let requests: [fn(&World) -> Request; 3] = [get, |_| lookup(&["key"]), |_| notify()];
    for request in requests {
        let mut world = world(2);
        let request = request(&world);
        world.is_transport_held = true;
        let at_once = Vec::from_iter((0..10).filter_map(|_| world.send(1, &request)));
        world.is_transport_held = false;
        world.settle();
        let later = std::iter::from_fn(|| world.status(1));
        let statuses = Vec::from_iter(at_once.into_iter().chain(later).map(Some));
        assert_eq!(statuses, [&[OK; 3][..], &[FULL; 7]].concat());
        assert!(world.bytes_carried < 4 << 20);
        // The receipts have come by now.
        assert_eq!(world.send(1, &request), OK);
    }
}

#[test]
fn another_rank_s_events_do_not_use_up_a_slow_rank_s_limit() {
    let mut world = world(1);
    let (codes, infos) = (Vec::new(), Vec::new());
    world.send(1, &Request::RegisterEvents { codes, infos });
    world.peer(1).is_reading = false;
    (0..10).for_each(|_| assert_eq!(world.send(2, &notify()), OK));
    assert_eq!(world.peer(1).received.len(), 1);
    assert_eq!(world.send(1, &get(&world)), OK);
}
