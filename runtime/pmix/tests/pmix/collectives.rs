//! Fences and groups.

use opal_dss::Size;
use opal_dss::pmix::{Info, Proc, Rank, Status};
use opal_pmix::message::{Body, Reply, Request};
use opal_pmix::{Ending, Event};

use crate::world::{OK, World, timeout};

const UNREACHABLE: Option<Status> = Some(Status::ERR_UNREACH);
const TIMED_OUT: Option<Status> = Some(Status::ERR_TIMEOUT);

#[test]
fn a_fence_ends_when_its_last_member_comes_however_each_lists_them() {
    let mut world = World::new(3, 6);
    assert_eq!(world.fence(4, &[4, 5], &[]), None);
    assert_eq!(world.fence(0, &[], &[]), None);
    assert_eq!(world.fence(5, &[5, 4, 4], &[]), OK);
    assert_eq!([world.status(4), world.status(0)], [OK, None]);
    for rank in 1..5 {
        assert_eq!(world.fence(rank, &[Rank::WILDCARD.0], &[]), None);
    }
    assert_eq!(world.fence(5, &[5, 4, 3, 2, 1, 0], &[]), OK);
    assert!((0..5).all(|rank| world.status(rank) == OK));
}

#[test]
fn a_fence_of_one_node_s_ranks_sends_no_parcel() {
    let mut world = World::new(2, 4);
    world.fence(1, &[Rank::LOCAL_PEERS.0], &[]);
    assert_eq!((world.fence(3, &[1, 3], &[]), world.bytes_carried), (OK, 0));
}

#[test]
fn a_barrier_s_parcels_do_not_grow_with_the_ranks() {
    let carried = |size| {
        // Parcels name the job, and random names differ in length.
        let mut job = World::new(2, size).job;
        job.set_name("barrier").unwrap();
        let mut world = World::of(job, |_| {});
        (0..size).for_each(|rank| world.connect(rank));
        (0..size).for_each(|rank| assert_eq!(world.commit(rank, "key", rank), OK));
        world.fence_all(true);
        world.bytes_carried = 0;
        world.fence_all(false);
        world.bytes_carried
    };
    assert_eq!(carried(2), carried(40));
}

#[test]
fn fences_that_a_rank_has_open_at_once_end_one_by_one() {
    let mut world = World::new(2, 2);
    assert_eq!(
        [world.fence(0, &[], &[]), world.fence(0, &[], &[])],
        [None; 2]
    );
    for _ in 0..2 {
        assert_eq!(world.fence(1, &[], &[]), OK);
        assert_eq!([world.status(0), world.status(0)], [OK, None]);
    }
}

#[test]
fn a_fence_with_wrong_members_is_refused() {
    let mut world = World::new(1, 2);
    assert_eq!(world.fence(0, &[1], &[]), Some(Status::ERR_BAD_PARAM));
    assert_eq!(world.fence(0, &[0, 2], &[]), Some(Status::ERR_BAD_PARAM));
    let procs = vec![world.proc(0), Proc::new("other", 0)];
    let connect = Request::Connect {
        procs,
        infos: Vec::new(),
        more: Vec::new(),
    };
    assert_eq!(world.send(0, &connect), Some(Status::ERR_NOT_SUPPORTED));
}

#[test]
fn a_fence_that_can_no_longer_complete_is_reported_on_every_node_that_waits() {
    for (nodes, victim) in [(1, 0), (2, 0), (2, 1), (4, 0), (4, 3)] {
        let mut world = World::new(nodes, 4);
        let others = Vec::from_iter((0..4).filter(|&rank| rank != victim));
        (others.iter()).for_each(|&rank| assert_eq!(world.fence(rank, &[], &[]), None));
        world.close(victim);
        (others.iter()).for_each(|&rank| assert_eq!(world.status(rank), UNREACHABLE));
        let failure = Event::FenceFailed {
            missing: Rank(victim),
        };
        assert_eq!(
            world
                .events
                .iter()
                .filter(|event| **event == failure)
                .count(),
            nodes.min(3) as usize
        );
        // The others can still meet without it.
        let statuses = Vec::from_iter(others.iter().map(|&rank| world.fence(rank, &others, &[])));
        assert_eq!(statuses, [None, None, OK]);
    }
}

#[test]
fn a_rank_that_has_finalized_is_waited_for_until_it_exits() {
    let mut world = World::new(3, 3);
    world.send(2, &Request::Finalize);
    world.close(2);
    assert_eq!(world.fence(1, &[1, 2], &[]), None);
    world.connect(2);
    assert_eq!((world.fence(2, &[1, 2], &[]), world.status(1)), (OK, OK));

    world.send(2, &Request::Finalize);
    assert_eq!(world.exit(2), Some(Ending::Finalized));
    assert_eq!(world.fence(1, &[1, 2], &[]), UNREACHABLE);
}

#[test]
fn a_fence_that_has_timed_out_can_be_tried_again() {
    // With one node it is given up there, and with two it is withdrawn from its host.
    for nodes in [1, 2] {
        let mut world = World::new(nodes, 2);
        assert_eq!(world.fence(1, &[], &[timeout(3)]), None);
        world.sleep(4);
        assert_eq!(world.status(1), TIMED_OUT);
        assert_eq!(world.fence(0, &[], &[]), None);
        assert_eq!((world.fence(1, &[], &[]), world.status(0)), (OK, OK));
    }
}

#[test]
fn each_caller_of_a_fence_waits_for_its_own_time() {
    // With two nodes, ranks 1, 3 and 5 are all of theirs, which has to withdraw from the host.
    for nodes in [1, 2] {
        let mut world = World::new(nodes, 6);
        for (rank, infos) in [(1, &[timeout(6)][..]), (3, &[timeout(1)]), (5, &[])] {
            assert_eq!(world.fence(rank, &[], infos), None);
        }
        world.sleep(2);
        assert_eq!(
            [1, 3, 5].map(|rank| world.status(rank)),
            [None, TIMED_OUT, None]
        );
        assert_eq!(world.fence(3, &[], &[]), None);
        world.sleep(5);
        assert_eq!(
            [1, 3, 5].map(|rank| world.status(rank)),
            [TIMED_OUT, None, None]
        );
        assert_eq!(
            [0, 2, 4, 1].map(|rank| world.fence(rank, &[], &[])),
            [None, None, None, OK]
        );
        assert_eq!([0, 2, 3, 4, 5].map(|rank| world.status(rank)), [OK; 5]);
    }
}

#[test]
fn a_rank_s_next_fence_takes_the_place_of_one_that_has_timed_out() {
    for nodes in [1, 2] {
        let mut world = World::new(nodes, 2);
        assert_eq!(
            [world.fence(1, &[], &[timeout(1)]), world.fence(1, &[], &[])],
            [None; 2]
        );
        world.sleep(2);
        assert_eq!([world.status(1), world.status(1)], [TIMED_OUT, None]);
        assert_eq!([world.fence(0, &[], &[]), world.status(1)], [OK; 2]);
    }
}

#[test]
fn a_timeout_that_crosses_the_release_spoils_no_later_fence() {
    let mut world = World::new(2, 2);
    world.fence(1, &[], &[timeout(3)]);
    world.is_transport_held = true;
    assert_eq!(world.fence(0, &[], &[]), OK);
    world.sleep(4);
    world.is_transport_held = false;
    world.settle();
    assert_eq!(world.status(1), OK);
    world.fence_all(false);
}

#[test]
fn groups_get_context_ids_of_their_own_and_keep_what_their_members_said() {
    let mut world = World::new(2, 4);
    let construct = |world: &mut World, name: &str, ranks: [u32; 2]| {
        let procs = ranks.map(|rank| world.proc(rank)).to_vec();
        let [_, last] = ranks.map(|rank| {
            let infos = vec![Info::new(
                "pmix.grp.info",
                vec![Info::new("cid", 10 + rank)],
            )];
            world.call(
                rank,
                &Request::GroupConstruct {
                    name: name.into(),
                    procs: procs.clone(),
                    infos,
                },
            )
        });
        assert_eq!(world.reply(ranks[0]), last);
        match last {
            Some(Reply {
                body: Some(Body::Group(group)),
                ..
            }) if group.members == procs => group.context.unwrap(),
            other => panic!("{other:?}"),
        }
    };
    let (across, within) = (
        construct(&mut world, "a", [0, 1]),
        construct(&mut world, "b", [1, 3]),
    );
    assert_ne!(across, within);

    let (name, infos) = ("a".into(), Vec::new());
    let destruct = Request::GroupDestruct {
        name,
        procs: Vec::new(),
        infos,
    };
    assert_eq!(
        [
            world.send(0, &destruct),
            world.send(1, &destruct),
            world.status(0)
        ],
        [None, OK, OK]
    );
    assert_eq!(world.send(0, &destruct), Some(Status::ERR_NOT_FOUND));

    let of = |context: Size| [Info::new("pmix.grp.ctxid", context)];
    let said: Vec<Info> = (world
        .get(0, 1, "cid", &of(across))
        .unwrap()
        .unwrap()
        .get::<opal_dss::pmix::DataArray>()
        .unwrap())
    .try_into()
    .unwrap();
    assert_eq!(
        (&said[0], &said[1].value),
        (&Info::new("cid", 11u32), &across.into())
    );
    assert_eq!(
        world.get(0, 1, "cid", &of(Size(1))),
        Some(Err(Status::ERR_NOT_FOUND))
    );
}

#[test]
fn groups_with_no_member_in_common_may_have_the_same_name() {
    let mut world = World::new(2, 4);
    let halves = [[0, 1], [2, 3]];
    for ranks in halves {
        let [first, second] = ranks.map(|rank| world.proc(rank));
        let construct = Request::GroupConstruct {
            name: "half".into(),
            procs: vec![second.clone(), first.clone(), second.clone()],
            infos: Vec::new(),
        };
        assert_eq!(world.send(ranks[0], &construct), None);
        let body = world.call(ranks[1], &construct).unwrap().body;
        assert!(matches!(body, Some(Body::Group(group)) if group.members == [second, first]));
        assert_eq!(world.status(ranks[0]), OK);
        assert_eq!(world.send(ranks[0], &construct), Some(Status::ERR_EXISTS));
    }
    let fence = Request::Fence {
        procs: vec![Proc::new("half", Rank::WILDCARD)],
        infos: Vec::new(),
    };
    let destruct = Request::GroupDestruct {
        name: "half".into(),
        procs: Vec::new(),
        infos: Vec::new(),
    };
    for ranks in halves {
        for request in [&fence, &destruct] {
            assert_eq!(ranks.map(|rank| world.send(rank, request)), [None, OK]);
            assert_eq!(world.status(ranks[0]), OK);
        }
        assert_eq!(world.send(ranks[0], &destruct), Some(Status::ERR_NOT_FOUND));
    }
}
