//! What is not served is refused, and has no effect.

use opal_dss::pmix::{DataRange, Info, InfoDirectives, Proc, Query, Rank, Status};
use opal_dss::{Size, Time};
use opal_pmix::Event;
use opal_pmix::message::Request;

use crate::world::{OK, World};

const NOT_SUPPORTED: Option<Status> = Some(Status::ERR_NOT_SUPPORTED);

fn required(key: &str) -> Info {
    Info {
        flags: InfoDirectives::REQD,
        ..Info::new(key, true)
    }
}

#[test]
fn an_unknown_directive_is_refused_if_it_is_required() {
    let mut world = World::new(1, 1);
    world.commit(0, "key", 1u8);
    let (nspace, all) = (world.job.name().0.clone(), vec![world.proc(Rank::WILDCARD)]);
    let requests = |infos: Vec<Info>| {
        let (procs, infos) = (|| all.clone(), || infos.clone());
        let cleanup = [infos(), vec![Info::new("pmix.reg.cleanup", "/dev/shm/a")]].concat();
        [
            Request::Fence {
                procs: procs(),
                infos: infos(),
            },
            Request::Disconnect {
                procs: procs(),
                infos: infos(),
            },
            Request::GroupConstruct {
                name: "g".into(),
                procs: procs(),
                infos: infos(),
            },
            Request::GroupDestruct {
                name: "g".into(),
                procs: procs(),
                infos: infos(),
            },
            Request::Get {
                nspace: nspace.clone(),
                rank: Rank(0),
                infos: infos(),
                key: None,
            },
            Request::Unpublish {
                uid: 0,
                keys: Vec::new(),
                infos: infos(),
            },
            Request::JobControl {
                procs: procs(),
                infos: cleanup,
            },
            Request::Log {
                time: Time(0),
                entries: vec![Info::new("pmix.log.stderr", "oh")],
                infos: infos(),
            },
            Request::Query {
                queries: vec![Query {
                    keys: ["pmix.qry.ns"].into(),
                    qualifiers: infos(),
                }],
            },
        ]
    };
    for (info, status) in [
        (required("pmix.unheard.of"), NOT_SUPPORTED),
        (Info::new("pmix.unheard.of", true), OK),
        (
            Info {
                value: 5u32.into(),
                ..required("pmix.timeout")
            },
            OK,
        ),
    ] {
        for request in requests(vec![info]) {
            assert_eq!(world.send(0, &request), status, "{request:?}");
        }
    }
}

#[test]
fn a_group_whose_members_are_not_all_listed_is_refused() {
    let mut world = World::new(1, 2);
    let (leader, added) = (vec![world.proc(0)], vec![world.proc(1)]);
    for (rank, procs, infos) in [
        (0, leader.clone(), vec![Info::new("pmix.grp.add", added)]),
        (0, leader, vec![Info::new("pmix.grp.btstrp", Size(2))]),
        (1, Vec::new(), Vec::new()),
    ] {
        let name = "g".into();
        assert_eq!(
            world.send(rank, &Request::GroupConstruct { name, procs, infos }),
            NOT_SUPPORTED
        );
    }
}

#[test]
fn a_request_that_is_served_only_in_part_is_refused_whole() {
    let mut world = World::new(1, 2);
    let entries = vec![
        Info::new("pmix.log.syslog", "far"),
        Info::new("pmix.log.stderr", "near"),
    ];
    let log = |infos| Request::Log {
        time: Time(0),
        entries: entries.clone(),
        infos,
    };
    for request in [
        log(Vec::new()),
        Request::JobControl {
            procs: Vec::new(),
            infos: vec![
                Info::new("pmix.reg.cleanup", "/dev/shm/a"),
                Info::new("pmix.jctrl.kill", true),
            ],
        },
        Request::Publish {
            uid: 0,
            infos: vec![Info::new("port", 1u8), Info::new("pmix.auids", vec![7u32])],
        },
        Request::Notify {
            code: Status(-1),
            range: DataRange::RM,
            infos: Vec::new(),
        },
    ] {
        assert_eq!(world.send(0, &request), NOT_SUPPORTED, "{request:?}");
    }
    assert_eq!(
        (&world.events[..], world.cores[0].shared_files().count()),
        (&[][..], 0)
    );
    assert_eq!(
        world.send(0, &log(vec![Info::new("pmix.log.once", true)])),
        OK
    );
    assert!(matches!(&world.events[..], [Event::Log { text, .. }] if text == "near"));
}

#[test]
fn an_abort_of_others_alone_does_not_end_the_job() {
    let mut world = World::new(1, 2);
    let refused = Some(Status::ERR_PARAM_VALUE_NOT_SUPPORTED);
    for (proc, status) in [
        (world.proc(1), refused),
        (Proc::new("other", Rank::WILDCARD), refused),
        (world.proc(0), OK),
        (world.proc(Rank::WILDCARD), OK),
    ] {
        let abort = Request::Abort {
            code: Status(7),
            text: "".into(),
            procs: vec![proc],
        };
        assert_eq!(world.send(0, &abort), status);
        assert_eq!(world.events.pop().is_some(), status == OK);
    }
}

#[test]
fn a_parcel_of_another_job_is_refused() {
    let [mut ours, mut theirs] = [(); 2].map(|()| World::new(2, 2));
    theirs.is_transport_held = true;
    assert_eq!(
        [ours.fence(0, &[], &[]), theirs.fence(1, &[], &[])],
        [None; 2]
    );
    ours.in_transit.append(&mut theirs.in_transit);
    ours.settle();
    let reason = "it belongs to another job".into();
    assert_eq!(ours.events, [Event::ParcelRefused { reason }]);
    assert_eq!(ours.status(0), None);
    assert_eq!([ours.fence(1, &[], &[]), ours.status(0)], [OK; 2]);
}
