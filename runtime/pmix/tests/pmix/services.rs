//! Published values, events, queries, logs and clean-up.

use opal_dss::pmix::{
    DataArray, DataRange, Info, InfoDirectives, Persist, ProcState, Query, Rank, Status, Value,
};
use opal_dss::{Int, Pid, Time};
use opal_pmix::message::{Body, Message, Request};
use opal_pmix::{Ending, Event, Job, Node, Program, Stream};

use crate::world::{OK, World, first_value, timeout};

const NOT_FOUND: Option<Result<Value, Status>> = Some(Err(Status::ERR_NOT_FOUND));

pub(crate) fn publish(
    world: &mut World,
    rank: u32,
    key: &str,
    directives: &[Info],
) -> Option<Status> {
    let infos = [&[Info::new(key, rank)], directives].concat();
    world.send(rank, &Request::Publish { uid: 0, infos })
}

pub(crate) fn lookup(
    world: &mut World,
    rank: u32,
    key: &str,
    infos: &[Info],
) -> Option<Result<Value, Status>> {
    let (keys, infos) = (vec![key.into()], infos.to_vec());
    world
        .call(
            rank,
            &Request::Lookup {
                uid: 0,
                keys,
                infos,
            },
        )
        .map(first_value)
}

#[test]
fn a_name_is_published_once_and_removed_only_by_its_publisher() {
    let mut world = World::new(2, 2);
    assert_eq!(lookup(&mut world, 1, "port", &[]), NOT_FOUND);
    assert_eq!(publish(&mut world, 1, "port", &[]), OK);
    assert_eq!(
        publish(&mut world, 0, "new", &[Info::new("port", 0u8)]),
        Some(Status::ERR_DUPLICATE_KEY)
    );
    assert_eq!(lookup(&mut world, 0, "new", &[]), NOT_FOUND);

    let unpublish = Request::Unpublish {
        uid: 0,
        keys: vec!["port".into()],
        infos: Vec::new(),
    };
    assert_eq!(world.send(0, &unpublish), Some(Status::ERR_NOT_FOUND));
    assert_eq!(lookup(&mut world, 0, "port", &[]), Some(Ok(1u32.into())));
    assert_eq!(world.send(1, &unpublish), OK);
    assert_eq!(lookup(&mut world, 0, "port", &[]), NOT_FOUND);
}

#[test]
fn a_lookup_waits_if_it_is_asked_to() {
    let (mut world, wait) = (World::new(2, 2), Info::new("pmix.wait", true));
    assert_eq!(
        lookup(&mut world, 1, "port", &[wait.clone(), timeout(5)]),
        None
    );
    world.sleep(6);
    assert_eq!(world.status(1), Some(Status::ERR_TIMEOUT));
    assert_eq!(lookup(&mut world, 1, "port", &[wait]), None);
    publish(&mut world, 0, "port", &[]);
    assert_eq!(world.reply(1).map(first_value), Some(Ok(0u32.into())));
}

#[test]
fn range_and_persistence_are_kept() {
    let mut world = World::new(2, 4);
    publish(
        &mut world,
        1,
        "near",
        &[Info::new("pmix.range", DataRange::LOCAL)],
    );
    assert_eq!(
        [3, 2].map(|rank| lookup(&mut world, rank, "near", &[])),
        [Some(Ok(1u32.into())), NOT_FOUND]
    );
    publish(
        &mut world,
        1,
        "once",
        &[Info::new("pmix.persist", Persist::FIRST_READ)],
    );
    assert_eq!(
        [0, 0].map(|rank| lookup(&mut world, rank, "once", &[])),
        [Some(Ok(1u32.into())), NOT_FOUND]
    );
    publish(
        &mut world,
        1,
        "mortal",
        &[Info::new("pmix.persist", Persist::PROC)],
    );
    world.exit(1);
    assert_eq!(
        ["near", "mortal"].map(|key| lookup(&mut world, 3, key, &[])),
        [Some(Ok(1u32.into())), NOT_FOUND]
    );
}

#[test]
fn range_and_persistence_may_be_integers_and_nothing_else() {
    let mut world = World::new(2, 4);
    let directives = [
        Info::new("pmix.range", Int(2)),
        Info::new("pmix.persist", Int(2)),
    ];
    assert_eq!(publish(&mut world, 1, "pmixer", &directives), OK);
    assert_eq!(
        [3, 2].map(|rank| lookup(&mut world, rank, "pmixer", &[])),
        [Some(Ok(1u32.into())), NOT_FOUND]
    );
    world.exit(1);
    assert_eq!(lookup(&mut world, 3, "pmixer", &[]), NOT_FOUND);
    for wrong in [
        Info::new("pmix.range", "near"),
        Info::new("pmix.persist", Int(9)),
    ] {
        assert_eq!(
            publish(&mut world, 0, "port", &[wrong]),
            Some(Status::ERR_BAD_PARAM)
        );
    }
}

#[test]
fn a_range_narrows_an_unpublish_and_if_it_is_required_a_lookup() {
    let (mut world, mut near) = (
        World::new(2, 4),
        [Info::new("pmix.range", DataRange::LOCAL)],
    );
    publish(&mut world, 1, "port", &[]);
    let (keys, infos) = (vec!["port".into()], near.to_vec());
    assert_eq!(
        world.send(
            1,
            &Request::Unpublish {
                uid: 0,
                keys,
                infos
            }
        ),
        Some(Status::ERR_NOT_FOUND)
    );
    for range in (0..=u8::MAX).map(DataRange) {
        assert_eq!(
            lookup(&mut world, 2, "port", &[Info::new("pmix.range", range)]),
            Some(Ok(1u32.into()))
        );
    }
    near[0].flags = InfoDirectives::REQD;
    assert_eq!(
        [3, 2].map(|rank| lookup(&mut world, rank, "port", &near)),
        [Some(Ok(1u32.into())), NOT_FOUND]
    );
}

#[test]
fn a_name_may_last_as_long_as_its_program() {
    let programs = [Program::new(["ocean"], 1), Program::new(["air"], 2)];
    let job = Job::new(programs, [Node::new("a", [0, 1]), Node::new("b", [2])]);
    let mut world = World::of(job.unwrap(), |_| {});
    (0..3).for_each(|rank| world.connect(rank));
    publish(
        &mut world,
        1,
        "port",
        &[Info::new("pmix.persist", Persist::APP)],
    );
    for (rank, found) in [(1, Some(Ok(1u32.into()))), (2, NOT_FOUND)] {
        world.exit(rank);
        assert_eq!(lookup(&mut world, 0, "port", &[]), found);
    }
}

#[test]
fn an_event_reaches_those_in_its_range_that_have_registered() {
    let (mut world, code) = (World::new(2, 6), Status(-3001));
    for (rank, codes) in [
        (0, vec![code]),
        (1, vec![code]),
        (2, vec![]),
        (3, vec![Status(-1)]),
        (4, vec![code]),
    ] {
        assert_eq!(
            world.send(
                rank,
                &Request::RegisterEvents {
                    codes,
                    infos: Vec::new()
                }
            ),
            OK
        );
    }
    assert_eq!(
        world.send(4, &Request::DeregisterEvents { codes: vec![code] }),
        None
    );
    let chosen = vec![Info::new("pmix.evrange", world.proc(1))];
    for (range, infos, told) in [
        (DataRange::NAMESPACE, Vec::new(), &[1, 2][..]),
        (DataRange::LOCAL, Vec::new(), &[2]),
        (DataRange::CUSTOM, chosen, &[1]),
    ] {
        assert_eq!(world.send(0, &Request::Notify { code, range, infos }), OK);
        let source = world.proc(0);
        let is_told = |&rank: &u32| matches!(world.peer(rank).received.pop_front(), Some(Message::Notice(notice)) if notice.source == source);
        assert_eq!(Vec::from_iter((0..6).filter(is_told)), told);
    }
}

#[test]
fn queries_are_answered_as_far_as_they_are_known() {
    let mut world = World::new(2, 2);
    world.cores[1].started(Rank(1), 77);
    let mut ask = |keys: &[&str]| {
        let queries = vec![Query {
            keys: keys.iter().collect(),
            qualifiers: Vec::new(),
        }];
        world.call(1, &Request::Query { queries }).unwrap()
    };
    assert_eq!(ask(&["pmix.qry.queues"]).status, Status::ERR_NOT_FOUND);
    let reply = ask(&[
        "pmix.qry.ptable",
        "pmix.qry.ptable",
        "pmix.qry.queues",
        "pmix.qry.ns",
    ]);
    let (Status::ERR_PARTIAL_SUCCESS, Some(Body::Infos(infos))) = (reply.status, reply.body) else {
        panic!("no answer");
    };
    assert_eq!(
        infos[1..],
        [Info::new("pmix.qry.ns", world.job.name().0.clone())]
    );
    let Value::DataArray(DataArray::ProcInfo(table)) = &infos[0].value else {
        panic!("no table");
    };
    let rows = Vec::from_iter(
        table
            .iter()
            .map(|row| (row.hostname.to_str().unwrap(), row.pid, row.state)),
    );
    assert_eq!(
        rows,
        [
            ("node0", Pid(0), ProcState::UNDEF),
            ("node1", Pid(77), ProcState::CONNECTED)
        ]
    );
}

#[test]
fn the_launcher_hears_of_each_rank_s_life() {
    let mut world = World::unconnected(1, 3, |_| {});
    (0..3).for_each(|rank| world.cores[0].started(Rank(rank), 100 + rank));
    (0..2).for_each(|rank| world.connect(rank));
    let entries = vec![Info::new("pmix.log.stderr", "oh\n")];
    assert_eq!(
        world.send(
            0,
            &Request::Log {
                time: Time(0),
                entries,
                infos: Vec::new()
            }
        ),
        OK
    );
    assert_eq!(
        world.send(
            1,
            &Request::Abort {
                code: Status(7),
                text: "why".into(),
                procs: Vec::new()
            }
        ),
        OK
    );
    assert_eq!(world.send(0, &Request::Finalize), OK);
    world.sleep(100);
    assert_eq!(
        [0, 1, 2].map(|rank| world.exit(rank).unwrap()),
        [
            Ending::Finalized,
            Ending::Unfinalized,
            Ending::NeverConnected
        ]
    );
    let [first, second, third] = [0, 1, 2].map(Rank);
    assert_eq!(
        world.events,
        [
            Event::Connected { rank: first },
            Event::Connected { rank: second },
            Event::Log {
                rank: first,
                stream: Stream::Error,
                text: "oh\n".into()
            },
            Event::Aborted {
                rank: second,
                code: 7,
                text: "why".into()
            },
            Event::Finalized { rank: first },
            Event::Late { rank: third },
            Event::Lost {
                rank: second,
                reason: "its process has ended".into()
            },
        ]
    );
}

#[test]
fn an_unknown_command_is_refused_and_the_rank_goes_on() {
    let mut world = World::new(1, 1);
    let other = Request::Other {
        command: 200.into(),
        bytes: vec![1, 2, 3].into(),
    };
    assert_eq!(world.send(0, &other), Some(Status::ERR_NOT_SUPPORTED));
    world.fence_all(false);
}

#[test]
fn clean_up_is_accepted_only_for_the_job_s_directory_and_files_in_dev_shm() {
    let mut world = World::new(1, 1);
    let mut register = |key: &str, paths: &str| {
        let infos = vec![Info::new(format!("pmix.reg.{key}"), paths)];
        world.send(
            0,
            &Request::JobControl {
                procs: Vec::new(),
                infos,
            },
        )
    };
    assert_eq!(
        register("cleanup", "/tmp/job/a/b,/dev/shm/one,/dev//shm/./two"),
        OK
    );
    assert_eq!(register("cleanupdir", "/tmp/job"), OK);
    for path in [
        "/etc/passwd",
        "/tmp/job/../other",
        "/tmp/job2/a",
        "tmp/job/a",
        "/dev/shm",
        "/dev/shm/..",
        "/dev/shm/link/a",
        "/dev/shm/three,/a",
        "",
    ] {
        assert_eq!(
            register("cleanup", path),
            Some(Status::ERR_NO_PERMISSIONS),
            "{path}"
        );
    }
    assert_eq!(
        register("cleanupdir", "/dev/shm/folder"),
        Some(Status::ERR_NO_PERMISSIONS)
    );
    assert_eq!(
        Vec::from_iter(world.cores[0].shared_files()),
        ["one", "two"]
    );
}
