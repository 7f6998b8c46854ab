//! The ranks of three joined jobs and of a stranger do anything in any order, with parcels that may be slow.
//!
//! No core panics, every parcel packs, and every reply decodes and answers an open request. Once the other
//! ranks have exited, rank 0 is left waiting in no fence, and for no other rank's key.

#![no_main]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/pmix/tests/pmix/world.rs"]
mod world;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use opal_dss::pmix::{App, DataRange, Info, Persist, Query, Rank, Status};
use opal_pmix::message::{Hello, Request, command_name};
use opal_pmix::{Event, Job, Node, Program};

use self::world::World;

/// The first job has four ranks on three nodes, the second two, the third one, and the stranger one.
const SIZE: u32 = 8;

#[derive(Arbitrary, Debug)]
enum Step<'a> {
    Connect {
        is_v3: bool,
        is_described: bool,
    },
    Stranger(&'a [u8]),
    Frame(&'a [u8]),
    Close,
    Exit,
    Sleep(u8),
    HoldTransport(bool),
    CarryOne,
    Finalize,
    JobData,
    Commit(bool, u8),
    Get {
        of: u8,
        key: bool,
        directives: u8,
    },
    GetFromAny(bool, u8),
    RefreshCache(u8),
    Meet {
        kind: u8,
        members: u8,
        directives: u8,
    },
    Names {
        kind: u8,
        key: bool,
        directives: u8,
    },
    Register(bool),
    Notify(u8),
    Query,
    Spawn(u8),
    /// Answers the oldest spawn, with a job whose ranks never start or with an error.
    Answer(bool),
    LauncherNotify,
}

/// The transport may be held from the start, so that servers hear of jobs late.
fn world(is_transport_held: bool) -> World {
    let mut world = World::limited(3, 4, |limits| (limits.pending, limits.stored) = (6, 4000));
    world.is_transport_held = is_transport_held;
    for (name, hosts) in [
        ("second", &["node1", "node3"][..]),
        ("third", &["node0"]),
        ("stranger", &["node0"]),
    ] {
        let nodes = (0u32..)
            .zip(hosts)
            .map(|(rank, &host)| Node::new(host, [rank]));
        let mut job = Job::new([Program::new(["child"], hosts.len() as u32)], nodes).unwrap();
        job.set_name(name).unwrap();
        if name != "stranger" {
            job.join(&world.job);
        }
        world.add(&job).for_each(|rank| world.connect(rank));
    }
    world
}

fn answer(world: &mut World, rank: u32, is_granted: bool) {
    let oldest = world
        .events
        .iter()
        .position(|event| matches!(event, Event::Spawn(_)));
    let Some(Event::Spawn(spawn)) = oldest.map(|index| world.events.remove(index)) else {
        return;
    };
    // The core may be another than the parent's.
    let (core, size) = (world.core_of(rank), spawn.size().min(3));
    match spawn.place([Node::new("node1", 0..size)]) {
        Ok(job) if is_granted => _ = core.spawned(&spawn, &job),
        _ => core.refuse(&spawn, "no"),
    }
}

fn key(which: bool) -> &'static str {
    if which { "a" } else { "b" }
}

fn directives(bits: u8) -> Vec<Info> {
    let all = [
        Info::new("pmix.collect", true),
        Info::new("pmix.timeout", 3u32),
        Info::new("pmix.wait", true),
        Info::new("pmix.immediate", true),
        Info::new("pmix.range", DataRange::LOCAL),
        Info::new("pmix.persist", Persist(1 + bits % 2)),
        Info::new("pmix.grp.info", vec![Info::new("cid", bits)]),
        Info::new("pmix.grp.ctxid", (1u32 << 20) + 1),
    ];
    (0..)
        .zip(all)
        .filter_map(|(bit, info)| (bits >> bit & 1 == 1).then_some(info))
        .collect()
}

fn request(world: &World, rank: u32, step: &Step<'_>) -> Option<Request> {
    Some(match *step {
        Step::Finalize => Request::Finalize,
        Step::JobData => Request::JobData,
        Step::Get {
            of,
            key: which,
            directives: bits,
        } => {
            // A rank that waits for its own key may do so for ever.
            let of = world.proc((rank + 1 + u32::from(of) % (SIZE - 1)) % SIZE);
            Request::Get {
                nspace: of.nspace.0,
                rank: of.rank,
                infos: directives(bits),
                key: Some(key(which).into()),
            }
        }
        Step::Spawn(size) => Request::Spawn {
            infos: vec![Info::new("pmix.pers", "ompi")],
            apps: vec![App::new(["child"], (size % 4).into())],
        },
        Step::GetFromAny(which, bits) => Request::Get {
            nspace: world.proc(u32::from(bits) % SIZE).nspace.0,
            rank: Rank::UNDEF,
            infos: directives(bits),
            key: Some(key(which).into()),
        },
        Step::RefreshCache(of) => Request::RefreshCache {
            nspace: world.proc(u32::from(of) % SIZE).nspace.0,
            rank: world.proc(u32::from(of) % SIZE).rank,
        },
        Step::Meet {
            kind,
            members,
            directives: bits,
        } => {
            let procs = (0..SIZE)
                .filter(|rank| members >> rank & 1 == 1)
                .map(|rank| world.proc(rank))
                .collect();
            let (name, infos) = (key(kind & 4 == 0).into(), directives(bits));
            match kind % 4 {
                0 => Request::Fence { procs, infos },
                1 if kind & 4 == 0 => Request::Connect {
                    procs,
                    infos,
                    more: Vec::new(),
                },
                1 => Request::Disconnect { procs, infos },
                2 => Request::GroupConstruct { name, procs, infos },
                _ => Request::GroupDestruct { name, procs, infos },
            }
        }
        Step::Names {
            kind,
            key: which,
            directives: bits,
        } => {
            let (uid, keys, mut infos) = (0, vec![key(which).into()], directives(bits));
            // A publish with any other directive is refused.
            infos.retain(|info| {
                kind % 3 != 0 || info.key == "pmix.range" || info.key == "pmix.persist"
            });
            infos.push(Info::new(key(which), rank));
            match kind % 3 {
                0 => Request::Publish { uid, infos },
                1 => Request::Lookup { uid, keys, infos },
                _ => Request::Unpublish { uid, keys, infos },
            }
        }
        Step::Register(true) => Request::RegisterEvents {
            codes: vec![Status(-1)],
            infos: Vec::new(),
        },
        Step::Register(false) => Request::DeregisterEvents {
            codes: vec![Status(-1)],
        },
        Step::Notify(range) => Request::Notify {
            code: Status(-1),
            range: DataRange(range % 8),
            infos: Vec::new(),
        },
        Step::Query => Request::Query {
            queries: vec![Query {
                keys: ["pmix.qry.ptable"].into(),
                qualifiers: Vec::new(),
            }],
        },
        _ => return None,
    })
}

fuzz_target!(|input: (bool, Vec<(u8, Step<'_>)>)| {
    let (mut world, steps) = (world(input.0), input.1);
    let mut may_wait_for_itself = false;
    for (rank, step) in steps {
        let rank = u32::from(rank) % SIZE;
        may_wait_for_itself |= matches!(step, Step::Frame(_) | Step::GetFromAny(..));
        match step {
            Step::Connect {
                is_v3,
                is_described,
            } => {
                let mut hello = Hello::of_rank(world.proc(rank));
                (hello.coding, hello.mode) = (
                    if is_v3 { "v3" } else { "v41" }.into(),
                    1 + u8::from(is_described),
                );
                world.greet(rank, &hello);
            }
            Step::Stranger(bytes) => {
                let id = world.cores[0].accept();
                world.cores[0].receive(id, bytes);
            }
            Step::Frame(body) => world.write_frame(rank, body),
            Step::Answer(is_granted) => answer(&mut world, rank, is_granted),
            Step::LauncherNotify => world
                .core_of(rank)
                .notify(&[Rank::WILDCARD], Status(-1), Vec::new())
                .unwrap(),
            Step::Close => world.close(rank),
            Step::Exit => _ = world.exit(rank),
            Step::Sleep(seconds) => world.sleep((seconds % 40).into()),
            Step::HoldTransport(is_held) => world.is_transport_held = is_held,
            Step::CarryOne => _ = world.carry_one(),
            Step::Commit(which, value) => _ = world.commit(rank, key(which), value),
            _ => _ = world.call(rank, &request(&world, rank, &step).unwrap()),
        }
        world.settle();
    }

    world.is_transport_held = false;
    (1..SIZE).for_each(|rank| _ = world.exit(rank));
    let peer = world.peer(0);
    for &command in peer.open.values().filter(|_| !peer.is_closed) {
        let name = command_name(command);
        assert!(
            matches!(name, "lookup" | "deregevents" | "spawn")
                || name == "get" && may_wait_for_itself,
            "{name} is never answered"
        );
    }
    world.sleep(31);
    let peer = world.peer(0);
    assert!(
        peer.is_closed
            || !peer
                .open
                .values()
                .any(|&command| command_name(command) == "spawn")
    );
});
