//! Kills a master with SIGKILL. The master is this test program, run again with `VICTIM` set.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use common::*;
use master_worker::{Config, EventKind, Filter, Master, Output, Source, State, UnitId};

const VICTIM: &str = "MASTER_WORKER_VICTIM";

/// Runs a test as the victim, and kills it `delay` after it has said `lines` things.
/// Returns all that it said.
fn kill(test: &str, site: &Site, lines: usize, delay: Duration) -> Vec<String> {
    let mut victim = Command::new(env::current_exe().unwrap())
        .args([test, "--exact", "--nocapture"])
        .env(VICTIM, site.path("state"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = BufReader::new(victim.stdout.take().unwrap()).lines();
    let mut says = output.filter_map(|line| Some(line.unwrap().split_once("> ")?.1.to_owned()));
    let mut said: Vec<_> = says.by_ref().take(lines).collect();
    thread::sleep(delay);
    victim.kill().unwrap();
    assert_eq!(
        victim.wait().unwrap().code(),
        None,
        "the victim ended by itself"
    );
    said.extend(says);
    said
}

/// Submits units for ever. Of every three it leaves one alone, reads one and acknowledges one.
fn work_until_killed(directory: &str) -> ! {
    println!("> opening");
    let master = Master::open(Config::new(directory).with("Master", "Workers", "3")).unwrap();
    let input = format!("{directory}/../input");
    loop {
        let [_, read, acknowledged] = [(); 3].map(|()| {
            // The process id tells a result that was kept from one that was computed again.
            let id = master
                .create(shell("printf '%s:%s' $(cat in) $$ >out"))
                .unwrap();
            fs::write(&input, id.to_string()).unwrap();
            master
                .add_input(id, "in", Source::Copy(input.as_str().into()))
                .unwrap();
            master.add_output(id, "out", Output::Required).unwrap();
            master.submit(id).unwrap();
            println!("> submitted {id}");
            id
        });
        println!("> read {read} {}", result(&master, read));
        result(&master, acknowledged);
        println!("> acknowledging {acknowledged}");
        next(&master, acknowledged);
        println!("> acknowledged {acknowledged}");
    }
}

fn result(master: &Master, id: UnitId) -> String {
    match master
        .wait(Filter::Unit(id), PATIENCE)
        .unwrap()
        .map(|event| event.kind)
    {
        Some(EventKind::Finished(outcome)) => read(outcome.output("out").unwrap()),
        other => panic!("unit {id} has no result: {other:?}"),
    }
}

#[test]
fn nothing_is_lost_at_random_moments() {
    if let Ok(directory) = env::var(VICTIM) {
        work_until_killed(&directory);
    }
    let site = Site::new();
    let (mut owed, mut seen, mut acknowledged) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    for round in 0..40 {
        // The first round gets far enough to give every check below something to check.
        let lines = if round == 0 { 7 } else { fastrand::usize(1..8) };
        let delay = Duration::from_micros(fastrand::u64(..20_000));
        for line in kill("nothing_is_lost_at_random_moments", &site, lines, delay) {
            let id = |text: &str| text.parse::<UnitId>().unwrap();
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["submitted", unit] => assert!(owed.insert(id(unit))),
                ["read", unit, text] => assert!(seen.insert(id(unit), text.to_owned()).is_none()),
                ["acknowledging", unit] => assert!(owed.remove(&id(unit))),
                ["acknowledged", unit] => acknowledged.push(id(unit)),
                _ => assert_eq!(line, "opening"),
            }
        }
    }

    let master = site.open();
    assert!(!owed.is_empty() && !seen.is_empty() && !acknowledged.is_empty());
    for id in owed {
        assert_says(result(&master, id), &format!("{id}:"));
    }
    for (id, text) in seen {
        assert_eq!(result(&master, id), text);
    }
    for id in acknowledged {
        assert_eq!(master.unit(id).unwrap().state, State::Finished);
        assert_eq!(master.wait(Filter::Unit(id), Duration::ZERO).unwrap(), None);
    }
}

#[test]
fn programs_die_with_the_master() {
    if let Ok(directory) = env::var(VICTIM) {
        let master = Master::open(Config::new(directory)).unwrap();
        let id = start(&master, shell("hang & say \"$$ $!\"; wait"));
        println!("> {}", message(&master, id));
        thread::sleep(PATIENCE);
        return;
    }
    let site = Site::new();
    let said = kill("programs_die_with_the_master", &site, 1, Duration::ZERO);
    said[0].split(' ').for_each(await_death);
}
