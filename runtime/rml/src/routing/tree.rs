use std::iter;

use opal_dss::opal::Vpid;

use super::module::Module;

/// The routing tree of a number of daemons.
///
/// It holds no table: every answer is arithmetic on vpids. A vpid outside the tree has no parent,
/// no children and no hops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    module: Module,
    daemons: u32,
}

impl Tree {
    /// Creates the tree of `daemons` daemons, counting mpirun.
    pub const fn new(module: Module, daemons: u32) -> Self {
        Self { module, daemons }
    }

    /// Returns the module that gives the tree its shape.
    pub const fn module(self) -> Module {
        self.module
    }

    /// Returns the number of daemons, counting mpirun.
    pub const fn daemons(self) -> u32 {
        self.daemons
    }

    /// Returns whether `daemon` is in the tree.
    pub const fn contains(self, daemon: Vpid) -> bool {
        daemon.0 < self.daemons
    }

    /// Returns the parent of `daemon`. mpirun has none.
    pub fn parent(self, daemon: Vpid) -> Option<Vpid> {
        let Vpid(vpid) = daemon;
        (vpid != 0 && self.contains(daemon)).then(|| match self.module {
            Module::Radix(radix) => {
                let level = Level::of(vpid, radix.get());
                level.above(radix.get()).member(level.offset(vpid))
            }
            Module::Binomial => Vpid(vpid ^ (1 << vpid.ilog2())),
            Module::Direct => Vpid(0),
        })
    }

    /// Returns the children of `daemon`, in rising order.
    pub fn children(self, daemon: Vpid) -> impl Iterator<Item = Vpid> + Clone + use<> {
        let vpid = u64::from(daemon.0);
        let (first_step, most) = match self.module {
            Module::Radix(radix) => (Level::of(daemon.0, radix.get()).width, radix.get()),
            Module::Binomial => (span(daemon.0), u32::BITS),
            Module::Direct => (1, if vpid == 0 { self.daemons } else { 0 }),
        };
        let next_step = move |&step: &u64| match self.module {
            Module::Binomial => step.checked_mul(2),
            Module::Radix(_) | Module::Direct => step.checked_add(first_step),
        };
        iter::successors(Some(first_step), next_step)
            .take(most as usize)
            .map_while(move |step| u32::try_from(vpid + step).ok().map(Vpid))
            .take_while(move |&child| self.contains(child))
    }

    /// Returns where `from` sends a frame for `to`: the child whose subtree holds `to`, or else the
    /// parent. Under [`Module::Direct`], or if the two are the same, it is `to` itself.
    pub fn next_hop(self, from: Vpid, to: Vpid) -> Option<Vpid> {
        if !self.contains(from) || !self.contains(to) {
            return None;
        }
        let downward = match self.module {
            _ if from == to => Some(to),
            Module::Direct => Some(to),
            _ if to.0 < from.0 => None,
            Module::Radix(radix) => radix_child_toward(from.0, to.0, radix.get()),
            Module::Binomial => binomial_child_toward(from.0, to.0),
        };
        downward.or_else(|| self.parent(from))
    }

    /// Returns the daemons that a frame passes through, including `from` and `to`.
    pub fn path(self, from: Vpid, to: Vpid) -> impl Iterator<Item = Vpid> + Clone + use<> {
        let first = (self.contains(from) && self.contains(to)).then_some(from);
        iter::successors(first, move |&at| self.next_hop(at, to).filter(|_| at != to))
    }
}

/// One level of a radix tree: `width` vpids from `start`, if there are that many daemons.
///
/// A daemon's ancestor on any level has its offset modulo that level's width.
#[derive(Clone, Copy)]
struct Level {
    start: u64,
    width: u64,
}

impl Level {
    fn of(vpid: u32, radix: u32) -> Self {
        if radix == 1 {
            // A chain has as many levels as daemons: too many to walk.
            return Self {
                start: vpid.into(),
                width: 1,
            };
        }
        let mut level = Self { start: 0, width: 1 };
        while level.offset(vpid) >= level.width {
            level = level.below(radix);
        }
        level
    }

    fn below(self, radix: u32) -> Self {
        Self {
            start: self.start + self.width,
            width: self.width * u64::from(radix),
        }
    }

    fn above(self, radix: u32) -> Self {
        let width = self.width / u64::from(radix);
        Self {
            start: self.start - width,
            width,
        }
    }

    fn offset(self, vpid: u32) -> u64 {
        u64::from(vpid) - self.start
    }

    /// The ancestor on this level of the daemon that has `offset` on its own.
    fn member(self, offset: u64) -> Vpid {
        // An ancestor's vpid is at most its descendant's, so it fits.
        Vpid((self.start + offset % self.width) as u32)
    }
}

/// The child of `from` that is, or is above, the later daemon `to`.
fn radix_child_toward(from: u32, to: u32, radix: u32) -> Option<Vpid> {
    let level = Level::of(from, radix);
    let offset = Level::of(to, radix).offset(to);
    (level.member(offset) == Vpid(from)).then(|| level.below(radix).member(offset))
}

/// The child of `from` that is, or is above, the later daemon `to`: `from` with the lowest of the
/// bits that `to` adds.
fn binomial_child_toward(from: u32, to: u32) -> Option<Vpid> {
    let added = to - from;
    (u64::from(added) % span(from) == 0).then(|| Vpid(from | 1 << added.trailing_zeros()))
}

/// The least power of two above `vpid`.
fn span(vpid: u32) -> u64 {
    (u64::from(vpid) + 1).next_power_of_two()
}
