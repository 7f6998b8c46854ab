//! Random histories, checked against a ledger kept from the updates alone.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use scheduler::{Config, JobId, JobSpec, Kind, Node, Share, ShareId, Update};

use crate::support::{Rig, UNCAPPED, config, job, removed};

const NODES: usize = 6;
const CLASSES: &[&str] = &[
    "reserve",
    "fixed",
    "high",
    "normal",
    "scavenger",
    "first",
    "last",
    "wary",
    "capped",
];
const FOR_GOOD: &[&str] = &["reserve", "fixed", "last"];
const ALLOTMENT_GB: u64 = 30;

fn mixed_config(quantum_gb: u32) -> Config {
    let settings =
        format!("quantum_gb = {quantum_gb}\nreserve_overage_gb = 3\nallotment_gb = {ALLOTMENT_GB}");
    let classes = format!(
        "first = {{ priority = 0, cap_gb = 10, {UNCAPPED} }}
        last = {{ priority = 30, policy = 'fixed-share' }}
        wary = {{}}
        capped = {{ cap_gb = 9, {UNCAPPED} }}"
    );
    config(&settings, &classes)
}

#[derive(Clone, Debug)]
enum Event {
    Epoch,
    Submit(JobSpec),
    End(Index),
    Exit(Index),
    Initialize(Index),
    ConfirmEvictions,
    Heartbeat(String, u32),
    Death(String),
    VaryOff(String),
    VaryOn(String),
    Reconfigure(u32),
}

fn node() -> impl Strategy<Value = String> {
    (0..NODES).prop_map(|number| format!("n{number}"))
}

fn spec() -> impl Strategy<Value = JobSpec> {
    let kind = select(&[
        Kind::Job,
        Kind::Job,
        Kind::Job,
        Kind::Service,
        Kind::Reservation,
    ]);
    let machines = proptest::option::weighted(0.1, proptest::collection::btree_set(node(), 1..3));
    (
        0..40u64,
        kind,
        select(&["u", "v", "w"]),
        select(CLASSES),
        1..12u32,
        1..12u64,
        machines,
    )
        .prop_map(
            |(id, kind, user, class, memory_gb, items, machines)| JobSpec {
                kind,
                items,
                machines,
                ..job(id, user, class, memory_gb)
            },
        )
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        8 => Just(Event::Epoch),
        8 => spec().prop_map(Event::Submit),
        2 => any::<Index>().prop_map(Event::End),
        2 => any::<Index>().prop_map(Event::Exit),
        3 => any::<Index>().prop_map(Event::Initialize),
        3 => Just(Event::ConfirmEvictions),
        3 => (node(), 0..20u32).prop_map(|(name, memory_gb)| Event::Heartbeat(name, memory_gb)),
        1 => node().prop_map(Event::Death),
        1 => node().prop_map(Event::VaryOff),
        2 => node().prop_map(Event::VaryOn),
        1 => (1..4u32).prop_map(Event::Reconfigure),
    ]
}

/// What an orchestrator believes: a process runs from its start until its exit or its purge.
struct Ledger {
    rig: Rig,
    quantum_gb: u64,
    specs: BTreeMap<JobId, JobSpec>,
    running: BTreeMap<ShareId, Share>,
    dead: BTreeSet<String>,
    offline: BTreeSet<String>,
}

impl Ledger {
    fn after(machines_gb: &[u32], events: Vec<Event>) -> Self {
        let rig = Rig::with(mixed_config(1), machines_gb);
        let (specs, running, dead, offline) = Default::default();
        let mut ledger = Self {
            rig,
            quantum_gb: 1,
            specs,
            running,
            dead,
            offline,
        };
        events.into_iter().for_each(|event| ledger.apply(event));
        ledger
    }

    fn pick(&self, index: Index) -> Option<(JobId, ShareId)> {
        let (&id, share) = self
            .running
            .iter()
            .nth(index.index(self.running.len().max(1)))?;
        Some((share.job, id))
    }

    fn exit(&mut self, gone: impl Fn(ShareId, &Share) -> bool) {
        self.running.retain(|&id, share| {
            if gone(id, share) {
                self.rig.signal_exit(share.job, id);
            }
            !gone(id, share)
        });
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Epoch => drop(self.epoch()),
            Event::Submit(spec) => {
                let fresh = !self.specs.contains_key(&spec.id);
                assert_eq!(self.rig.signal_new_work(spec.clone()).is_ok(), fresh);
                self.specs.entry(spec.id).or_insert(spec);
            }
            Event::End(index) => {
                let Some((job, _)) = self.pick(index) else {
                    return;
                };
                self.rig.signal_completion(job);
                self.running.retain(|_, share| share.job != job);
                self.specs.remove(&job);
            }
            Event::Exit(index) => {
                let Some((_, share)) = self.pick(index) else {
                    return;
                };
                self.exit(|id, _| id == share);
            }
            Event::Initialize(index) => {
                let Some((job, share)) = self.pick(index) else {
                    return;
                };
                self.rig
                    .signal_initialized(job, share, Duration::ZERO)
                    .unwrap();
                self.rig
                    .invest(job.number, &[share.number % 7, share.number % 3]);
            }
            Event::ConfirmEvictions => self.exit(|_, share| share.evicted),
            Event::Heartbeat(name, memory_gb) => {
                self.dead.remove(&name);
                self.rig.node_arrives(Node::new(name, memory_gb)).unwrap();
            }
            Event::Death(name) => {
                self.rig.node_death(&[&name]).unwrap();
                self.dead.insert(name);
            }
            Event::VaryOff(name) => {
                self.rig.vary_off(&[&name]).unwrap();
                self.offline.insert(name);
            }
            Event::VaryOn(name) => {
                self.rig.vary_on(&[&name]).unwrap();
                self.offline.remove(&name);
            }
            Event::Reconfigure(quantum_gb) => {
                let jobs = self.rig.reconfigure(mixed_config(quantum_gb));
                self.rig.signal_recovery(jobs).unwrap();
                self.quantum_gb = quantum_gb.into();
            }
        }
    }

    fn epoch(&mut self) -> Update {
        let update = self.rig.schedule().unwrap();
        for (id, share) in update.removed.values().flatten() {
            if self.running.remove(id).is_some() {
                self.check_removal(share);
                self.running
                    .extend((!share.purged).then(|| (*id, share.clone())));
            }
        }
        for (id, share) in update.added.values().flatten() {
            assert!(
                self.running.insert(*id, share.clone()).is_none(),
                "a share id was reused"
            );
            self.check_placement(share);
        }
        let listed = update.jobs.values().flat_map(|job| job.shares.keys());
        let listed: BTreeSet<_> = listed.collect();
        assert!(
            listed.into_iter().eq(self.running.keys()),
            "a share came or went unannounced"
        );
        update
    }

    /// Fixed or reserved work is never preempted.
    fn check_removal(&self, share: &Share) {
        let spec = &self.specs[&share.job];
        if FOR_GOOD.contains(&spec.class.as_str()) {
            assert!(
                share.purged && self.dead.contains(&share.node.name),
                "preempted: {share:?}"
            );
            assert_ne!(spec.kind, Kind::Reservation);
        }
    }

    /// No machine is overcommitted, and no user gets more than the allotment.
    fn check_placement(&self, share: &Share) {
        let (name, spec) = (&share.node.name, &self.specs[&share.job]);
        assert!(!self.dead.contains(name) && !self.offline.contains(name));
        assert!(
            spec.machines
                .as_ref()
                .is_none_or(|only| only.contains(name))
        );

        let spec_of = |share: &Share| &self.specs[&share.job];
        let process_gb =
            |s: &Share| u64::from(spec_of(s).memory_gb).next_multiple_of(self.quantum_gb);
        let machine_gb = |share: &Share| {
            let memory_gb = self.rig.machine(&share.node.name).unwrap().node.memory_kb >> 20;
            memory_gb - memory_gb % self.quantum_gb
        };
        let is_whole = |share: &Share| spec_of(share).class == "reserve";

        let here: Vec<_> = self
            .running
            .values()
            .filter(|other| other.node.name == *name)
            .collect();
        let used_gb: u64 = here.iter().map(|share| process_gb(share)).sum();
        assert!(used_gb <= machine_gb(share), "{name} is overcommitted");
        assert!(
            here.len() == 1 || !here.into_iter().any(is_whole),
            "{name} is reserved"
        );
        if share.is_fixed() {
            let held = self
                .running
                .values()
                .filter(|s| s.is_fixed() && spec_of(s).user == spec.user);
            let held_gb = held.map(|s| {
                if is_whole(s) {
                    machine_gb(s)
                } else {
                    process_gb(s)
                }
            });
            assert!(held_gb.sum::<u64>() <= ALLOTMENT_GB);
        }
    }
}

proptest! {
    #[test]
    fn no_machine_is_overcommitted_and_no_fixed_work_is_preempted(
        machines_gb in vec(2..20u32, NODES),
        events in vec(event(), 1..150),
    ) {
        Ledger::after(&machines_gb, events).epoch();
    }

    #[test]
    fn a_cluster_left_alone_settles(
        machines_gb in vec(2..20u32, NODES),
        events in vec(event(), 1..150),
    ) {
        let mut ledger = Ledger::after(&machines_gb, events);
        let settled = (0..50).any(|_| {
            ledger.apply(Event::ConfirmEvictions);
            let update = ledger.epoch();
            update.added.is_empty() && removed(&update).is_empty()
        });
        prop_assert!(settled);
    }

    #[test]
    fn equal_users_get_equal_parts_of_all_that_fits(
        machines_gb in vec(1..40u32, 1..12),
        jobs_per_user in vec(1..4u64, 1..6),
    ) {
        let mut rig = Rig::new(&machines_gb);
        let ids = |user: usize| (0..jobs_per_user[user]).map(move |n| user as u64 * 10 + n);
        let users = 0..jobs_per_user.len();
        rig.run(users.clone().flat_map(|u| ids(u).map(move |id| job(id, &u.to_string(), "normal", 1))));
        let parts: Vec<u64> = users.map(|u| ids(u).map(|id| rig.record(id).held()).sum()).collect();
        prop_assert_eq!(parts.iter().sum::<u64>(), u64::from(machines_gb.iter().sum::<u32>()));
        prop_assert!(parts.iter().max().unwrap() - parts.iter().min().unwrap() <= 1);
    }
}
