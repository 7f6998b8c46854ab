//! Events that wait for a handler or for a slow reader, and the lines that the launcher's events print as.

use opal_dss::pmix::{DataRange, Info, Rank, Status};
use opal_pmix::message::{Message, Request};
use opal_pmix::{Event, Stream};

use crate::world::{OK, World, megabyte};

fn notify(world: &mut World, rank: u32, code: i32, infos: &[Info]) {
    let (code, range, infos) = (Status(code), DataRange::NAMESPACE, infos.to_vec());
    assert_eq!(
        world.send(rank, &Request::Notify { code, range, infos }),
        OK
    );
}

/// No codes make a default handler. Returns the codes of the events that the rank then has.
pub(crate) fn register(world: &mut World, rank: u32, codes: &[i32]) -> Vec<i32> {
    let (codes, infos) = (codes.iter().copied().map(Status).collect(), Vec::new());
    assert_eq!(
        world.send(rank, &Request::RegisterEvents { codes, infos }),
        OK
    );
    told(world, rank)
}

pub(crate) fn told(world: &mut World, rank: u32) -> Vec<i32> {
    let code = |message| match message {
        Message::Notice(notice) => notice.code.0,
        other => panic!("{other:?}"),
    };
    world.peer(rank).received.drain(..).map(code).collect()
}

#[test]
fn a_late_handler_gets_each_event_once_and_in_order() {
    let mut world = World::unconnected(2, 4, |_| {});
    (0..3).for_each(|rank| world.connect(rank));
    for (source, code) in [(1, 1), (0, 2), (1, 3)] {
        notify(&mut world, source, code, &[]);
    }
    assert_eq!(register(&mut world, 2, &[2]), [2]);
    assert_eq!(register(&mut world, 2, &[]), [1, 3]);
    assert_eq!(register(&mut world, 2, &[1, 2, 3]), [0; 0]);
    assert_eq!(register(&mut world, 1, &[]), [2]);
    world.connect(3);
    assert_eq!(register(&mut world, 3, &[3, 2, 1]), [1, 2, 3]);
}

#[test]
fn an_event_may_ask_not_to_be_cached_or_to_pass_default_handlers_by() {
    let mut world = World::new(1, 3);
    register(&mut world, 1, &[]);
    notify(&mut world, 0, 1, &[Info::new("pmix.evnocache", true)]);
    notify(&mut world, 0, 2, &[Info::new("pmix.evnondef", true)]);
    assert_eq!(told(&mut world, 1), [1]);
    for rank in [1, 2] {
        assert_eq!(register(&mut world, rank, &[1, 2]), [2]);
    }
}

#[test]
fn a_flood_pushes_only_its_own_source_s_oldest_events_from_the_cache() {
    let mut world = World::limited(1, 3, |limits| limits.stored = 5 << 19);
    notify(&mut world, 0, 100, &[]);
    (0..10).for_each(|code| notify(&mut world, 1, code, &[Info::new("key", megabyte())]));
    assert_eq!(world.commit(1, "key", megabyte()), OK);
    assert_eq!(register(&mut world, 2, &[]), [100, 8, 9]);
}

#[test]
fn a_slow_reader_gets_its_events_when_it_reads() {
    let mut world = World::limited(1, 2, |limits| limits.unread = 1 << 20);
    register(&mut world, 1, &[]);
    world.peer(1).is_reading = false;
    (0..3).for_each(|code| notify(&mut world, 0, code, &[Info::new("key", megabyte())]));
    notify(&mut world, 0, 3, &[]);
    assert_eq!(told(&mut world, 1), [0]);
    world.peer(1).is_reading = true;
    let id = world.cores[0].connection(Rank(1)).unwrap();
    world.cores[0].written(id, usize::MAX);
    world.settle();
    assert_eq!(told(&mut world, 1), [1, 2, 3]);
}

#[test]
fn a_rank_s_text_prints_as_one_line_with_no_control_characters() {
    let (rank, text) = (Rank(1), || {
        "can't\x1b[2J\nrun: forgé\u{9b}\u{202e}".to_owned()
    });
    for event in [
        Event::Aborted {
            rank,
            code: 7,
            text: text(),
        },
        Event::Log {
            rank,
            stream: Stream::Error,
            text: text(),
        },
        Event::Lost {
            rank,
            reason: text(),
        },
        Event::Refused { reason: text() },
    ] {
        let line = event.to_string();
        assert!(
            line.ends_with(r": can't\u{1b}[2J\nrun: forgé\u{9b}\u{202e}"),
            "{line:?}"
        );
    }
}

#[test]
fn the_launcher_raises_events_for_ranks_of_any_node() {
    let mut world = World::new(2, 4);
    (0..3).for_each(|rank| _ = register(&mut world, rank, &[]));
    let core = &mut world.cores[0];
    core.notify(&[Rank(0), Rank(1)], Status(-1), Vec::new())
        .unwrap();
    core.notify(&[Rank::WILDCARD], Status(-2), Vec::new())
        .unwrap();
    core.notify(&[], Status(-3), Vec::new()).unwrap();
    assert!(core.notify(&[Rank(4)], Status(-4), Vec::new()).is_err());
    assert!(
        core.notify(&[Rank(0)], Status(-5), vec![Info::new("k".repeat(600), 1)])
            .is_err()
    );
    world.settle();
    assert_eq!(
        [0, 1, 2].map(|rank| told(&mut world, rank)),
        [&[-1, -2][..], &[-1, -2], &[-2]]
    );
    assert_eq!(register(&mut world, 3, &[]), [-2]);
}

#[test]
fn a_death_is_announced_once_and_a_clean_end_is_not() {
    let mut world = World::new(2, 4);
    (0..4).for_each(|rank| _ = register(&mut world, rank, &[]));
    assert_eq!(world.send(2, &Request::Finalize), OK);
    for rank in [2, 3, 3] {
        world.exit(rank);
    }
    let dead = world.proc(3);
    for rank in [0, 1] {
        let [Message::Notice(notice)] = &*world.peer(rank).received.make_contiguous() else {
            panic!("rank {rank} has not been told once");
        };
        assert_eq!(notice.code, Status::ERR_PROC_TERM_WO_SYNC);
        assert_eq!(notice.infos[0], Info::new("pmix.evproc", dead.clone()));
    }
}
