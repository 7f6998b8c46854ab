//! What outlives a master.

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;

use common::*;
use master_worker::{Config, EventKind, Filter, Master, Output, Source, Spec, State};

#[test]
fn a_ready_unit_is_kept_whole() {
    let site = Site::new();
    let master = site.open();
    let id = master
        .create(Spec {
            tag: Some("<a>\n|".into()),
            ..shell("cat in")
        })
        .unwrap();
    master
        .add_kept_input(id, "in", Source::Move(site.file("in", "data")))
        .unwrap();
    master.add_output(id, "out", Output::Optional).unwrap();
    master.set_batch(id, 7).unwrap();
    let (before, line) = (master.unit(id).unwrap(), master.serialize(id).unwrap());
    assert!(before.spec.batch == 7 && !line.contains('\n'));
    drop(master);

    let master = site.open();
    assert_eq!(master.units(), [before]);
    master.submit(master.deserialize(&line).unwrap()).unwrap();
    assert_eq!(stdout(&master, id), "data");
    // The master's own record is newer than the line, and wins.
    assert_eq!(
        master
            .unit(master.deserialize(&line).unwrap())
            .unwrap()
            .state,
        State::Finished
    );
}

#[test]
fn only_unacknowledged_events_come_again_even_if_the_directory_moves() {
    let site = Site::new();
    let master = site.open();
    outcome(&master, start(&master, shell("true")));
    let id = start(&master, shell("say hello; echo result"));
    eventually("both have finished", || master.count(State::Finished) == 2);
    drop(master);

    fs::rename(site.path("state"), site.path("moved")).unwrap();
    let master = Master::open(Config::new(site.path("moved"))).unwrap();
    assert_eq!(stdout(&master, id), "result\n");
    assert_eq!(message(&master, id), "hello");
    assert_eq!(master.wait(Filter::Any, Duration::ZERO).unwrap(), None);
}

#[test]
fn a_running_unit_starts_again_and_does_not_repeat_its_subresults() {
    let site = Site::new();
    let master = site.open();
    let script = "subresult part 1; await ../inbox/1; say $$; hang";
    let id = start(
        &master,
        Spec {
            max_subresults: 1,
            ..shell(script)
        },
    );
    assert!(matches!(next(&master, id), EventKind::Subresult { .. }));
    master.send_message(id, "").unwrap();
    let first = message(&master, id);
    drop(master);
    await_death(&first);

    let master = site.open();
    assert_ne!(message(&master, id), first);
}

#[test]
fn every_run_finds_all_the_messages_that_were_sent_to_its_unit() {
    let site = Site::new();
    let master = site.open();
    let blocker = start(&master, shell("hang"));
    let script = r#"say "$(for n in $(ls ../inbox | sort -n); do printf "$n=%s " $(cat ../inbox/$n); done)"; hang"#;
    let id = start(&master, shell(script));
    let mut expected = String::new();
    let mut send = |master: &Master, number: u32| {
        master.send_message(id, &format!("m{number}")).unwrap();
        expected += &format!("{number}=m{number} ");
        expected.clone()
    };
    // Enough for the names of their files to differ in length.
    (1..10).for_each(|number| drop(send(&master, number)));
    drop(master);

    let master = site.open();
    let while_queued = send(&master, 10);
    master.cancel(blocker).unwrap();
    assert_eq!(message(&master, id), while_queued);

    let while_running = send(&master, 11);
    master.suspend(id).unwrap();
    master.resume(id).unwrap();
    assert_eq!(message(&master, id), while_running);
    drop(master);
    assert_eq!(message(&site.open(), id), while_running);
}

#[test]
fn no_other_user_can_reach_a_units_files_even_in_an_older_directory() {
    let site = Site::new();
    let mode = |name| site.path(name).metadata().unwrap().permissions().mode() & 0o777;
    drop(site.open());
    assert_eq!(mode("state"), 0o700);
    for folder in ["state", "state/units"] {
        fs::set_permissions(site.path(folder), Permissions::from_mode(0o755)).unwrap();
    }

    let master = site.open();
    let folders = ["state", "state/units", "state/.master-worker-scratch"];
    assert_eq!(folders.map(mode), [0o755, 0o700, 0o700]);
    // An MPI worker makes this folder in a directory that all users share.
    let listing = stdout(&master, start(&master, shell("ls -ld ..")));
    assert!(listing.starts_with("drwx------"), "{listing}");
}

#[test]
fn a_line_that_is_foreign_cut_or_altered_is_refused() {
    let (site, elsewhere) = (Site::new(), Site::new());
    let master = site.open();
    let line = master
        .serialize(master.create(Spec::new("true", &[])).unwrap())
        .unwrap();
    assert_refused(elsewhere.open().deserialize(&line), "another instance");
    for at in 0..line.len() {
        assert!(master.deserialize(&line[..at]).is_err(), "cut at {at}");
        let mut altered = line.clone();
        altered.replace_range(at..=at, if &line[at..=at] == "2" { "3" } else { "2" });
        assert!(master.deserialize(&altered).is_err(), "altered at {at}");
    }
}

#[test]
fn a_forgotten_ready_unit_is_restored_but_does_not_run_without_its_inputs() {
    let site = Site::new();
    let master = site.open();
    let id = master.create(shell("true")).unwrap();
    master
        .add_input(id, "in", Source::Copy(site.file("in", "data")))
        .unwrap();
    let (before, line) = (master.unit(id).unwrap(), master.serialize(id).unwrap());
    master.destroy(id).unwrap();
    assert_eq!(
        master.unit(master.deserialize(&line).unwrap()).unwrap(),
        before
    );
    master.submit(id).unwrap();
    assert_says(failure(&master, id), "inputs/in: entity not found");
}

#[test]
fn a_record_is_replaced_and_never_written_in_place() {
    let site = Site::new();
    let master = site.open();
    let id = master.create(shell("true")).unwrap();
    let record = site.folder(id).join("unit.dss");
    let before = fs::read(&record).unwrap();
    fs::hard_link(&record, site.path("old")).unwrap();
    master.set_batch(id, 1).unwrap();
    assert_eq!(fs::read(site.path("old")).unwrap(), before);
    assert_ne!(fs::read(record).unwrap(), before);
}

#[test]
fn a_damaged_record_is_named_and_left_alone() {
    let site = Site::new();
    let id = site.open().create(shell("true")).unwrap();
    let record = site.folder(id).join("unit.dss");
    let whole = fs::read(&record).unwrap();
    let mut altered = whole.clone();
    altered[whole.len() / 2] ^= 1;
    for damaged in [&altered, &whole[..whole.len() - 1], &[]] {
        fs::write(&record, damaged).unwrap();
        assert_refused(
            Master::open(site.config()),
            &format!("{id}/unit.dss is damaged"),
        );
        assert_eq!(fs::read(&record).unwrap(), damaged);
    }
    fs::write(&record, whole).unwrap();
    assert_eq!(site.open().count(State::Ready), 1);
}

#[test]
fn a_result_that_cannot_be_saved_halts_the_master_and_is_computed_again() {
    let site = Site::new();
    let master = site.open();
    let id = master.create(shell("echo result")).unwrap();
    let obstacle = site.folder(id).join("outputs");
    fs::write(&obstacle, "").unwrap();
    master.submit(id).unwrap();
    assert_refused(master.wait(Filter::Any, PATIENCE), "has halted");
    drop(master);

    fs::remove_file(obstacle).unwrap();
    assert_eq!(stdout(&site.open(), id), "result\n");
}

#[test]
fn a_folder_with_no_record_or_another_name_is_reported_and_left_alone() {
    let site = Site::new();
    let master = site.open();
    let id = start(&master, shell("true"));
    outcome(&master, id);
    drop(master);

    let other_id = "00000000-0000-4000-8000-000000000001".to_owned();
    for name in [
        format!("{id}.old"),
        id.to_string().replace('-', ""),
        other_id,
    ] {
        let renamed = site.path("state/units").join(&name);
        fs::rename(site.folder(id), &renamed).unwrap();
        let cause = format!("{name} is damaged: it holds unit {id}");
        assert_refused(Master::open(site.config()), &cause);
        fs::rename(renamed, site.folder(id)).unwrap();
    }
    let record = site.folder(id).join("unit.dss");
    fs::rename(&record, site.path("record")).unwrap();
    let cause = format!("{id} is damaged: it has no unit.dss");
    assert_refused(Master::open(site.config()), &cause);

    fs::rename(site.path("record"), record).unwrap();
    site.file("state/units/.DS_Store", "");
    assert_eq!(site.open().count(State::Finished), 1);
}

#[test]
fn the_empty_folder_that_a_crash_can_leave_is_only_a_warning() {
    let site = Site::new();
    let id = "00000000-0000-4000-8000-000000000001";
    fs::create_dir_all(site.folder(id.parse().unwrap())).unwrap();
    let state = site.path("state");
    let settings = format!(
        "[Master]\nWorkingDirectory = {}\nInstanceUUID = {id}",
        state.display()
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_master-worker"));
    let run = command.arg(site.file("conf", settings)).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    assert_says(
        String::from_utf8_lossy(&run.stderr),
        &format!("{id} is empty"),
    );
}
