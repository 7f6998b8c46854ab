//! Who is let in, and what one client may cost.

use opal_dss::pmix::{Info, InternalBuffer, KeyValue, Proc, Rank, Scope, Status, Value};
use opal_dss::{Bytes, Pmix};
use opal_pmix::Event;
use opal_pmix::core::Action;
use opal_pmix::message::{Answer, Commit, Hello, Message, Request, Tag};

use crate::world::{FULL, OK, World, megabyte, pair};

#[track_caller]
fn assert_closed(world: &mut World, rank: u32, cause: &str) {
    let events = std::mem::take(&mut world.events);
    assert!(world.peer(rank).is_closed);
    assert!(
        matches!(&events[..], [Event::Refused { reason } | Event::Lost { reason, .. }] if reason.contains(cause)),
        "{events:?}"
    );
}

#[test]
fn only_the_expected_ranks_are_let_in() {
    let mut world = World::unconnected(2, 6, |_| {});
    world.connect(2);
    world.exit(4);
    world.events.clear();
    type Change = fn(&mut Hello);
    let changes: [(Change, _); 7] = [
        (
            |hello| hello.name = Some(Proc::new("guess", 0)),
            "another job",
        ),
        (
            |hello| hello.name.as_mut().unwrap().rank = Rank(1),
            "does not run on this node",
        ),
        (
            |hello| hello.name.as_mut().unwrap().rank = Rank(2),
            "connected already",
        ),
        (
            |hello| hello.name.as_mut().unwrap().rank = Rank(4),
            "has ended",
        ),
        (
            |hello| (hello.kind, hello.user) = (4, Some(Default::default())),
            "a tool",
        ),
        (|hello| hello.store = "ds21".into(), "the store \"ds21\""),
        (|hello| hello.coding = "v20".into(), "coding \"v20\""),
    ];
    for (change, cause) in changes {
        let mut hello = Hello::of_rank(world.proc(0));
        change(&mut hello);
        assert!(!matches!(
            world.greet(0, &hello),
            Some(Message::Answer(Answer::Rank { .. }))
        ));
        assert_closed(&mut world, 0, cause);
    }
    world.connect(0);
    assert_eq!(
        [0, 2].map(|rank| world.fence(rank, &[0, 2], &[])),
        [None, OK]
    );
}

#[test]
fn a_hello_has_to_be_one_and_short_and_prompt() {
    let mut world = World::unconnected(1, 1, |_| {});
    for (bytes, cause) in [
        (&b"G"[..], "not a PMIx hello"),
        (&[0xff; 16], "over the limit"),
    ] {
        world.open(0);
        world.write(0, bytes);
        assert_closed(&mut world, 0, cause);
    }
    world.open(0);
    for byte in &Hello::of_rank(world.proc(0)).encode().unwrap()[..31] {
        world.write(0, &[*byte]);
        world.sleep(1);
    }
    assert_closed(&mut world, 0, "no hello in time");
}

#[test]
fn silent_connections_are_bounded_and_do_not_keep_a_rank_out() {
    let mut world = World::unconnected(1, 1, |_| {});
    (0..1000).for_each(|_| world.open(0));
    assert_eq!(world.events.len(), 1000 - 65);
    world.connect(0);
    world.fence_all(false);
}

#[test]
fn a_rank_that_has_connected_leaves_no_room_for_a_silent_connection() {
    let mut world = World::new(1, 500);
    (0..100).for_each(|_| _ = world.cores[0].accept());
    world.settle();
    assert_eq!(world.events.len(), 100 - 64);
    world.fence_all(false);
}

#[test]
fn a_rank_that_breaks_the_protocol_is_lost_and_the_others_go_on() {
    for (body, cause) in [
        (&[2, 3, 0xff][..], "does not decode"),
        (&[0; 1001], "over the limit of 1000"),
    ] {
        let mut world = World::limited(1, 3, |limits| limits.frame = 1000);
        let frame = world.wire(0).frame(Tag(101), body).unwrap();
        world.write(0, &frame[..frame.len().min(20)]);
        assert_closed(&mut world, 0, cause);
        assert_eq!(
            [1, 2].map(|rank| world.fence(rank, &[1, 2], &[])),
            [None, OK]
        );
    }
}

#[test]
fn a_commit_that_does_not_decode_is_refused_and_keeps_the_last_one() {
    let mut world = World::new(1, 2);
    world.commit(0, "key", 1u8);
    let mut parts = vec![Commit::new(world.wire(0), Scope::LOCAL, Vec::new()).unwrap(); 2];
    parts[1].buffer = InternalBuffer {
        mode: 1,
        bytes: vec![2, 0xff].into(),
    };
    assert_eq!(
        world.send(0, &Request::Commit { parts }),
        Some(Status::ERR_UNPACK_FAILURE)
    );
    assert_eq!(world.get(1, 0, "key", &[]), Some(Ok(1u8.into())));
}

#[test]
fn only_bytes_limit_how_many_keys_a_commit_has() {
    let mut world = World::new(1, 1);
    let wire = world.wire(0);
    let mut part = Commit::new(wire, Scope::LOCAL, vec![pair("", Value::Undef)]).unwrap();
    // All at once, they would be over the limit on the heap of one message.
    let count = (256 << 20) / size_of::<KeyValue>() + 1;
    part.buffer.bytes = part.buffer.bytes.repeat(count).into();
    assert_eq!(world.send(0, &Request::Commit { parts: vec![part] }), OK);
}

#[test]
fn a_value_that_is_nested_too_deep_is_refused_as_over_a_limit() {
    let mut world = World::new(1, 1);
    let value = (0..30).fold(Value::Undef, |value, _| vec![value].into());
    let bytes = Pmix::PLAIN.to_vec(&pair("key", value)).unwrap().into();
    let parts = vec![Commit {
        scope: Scope::LOCAL,
        buffer: InternalBuffer { mode: 1, bytes },
    }];
    assert_eq!(world.send(0, &Request::Commit { parts }), FULL);
}

#[test]
fn each_kind_of_storage_counts_against_the_rank_alone() {
    let kinds: [fn(&World, i32) -> Request; 4] = [
        |_, n| Request::Publish {
            uid: 0,
            infos: vec![Info::new(n.to_string(), n)],
        },
        |_, n| Request::RegisterEvents {
            codes: vec![Status(n)],
            infos: Vec::new(),
        },
        |_, n| Request::JobControl {
            procs: Vec::new(),
            infos: vec![Info::new("pmix.reg.cleanup", format!("/dev/shm/{n}"))],
        },
        |world, n| Request::GroupConstruct {
            name: n.to_string().into(),
            procs: vec![world.proc(u32::from(n >= 0))],
            infos: Vec::new(),
        },
    ];
    for request in kinds {
        let mut world = World::limited(2, 2, |limits| limits.stored = 10_000);
        let stored = (0..1000)
            .take_while(|&n| world.send(1, &request(&world, n)) == OK)
            .count();
        assert!((10..100).contains(&stored), "{stored}");
        assert_eq!(world.send(1, &request(&world, 1000)), FULL);
        assert_eq!(world.send(0, &request(&world, -1)), OK);
    }
}

#[test]
fn what_is_replaced_or_removed_no_longer_counts() {
    let mut world = World::limited(1, 1, |limits| limits.stored = 5 << 20);
    for _ in 0..5 {
        assert_eq!(world.commit(0, "key", megabyte()), OK);
        assert_eq!(
            world.send(
                0,
                &Request::Publish {
                    uid: 0,
                    infos: vec![Info::new("key", megabyte())]
                }
            ),
            OK
        );
        assert_eq!(
            world.send(
                0,
                &Request::Unpublish {
                    uid: 0,
                    keys: Vec::new(),
                    infos: Vec::new()
                }
            ),
            OK
        );
    }
    assert_eq!(world.commit(0, "key", Bytes::from(vec![0; 3 << 20])), FULL);
}

#[test]
fn waiting_requests_are_limited_even_across_connections() {
    let mut world = World::limited(2, 2, |limits| limits.pending = 3);
    (0..3).for_each(|_| assert_eq!(world.get(0, 1, "key", &[]), None));
    assert_eq!(world.fence(0, &[], &[]), FULL);
    world.send(0, &Request::Finalize);
    world.connect(0);
    assert_eq!(world.fence(0, &[], &[]), FULL);
    world.commit(1, "key", 1u8);
    world.fence_all(false);
}

#[test]
fn a_waiting_fence_is_charged_for_its_members_and_for_the_keys_that_it_collects() {
    let mut world = World::limited(2, 400, |limits| limits.stored = 10_000);
    let procs = vec![world.proc(Rank::LOCAL_PEERS)];
    let fence = Request::Fence {
        procs,
        infos: Vec::new(),
    };
    // Each of these names 200 ranks in a few bytes.
    let waiting = (0..100).take_while(|_| world.send(0, &fence).is_none());
    assert_eq!(waiting.count(), 10);

    world.commit(1, "key", Bytes::from(vec![0; 4000]));
    let collect = [Info::new("pmix.collect", true)];
    assert_eq!(
        [2, 4].map(|other| world.fence(1, &[1, other], &collect)),
        [None, FULL]
    );
    assert_eq!([world.fence(2, &[1, 2], &[]), world.status(1)], [OK; 2]);
    assert_eq!(world.fence(1, &[1, 4], &collect), None);
}

#[test]
fn connecting_again_closes_the_earlier_connection() {
    let mut world = World::new(1, 1);
    let earlier = world.cores[0].connection(Rank(0)).unwrap();
    world.send(0, &Request::Finalize);
    let (hello, core) = (Hello::of_rank(world.proc(0)), &mut world.cores[0]);
    let later = core.accept();
    core.receive(later, &hello.encode().unwrap());
    assert!(
        std::iter::from_fn(|| core.next_action()).any(|action| action == Action::Close(earlier))
    );
    assert_eq!(core.connection(Rank(0)), Some(later));
}
