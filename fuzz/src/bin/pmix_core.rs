//! Four ranks on three nodes do anything in any order, with parcels that may be slow.
//!
//! No core panics, every parcel packs, and every reply decodes and answers an open request. Once the other
//! ranks have exited, rank 0 is left waiting in no fence, and for no other rank's key.

#![no_main]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/pmix/tests/pmix/world.rs"]
mod world;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use opal_dss::pmix::{DataRange, Info, Persist, Query, Rank, Status};
use opal_pmix::message::{Hello, Request, command_name};

use self::world::World;

const SIZE: u32 = 4;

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
        } => Request::Get {
            nspace: world.job.name().0.clone(),
            // A rank that waits for its own key may do so for ever.
            rank: Rank((rank + 1 + u32::from(of) % (SIZE - 1)) % SIZE),
            infos: directives(bits),
            key: Some(key(which).into()),
        },
        Step::GetFromAny(which, bits) => Request::Get {
            nspace: world.job.name().0.clone(),
            rank: Rank::UNDEF,
            infos: directives(bits),
            key: Some(key(which).into()),
        },
        Step::RefreshCache(of) => Request::RefreshCache {
            nspace: world.job.name().0.clone(),
            rank: Rank(u32::from(of) % SIZE),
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

fuzz_target!(|steps: Vec<(u8, Step<'_>)>| {
    let mut world = World::limited(3, SIZE, |limits| {
        (limits.pending, limits.stored) = (6, 4000)
    });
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
            matches!(name, "lookup" | "deregevents") || name == "get" && may_wait_for_itself,
            "{name} is never answered"
        );
    }
});
