//! Heartbeats, death, varying, and the queries that show them.

use scheduler::{Error, Node, Quanta, Status};

use crate::support::{Rig, at_most, config, job, removed, reservation, service};

#[test]
fn a_silent_node_is_reported_from_two_periods_and_dies_at_six() {
    let mut rig = Rig::new(&[4, 4]);
    let mut reports = Vec::new();
    for _ in 0..8 {
        rig.node_arrives(Node::new("n1", 4)).unwrap();
        reports.extend(
            rig.watchdog()
                .iter()
                .map(|late| (late.missed_heartbeats, late.responsive)),
        );
    }
    assert_eq!(
        reports,
        [(2, true), (3, true), (4, true), (5, true), (6, false)]
    );
    assert!(!rig.machine("n0").unwrap().responsive && rig.machine("n1").unwrap().responsive);
}

#[test]
fn a_count_of_missed_heartbeats_kills_at_the_limit_and_revives_at_zero() {
    let mut rig = Rig::new(&[4]);
    for (missed, responsive) in [(5, true), (6, false), (3, false), (0, true)] {
        rig.node_missed("n0", missed).unwrap();
        assert_eq!(rig.machine("n0").unwrap().responsive, responsive);
    }
}

#[test]
fn death_purges_all_but_reservations_and_only_jobs_regrow() {
    let mut rig = Rig::new(&[3, 4, 9]);
    rig.run([
        reservation(1, 3),
        service(2, 2),
        at_most(2, job(3, "u", "normal", 1)),
    ]);
    rig.node_death(&["n0", "n1"]).unwrap();
    let update = rig.run([]);
    assert_eq!(
        removed(&update)
            .iter()
            .map(|share| share.purged)
            .collect::<Vec<_>>(),
        [true; 3]
    );
    assert_eq!(rig.hosts(1), ["n0"]);
    assert_eq!((rig.status(2), rig.held([2])), (Status::Completed, [0]));
    assert_eq!(rig.hosts(3), ["n2", "n2"]);

    rig.node_arrives(Node::new("n1", 4)).unwrap();
    rig.run([service(4, 4)]);
    assert_eq!((rig.hosts(4), rig.held([2])), (vec!["n1"], [0]));
}

#[test]
fn varying_off_purges_only_fair_share_and_outlasts_heartbeats() {
    let mut rig = Rig::new(&[4]);
    rig.run([service(1, 1), job(2, "u", "normal", 1)]);
    for _ in 0..2 {
        rig.vary_off(&["n0"]).unwrap();
        rig.node_arrives(Node::new("n0", 4)).unwrap();
        rig.run([]);
        assert_eq!((rig.held([1]), rig.shares(2)), ([1], vec![]));
    }
    for _ in 0..2 {
        rig.vary_on(&["n0"]).unwrap();
        rig.run([]);
        assert_eq!(rig.held([1, 2]), [1, 3]);
    }
}

#[test]
fn unknown_names_are_listed_and_the_others_take_effect() {
    let mut rig = Rig::new(&[4]);
    let failed = Error::UnknownMachines(vec!["x".into(), "y".into()]);
    assert_eq!(rig.vary_off(&["x", "n0", "y"]), Err(failed));
    assert!(!rig.machine("n0").unwrap().online);
}

#[test]
fn a_machine_is_measured_less_its_reserved_memory_and_only_while_idle() {
    let mut rig = Rig::with(config("quantum_gb = 15\nreserved_gb = 5", ""), &[64]);
    rig.run([service(1, 45)]);
    rig.node_arrives(Node::new("n0", 20)).unwrap();
    assert_eq!(rig.machine("n0").unwrap().order, Quanta(3));
    rig.signal_completion(1.into());
    rig.run([]);
    rig.node_arrives(Node::new("n0", 20)).unwrap();
    assert_eq!(rig.machine("n0").unwrap().order, Quanta(1));
}

#[test]
fn load_and_occupancy_show_the_cluster() {
    let mut rig = Rig::new(&[4, 4, 4, 4, 2]);
    rig.vary_off(&["n2"]).unwrap();
    rig.node_death(&["n3"]).unwrap();
    rig.run([at_most(5, job(1, "u", "normal", 3))]);

    let load = rig.query_load().unwrap();
    assert_eq!(
        (load.quantum_gb, load.online, load.dead, load.offline),
        (1, 3, 1, 1)
    );
    assert_eq!((load.available, load.free), (Quanta(10), Quanta(4)));
    let rows = load
        .machines
        .iter()
        .map(|(o, n)| [o.0, n.all, n.online, n.free, n.partly_used]);
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [[1, 0, 0, 0, 2], [2, 1, 1, 1, 0], [4, 4, 2, 0, 0]]
    );
    assert_eq!(load.classes["normal"].demanded, [(Quanta(3), 5)].into());
    assert_eq!(load.classes["normal"].awarded, [(Quanta(3), 2)].into());

    let occupancy = rig.query_occupancy().unwrap();
    assert_eq!(
        occupancy
            .iter()
            .map(|row| row.shares.len())
            .collect::<Vec<_>>(),
        [1, 1, 0, 0, 0]
    );
    assert_eq!(occupancy[1].shares[&rig.shares(1)[1]].job, 1.into());
}
