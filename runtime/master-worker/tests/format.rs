//! Pins the saved state. The files in `golden/` are never to be rewritten.

mod common;

use std::fs;
use std::process::Command;
use std::time::Duration;

use common::*;
use master_worker::{
    Abort, EventKind, FileName, Filter, Handlers, Master, Spec, State, Unit, UnitId,
};
use opal_dss::{Buffer, Bytes, Pack, seal};

const LINE: &str = include_str!("golden/serialized.txt");

fn golden_site(name: &str) -> Site {
    let site = Site::new();
    let golden = format!("{}/tests/golden/{name}", env!("CARGO_MANIFEST_DIR"));
    assert!(
        Command::new("cp")
            .args(["-R", &golden])
            .arg(site.path("state"))
            .status()
            .unwrap()
            .success()
    );
    site
}

fn tagged(master: &Master, tag: &str) -> Unit {
    master
        .units()
        .into_iter()
        .find(|unit| unit.spec.tag.as_deref() == Some(tag))
        .unwrap()
}

#[test]
fn the_golden_state_is_read() {
    let site = golden_site("state");
    let master = site.open();
    let Unit {
        id, spec, state, ..
    } = tagged(&master, "finished");
    let expected = Spec {
        tag: Some("finished".into()),
        max_subresults: 2,
        priority: Some(-5),
        batch: 7,
        checkpoint: FileName::new("saved").ok(),
        ..Spec::new("sh", &["job"])
    };
    assert_eq!((spec, state), (expected, State::Finished));
    let result = outcome(&master, id);
    assert_eq!(
        (result.exit_code, read(result.output("out").unwrap())),
        (3, "result".into())
    );
    assert!(matches!(next(&master, id), EventKind::Subresult { path, .. } if read(&path) == "42"));
    assert_eq!(message(&master, id), "hello");

    assert_says(
        failure(&master, tagged(&master, "failed").id),
        "absent: No such file",
    );
    assert_eq!(
        next(&master, tagged(&master, "cancelled").id),
        EventKind::Aborted(Abort::Cancelled)
    );
    let ready = master.unit(master.deserialize(LINE).unwrap()).unwrap();
    assert_eq!(
        (ready.state, ready.spec.args),
        (State::Ready, vec!["in".into()])
    );
}

#[test]
fn the_golden_state_is_written_again_byte_for_byte() {
    let site = golden_site("state");
    let master = site.open();
    assert_eq!(master.units().len(), 4);
    for Unit { id, spec, .. } in master.units() {
        let record = site.folder(id).join("unit.dss");
        let golden = fs::read(&record).unwrap();
        fs::remove_file(&record).unwrap();
        master.set_batch(id, spec.batch).unwrap();
        assert_eq!(fs::read(&record).unwrap(), golden);
    }
    assert_eq!(
        master.serialize(master.deserialize(LINE).unwrap()).unwrap(),
        LINE.trim_end()
    );
}

/// Commit 223e303 wrote `golden/suspended`, and the first release wrote `golden/state`.
#[test]
fn a_golden_unit_resumes_from_its_checkpoint_with_its_events() {
    let site = golden_site("suspended");
    let master = site.open();
    let Unit { id, state, .. } = tagged(&master, "suspended");
    assert_eq!(state, State::Suspended);
    assert!(matches!(next(&master, id), EventKind::Subresult { path, .. } if read(&path) == "42"));
    assert_eq!(message(&master, id), "hello");
    master.resume(id).unwrap();
    assert_eq!(stdout(&master, id), "half\n");
    assert_eq!(master.wait(Filter::Any, Duration::ZERO).unwrap(), None);
}

#[test]
fn messages_in_an_older_record_move_to_files_and_survive_a_crash_on_the_way() {
    for crashed in [false, true] {
        let site = golden_site("state");
        let master = site.open();
        let id = tagged(&master, "finished").id;
        let record = site.folder(id).join("unit.dss");
        let older = fs::read(&record).unwrap();
        outcome(&master, id);
        drop(master);
        let files = fs::read_dir(site.folder(id).join("messages")).unwrap();
        let files = Vec::from_iter(files.map(|file| fs::read(file.unwrap().path()).unwrap()));
        assert_eq!(files, [include_bytes!("golden/message.dss")]);

        if crashed {
            // The message has its file, and is still in the record too.
            fs::write(&record, older).unwrap();
            let master = site.open();
            let mut handlers = Handlers::default().on_message(|_, _| Ok(()));
            let handled = master.process(&mut handlers, Filter::Any, Duration::ZERO);
            assert_eq!(handled.unwrap(), 1);
            outcome(&master, id);
        }
        let master = site.open();
        assert!(matches!(next(&master, id), EventKind::Subresult { .. }));
        if !crashed {
            assert_eq!(message(&master, id), "hello");
        }
        drop(master);
        assert_eq!(
            site.open().wait(Filter::Unit(id), Duration::ZERO).unwrap(),
            None
        );
    }
}

#[test]
fn states_are_numbered_from_ready_to_unknown() {
    use State::*;
    for (number, state) in (0..).zip([Ready, Running, Finished, Suspended, Aborted, Unknown]) {
        let mut buffer = Buffer::plain();
        buffer.pack(&state).unwrap();
        assert_eq!(buffer.unpack::<i32>().unwrap(), number);
    }
}

#[test]
fn a_later_release_may_add_fields_and_kinds_of_event() {
    #[derive(Pack)]
    #[dss(extensible, discard_unknown)]
    enum LaterEvent {
        #[dss(id = 9)]
        Progress(u8),
    }

    #[derive(Pack)]
    #[dss(extensible, discard_unknown)]
    struct LaterUnit {
        head: (UnitId, Spec, State, Option<u64>),
        no_files: (i32, i32, i32),
        events: Vec<(u64, LaterEvent)>,
        deadline: Duration,
    }

    let site = Site::new();
    let id = site.open().create(shell("true")).unwrap();
    let mut buffer = Buffer::described();
    let later = LaterUnit {
        head: (id, shell("echo later"), State::Ready, None),
        no_files: (0, 0, 0),
        events: vec![(1, LaterEvent::Progress(50))],
        deadline: Duration::MAX,
    };
    buffer.pack(&later).unwrap();
    fs::write(site.folder(id).join("unit.dss"), seal::to_bytes(&buffer)).unwrap();

    site.open().submit(id).unwrap();
    let master = site.open();
    eventually("it has finished", || master.count(State::Finished) == 1);
    assert_eq!(stdout(&master, id), "later\n");
    let kept = master.wait(Filter::Any, Duration::ZERO).unwrap().unwrap();
    assert!(matches!(kept.kind, EventKind::Unknown(_)));
}

/// The fields of an extensible struct or variant, and one more that a later release has added.
fn later(fields: impl Pack) -> Bytes {
    let mut buffer = Buffer::described();
    buffer.pack(&(fields, "later")).unwrap();
    buffer.into_remaining()
}

#[test]
fn the_fields_of_a_later_release_are_saved_again_at_every_depth() {
    let site = Site::new();
    let id = site.open().create(shell("true")).unwrap();
    let (no_text, no_files) = (None::<&str>, Vec::<&str>::new());
    let record = |batch: i64| {
        let spec = later(("true", &no_files, no_text, 1u8, Some(0i64), batch, no_text));
        // No worker takes a file of this size, so it connects nowhere.
        let input = later((
            Some(later(("http://127.0.0.1:0/in", 0u128, u64::MAX))),
            false,
        ));
        let outcome = later((0i32, Duration::ZERO, &no_files));
        let events = vec![
            (1u64, (0i32, later(outcome))),
            (2, (1, later((0i32, later(()))))),
            (3, (1, later((1i32, later("cause"))))),
            (4, (2, later("part"))),
            (5, (3, later("text"))),
        ];
        let files = (vec![("in", input)], &no_files, vec!["part"]);
        let mut buffer = Buffer::described();
        buffer
            .pack(&later((id, spec, State::Ready, None::<u64>, files, events)))
            .unwrap();
        seal::to_bytes(&buffer)
    };
    let path = site.folder(id).join("unit.dss");
    fs::write(&path, record(0)).unwrap();

    let master = site.open();
    master.set_batch(id, 7).unwrap();
    assert_eq!(fs::read(&path).unwrap(), record(7));

    let copies = |bytes: Vec<u8>| bytes.windows(5).filter(|word| word == b"later").count();
    assert_eq!(outcome(&master, id).exit_code, 0);
    assert_eq!(copies(fs::read(&path).unwrap()), copies(record(7)) - 2);
    assert_eq!(next(&master, id), EventKind::Aborted(Abort::Cancelled));
    assert_eq!(failure(&master, id), "cause");
    assert!(matches!(next(&master, id), EventKind::Subresult { .. }));
    assert_eq!(message(&master, id), "text");
    master.submit(id).unwrap();
    assert_says(failure(&master, id), "/in is longer than");
}
