//! Commits and gets.

use opal_dss::pmix::{Info, KeyValue, Rank, Scope, Status, Value};
use opal_pmix::message::{Body, Commit, Hello, Request};

use crate::world::{OK, World, first_value, pair, timeout};

const NOT_FOUND: Option<Result<Value, Status>> = Some(Err(Status::ERR_NOT_FOUND));
const ANY: u32 = Rank::UNDEF.0;

fn commit_pairs(world: &mut World, rank: u32, scope: Scope, pairs: Vec<KeyValue>) {
    let parts = vec![Commit::new(world.wire(rank), scope, pairs).unwrap()];
    assert_eq!(world.send(rank, &Request::Commit { parts }), OK);
}

/// Refreshes the cache as libpmix 5 does, and returns the keys that come.
fn refresh(world: &mut World, rank: u32, of: u32) -> Vec<KeyValue> {
    let nspace = world.job.name().0.clone();
    let reply = world
        .call(
            rank,
            &Request::RefreshCache {
                nspace,
                rank: Rank(of),
            },
        )
        .unwrap();
    assert_eq!(reply.status, Status::SUCCESS);
    match reply.body {
        Some(Body::Pairs(pairs)) => pairs,
        None => Vec::new(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_commit_merges_by_key_and_qualifiers() {
    let mut world = World::new(1, 2);
    let qualified = |value: u8, qualifier: u8| {
        pair(
            "pmix.qual.val",
            vec![Info::new("c", value), Info::new("q", qualifier)],
        )
    };
    let first = vec![
        pair("a", 1u8),
        pair("b", 1u8),
        qualified(1, 1),
        qualified(1, 2),
    ];
    commit_pairs(&mut world, 0, Scope::LOCAL, first);
    // The second commit comes in another coding.
    world.send(0, &Request::Finalize);
    let mut hello = Hello::of_rank(world.proc(0));
    hello.coding = "v3".into();
    world.greet(0, &hello);
    commit_pairs(
        &mut world,
        0,
        Scope::LOCAL,
        vec![pair("b", 2u8), qualified(2, 2)],
    );
    commit_pairs(&mut world, 0, Scope::LOCAL, vec![pair("c", 3u8)]);
    assert_eq!(
        refresh(&mut world, 1, 0),
        [
            pair("a", 1u8),
            qualified(1, 1),
            pair("b", 2u8),
            qualified(2, 2),
            pair("c", 3u8)
        ]
    );
}

#[test]
fn a_refreshed_get_has_the_last_commit_with_no_fence() {
    let mut world = World::new(2, 3);
    world.commit(0, "key", 0u8);
    world.fence_all(true);
    for rank in [1, 2] {
        world.commit(0, "key", rank);
        assert_eq!(refresh(&mut world, rank, 0), [pair("key", rank)]);
        world.commit(0, "key", 10 + rank);
        let directive = [Info::new("pmix.get.refresh", true)];
        assert_eq!(
            world.get(rank, 0, "key", &directive),
            Some(Ok((10 + rank).into()))
        );
    }
    // The rank may have put a newer value than it has committed.
    assert_eq!(refresh(&mut world, 0, 0), []);
}

#[test]
fn a_get_from_any_rank_finds_the_key_wherever_and_whenever_it_is_committed() {
    for owner in 1..4 {
        let mut world = World::new(3, 4);
        assert_eq!(world.get(0, ANY, "first", &[]), None);
        world.commit(owner, "first", owner);
        assert_eq!(world.reply(0).map(first_value), Some(Ok(owner.into())));
        assert_eq!(world.get(1, ANY, "first", &[]), Some(Ok(owner.into())));

        assert_eq!(world.get(0, ANY, "pmix.none", &[]), NOT_FOUND);
        assert_eq!(world.get(0, ANY, "second", &[]), None);
        world.sleep(3);
        assert_eq!(world.status(0), Some(Status::ERR_TIMEOUT));
        // No node is left looking for either key.
        world.bytes_carried = 0;
        (0..4).for_each(|rank| _ = ["first", "second"].map(|key| world.commit(rank, key, rank)));
        assert_eq!(world.bytes_carried, 0);
    }
}

#[test]
fn a_key_of_another_scope_is_not_waited_for_and_may_be_asked_for() {
    let mut world = World::new(2, 3);
    commit_pairs(&mut world, 0, Scope::LOCAL, vec![pair("near", 1u8)]);
    assert_eq!(world.get(1, 0, "near", &[]), NOT_FOUND);
    commit_pairs(&mut world, 0, Scope::REMOTE, vec![pair("far", 2u8)]);
    world.fence_all(true);
    assert_eq!(world.get(2, 0, "far", &[]), NOT_FOUND);
    let [local, remote] =
        [Scope::LOCAL, Scope::REMOTE].map(|scope| [Info::new("pmix.scope", scope)]);
    assert_eq!(world.get(2, 0, "far", &remote), Some(Ok(2u8.into())));
    assert_eq!(world.get(1, 0, "far", &local), NOT_FOUND);
}

#[test]
fn a_get_s_timeout_holds_while_the_transport_stalls() {
    let mut world = World::new(2, 2);
    world.is_transport_held = true;
    assert_eq!(world.get(1, 0, "key", &[timeout(1)]), None);
    world.sleep(2);
    assert_eq!(world.status(1), Some(Status::ERR_TIMEOUT));
}

#[test]
fn a_get_waits_for_the_commit_on_either_node() {
    let mut world = World::new(2, 3);
    assert_eq!(
        [world.get(1, 0, "key", &[]), world.get(2, 0, "key", &[])],
        [None, None]
    );
    world.sleep(1000);
    assert_eq!(world.commit(0, "key", 5u8), OK);
    for rank in [1, 2] {
        assert_eq!(world.reply(rank).map(first_value), Some(Ok(5u8.into())));
    }
}

#[test]
fn each_audience_gets_its_own_keys() {
    let mut world = World::new(2, 3);
    let wire = world.wire(0);
    let part = |scope, value| Commit::new(wire, scope, vec![pair("key", value)]).unwrap();
    let parts = vec![part(Scope::LOCAL, "near"), part(Scope::REMOTE, "far")];
    world.send(0, &Request::Commit { parts });
    assert_eq!(world.get(2, 0, "key", &[]), Some(Ok("near".into())));
    assert_eq!(world.get(1, 0, "key", &[]), Some(Ok("far".into())));
}

#[test]
fn a_missing_key_is_waited_for_only_as_long_as_it_may_come() {
    let mut world = World::new(2, 3);
    assert_eq!(
        world.get(1, 0, "key", &[Info::new("pmix.immediate", true)]),
        NOT_FOUND
    );
    assert_eq!(world.get(1, 0, "pmix.hwlocxml2", &[]), NOT_FOUND);
    assert_eq!(world.get(1, 0, "pmixer", &[]), NOT_FOUND);
    assert_eq!(world.get(1, 9, "key", &[]), NOT_FOUND);

    assert_eq!(world.get(1, 0, "key", &[timeout(5)]), None);
    world.sleep(4);
    assert_eq!(world.status(1), None);
    world.sleep(2);
    assert_eq!(world.status(1), Some(Status::ERR_TIMEOUT));

    world.commit(0, "other", 1u8);
    assert_eq!(world.get(1, 0, "btl.ofi.4.1", &[]), NOT_FOUND);
    // A neighbour waits two seconds, and a rank of another node for as long as it takes.
    assert_eq!(
        [1, 2].map(|rank| world.get(rank, 0, "late", &[])),
        [None, None]
    );
    world.sleep(3);
    assert_eq!(world.status(2), Some(Status::ERR_TIMEOUT));
    world.sleep(1000);
    world.commit(0, "late", 1u8);
    assert_eq!(world.status(1), OK);

    assert_eq!(world.get(1, 0, "key", &[timeout(100)]), None);
    world.close(0);
    assert_eq!(world.status(1), Some(Status::ERR_NOT_FOUND));
}

#[test]
fn after_a_collecting_fence_no_get_leaves_its_node() {
    let mut world = World::new(2, 4);
    (0..4).for_each(|rank| assert_eq!(world.commit(rank, "key", rank), OK));
    world.fence_all(true);
    // MPI_Init has a second fence, which must not undo the first.
    world.fence_all(false);
    world.is_transport_held = true;
    for (rank, of) in (0..4).flat_map(|rank| (0..4).map(move |of| (rank, of))) {
        assert_eq!(world.get(rank, of, "key", &[]), Some(Ok(of.into())));
    }
}

#[test]
fn a_fence_drops_the_copies_of_a_value_that_has_changed() {
    let mut world = World::new(2, 2);
    for (value, collects) in [(1u8, true), (2, false), (3, false), (4, true)] {
        world.commit(0, "key", value);
        world.fence_all(collects);
        assert_eq!(world.get(1, 0, "key", &[]), Some(Ok(value.into())));
    }
}

#[test]
fn a_slow_answer_to_a_get_does_not_bring_back_an_outdated_value() {
    for collects in [true, false] {
        let mut world = World::new(3, 3);
        world.commit(1, "key", "old");
        world.is_transport_held = true;
        assert_eq!(world.get(2, 1, "key", &[]), None);
        world.carry_one();
        world.settle();
        // The fence goes by way of node 0, and so can overtake the answer.
        let answer = world.in_transit.pop_front().unwrap();
        world.is_transport_held = false;
        world.commit(1, "key", "new");
        world.fence_all(collects);
        world.in_transit.push_back(answer);
        world.settle();
        assert_eq!(world.reply(2).map(first_value), Some(Ok("old".into())));
        assert_eq!(world.get(2, 1, "key", &[]), Some(Ok("new".into())));
    }
}

#[test]
fn the_first_get_after_a_collecting_fence_brings_the_keys_of_the_whole_node() {
    let mut world = World::new(1, 4);
    (0..4).for_each(|rank| assert_eq!(world.commit(rank, "key", rank), OK));
    let request = Request::Get {
        nspace: world.job.name().0.clone(),
        rank: Rank(3),
        infos: Vec::new(),
        key: None,
    };
    let sent = |world: &mut World| match world.call(1, &request).unwrap().body {
        Some(Body::Ranks(ranks)) => {
            std::collections::BTreeSet::from_iter(ranks.iter().map(|data| data.proc.rank.0))
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(sent(&mut world), [3].into());
    world.fence_all(true);
    assert_eq!(sent(&mut world), [0, 2, 3].into());
    assert_eq!(sent(&mut world), [3].into());
}

#[test]
fn keys_are_packed_anew_for_another_coding_or_mode() {
    let mut world = World::unconnected(2, 4, |_| {});
    for (rank, (coding, mode)) in (0..).zip([("v41", 1), ("v41", 2), ("v3", 1), ("v3", 2)]) {
        let mut hello = Hello::of_rank(world.proc(rank));
        (hello.coding, hello.mode) = (coding.into(), mode);
        world.greet(rank, &hello);
        world.commit(rank, "key", 300 + rank);
    }
    world.fence_all(true);
    for (rank, of) in (0..4).flat_map(|rank| (0..4).map(move |of| (rank, of))) {
        assert_eq!(world.get(rank, of, "key", &[]), Some(Ok((300 + of).into())));
    }
}

#[test]
fn gets_for_a_lost_node_fail() {
    let mut world = World::new(2, 2);
    world.is_transport_held = true;
    assert_eq!(world.get(0, 1, "key", &[]), None);
    assert_eq!(world.cores[0].exited(Rank(1)), None);
    world.settle();
    assert_eq!(world.status(0), Some(Status::ERR_UNREACH));
    assert_eq!(world.get(0, 1, "key", &[]), Some(Err(Status::ERR_UNREACH)));
}
