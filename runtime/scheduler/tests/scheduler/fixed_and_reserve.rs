//! Work that is never preempted, and the limits on it.

use std::time::Duration;

use scheduler::{JobSpec, Kind, Node, Reason, Status};

use crate::support::{Rig, UNCAPPED, at_most, config, job, removed, reservation, service};

#[test]
fn fixed_work_is_served_oldest_first_and_only_jobs_get_several_processes() {
    let mut rig = Rig::new(&[6]);
    rig.run([
        job(3, "u", "fixed", 1),
        at_most(3, job(2, "v", "fixed", 1)),
        service(1, 1),
    ]);
    assert_eq!(rig.held([1, 2, 3]), [1, 3, 2]);
}

#[test]
fn a_reservation_waits_rather_than_preempt_fixed_work() {
    let mut rig = Rig::new(&[4]);
    rig.run([service(1, 1)]);
    let update = rig.run([reservation(2, 4)]);
    assert!(update.added.is_empty() && update.removed.is_empty());
    rig.signal_completion(1.into());
    rig.run([]);
    assert_eq!(rig.held([2]), [1]);
}

#[test]
fn fixed_work_preempts_just_enough_and_its_room_is_kept_while_it_waits() {
    let mut rig = Rig::new(&[4, 4]);
    rig.run([job(1, "u", "normal", 1)]);
    let preemption = rig.run([service(2, 3)]);
    let victims: Vec<_> = preemption.removed[&1.into()].keys().copied().collect();
    assert_eq!(victims.len(), 3);

    for (victim, started) in victims.into_iter().zip([0, 0, 1]) {
        rig.signal_exit(1.into(), victim);
        assert!(rig.run([]).removed.is_empty());
        assert_eq!(rig.held([1, 2]), [5, started]);
    }
}

#[test]
fn a_reservation_takes_the_machine_that_is_cheapest_to_clear() {
    let mut rig = Rig::new(&[2, 2, 2]);
    rig.run([job(1, "u", "normal", 1)]);
    rig.invest(1, &[50, 50, 10, 20, 1, 40]);
    let preemption = rig.run([reservation(2, 2)]);
    let cleared: Vec<_> = removed(&preemption)
        .iter()
        .map(|share| &share.node.name)
        .collect();
    assert_eq!(cleared, ["n1", "n1"]);
    rig.obey(&preemption);
    assert_eq!(rig.hosts(2), ["n1"]);
}

#[test]
fn at_equal_investment_an_initialized_process_is_spared() {
    let mut rig = Rig::new(&[1, 1]);
    rig.run([job(1, "u", "normal", 1)]);
    let first = rig.shares(1)[0];
    rig.signal_initialized(1.into(), first, Duration::ZERO)
        .unwrap();
    assert_eq!(removed(&rig.run([reservation(2, 1)]))[0].node.name, "n1");
}

#[test]
fn a_job_may_reserve_several_machines_but_only_of_its_own_order() {
    let mut rig = Rig::with(config("reserve_overage_gb = 4", ""), &[4, 5, 4, 3]);
    rig.run([job(1, "u", "reserve", 4)]);
    assert_eq!(rig.hosts(1), ["n0", "n2"]);
}

#[test]
fn an_allotment_spans_classes_and_deferred_work_is_retried() {
    let mut rig = Rig::with(
        config("allotment_gb = 6\nuser_allotment_gb.v = 8", ""),
        &[4, 40],
    );
    rig.run([
        reservation(1, 4),
        service(2, 3),
        job(3, "v", "fixed", 3),
        job(4, "u", "normal", 1),
    ]);
    assert_eq!(rig.held([1, 2, 3, 4]), [1, 0, 2, 34]);
    assert_eq!(rig.status(2), Status::Deferred(Reason::OverAllotment));

    rig.signal_completion(1.into());
    rig.run([]);
    assert_eq!((rig.status(2), rig.held([2])), (Status::Active, [1]));
}

#[test]
fn an_allotment_counts_the_whole_reserved_machine() {
    let mut rig = Rig::with(config("allotment_gb = 5\nreserve_overage_gb = 2", ""), &[6]);
    rig.run([reservation(1, 4)]);
    assert_eq!(rig.status(1), Status::Deferred(Reason::OverAllotment));
}

#[test]
fn a_class_may_have_an_allotment_of_its_own() {
    let class =
        format!("small = {{ policy = 'fixed-share', priority = 5, allotment_gb = 2, {UNCAPPED} }}");
    let mut rig = Rig::with(config("", &class), &[40]);
    rig.run([
        service(1, 9),
        job(2, "u", "small", 1),
        job(3, "v", "small", 1),
    ]);
    assert_eq!(rig.held([1, 2, 3]), [1, 2, 2]);
}

#[test]
fn work_too_large_for_any_machine_waits_for_a_larger_one() {
    let mut rig = Rig::new(&[4, 4]);
    rig.run([service(1, 5), job(2, "u", "normal", 5)]);
    assert_eq!(
        [rig.status(1), rig.status(2)],
        [Status::Deferred(Reason::NoSuitableMachine); 2]
    );
    rig.node_arrives(Node::new("large", 10)).unwrap();
    rig.run([]);
    assert_eq!((rig.held([1, 2]), rig.status(2)), ([1, 1], Status::Active));
}

#[test]
fn work_in_the_wrong_class_is_refused() {
    let mut rig = Rig::with(config("", "club = { users = ['v'] }"), &[40]);
    let in_fair_share = |id, kind| JobSpec {
        kind,
        ..job(id, "u", "normal", 1)
    };
    let update = rig.run([
        job(1, "u", "nonesuch", 1),
        job(2, "u", "club", 1),
        in_fair_share(3, Kind::Service),
        in_fair_share(4, Kind::Program),
        in_fair_share(5, Kind::Reservation),
        job(6, "v", "club", 1),
    ]);
    assert_eq!(rig.status(1), Status::Refused(Reason::UnknownClass));
    assert_eq!(rig.status(2), Status::Refused(Reason::Unauthorized));
    assert_eq!(
        [3, 4, 5].map(|id| rig.status(id)),
        [Status::Refused(Reason::PreemptableClass); 3]
    );
    assert_eq!(update.added.into_keys().collect::<Vec<_>>(), [6.into()]);
}
