//! The configuration: the quantum, the resource classes and the limits on users.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use derive_more::Display;
use opal_dss::{Pack, Unpack};
use serde::{Deserialize, Deserializer, de};
use subtle::ConstantTimeEq;

use crate::error::{Error, require_name};
use crate::units::{KB_PER_GB, Quanta};

/// How a class hands out memory.
#[derive(
    Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Deserialize, Pack, Unpack,
)]
#[dss(dialect = opal)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    /// By weight, then equally by user and by job. May be preempted.
    #[display("fair-share")]
    FairShare,
    /// Oldest first. Never preempted.
    #[display("fixed-share")]
    FixedShare,
    /// Whole machines, oldest first. Never preempted.
    #[display("reserve")]
    Reserve,
}

/// A resource class: the rules by which its jobs get memory.
#[derive(Clone, Debug, PartialEq, Deserialize, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Class {
    /// How it hands out memory.
    pub policy: Policy,
    /// Lower numbers are served first.
    pub priority: u32,
    /// Fair-share classes of one priority divide memory in proportion to their weights.
    pub weight: u32,
    /// The most memory that all jobs of a fair-share class may hold together.
    pub cap_gb: Option<u32>,
    /// The most memory that one user may hold in a fixed-share or reserve class.
    pub allotment_gb: Option<u32>,
    /// Who may use it; everybody if absent.
    pub users: Option<BTreeSet<String>>,
    /// The most processes that a job gets until one of them has initialized; 0 for no limit.
    pub initialization_cap: u32,
    /// If true, a job's number of processes at most doubles in each epoch.
    pub expand_by_doubling: bool,
}

impl Default for Class {
    fn default() -> Self {
        Self {
            policy: Policy::FairShare,
            priority: 10,
            weight: 100,
            cap_gb: None,
            allotment_gb: None,
            users: None,
            initialization_cap: 1,
            expand_by_doubling: true,
        }
    }
}

/// What a job asks for unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Deserialize, Pack, Unpack)]
#[dss(extensible, discard_unknown, dialect = opal)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Defaults {
    /// The default class for [`Kind::Job`](crate::Kind::Job).
    pub fair_share_class: Option<String>,
    /// The default class for services and plain programs.
    pub fixed_share_class: Option<String>,
    /// The default class for reservations.
    pub reserve_class: Option<String>,
    /// Work items in a job.
    pub items: u64,
    /// Work items that a process handles at once.
    pub threads: u32,
    /// Memory for each process.
    pub memory_gb: u32,
}

impl Default for Defaults {
    fn default() -> Self {
        Self {
            fair_share_class: None,
            fixed_share_class: None,
            reserve_class: None,
            items: 10,
            threads: 1,
            memory_gb: 15,
        }
    }
}

/// A configuration, parsed from TOML with [`str::parse`]. The default is `scheduler.toml`.
#[derive(Clone, derive_more::Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default = "nonzero::<1>")]
    pub(crate) quantum_gb: NonZeroU32,
    #[serde(default = "nonzero::<30_000>")]
    heartbeat_ms: NonZeroU32,
    #[serde(default = "nonzero::<6>")]
    pub(crate) dead_after: NonZeroU32,
    #[serde(default)]
    reserved_gb: u32,
    #[serde(default)]
    reserve_overage_gb: u32,
    allotment_gb: Option<u32>,
    #[serde(default)]
    user_allotment_gb: BTreeMap<String, u32>,
    #[serde(default, deserialize_with = "credentials")]
    #[debug("{:?}", admins.keys())]
    admins: BTreeMap<String, String>,
    #[serde(default)]
    defaults: Defaults,
    pub(crate) classes: BTreeMap<String, Class>,
}

fn nonzero<const N: u32>() -> NonZeroU32 {
    const { NonZeroU32::new(N).unwrap() }
}

/// The usual error would quote a value of the wrong type.
fn credentials<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, String>, D::Error> {
    BTreeMap::deserialize(from)
        .map_err(|_| de::Error::custom("`admins` must give each user a credential in quotes"))
}

impl Config {
    /// The default classes and the default size of a job.
    #[doc(alias = "getDefault")]
    pub fn defaults(&self) -> &Defaults {
        &self.defaults
    }

    /// The class with this name.
    #[doc(alias = "getResourceClass")]
    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.get(name)
    }

    /// How often nodes send a heartbeat.
    pub fn heartbeat_period(&self) -> Duration {
        Duration::from_millis(self.heartbeat_ms.get().into())
    }

    /// The quanta that a process of this size takes.
    #[doc(alias = "calcShareOrder")]
    pub fn share_order(&self, memory_gb: u32) -> Quanta {
        Quanta(memory_gb.div_ceil(self.quantum_gb.get()).into())
    }

    /// The order of the largest machine that a reservation of this size may take.
    pub(crate) fn order_with_overage(&self, memory_gb: u32) -> Quanta {
        self.share_order(memory_gb.saturating_add(self.reserve_overage_gb))
    }

    pub(crate) fn machine_order(&self, memory_kb: u64) -> Quanta {
        let usable_gb = (memory_kb / KB_PER_GB).saturating_sub(self.reserved_gb.into());
        Quanta(usable_gb / u64::from(self.quantum_gb.get()))
    }

    /// Rounds a limit in GB down to quanta.
    pub(crate) fn limit(&self, limit_gb: Option<u32>) -> Quanta {
        limit_gb.map_or(Quanta::UNLIMITED, |gb| {
            Quanta((gb / self.quantum_gb).into())
        })
    }

    pub(crate) fn allotment(&self, user: &str) -> Quanta {
        self.limit(
            self.user_allotment_gb
                .get(user)
                .copied()
                .or(self.allotment_gb),
        )
    }

    /// If the configuration names no administrators, everybody is one.
    pub(crate) fn is_admin(&self, user: &str, credential: &[u8]) -> bool {
        let matches = |secret: &String| secret.as_bytes().ct_eq(credential).into();
        self.admins.is_empty() || self.admins.get(user).is_some_and(matches)
    }

    fn check(&self) -> Result<(), String> {
        let mut levels = BTreeMap::new();
        for (name, class) in &self.classes {
            let mut names = class.users.iter().flatten().chain([name]);
            names
                .try_for_each(|name| require_name(name, "a name"))
                .map_err(|error| format!("class {name:?}: {error}"))?;
            let (peer, policy) = *levels.entry(class.priority).or_insert((name, class.policy));
            if policy != class.policy {
                return Err(format!(
                    "classes {peer} and {name} have one priority but two policies"
                ));
            }
            if class.weight == 0 {
                return Err(format!("class {name} has a weight of 0"));
            }
            let (key, stray) = match policy {
                Policy::FairShare => ("allotment_gb", class.allotment_gb),
                Policy::FixedShare | Policy::Reserve => ("cap_gb", class.cap_gb),
            };
            if stray.is_some() {
                return Err(format!("{key} does not apply to the {policy} class {name}"));
            }
        }
        let defaults = &self.defaults;
        for (name, policy) in [
            (&defaults.fair_share_class, Policy::FairShare),
            (&defaults.fixed_share_class, Policy::FixedShare),
            (&defaults.reserve_class, Policy::Reserve),
        ] {
            if let Some(name) = name
                && self.class(name).is_none_or(|class| class.policy != policy)
            {
                return Err(format!("the default class {name} is not a {policy} class"));
            }
        }
        if defaults.threads == 0 || defaults.memory_gb == 0 {
            return Err("the default threads and memory_gb must be at least 1".to_owned());
        }
        Ok(())
    }
}

impl FromStr for Config {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let config: Self = toml::from_str(text).map_err(|error| {
            // The parser's own rendering quotes the whole line, which may hold a credential.
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            Error::Config(format!("line {line}: {}", error.message()))
        })?;
        config.check().map_err(Error::Config)?;
        Ok(config)
    }
}

impl Default for Config {
    fn default() -> Self {
        include_str!("../scheduler.toml")
            .parse()
            .expect("the shipped configuration is valid")
    }
}
