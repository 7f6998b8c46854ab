//! Who meets whom on each workload. Each group is a feature, so that one can be built by itself.

#[cfg(feature = "dss")]
mod dss;
#[cfg(feature = "pmix")]
mod pmix;
#[cfg(feature = "users")]
mod users;

use crate::contest::Row;

const GROUPS: &[&[Case]] = &[
    #[cfg(feature = "dss")]
    dss::CASES,
    #[cfg(feature = "pmix")]
    pmix::CASES,
    #[cfg(feature = "users")]
    users::CASES,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Case> {
    GROUPS.iter().copied().flatten()
}

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) section: Section,
    pub(crate) run: fn() -> Vec<Row>,
}

/// Cases that are reported together.
pub(crate) struct Section {
    pub(crate) heading: &'static str,
    /// Whether we and the peers have the same types in memory.
    pub(crate) like_for_like: bool,
}

impl Section {
    const fn case(self, name: &'static str, run: fn() -> Vec<Row>) -> Case {
        Case {
            name,
            section: self,
            run,
        }
    }
}
