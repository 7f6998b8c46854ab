//! Names and tags of either generation.

use std::fmt::{self, Display, Formatter};

use opal_dss::opal::{ProcessName, RmlTag, Vpid};
use opal_dss::pmix;
use opal_rml::prrte;
use serde::Serialize;

use crate::net::Generation;
use crate::text::Escaped;

/// The name of a process: its job and its rank.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Name {
    Orte(ProcessName),
    Prrte(#[serde(serialize_with = "as_tree")] pmix::Proc),
}

/// Serializes through `Tree`, so that a namespace that is not UTF-8 becomes hex like any other
/// text.
fn as_tree<S: serde::Serializer>(name: &pmix::Proc, json: S) -> Result<S::Ok, S::Error> {
    crate::tree::Tree::of(name).serialize(json)
}

impl Name {
    /// The rank in its job. A daemon's rank is its daemon number, and mpirun's is 0.
    pub(crate) fn number(&self) -> u32 {
        match self {
            Self::Orte(name) => name.vpid.0,
            Self::Prrte(name) => name.rank.0,
        }
    }

    /// The process of the same job that has this rank.
    pub(crate) fn sibling(&self, number: u32) -> Self {
        match self {
            Self::Orte(name) => Self::Orte(ProcessName::new(name.jobid, Vpid(number))),
            Self::Prrte(name) => Self::Prrte(pmix::Proc::new(name.nspace.clone(), number)),
        }
    }

    /// The name that stands for all ranks of its job. The two generations have the same wildcard.
    pub(crate) fn whole_job(&self) -> Self {
        self.sibling(Vpid::WILDCARD.0)
    }

    /// The approximate memory that it takes.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::Orte(_) => size_of::<Self>(),
            Self::Prrte(name) => size_of::<Self>() + name.nspace.0.as_bytes().len(),
        }
    }

    pub(crate) fn generation(&self) -> Generation {
        match self {
            Self::Orte(_) => Generation::Orte,
            Self::Prrte(_) => Generation::Prrte,
        }
    }

    pub(crate) fn is_sibling_of(&self, other: &Self) -> bool {
        self.sibling(other.number()) == *other
    }

    /// Whether `prte` started this daemon, to wait for jobs, and not mpirun for a job of its own.
    pub(crate) fn is_of_a_dvm(&self) -> bool {
        matches!(self, Self::Prrte(name) if name.nspace.0.as_bytes().starts_with(b"prte-"))
    }

    /// Whether this names mpirun or a single daemon. A wildcard does not count.
    pub(crate) fn is_daemon(&self) -> bool {
        match self {
            Self::Orte(name) => name.jobid.local() == 0 && name.vpid < Vpid::WILDCARD,
            Self::Prrte(name) => {
                name.nspace.0.as_bytes().ends_with(b"@0") && name.rank < pmix::Rank::VALID
            }
        }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Orte(name) => name.fmt(f),
            Self::Prrte(name) => f.pad(&format!(
                "[{},{}]",
                Escaped(name.nspace.0.as_bytes()),
                name.rank
            )),
        }
    }
}

/// The kind of a message. The same number can have a different name in each generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag {
    pub number: u32,
    pub generation: Generation,
}

impl Tag {
    /// The number that has this name in either generation.
    pub(crate) fn number_of(name: &str) -> Option<u32> {
        let has_name = |&number: &u32| {
            RmlTag(number).to_string() == name || prrte::Tag(number).to_string() == name
        };
        (0..RmlTag::MAX.0).find(has_name)
    }
}

impl Display for Tag {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.generation {
            Generation::Orte => RmlTag(self.number).fmt(f),
            Generation::Prrte => prrte::Tag(self.number).fmt(f),
        }
    }
}
