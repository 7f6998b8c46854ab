//! What a bound rank is told of its place on the node.

use std::collections::BTreeSet;

use opal_dss::pmix::{Info, Rank};

use super::Core;
use crate::job::Job;

/// Where a processor lies in its node. Two processors share a part if it has the same number for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Processor {
    /// Its NUMA domain.
    pub numa: Option<u32>,
    /// Its socket.
    pub package: Option<u32>,
    /// Its data caches, of levels 1 to 3.
    pub caches: [Option<u32>; 3],
    /// Its core.
    pub core: Option<u32>,
}

impl Processor {
    /// Returns its parts, with their labels in a locality string.
    fn parts(self, number: u32) -> [(&'static str, Option<u32>); 7] {
        let [l1, l2, l3] = self.caches;
        [
            ("SK", self.package),
            ("L3", l3),
            ("L2", l2),
            ("L1", l1),
            ("CR", self.core),
            ("HT", Some(number)),
            ("NM", self.numa),
        ]
    }
}

impl Core {
    /// Returns the keys of a rank on this host, if it is bound. Open MPI takes two ranks to share a
    /// kind of part if their lists under its label overlap.
    pub(super) fn binding_keys(&self, job: &Job, rank: Rank) -> Vec<Info> {
        let parts = |number| {
            (self
                .host
                .processors
                .get(&number)
                .copied()
                .unwrap_or_default())
            .parts(number)
        };
        let processors = Vec::from_iter(job.processors(rank).map(parts));
        let Some(first) = processors.first() else {
            return Vec::new();
        };
        let locality = first.iter().enumerate().filter_map(|(kind, (label, _))| {
            let numbers = list(processors.iter().filter_map(|parts| parts[kind].1));
            (!numbers.is_empty()).then(|| format!("{label}{numbers}"))
        });
        vec![
            Info::new(
                "pmix.cpuset",
                format!("hwloc:{}", list(job.processors(rank))),
            ),
            Info::new("pmix.locstr", Vec::from_iter(locality).join(":")),
        ]
    }
}

fn list(numbers: impl Iterator<Item = u32>) -> String {
    Vec::from_iter(BTreeSet::from_iter(numbers).iter().map(u32::to_string)).join(",")
}
