//! Starting, signals, recovery and reconfiguration.

use std::time::Duration;

use scheduler::{Config, Error, JobSpec, Node, Quanta, Reason, Scheduler, ShareId, Status};

use crate::support::{Rig, added, at_most, config, job, removed, reservation, service};

fn restarted() -> Scheduler {
    let mut scheduler = Scheduler::new(1 << 64);
    scheduler.init(config("", "")).unwrap();
    scheduler
}

#[test]
fn nothing_is_scheduled_until_two_periods_after_initialization() {
    let mut scheduler = Scheduler::new(0);
    scheduler.node_arrives(Node::new("early", 4)).unwrap();
    assert!(!scheduler.is_initialized() && scheduler.machines().is_empty());
    scheduler.init(Config::default()).unwrap();
    assert!(scheduler.init(Config::default()).is_err());
    for _ in 0..2 {
        assert_eq!(scheduler.schedule(), Err(Error::NotReady));
        assert_eq!(scheduler.query_load(), Err(Error::NotReady));
        assert_eq!(scheduler.query_occupancy(), Err(Error::NotReady));
        scheduler.watchdog();
    }
    assert!(scheduler.schedule().is_ok());
    scheduler.stop();
    scheduler.watchdog();
    assert!(!scheduler.ready());
}

#[test]
fn a_job_ended_before_its_first_epoch_never_runs_and_its_id_can_be_reused() {
    let mut rig = Rig::new(&[4]);
    rig.signal_new_work(service(1, 1)).unwrap();
    rig.signal_completion(1.into());
    rig.signal_completion(99.into());
    assert!(rig.run([]).jobs.is_empty());

    rig.run([service(1, 4)]);
    rig.signal_completion(1.into());
    rig.run([job(1, "u", "normal", 2)]);
    assert_eq!(rig.held([1]), [2]);
}

#[test]
fn a_job_replaces_a_process_that_exits_but_a_service_is_complete() {
    let mut rig = Rig::new(&[2]);
    rig.run([service(1, 1), at_most(1, job(2, "u", "normal", 1))]);
    let (of_service, of_job) = (rig.shares(1)[0], rig.shares(2)[0]);
    rig.signal_exit(2.into(), of_service);
    assert!(
        rig.run([]).added.is_empty(),
        "only its own job can free a share"
    );

    rig.signal_exit(1.into(), of_service);
    rig.signal_exit(2.into(), of_job);
    rig.run([]);
    assert_eq!(
        (rig.status(1), rig.held([1, 2])),
        (Status::Completed, [0, 1])
    );
    assert_eq!(rig.share(of_job), None);
}

#[test]
fn bad_signals_name_their_cause_and_change_nothing() {
    let mut rig = Rig::new(&[4]);
    let before = rig.run([service(1, 1)]).jobs;
    let (share, huge) = (ShareId { number: 9, uuid: 9 }, Node::new("n0", u32::MAX));
    let outcomes = [
        (rig.signal_new_work(service(1, 1)), "job 1 exists already"),
        (
            rig.signal_new_work(service(2, 0)),
            "memory must be at least 1 GB",
        ),
        (
            rig.signal_new_work(JobSpec {
                threads: 0,
                ..service(2, 1)
            }),
            "at least 1 thread",
        ),
        (
            rig.signal_new_work(job(2, "", "normal", 1)),
            "user must be 1 to 255 bytes",
        ),
        (
            rig.signal_new_work(job(2, "u\0", "normal", 1)),
            "no control characters",
        ),
        (rig.signal_state(2.into(), "running"), "there is no job 2"),
        (
            rig.signal_state(1.into(), &"x".repeat(256)),
            "state must be 1 to 255 bytes",
        ),
        (
            rig.signal_initialized(1.into(), share, Duration::ZERO),
            "job 1 holds no share 9",
        ),
        (rig.node_arrives(huge), "at most 64 TB"),
    ];
    for (outcome, cause) in outcomes {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(rig.run([]).jobs, before);
}

#[test]
fn recovery_reattaches_the_same_shares_and_starts_at_once() {
    let mut rig = Rig::new(&[4, 4, 4]);
    rig.run([reservation(1, 4), service(2, 1), job(3, "u", "normal", 1)]);
    rig.signal_state(3.into(), "running").unwrap();
    let before = rig.run([job(4, "v", "normal", 1)]).jobs;
    assert_eq!(before[&3.into()].state.as_deref(), Some("running"));

    let mut scheduler = restarted();
    scheduler.node_arrives(Node::new("n1", 0)).unwrap();
    scheduler.signal_recovery(before.values().cloned()).unwrap();
    let after = scheduler.schedule().unwrap();
    assert!(after.added.is_empty() && after.removed.is_empty());
    assert_eq!(after.jobs, before);

    scheduler.node_arrives(Node::new("n3", 1)).unwrap();
    let fresh = scheduler.schedule().unwrap().added;
    assert_eq!(
        fresh[&4.into()]
            .keys()
            .map(|id| id.number)
            .collect::<Vec<_>>(),
        [10]
    );
}

#[test]
fn a_list_that_cannot_be_true_is_refused_whole() {
    let mut rig = Rig::new(&[4]);
    rig.run([service(1, 2), service(2, 2)]);
    let (first, second) = (rig.record(1).clone(), rig.record(2).clone());
    let (mut swollen, mut thief) = (second.clone(), second);
    swollen.spec.memory_gb = 3;
    thief.shares = first.shares.clone();
    for (other, error) in [
        (swollen, Error::Overcommitted("n0".into())),
        (thief, Error::DuplicateShare(rig.shares(1)[0])),
        (first.clone(), Error::DuplicateJob(1.into())),
    ] {
        let mut scheduler = restarted();
        assert_eq!(
            scheduler.signal_recovery([first.clone().into(), other.into()]),
            Err(error)
        );
        assert!(!scheduler.ready() && scheduler.machines().is_empty());
    }
}

#[test]
fn reconfiguring_waits_for_recovery_and_keeps_marks_and_queued_work() {
    let mut rig = Rig::new(&[8, 8]);
    rig.vary_off(&["n1"]).unwrap();
    rig.run([service(1, 3)]);
    let shares = rig.shares(1);
    rig.signal_new_work(job(2, "u", "normal", 1)).unwrap();

    let jobs = rig.reconfigure(config("quantum_gb = 2", ""));
    assert!(rig.must_recover() && rig.job(1.into()).is_none());
    assert_eq!(rig.schedule(), Err(Error::NotReady));
    rig.signal_recovery(jobs).unwrap();
    assert!(!rig.must_recover());

    rig.run([]);
    assert_eq!(rig.share(shares[0]).unwrap().order, Quanta(2));
    assert_eq!(rig.hosts(2), ["n0", "n0"]);
}

#[test]
fn the_recovery_flag_can_be_set_and_cleared() {
    let mut rig = Rig::new(&[]);
    for must_recover in [true, false] {
        rig.set_recovery(must_recover);
        assert_eq!(
            (rig.must_recover(), rig.ready()),
            (must_recover, !must_recover)
        );
    }
}

#[test]
fn when_a_class_goes_its_fair_share_work_is_evicted_and_its_fixed_work_stays() {
    let mut rig = Rig::new(&[4]);
    rig.run([service(1, 1), job(2, "u", "normal", 1)]);
    let jobs = rig.reconfigure("classes.other = {}".parse().unwrap());
    rig.signal_recovery(jobs).unwrap();
    let update = rig.run([]);
    assert_eq!((removed(&update).len(), rig.held([1, 2])), (3, [1, 0]));
    assert_eq!(rig.status(1), Status::Refused(Reason::UnknownClass));
    assert!(rig.share(rig.shares(1)[0]).unwrap().blacklisted);
}

#[test]
fn a_coarser_quantum_stops_no_fixed_work_and_adds_nothing_to_a_full_machine() {
    let mut rig = Rig::new(&[4]);
    rig.run([at_most(3, job(1, "u", "fixed", 1))]);
    let jobs = rig.reconfigure(config("quantum_gb = 2", ""));
    rig.signal_recovery(jobs).unwrap();
    let update = rig.run([service(2, 1), job(3, "u", "normal", 1)]);
    assert!(added(&update).is_empty() && removed(&update).is_empty());
}
