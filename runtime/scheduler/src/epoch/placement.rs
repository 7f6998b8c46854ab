//! Chooses the machine for each new process.
//!
//! A gap is the memory on one machine that the priority being served may use. Machines are indexed
//! by the size of their gaps.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::iter;
use std::ops::RangeInclusive;

use crate::cluster::Cluster;
use crate::config::Config;
use crate::machine::MachineIndex;
use crate::units::{JobId, Quanta, ShareId};

/// The cost of stopping the processes on a machine. The fields are compared in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    investment_ms: u128,
    initialized: u64,
    evictable: Quanta,
    leaving: Quanta,
}

/// What to count as a gap.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// Memory that is free now.
    Free,
    /// Also the memory of processes that have been told to stop.
    Draining,
    /// Also the memory of processes that may be evicted.
    Evicting,
    /// The whole machine, if all of it can be cleared.
    Whole,
}

/// How one machine's memory is used. If it is out of service, its order is zero.
#[derive(Default)]
pub(super) struct Slot {
    order: Quanta,
    /// Memory that this priority cannot have: it cannot be preempted, or is promised to another job.
    firm: Quanta,
    cost: Cost,
}

impl Slot {
    pub(super) fn gap(&self, reach: Reach) -> Quanta {
        self.order.saturating_sub(match reach {
            Reach::Free => self.firm + self.cost.evictable + self.cost.leaving,
            Reach::Draining => self.firm + self.cost.evictable,
            Reach::Whole if self.firm > Quanta::ZERO => self.order,
            Reach::Evicting | Reach::Whole => self.firm,
        })
    }
}

/// Makes a [`Slot`] for each machine. `evictable` says which priorities may be evicted.
pub(super) fn survey(
    cluster: &Cluster,
    config: &Config,
    promised: &[Quanta],
    evictable: impl Fn(u32) -> bool,
) -> Vec<Slot> {
    let slots = cluster
        .machines
        .iter()
        .zip(promised)
        .map(|(machine, &firm)| {
            let order = if machine.in_service() {
                machine.order
            } else {
                Quanta::ZERO
            };
            Slot {
                order,
                firm,
                ..Slot::default()
            }
        });
    let mut slots: Vec<Slot> = slots.collect();
    for job in cluster.jobs.values() {
        let in_reach = job
            .class(config)
            .is_some_and(|class| evictable(class.priority));
        for share in job.shares.values() {
            let slot = &mut slots[share.host];
            if share.evicted {
                slot.cost.leaving += share.order;
            } else if in_reach && !share.is_fixed() {
                slot.cost.evictable += share.order;
                slot.cost.investment_ms += share.investment.as_millis();
                slot.cost.initialized += u64::from(share.initialization.is_some());
            } else {
                slot.firm += share.order;
            }
        }
    }
    slots
}

/// Room set aside for one process.
pub(super) struct Place {
    pub(super) machine: MachineIndex,
    pub(super) order: Quanta,
    /// Whether the process can start now. If not, it waits for others to exit.
    pub(super) free: bool,
    pub(super) victims: Vec<(JobId, ShareId)>,
}

type Entry = (Quanta, Cost, MachineIndex);

pub(super) struct Placer<'a> {
    config: &'a Config,
    /// The priority being served, which may evict those with higher numbers.
    priority: u32,
    slots: Vec<Slot>,
    /// One index of the machines for each kind of gap, in the order in which they are tried.
    indices: Vec<(Reach, BTreeSet<Entry>)>,
}

impl<'a> Placer<'a> {
    pub(super) fn new(
        cluster: &Cluster,
        config: &'a Config,
        promised: &[Quanta],
        priority: u32,
        reaches: &[Reach],
    ) -> Self {
        let slots = survey(cluster, config, promised, |other| other > priority);
        let index = |reach| {
            (0..slots.len())
                .filter_map(|at| entry(&slots, at, reach))
                .collect()
        };
        let indices = reaches.iter().map(|&reach| (reach, index(reach))).collect();
        Self {
            config,
            priority,
            slots,
            indices,
        }
    }

    /// Takes `sizes.start()` quanta from the smallest gap that fits or, for [`Reach::Whole`], all
    /// of the machine within `sizes` that is cheapest to clear.
    pub(super) fn take(
        &mut self,
        cluster: &Cluster,
        sizes: RangeInclusive<Quanta>,
        eligible: Option<&[MachineIndex]>,
    ) -> Option<Place> {
        let (machine, order) = self.indices.iter().find_map(|(reach, index)| {
            let from = |size| index.range((size, Cost::default(), 0)..).next().copied();
            let candidates: &mut dyn Iterator<Item = Entry> = match eligible {
                Some(only) => &mut only.iter().filter_map(|&at| entry(&self.slots, at, *reach)),
                // For each size of gap, the machine that costs the least to clear.
                None => &mut iter::successors(from(*sizes.start()), |e| from(e.0 + Quanta(1))),
            };
            let mut candidates = candidates.filter(|(size, ..)| sizes.contains(size));
            match (reach, eligible) {
                (Reach::Whole, _) => {
                    let cheapest = candidates.min_by_key(|&(size, cost, _)| (cost, size));
                    cheapest.map(|(size, _, at)| (at, size))
                }
                (_, Some(_)) => candidates.min().map(|(.., at)| (at, *sizes.start())),
                (_, None) => candidates.next().map(|(.., at)| (at, *sizes.start())),
            }
        })?;
        self.reindex(machine, |index, entry| index.remove(&entry));
        let place = self.clear(cluster, machine, order);
        self.reindex(machine, BTreeSet::insert);
        Some(place)
    }

    /// Evicts until there is room: highest priority number first, then least work wasted.
    fn clear(&mut self, cluster: &Cluster, machine: MachineIndex, order: Quanta) -> Place {
        let slot = &mut self.slots[machine];
        let mut victims = Vec::new();
        if slot.gap(Reach::Draining) < order {
            let tenants = cluster.machines[machine].shares.iter().filter_map(|&id| {
                let share = cluster.share(id).filter(|share| share.is_evictable())?;
                Some((
                    cluster.jobs[&share.job].class(self.config)?.priority,
                    id,
                    share,
                ))
            });
            let mut tenants: Vec<_> = tenants.filter(|tenant| tenant.0 > self.priority).collect();
            tenants.sort_by_key(|&(priority, _, share)| (priority, Reverse(share.worth())));
            while slot.gap(Reach::Draining) < order {
                let (_, id, share) = tenants.pop().expect("the gap counted these shares");
                slot.cost.investment_ms -= share.investment.as_millis();
                slot.cost.initialized -= u64::from(share.initialization.is_some());
                slot.cost.evictable -= share.order;
                slot.cost.leaving += share.order;
                victims.push((share.job, id));
            }
        }
        let free = slot.gap(Reach::Free) >= order;
        slot.firm += order;
        Place {
            machine,
            order,
            free,
            victims,
        }
    }

    fn reindex(&mut self, at: MachineIndex, change: impl Fn(&mut BTreeSet<Entry>, Entry) -> bool) {
        for (reach, index) in &mut self.indices {
            if let Some(entry) = entry(&self.slots, at, *reach) {
                change(index, entry);
            }
        }
    }
}

fn entry(slots: &[Slot], at: MachineIndex, reach: Reach) -> Option<Entry> {
    let gap = slots[at].gap(reach);
    (gap > Quanta::ZERO).then_some((gap, slots[at].cost, at))
}
