//! Demand, division and preemption.

use std::time::Duration;

use scheduler::{JobSpec, Progress, Reason, Seconds, Status};

use crate::support::{Rig, UNCAPPED, added, at_most, config, job, removed, service};

#[test]
fn demand_follows_the_items_left_but_never_drops_what_is_held() {
    let mut rig = Rig::new(&[100]);
    rig.run([JobSpec {
        items: 10,
        threads: 4,
        ..job(1, "u", "normal", 1)
    }]);
    assert_eq!(rig.held([1]), [3]);
    for (items_remaining, held) in [(1, 3), (17, 5)] {
        let progress = Progress {
            items_remaining,
            time_per_item: Seconds(0.5),
            investments: [].into(),
        };
        rig.signal_progress(1.into(), progress).unwrap();
        rig.run([]);
        assert_eq!(rig.held([1]), [held]);
    }
}

#[test]
fn a_job_is_capped_until_it_initializes_and_then_doubles() {
    let classes = "wary = {}\nbold = { initialization_cap = 2, expand_by_doubling = false }";
    let mut rig = Rig::with(config("", classes), &[100]);
    rig.run([
        at_most(7, job(1, "u", "wary", 1)),
        at_most(7, job(2, "u", "bold", 1)),
    ]);
    rig.run([]);
    assert_eq!(rig.held([1, 2]), [1, 2]);
    for id in [1, 2] {
        let share = rig.shares(id)[0];
        rig.signal_initialized(id.into(), share, Duration::from_secs(1))
            .unwrap();
    }
    for expected in [[2, 7], [4, 7], [7, 7]] {
        rig.run([]);
        assert_eq!(rig.held([1, 2]), expected);
    }
}

#[test]
fn what_one_job_leaves_stays_with_its_user() {
    let mut rig = Rig::new(&[60]);
    rig.run([
        at_most(1, job(1, "u", "normal", 1)),
        job(2, "u", "normal", 1),
        job(3, "v", "normal", 1),
    ]);
    assert_eq!(rig.held([1, 2, 3]), [1, 29, 30]);
}

#[test]
fn spare_quanta_go_to_the_heaviest_class_then_by_name_then_to_the_oldest_job() {
    let mut rig = Rig::with(config("", &format!("also = {{ {UNCAPPED} }}")), &[6]);
    rig.run([
        job(1, "u", "normal", 1),
        job(2, "u", "also", 1),
        job(3, "u", "high", 1),
    ]);
    assert_eq!(rig.held([1, 2, 3]), [1, 1, 4]);
    rig.signal_completion(3.into());
    rig.run([service(4, 1)]);
    assert_eq!(rig.held([1, 2]), [2, 3]);

    let mut rig = Rig::new(&[3]);
    let older = JobSpec {
        submitted: Duration::ZERO,
        ..job(2, "u", "normal", 1)
    };
    rig.run([job(1, "u", "normal", 1), older]);
    assert_eq!(rig.held([1, 2]), [1, 2]);
}

#[test]
fn a_due_smaller_than_one_process_rounds_up() {
    let mut rig = Rig::new(&[8]);
    rig.run([job(1, "u", "normal", 1), job(2, "v", "normal", 6)]);
    assert_eq!(rig.held([1, 2]), [2, 1]);
}

#[test]
fn slivers_that_nobody_can_use_do_not_skew_the_division() {
    let mut rig = Rig::new(&[3; 10]);
    rig.run([job(1, "u", "normal", 2), job(2, "v", "normal", 2)]);
    assert_eq!(rig.held([1, 2]), [5, 5]);
}

#[test]
fn a_capped_class_leaves_the_rest_to_others() {
    let mut rig = Rig::with(
        config("", &format!("capped = {{ cap_gb = 7, {UNCAPPED} }}")),
        &[40],
    );
    rig.run([
        job(1, "u", "capped", 3),
        job(2, "v", "capped", 3),
        job(3, "w", "normal", 1),
    ]);
    assert_eq!(rig.held([1, 2, 3]), [1, 1, 34]);
}

#[test]
fn the_uninitialized_go_first_then_the_least_invested() {
    let mut rig = Rig::new(&[4]);
    rig.run([job(1, "u", "normal", 1)]);
    let shares = rig.shares(1);
    for &share in &shares[1..] {
        rig.signal_initialized(1.into(), share, Duration::from_secs(1))
            .unwrap();
    }
    rig.invest(1, &[99, 30, 10, 20]);
    let update = rig.run([job(2, "v", "normal", 1)]);
    let evicted: Vec<_> = update.removed[&1.into()].keys().copied().collect();
    assert_eq!(evicted, [shares[0], shares[2]]);
}

#[test]
fn room_is_reused_only_after_the_exit_is_confirmed() {
    let mut rig = Rig::new(&[4; 4]);
    rig.run([job(1, "u", "normal", 1)]);
    let preemption = rig.run([job(2, "v", "normal", 4)]);
    assert_eq!(
        (removed(&preemption).len(), added(&preemption).len()),
        (8, 0)
    );
    assert!(
        removed(&preemption)
            .iter()
            .all(|share| share.evicted && !share.purged)
    );

    let waiting = rig.run([]);
    assert!(waiting.added.is_empty() && waiting.removed.is_empty());
    rig.obey(&preemption);
    assert_eq!(rig.held([1, 2]), [8, 2]);
}

#[test]
fn a_better_priority_takes_all_it_wants() {
    let mut rig = Rig::new(&[4, 4]);
    rig.run([job(1, "u", "scavenger", 1)]);
    let preemption = rig.run([at_most(3, job(2, "v", "normal", 2))]);
    rig.obey(&preemption);
    assert_eq!(rig.held([1, 2]), [2, 3]);
}

#[test]
fn a_process_takes_the_smallest_gap_that_fits() {
    let mut rig = Rig::new(&[8, 2, 5, 3]);
    rig.run([at_most(2, job(1, "u", "normal", 3))]);
    assert_eq!(rig.hosts(1), ["n3", "n2"]);
}

#[test]
fn a_job_keeps_to_its_eligible_machines() {
    let mut rig = Rig::new(&[2, 4, 4]);
    let only = |name: &str, spec| JobSpec {
        machines: Some([name.to_owned()].into()),
        ..spec
    };
    rig.run([
        job(1, "u", "normal", 1),
        only("n0", job(2, "v", "normal", 1)),
        only("elsewhere", job(3, "w", "normal", 1)),
    ]);
    assert_eq!((rig.held([1]), rig.hosts(2)), ([8], vec!["n0", "n0"]));
    assert_eq!(rig.status(3), Status::Deferred(Reason::NoSuitableMachine));
}
