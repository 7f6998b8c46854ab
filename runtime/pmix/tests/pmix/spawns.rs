//! A rank's request for a new job, and the launcher's answers.

use std::ffi::OsString;

use opal_dss::Pmix;
use opal_dss::pmix::{App, Info, Rank, Status};
use opal_pmix::message::{Body, Request};
use opal_pmix::{Event, Job, Node, Program, Spawn};

use crate::world::{World, pair};

fn ask(world: &mut World, rank: u32, infos: &[Info], app: App) -> Spawn {
    let (infos, apps) = (infos.to_vec(), vec![app]);
    assert_eq!(world.send(rank, &Request::Spawn { infos, apps }), None);
    let Some(Event::Spawn(spawn)) = world.events.pop() else {
        panic!("the launcher has not been asked");
    };
    Pmix::PLAIN
        .from_slice(&Pmix::PLAIN.to_vec(&spawn).unwrap())
        .unwrap()
}

#[test]
fn the_launcher_places_what_a_rank_asks_for_and_the_rank_is_told() {
    let mut world = World::new(2, 2);
    let mut app = App::new(["name", "--fast"], 3);
    app.cmd = "./child".into();
    app.env = ["PORT=a=b", "PMIX_SERVER_URI61=stale", "=x", "bare"].into();
    app.info = vec![Info::new("pmix.wdir", "/data")];
    let spawn = ask(&mut world, 1, &[Info::new("pmix.mapby", "node")], app);

    let mut program = Program::new(["./child", "--fast"], 3);
    program.directory = Some("/data".into());
    assert_eq!(
        (spawn.rank(), spawn.size(), spawn.programs()),
        (Rank(1), 3, &[program][..])
    );
    assert!(
        spawn
            .directives(0)
            .map(|info| info.key.to_string())
            .eq(["pmix.wdir", "pmix.mapby"])
    );
    assert!(spawn.place([Node::new("node1", 0..2)]).is_err());
    let job = spawn
        .place([Node::new("node9", [0]), Node::new("node1", 1..3)])
        .unwrap();
    assert_eq!(
        job.variables(Rank(2)),
        [(OsString::from("PORT"), OsString::from("a=b"))]
    );

    assert!(world.core_of(0).spawned(&spawn, &job).is_err());
    world.core_of(1).spawned(&spawn, &job).unwrap();
    assert!(world.core_of(1).spawned(&spawn, &job).is_err());
    world.settle();
    let Some(Body::Spawned(data)) = world.reply(1).unwrap().body else {
        panic!("no job data");
    };
    assert_eq!(data.nspace, job.name().0);
    for expected in [
        pair("pmix.parent", world.proc(1)),
        pair("pmix.lpeers", "1,2"),
        pair("pmix.nodeid", 1u32),
    ] {
        assert!(data.pairs.contains(&expected), "{expected:?}");
    }
    // The parent's first node and the child's are different hosts.
    assert!(
        data.ranks(world.wire(1)).unwrap()[0]
            .pairs
            .contains(&pair("pmix.nodeid", 2u32))
    );
}

#[test]
fn a_job_from_outside_the_session_is_no_answer() {
    let mut world = World::new(1, 1);
    let spawn = ask(&mut world, 0, &[], App::new(["sh"], 1));
    let stranger = Job::new(spawn.programs().to_vec(), [Node::new("node0", [0])]).unwrap();
    for job in [stranger, world.job.clone()] {
        assert!(world.cores[0].spawned(&spawn, &job).is_err());
    }
    world.cores[0].refuse(&spawn, "no");
    world.settle();
    assert_eq!(world.status(0), Some(Status::ERR_JOB_FAILED_TO_LAUNCH));
    assert_eq!(world.events, []);
}

#[test]
fn a_spawn_that_the_launcher_ignores_times_out() {
    let mut world = World::new(1, 1);
    let spawn = ask(&mut world, 0, &[], App::new(["sh"], 1));
    world.sleep(29);
    assert_eq!(world.status(0), None);
    world.sleep(2);
    assert_eq!(world.status(0), Some(Status::ERR_TIMEOUT));
    let job = spawn.place([Node::new("node0", [0])]).unwrap();
    assert!(world.cores[0].spawned(&spawn, &job).is_err());
}

#[test]
fn a_refusal_ends_a_job_of_open_mpi_4_whose_other_ranks_would_wait() {
    for (personality, size, aborts) in [("ompi", 2, true), ("ompi", 1, false), ("ompi5", 2, false)]
    {
        let mut world = World::new(1, size);
        let spawn = ask(
            &mut world,
            0,
            &[Info::new("pmix.pers", personality)],
            App::new(["sh"], 1),
        );
        world.cores[0].refuse(&spawn, "no room");
        world.settle();
        let (rank, text) = (Rank(0), "its spawn has failed: no room".into());
        assert_eq!(
            world.events,
            Vec::from_iter(aborts.then_some(Event::Aborted {
                rank,
                code: 1,
                text
            }))
        );
    }
}

#[test]
fn a_spawn_of_nothing_or_of_too_much_is_refused_at_once() {
    let mut world = World::new(1, 1);
    let most = App::new(["sh"], i32::MAX);
    for apps in [
        vec![],
        vec![App::new(["sh"], 0)],
        vec![App::new([""], 1)],
        vec![most.clone(), most],
    ] {
        let infos = Vec::new();
        assert_eq!(
            world.send(0, &Request::Spawn { infos, apps }),
            Some(Status::ERR_BAD_PARAM)
        );
    }
    assert_eq!(world.events, []);
}

#[test]
fn a_refusal_by_the_server_itself_strands_no_rank_either() {
    for (size, pending, status) in [
        (0, 1, Status::ERR_BAD_PARAM),
        (1, 0, Status::ERR_OUT_OF_RESOURCE),
    ] {
        let mut world = World::limited(1, 2, |limits| limits.pending = pending);
        let (infos, apps) = (
            vec![Info::new("pmix.pers", "ompi")],
            vec![App::new(["sh"], size)],
        );
        assert_eq!(world.send(0, &Request::Spawn { infos, apps }), Some(status));
        assert!(matches!(
            world.events[..],
            [Event::Aborted { rank: Rank(0), .. }]
        ));
    }
}
