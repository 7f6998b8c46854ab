//! Messages, subresults, waiting and callbacks.

mod common;

use std::cell::RefCell;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{fs, thread};

use common::*;
use master_worker::{EventKind, Filter, Handlers, Master, Spec, State, UnitId};

/// A finished unit that has sent a subresult and a message, none of which is acknowledged.
fn talkative(master: &Master, tag: &str) -> UnitId {
    let script = "subresult part 42; await_gone() { while [ -e $1 ]; do sleep 0.02; done; }
                  await_gone ../subresults/part; say hello";
    let id = start(
        master,
        Spec {
            tag: Some(tag.into()),
            max_subresults: 1,
            ..shell(script)
        },
    );
    eventually("it has finished", || {
        master.unit(id).unwrap().state == State::Finished
    });
    id
}

#[test]
fn messages_go_both_ways_even_to_a_queued_unit() {
    let site = Site::new();
    let master = site.open();
    let blocker = start(&master, shell("hang"));
    let echo = r#"for n in 1 2; do await ../inbox/$n; say "$(cat ../inbox/$n)"; done; hang"#;
    let id = start(&master, shell(echo));
    master.send_message(id, "two\nlinés").unwrap();
    master.cancel(blocker).unwrap();
    assert_eq!(message(&master, id), "two\nlinés");

    let longest = "x".repeat(32_768);
    assert_refused(
        master.send_message(id, &format!("{longest}x")),
        "at most 32768 bytes",
    );
    assert_refused(master.send_message(id, "a\0b"), "NUL");
    master.send_message(id, &longest).unwrap();
    assert_eq!(message(&master, id), longest);
}

#[test]
fn a_message_is_written_once_however_many_others_are_unacknowledged() {
    let site = Site::new();
    let master = site.open();
    let script =
        "await ../inbox/1; for n in $(seq 100 199); do printf $n >$n; done; mv 1?? ../outbox; hang";
    let id = start(&master, shell(script));
    // A link keeps the inode in use, so a file that is written again gets another.
    let record = site.folder(id).join("unit.dss");
    fs::hard_link(&record, site.path("link")).unwrap();
    let inode = record.metadata().unwrap().ino();
    master.send_message(id, "").unwrap();

    let folder = site.folder(id).join("messages");
    let files = || fs::read_dir(&folder).into_iter().flatten().flatten();
    eventually("all are saved", || {
        assert_eq!(record.metadata().unwrap().ino(), inode);
        files().count() == 100
    });
    assert!(files().all(|file| file.metadata().unwrap().len() < 100));
    for number in 100..150 {
        assert_eq!(message(&master, id), number.to_string());
    }
    assert_eq!(record.metadata().unwrap().ino(), inode);
    master.suspend(id).unwrap();
    drop(master);

    let master = site.open();
    master.cancel(id).unwrap();
    assert!(matches!(next(&master, id), EventKind::Aborted(_)));
    for number in 150..199 {
        assert_eq!(message(&master, id), number.to_string());
    }
    assert_eq!(files().count(), 1);
    master.destroy(id).unwrap();
    assert_eq!(master.wait(Filter::Any, Duration::ZERO).unwrap(), None);
}

#[test]
fn a_message_that_cannot_arrive_unchanged_aborts_its_unit() {
    let site = Site::new();
    let master = site.open();
    for (content, cause) in [
        (r"printf 'caf\351'", "message m is not text"),
        (r"printf 'a\0'", "message m has a NUL"),
        (
            "head -c 32769 /dev/zero",
            "message m has more than 32768 bytes",
        ),
    ] {
        let script = format!("touch ../outbox/.draft; {content} >m; mv m ../outbox; hang");
        let id = start(&master, shell(&script));
        assert_says(failure(&master, id), cause);
        assert_eq!(master.wait(Filter::Unit(id), Duration::ZERO).unwrap(), None);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_subresult_is_not_given_another_name() {
    let site = Site::new();
    let master = site.open();
    let script = shell(r#"subresult "$(printf 'caf\351')" 1"#);
    let id = start(
        &master,
        Spec {
            max_subresults: 1,
            ..script
        },
    );
    assert_says(failure(&master, id), r#""caf\xE9" is not UTF-8"#);
}

#[test]
fn a_subresult_may_be_repeated_in_a_run_but_not_changed() {
    let site = Site::new();
    let master = site.open();
    let send_twice = |second| {
        let script = shell(&format!(
            "subresult part 1; await ../inbox/1; subresult part {second}"
        ));
        let id = start(
            &master,
            Spec {
                max_subresults: 2,
                ..script
            },
        );
        assert!(
            matches!(next(&master, id), EventKind::Subresult { path, .. } if read(&path) == "1")
        );
        master.send_message(id, "go on").unwrap();
        id
    };
    assert_eq!(outcome(&master, send_twice(1)).exit_code, 0);
    assert_says(
        failure(&master, send_twice(2)),
        "subresult part was sent twice",
    );
    assert_eq!(master.wait(Filter::Any, Duration::ZERO).unwrap(), None);
}

#[test]
fn subresults_arrive_while_the_program_runs_and_are_limited() {
    let site = Site::new();
    let master = site.open();
    let script = "subresult a one; await ../inbox/1; subresult b two; hang";
    let id = start(
        &master,
        Spec {
            max_subresults: 1,
            ..shell(script)
        },
    );
    let EventKind::Subresult { name, path } = next(&master, id) else {
        panic!("no subresult")
    };
    assert_eq!((name.as_str(), read(path).as_str()), ("a", "one"));
    master.send_message(id, "go on").unwrap();
    assert_says(failure(&master, id), "subresult b is over the limit of 1");
    assert_eq!(outcome(&master, start(&master, shell("true"))).exit_code, 0);
}

#[test]
fn waiting_filters_puts_results_first_and_repeats_until_acknowledged() {
    let site = Site::new();
    let master = site.open();
    let (red, blue) = (talkative(&master, "red"), talkative(&master, "blue"));
    let poll = |filter| master.wait(filter, Duration::ZERO).unwrap();
    assert_eq!(poll(Filter::Any).unwrap().unit, red);
    assert_eq!(
        poll(Filter::Unit(blue)).unwrap().tag.as_deref(),
        Some("blue")
    );
    assert_eq!(
        master
            .wait(Filter::Tag("green"), Duration::from_millis(20))
            .unwrap(),
        None
    );

    let event = poll(Filter::Tag("blue")).unwrap();
    assert!(event.unit == blue && matches!(event.kind, EventKind::Finished(_)));
    assert_eq!(poll(Filter::Tag("blue")).as_ref(), Some(&event));
    master.acknowledge(&event).unwrap();
    master.acknowledge(&event).unwrap();
    assert!(matches!(next(&master, blue), EventKind::Subresult { .. }));
    assert_eq!(message(&master, blue), "hello");
    assert_eq!(poll(Filter::Tag("blue")), None);
}

#[test]
fn another_thread_can_end_an_endless_wait() {
    let site = Site::new();
    let master = site.open();
    let id = start(&master, shell("hang"));
    thread::scope(|scope| {
        scope.spawn(|| master.cancel(id).unwrap());
        assert_eq!(
            master
                .wait(Filter::Any, Duration::MAX)
                .unwrap()
                .unwrap()
                .unit,
            id
        );
    });
}

#[test]
fn handlers_see_events_in_order_and_may_use_the_master() {
    let site = Site::new();
    let master = site.open();
    talkative(&master, "red");
    master.cancel(start(&master, shell("hang"))).unwrap();
    let seen = RefCell::new(Vec::new());
    let note = |text: String| {
        seen.borrow_mut().push(text);
        Ok(())
    };
    let mut handlers = Handlers::default()
        .on_subresult(|_, name, path| note(format!("{name}={}", read(path))))
        .on_message(|_, text| note(text.into()))
        .on_result(|event, result| {
            master.destroy(event.unit)?;
            note(format!("{:?}", result.map(|outcome| outcome.exit_code)))
        });
    assert_eq!(
        master
            .process(&mut handlers, Filter::Tag("red"), PATIENCE)
            .unwrap(),
        3
    );
    assert_eq!(
        master
            .process(&mut handlers, Filter::Any, PATIENCE)
            .unwrap(),
        1
    );
    assert_eq!(
        master
            .process(&mut handlers, Filter::Any, Duration::from_millis(20))
            .unwrap(),
        0
    );
    assert_eq!(
        *seen.borrow(),
        ["part=42", "hello", "Ok(0)", "Err(Cancelled)"]
    );
    assert_eq!(master.units(), []);
}

#[test]
fn an_event_stays_if_its_handler_is_missing_or_fails() {
    let site = Site::new();
    let master = site.open();
    let id = talkative(&master, "red");
    let process = |mut handlers| master.process(&mut handlers, Filter::Any, Duration::ZERO);
    assert_refused(process(Handlers::default()), "no handler is set");
    assert_refused(
        process(Handlers::default().on_result(|_, _| Err("full".into()))),
        "full",
    );
    assert_eq!(
        process(Handlers::default().on_message(|_, _| Ok(()))).unwrap(),
        1
    );
    assert_eq!(
        process(Handlers::default().on_message(|_, _| Ok(()))).unwrap(),
        0
    );
    assert_eq!(outcome(&master, id).exit_code, 0);
    assert!(matches!(next(&master, id), EventKind::Subresult { .. }));
}
