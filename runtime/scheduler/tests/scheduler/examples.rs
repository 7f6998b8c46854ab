//! The three worked examples in the manual.

use scheduler::{Quanta, Reason, Status};

use crate::support::{Rig, at_most, config, job, reservation, service};

#[test]
fn a_equal_quanta_buy_fewer_large_processes() {
    let mut rig = Rig::with(config("quantum_gb = 15", ""), &[64; 10]);
    rig.run([job(1, "u", "normal", 14), job(2, "v", "normal", 28)]);
    assert_eq!(
        [rig.record(1).order, rig.record(2).order],
        [Quanta(1), Quanta(2)]
    );
    assert_eq!(rig.held([1, 2]), [20, 10]);
}

#[test]
fn b_quanta_go_by_class_then_user_then_job() {
    for (high_wants, expected) in [(1000, [40, 5, 5, 10]), (10, [10, 13, 12, 25])] {
        let mut rig = Rig::new(&[6; 10]);
        rig.run([
            at_most(high_wants, job(1, "w", "high", 1)),
            job(2, "u", "normal", 1),
            job(3, "u", "normal", 1),
            job(4, "v", "normal", 1),
        ]);
        assert_eq!(rig.held([1, 2, 3, 4]), expected);
    }
}

#[test]
fn c_each_priority_gets_what_the_better_ones_left() {
    let mut rig = Rig::with(config("quantum_gb = 15", ""), &[64; 4]);
    rig.run([
        job(1, "u", "normal", 28),
        service(2, 20),
        reservation(3, 50),
    ]);
    assert_eq!(rig.held([3, 2, 1]), [1, 1, 5]);
    let order = |id| rig.share(rig.shares(id)[0]).unwrap().order;
    assert_eq!(
        [order(3), order(2), order(1)],
        [Quanta(4), Quanta(2), Quanta(2)]
    );
    assert_eq!(rig.machine(rig.hosts(3)[0]).unwrap().shares.len(), 1);
}

#[test]
fn c_a_smaller_reservation_needs_an_overage_of_six() {
    let waits = Status::Deferred(Reason::NoSuitableMachine);
    for (overage, status, held) in [(0, waits, 0), (5, waits, 0), (6, Status::Active, 1)] {
        let settings = format!("quantum_gb = 15\nreserve_overage_gb = {overage}");
        let mut rig = Rig::with(config(&settings, ""), &[64; 4]);
        rig.run([reservation(1, 40)]);
        assert_eq!((rig.status(1), rig.held([1])), (status, [held]));
    }
}
