//! Works out how many processes each fair-share job of one priority should have.
//!
//! A gap is the memory on one machine that this priority may use. This module knows only the sizes
//! of the gaps, and leaves the choice of machines to `placement`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::units::{JobId, Quanta};

const CLASSES: usize = 0;
const USERS: usize = 1;

/// How many processes one job wants, and how many it has been granted so far.
pub(super) struct Bid {
    pub(super) job: JobId,
    /// The ranks of its class, its user and the job. Quanta left by rounding go to the lowest ranks.
    pub(super) path: [usize; 3],
    pub(super) class_weight: u64,
    pub(super) order: Quanta,
    pub(super) wanted: u64,
    pub(super) granted: u64,
    /// What it gets in the current round. This is counted in quanta at first, and then in processes.
    pub(super) due: u64,
}

/// Fills in [`Bid::granted`]. `caps` is the most that each class may hold, by rank.
pub(super) fn apportion(bids: &mut [Bid], mut caps: Vec<Quanta>, mut gaps: Gaps) {
    bids.sort_unstable_by_key(|bid| bid.path);
    let mut open: Vec<&mut Bid> = bids.iter_mut().collect();
    loop {
        open.retain_mut(|bid| {
            let possible = gaps
                .fit(bid.order)
                .min(caps[bid.path[CLASSES]].fits(bid.order));
            bid.due = (bid.wanted - bid.granted).min(possible) * bid.order.0;
            bid.due > 0
        });
        if open.is_empty() {
            return;
        }
        trim_classes(&mut open, gaps.fit(Quanta(1)), |class| caps[class].0);

        let mut served: Vec<&mut Bid> = open
            .iter_mut()
            .filter(|bid| bid.due > 0)
            .map(|bid| &mut **bid)
            .collect();
        served.sort_by_key(|bid| Reverse(bid.order));
        for peers in served.chunk_by_mut(|a, b| a.order == b.order) {
            let order = peers[0].order;
            for bid in peers.iter_mut() {
                bid.due = Quanta(bid.due).fits(order).max(1);
            }
            // The first division counted gaps that are too small for this order, so divide again.
            trim_classes(peers, gaps.fit(order), |class| caps[class].fits(order));
            for bid in peers {
                bid.granted += bid.due;
                caps[bid.path[CLASSES]] -= Quanta(bid.due * order.0);
                gaps.take(order, bid.due);
            }
        }
    }
}

/// Lowers each [`Bid::due`] until every class is within its cap and the sum is within `total`.
fn trim_classes(bids: &mut [&mut Bid], total: u64, cap: impl Fn(usize) -> u64) {
    for class in bids.chunk_by_mut(|a, b| a.path[CLASSES] == b.path[CLASSES]) {
        trim(class, cap(class[0].path[CLASSES]), USERS);
    }
    trim(bids, total, CLASSES);
}

/// Divides `total` among the classes, users or jobs that `tier` selects, and then within each.
fn trim(bids: &mut [&mut Bid], total: u64, tier: usize) {
    if let [only] = bids {
        only.due = only.due.min(total);
        return;
    }
    let groups: Vec<_> = bids
        .chunk_by_mut(|a, b| a.path[tier] == b.path[tier])
        .collect();
    let claims = groups.iter().map(|group| Claim {
        weight: if tier == CLASSES {
            group[0].class_weight
        } else {
            1
        },
        limit: group.iter().map(|bid| bid.due).sum(),
        part: 0,
    });
    let mut claims: Vec<Claim> = claims.collect();
    divide(total, &mut claims);
    for (group, claim) in groups.into_iter().zip(claims) {
        if claim.part < claim.limit {
            trim(group, claim.part, tier + 1);
        }
    }
}

struct Claim {
    weight: u64,
    limit: u64,
    part: u64,
}

/// Divides `total` by weight, in rounds: a satisfied claim drops out and leaves more for the rest.
fn divide(mut total: u64, claims: &mut [Claim]) {
    let mut open: Vec<&mut Claim> = claims.iter_mut().collect();
    loop {
        let weights: u128 = open.iter().map(|claim| u128::from(claim.weight)).sum();
        let due = |claim: &Claim| (u128::from(total) * u128::from(claim.weight) / weights) as u64;
        let (before, mut satisfied) = (open.len(), 0);
        open.retain_mut(|claim| {
            claim.part = due(claim).min(claim.limit);
            satisfied += if claim.part == claim.limit {
                claim.part
            } else {
                0
            };
            claim.part < claim.limit
        });
        total -= satisfied;
        if open.len() == before {
            break;
        }
    }
    let spare = total - open.iter().map(|claim| claim.part).sum::<u64>();
    for (claim, _) in open.into_iter().zip(0..spare) {
        claim.part += 1;
    }
}

/// How many gaps there are of each size.
#[derive(Default)]
pub(super) struct Gaps(BTreeMap<Quanta, u64>);

impl Gaps {
    pub(super) fn add(&mut self, size: Quanta) {
        *self.0.entry(size).or_default() += 1;
    }

    /// How many processes of this order there is room for.
    fn fit(&self, order: Quanta) -> u64 {
        self.0
            .range(order..)
            .map(|(size, count)| size.fits(order) * count)
            .sum()
    }

    /// Puts each process in the smallest gap that fits, as placement will.
    fn take(&mut self, order: Quanta, mut processes: u64) {
        while processes > 0
            && let Some((&size, count)) = self.0.range_mut(order..).next()
        {
            *count -= 1;
            if *count == 0 {
                self.0.remove(&size);
            }
            let placed = size.fits(order).min(processes);
            processes -= placed;
            self.add(size - Quanta(placed * order.0));
        }
    }
}
