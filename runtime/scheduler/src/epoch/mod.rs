//! One epoch: frees the shares of lost machines, then hands out memory one priority at a time.

mod fair;
mod placement;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::Arc;

use opal_dss::{Pack, Unpack};

use self::fair::{Bid, Gaps};
use self::placement::{Place, Placer, Reach};
use crate::cluster::Cluster;
use crate::config::{Config, Policy};
use crate::job::{Job, Kind, Reason, Share, Status};
use crate::units::{JobId, Quanta, ShareId};

const LEAST_HARM_FIRST: &[Reach] = &[Reach::Free, Reach::Draining, Reach::Evicting];

/// What one epoch decided.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[non_exhaustive]
pub struct Update {
    /// The shares to start.
    pub added: BTreeMap<JobId, BTreeMap<ShareId, Share>>,
    /// The shares to stop. Confirm each exit, unless the share is purged.
    pub removed: BTreeMap<JobId, BTreeMap<ShareId, Share>>,
    /// Every job, as it stands after the epoch. Unchanged jobs are shared, not copied.
    pub jobs: BTreeMap<JobId, Arc<Job>>,
}

pub(crate) struct Epoch<'a> {
    pub(crate) cluster: &'a mut Cluster,
    config: &'a Config,
    last_share: &'a mut ShareId,
    /// For each machine, the quanta set aside for processes that wait for others to exit.
    promised: Vec<Quanta>,
    /// The orders of the machines in service.
    sizes: BTreeSet<Quanta>,
    /// By user and class, the quanta held or promised in shares that cannot be preempted.
    allotted: HashMap<String, BTreeMap<String, Quanta>>,
    update: Update,
}

impl<'a> Epoch<'a> {
    pub(crate) fn new(
        cluster: &'a mut Cluster,
        config: &'a Config,
        last_share: &'a mut ShareId,
    ) -> Self {
        let in_service = cluster
            .machines
            .iter()
            .filter(|machine| machine.in_service());
        Self {
            sizes: in_service.map(|machine| machine.order).collect(),
            promised: vec![Quanta::ZERO; cluster.machines.len()],
            allotted: HashMap::new(),
            update: Update::default(),
            cluster,
            config,
            last_share,
        }
    }

    /// Purges shares on dead and offline machines, and evicts those of jobs that are now refused.
    pub(crate) fn sweep(&mut self) {
        let (mut lost, mut refused) = (Vec::new(), Vec::new());
        for job in self.cluster.jobs.values() {
            let has_class = job.class(self.config).is_some();
            for (&id, share) in &job.shares {
                let machine = &self.cluster.machines[share.host];
                let dead = !machine.responsive && job.spec.kind != Kind::Reservation;
                if dead || !(machine.online || share.is_fixed()) {
                    lost.push((share.job, id));
                } else if !has_class && share.is_evictable() {
                    refused.push((share.job, id));
                }
            }
        }
        for (job, id) in lost {
            if let Some(share) = self.cluster.detach(job, id) {
                let share = Share {
                    purged: true,
                    ..share
                };
                self.update
                    .removed
                    .entry(job)
                    .or_default()
                    .insert(id, share);
            }
        }
        self.evict(refused);
    }

    pub(crate) fn allocate(mut self) -> Update {
        let mut levels: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (&id, job) in &mut self.cluster.jobs {
            let fixed = job.shares.values().filter(|share| share.is_fixed());
            let by_class = self.allotted.entry(job.spec.user.clone()).or_default();
            *by_class.entry(job.spec.class.clone()).or_default() += fixed.map(|s| s.order).sum();
            if let Some(class) = job.class(self.config) {
                if job.status != Status::Active {
                    Arc::make_mut(job).status = Status::Active;
                }
                let level = levels.entry((class.priority, class.policy)).or_default();
                level.push((job.spec.submitted, id));
            }
        }
        for ((priority, policy), mut jobs) in levels {
            jobs.sort_unstable();
            let oldest_first: Vec<JobId> = jobs.into_iter().map(|(_, id)| id).collect();
            match policy {
                Policy::FairShare => self.serve_fair(priority, &oldest_first),
                _ => self.serve_unpreemptable(priority, policy, &oldest_first),
            }
        }
        Update {
            jobs: self.cluster.jobs.clone(),
            ..self.update
        }
    }

    /// Serves a fixed-share or reserve priority.
    fn serve_unpreemptable(&mut self, priority: u32, policy: Policy, jobs: &[JobId]) {
        let reaches = if policy == Policy::Reserve {
            &[Reach::Whole]
        } else {
            LEAST_HARM_FIRST
        };
        let mut placer = None;
        for &id in jobs {
            let job = &self.cluster.jobs[&id];
            let (user, class_name) = (job.spec.user.clone(), job.spec.class.clone());
            let class = &self.config.classes[&class_name];
            let missing = job.demand(class).saturating_sub(job.held());
            if missing == 0 {
                continue;
            }
            let Some(sizes) = self.suitable_sizes(id, policy) else {
                continue;
            };
            let eligible = self.cluster.eligible(&self.cluster.jobs[&id].spec);
            let placer = placer.get_or_insert_with(|| self.placer(priority, reaches));

            let held = &self.allotted[&user];
            let overall = self
                .config
                .allotment(&user)
                .saturating_sub(held.values().copied().sum());
            let in_class = self
                .config
                .limit(class.allotment_gb)
                .saturating_sub(held[&class_name]);
            let mut taken = Quanta::ZERO;
            for _ in 0..missing {
                let allowed = overall.min(in_class) - taken;
                if allowed < *sizes.start() {
                    self.job_mut(id).status = Status::Deferred(Reason::OverAllotment);
                    break;
                }
                let largest = if policy == Policy::Reserve {
                    allowed
                } else {
                    Quanta::UNLIMITED
                };
                let sizes = *sizes.start()..=largest.min(*sizes.end());
                let Some(place) = placer.take(self.cluster, sizes, eligible.as_deref()) else {
                    break;
                };
                taken += place.order;
                self.occupy(id, policy, place);
            }
            *self
                .allotted
                .entry(user)
                .or_default()
                .entry(class_name)
                .or_default() += taken;
        }
    }

    /// Serves a fair-share priority: decides each job's number of processes, then evicts or places.
    fn serve_fair(&mut self, priority: u32, jobs: &[JobId]) {
        let mut growing = Vec::new();
        for bid in self.apportion(priority, jobs) {
            let shares = self.cluster.jobs[&bid.job].shares.iter();
            // Ties are sorted by machine, so that evictions free large gaps and not scattered ones.
            let held = shares.filter(|(_, share)| share.is_evictable());
            let mut held: Vec<_> = held
                .map(|(&id, share)| (Reverse(share.worth()), share.host, id))
                .collect();
            if let Some(missing @ 1..) = bid.granted.checked_sub(held.len() as u64) {
                let eligible = self.cluster.eligible(&self.cluster.jobs[&bid.job].spec);
                growing.push((bid, missing, eligible));
            } else {
                held.sort_unstable();
                self.evict(
                    held.into_iter()
                        .skip(bid.granted as usize)
                        .map(|(.., id)| (bid.job, id)),
                );
            }
        }
        if growing.is_empty() {
            return;
        }
        // Jobs that are tied to certain machines go first, and then those with larger processes.
        growing.sort_by_key(|(bid, _, eligible)| (eligible.is_none(), Reverse(bid.order)));
        let mut placer = self.placer(priority, LEAST_HARM_FIRST);
        for (bid, missing, eligible) in growing {
            for _ in 0..missing {
                let sizes = bid.order..=Quanta::UNLIMITED;
                let Some(place) = placer.take(self.cluster, sizes, eligible.as_deref()) else {
                    break;
                };
                self.occupy(bid.job, Policy::FairShare, place);
            }
        }
    }

    /// Divides all the memory that this priority may use, including what its jobs hold now.
    fn apportion(&mut self, priority: u32, jobs: &[JobId]) -> Vec<Bid> {
        for &id in jobs {
            self.suitable_sizes(id, Policy::FairShare);
        }
        let slots = placement::survey(self.cluster, self.config, &self.promised, |other| {
            other >= priority
        });
        let mut gaps = Gaps::default();
        slots
            .iter()
            .for_each(|slot| gaps.add(slot.gap(Reach::Evicting)));

        let mut classes: Vec<_> = self.config.classes.iter().collect();
        classes.sort_by_key(|(_, class)| Reverse(class.weight));
        let caps = classes
            .iter()
            .map(|(_, class)| self.config.limit(class.cap_gb))
            .collect();
        let ranks: HashMap<_, _> = classes.iter().map(|(name, _)| *name).zip(0..).collect();
        let mut user_ranks = HashMap::new();

        let bids = jobs.iter().enumerate().map(|(age, &id)| {
            let job = &self.cluster.jobs[&id];
            let rank = ranks[&job.spec.class];
            let (_, class) = classes[rank];
            let fixed = job.shares.values().filter(|share| share.is_fixed()).count() as u64;
            let room = self.cluster.eligible(&job.spec).map_or(u64::MAX, |only| {
                only.iter()
                    .map(|&at| slots[at].gap(Reach::Evicting).fits(job.order))
                    .sum()
            });
            Bid {
                job: id,
                path: [
                    rank,
                    *user_ranks.entry((rank, &job.spec.user)).or_insert(age),
                    age,
                ],
                class_weight: class.weight.into(),
                order: job.order,
                wanted: job.demand(class).saturating_sub(fixed).min(room),
                granted: 0,
                due: 0,
            }
        });
        let mut bids: Vec<Bid> = bids.collect();
        fair::apportion(&mut bids, caps, gaps);
        bids
    }

    /// The sizes of gap that suit one of the job's processes. If no machine does, defers the job.
    fn suitable_sizes(&mut self, id: JobId, policy: Policy) -> Option<RangeInclusive<Quanta>> {
        let job = &self.cluster.jobs[&id];
        let largest = match (policy, job.spec.kind) {
            (Policy::Reserve, Kind::Reservation) => {
                self.config.order_with_overage(job.spec.memory_gb)
            }
            (Policy::Reserve, _) => job.order,
            _ => Quanta::UNLIMITED,
        };
        let sizes = job.order..=largest;
        let smallest = match self.cluster.eligible(&job.spec) {
            None => self.sizes.range(sizes.clone()).next().copied(),
            Some(only) => {
                let machines = only.iter().map(|&at| &self.cluster.machines[at]);
                let orders = machines
                    .filter(|machine| machine.in_service())
                    .map(|m| m.order);
                orders.filter(|order| sizes.contains(order)).min()
            }
        };
        match smallest {
            Some(smallest) if policy == Policy::Reserve => Some(smallest..=largest),
            Some(_) => Some(sizes),
            None => {
                self.job_mut(id).status = Status::Deferred(Reason::NoSuitableMachine);
                None
            }
        }
    }

    /// Adds a share at `place`. If others must exit first, only keeps the memory from later jobs.
    fn occupy(&mut self, job: JobId, policy: Policy, place: Place) {
        self.evict(place.victims);
        if !place.free {
            self.promised[place.machine] += place.order;
            return;
        }
        let last = *self.last_share;
        let id = ShareId {
            number: last.number.wrapping_add(1),
            uuid: last.uuid.wrapping_add(1),
        };
        *self.last_share = id;
        let node = Arc::clone(&self.cluster.machines[place.machine].node);
        let share = Share::new(job, place.machine, node, place.order, policy);
        self.update
            .added
            .entry(job)
            .or_default()
            .insert(id, share.clone());
        self.cluster.attach(id, share);
    }

    fn evict(&mut self, victims: impl IntoIterator<Item = (JobId, ShareId)>) {
        for (job, id) in victims {
            let share = self
                .job_mut(job)
                .shares
                .get_mut(&id)
                .expect("victims are held shares");
            share.evicted = true;
            let share = share.clone();
            self.update
                .removed
                .entry(job)
                .or_default()
                .insert(id, share);
        }
    }

    fn placer(&self, priority: u32, reaches: &[Reach]) -> Placer<'a> {
        Placer::new(self.cluster, self.config, &self.promised, priority, reaches)
    }

    fn job_mut(&mut self, id: JobId) -> &mut Job {
        self.cluster
            .job_mut(id)
            .expect("no job leaves during allocation")
    }
}
