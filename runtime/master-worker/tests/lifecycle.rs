//! A unit's states, from creation to destruction.

mod common;

use std::process::Command;
use std::time::Duration;

use common::*;
use master_worker::{
    Abort, Capabilities, EventKind, FileName, Filter, Master, Output, Spec, State, UnitId,
};

#[test]
fn a_result_has_the_exit_code_and_the_standard_streams() {
    let site = Site::new();
    let master = site.open();
    let spec = Spec::new(
        "sh",
        &[
            "-c",
            r#"printf '%s|' "$@"; echo oops >&2; exit 3"#,
            "sh",
            "a b",
            "",
        ],
    );
    let id = master.create(spec).unwrap();
    let unit = master.unit(id).unwrap();
    assert_eq!((unit.state, unit.ticket), (State::Ready, None));

    master.submit(id).unwrap();
    let result = outcome(&master, id);
    assert_eq!(result.exit_code, 3);
    assert_eq!(read(result.output(FileName::STDOUT).unwrap()), "a b||");
    assert_eq!(read(result.output(FileName::STDERR).unwrap()), "oops\n");
    assert_eq!(result.capabilities().bits(), 1 | 2 | 4);
    let unit = master.unit(id).unwrap();
    assert!(unit.state == State::Finished && unit.ticket.is_some());
}

#[test]
fn a_log_is_a_capability_and_a_signal_is_an_exit_code() {
    let site = Site::new();
    let master = site.open();
    let result = outcome(
        &master,
        start(&master, shell("echo x >dc_clientlog.txt; kill -9 $$")),
    );
    assert_eq!(result.exit_code, 137);
    assert!(result.capabilities().contains(Capabilities::LOG));
}

#[test]
fn cpu_time_is_the_programs_own() {
    let site = Site::new();
    let master = site.open();
    // The kernel ends this program when it has used one second.
    let busy = outcome(
        &master,
        start(&master, shell("ulimit -t 1; while :; do :; done")),
    );
    let idle = outcome(&master, start(&master, shell("true")));
    assert!(
        idle.cpu_time < Duration::from_millis(500) && busy.cpu_time > Duration::from_millis(500)
    );
}

#[test]
fn a_program_that_cannot_start_aborts_only_its_unit() {
    let site = Site::new();
    let master = site.open();
    let id = start(&master, Spec::new("no-such-program", &[]));
    assert_says(failure(&master, id), "no-such-program: No such file");
    assert_eq!(master.unit(id).unwrap().state, State::Aborted);
    assert_eq!(
        stdout(&master, start(&master, shell("echo next"))),
        "next\n"
    );
}

#[test]
fn a_bad_spec_makes_no_unit() {
    let site = Site::new();
    let master = site.open();
    assert_refused(master.create(Spec::new("", &[])), "name is empty");
    assert_refused(master.create(Spec::new("sh", &["a\0b"])), "NUL");
    assert_refused(
        master.create(Spec {
            max_subresults: 101,
            ..shell("")
        }),
        "at most 100",
    );
    let checkpoint = FileName::new(FileName::STDOUT).ok();
    assert_refused(
        master.create(Spec {
            checkpoint,
            ..shell("")
        }),
        "reserved",
    );
    assert_eq!(master.units(), []);
}

#[test]
fn higher_priority_runs_first_and_then_the_older() {
    let site = Site::new();
    let master = Master::open(site.config().with("Client-sh", "DefaultPriority", "50")).unwrap();
    let blocker = start(&master, shell("hang"));
    let log = site.path("log");
    let queue = |name: &str, priority| {
        start(
            &master,
            Spec {
                priority,
                ..shell(&format!("printf {name} >>'{}'", log.display()))
            },
        )
    };
    let last = queue("e", Some(-1));
    queue("c", None);
    queue("d", Some(50));
    queue("b", Some(51));
    master.set_priority(queue("a", Some(0)), 99).unwrap();
    master.cancel(blocker).unwrap();
    outcome(&master, last);
    assert_eq!(read(log), "abcde");
}

#[test]
fn workers_run_at_once_while_the_application_does_not_wait() {
    let site = Site::new();
    let master = Master::open(site.config().with("Master", "Workers", "2")).unwrap();
    let here = site.path("");
    for (mine, theirs) in [("a", "b"), ("b", "a"), ("c", "c")] {
        start(
            &master,
            shell(&format!(
                "cd '{}'; touch {mine}; await {theirs}",
                here.display()
            )),
        );
    }
    eventually("all have finished", || master.count(State::Finished) == 3);
}

#[test]
fn each_operation_is_allowed_in_its_states_only() {
    use State::*;
    type Operation = fn(&Master, UnitId) -> master_worker::Result<()>;
    let operations: [(Operation, &[(State, State)]); 6] = [
        (Master::submit, &[(Ready, Running)]),
        (Master::suspend, &[(Running, Suspended)]),
        (Master::resume, &[(Suspended, Running)]),
        (Master::cancel, &[(Running, Aborted), (Suspended, Aborted)]),
        (
            |master, id| master.send_message(id, "hello"),
            &[(Running, Running)],
        ),
        (
            |master, id| master.add_output(id, "out", Output::Optional),
            &[(Ready, Ready)],
        ),
    ];
    let site = Site::new();
    let master = site.open();
    for (operation, allowed) in operations {
        for before in [Ready, Running, Finished, Suspended, Aborted, Unknown] {
            let id = unit_in(&master, before);
            assert_eq!((master.count(before), master.units().len()), (1, 1));
            let after = allowed
                .iter()
                .find(|(from, _)| *from == before)
                .map(|&(_, to)| to);
            match after {
                Some(_) => operation(&master, id).unwrap(),
                None => assert_refused(operation(&master, id), &format!("it is {before:?}")),
            }
            assert_eq!(master.unit(id).unwrap().state, after.unwrap_or(before));

            master.destroy(id).unwrap();
            assert_eq!(master.count(before), 0);
            assert_refused(operation(&master, id), "there is no unit");
        }
    }
}

fn unit_in(master: &Master, state: State) -> UnitId {
    let id = master
        .create(shell(if state == State::Finished {
            "true"
        } else {
            "hang"
        }))
        .unwrap();
    if state != State::Ready {
        master.submit(id).unwrap();
    }
    match state {
        State::Ready | State::Running => {}
        State::Finished => drop(outcome(master, id)),
        State::Suspended => master.suspend(id).unwrap(),
        State::Aborted => master.cancel(id).unwrap(),
        State::Unknown => {
            let line = master.serialize(id).unwrap();
            master.destroy(id).unwrap();
            master.deserialize(&line).unwrap();
        }
    }
    id
}

#[test]
fn cancelling_kills_the_program_and_its_children() {
    let site = Site::new();
    let master = site.open();
    let id = start(&master, shell("trap '' TERM; hang & say \"$$ $!\"; wait"));
    let pids = message(&master, id);
    master.cancel(id).unwrap();
    assert_eq!(next(&master, id), EventKind::Aborted(Abort::Cancelled));
    pids.split(' ').for_each(await_death);
}

#[test]
fn destroying_kills_the_program_and_leaves_nothing() {
    let site = Site::new();
    let master = site.open();
    let id = start(&master, shell("say $$; say unread; hang"));
    let pid = message(&master, id);
    master.wait(Filter::Any, PATIENCE).unwrap().unwrap();
    master.destroy(id).unwrap();
    await_death(&pid);
    assert!(!site.folder(id).exists());
    assert_eq!(master.wait(Filter::Any, Duration::ZERO).unwrap(), None);
    assert_refused(master.wait(Filter::Unit(id), PATIENCE), "there is no unit");
}

#[test]
fn a_suspended_unit_frees_its_worker_and_resumes_from_its_checkpoint_after_a_restart() {
    let site = Site::new();
    let master = Master::open(site.config().with("Master", "SuspendGrace", "1h")).unwrap();
    let id = start(&master, checkpointing());
    message(&master, id);
    master.suspend(id).unwrap();
    assert_eq!(
        stdout(&master, start(&master, shell("echo other"))),
        "other\n"
    );
    drop(master);

    let master = site.open();
    assert_eq!(master.unit(id).unwrap().state, State::Suspended);
    master.resume(id).unwrap();
    assert_eq!(stdout(&master, id), "half\n");
}

#[test]
fn resuming_at_once_waits_for_the_checkpoint() {
    let site = Site::new();
    let config = site
        .config()
        .with("Master", "SuspendGrace", "1h")
        .with("Master", "Workers", "2");
    let master = Master::open(config).unwrap();
    let id = start(&master, checkpointing());
    message(&master, id);
    master.suspend(id).unwrap();
    master.resume(id).unwrap();
    assert_eq!(stdout(&master, id), "half\n");
}

#[test]
fn a_program_that_will_not_suspend_is_killed_and_starts_over() {
    let site = Site::new();
    let master = Master::open(site.config().with("Client-sh", "SuspendGrace", "0.05")).unwrap();
    let script = "[ -e saved ] && exit; trap '' TERM; echo torn >saved; say $$; hang";
    let id = start(
        &master,
        Spec {
            args: shell(script).args,
            ..checkpointing()
        },
    );
    let first = message(&master, id);
    master.suspend(id).unwrap();
    await_death(&first);
    master.resume(id).unwrap();
    assert_ne!(message(&master, id), first);
}

#[test]
fn a_checkpoint_that_a_signal_may_have_cut_short_is_ignored() {
    let site = Site::new();
    let master = Master::open(site.config().with("Master", "SuspendGrace", "1h")).unwrap();
    for handler in ["-", "'kill -KILL $$'"] {
        let script = format!(
            r#"trap {handler} TERM; found=$(cat saved); echo torn >saved; say "[$found]"; hang"#
        );
        let id = start(
            &master,
            Spec {
                args: shell(&script).args,
                ..checkpointing()
            },
        );
        assert_eq!(message(&master, id), "[]");
        master.suspend(id).unwrap();
        master.resume(id).unwrap();
        assert_eq!(message(&master, id), "[]");
        master.destroy(id).unwrap();
    }
}

#[test]
fn the_command_runs_end_to_end_with_no_set_up() {
    let site = Site::new();
    let mut command = Command::new(env!("CARGO_BIN_EXE_master-worker"));
    let run = command.current_dir(site.path("")).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    assert_says(
        String::from_utf8_lossy(&run.stdout),
        "\n17984 primes below 200000\n",
    );

    let refused = command.arg("--bogus").output().unwrap();
    assert_eq!(refused.status.code(), Some(1));
    assert_says(String::from_utf8_lossy(&refused.stderr), "usage:");
}
