//! The types that the command knows.

use std::cell::RefCell;

use opal_dss::dynamic::Registry;
use opal_dss::{Opal, Pmix, PmixV3};

/// The types of each dialect. A single registry converts into this, and the other dialects then get
/// their built-in types.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registries {
    /// The types for `--dialect opal`.
    pub opal: Registry<Opal>,
    /// The types for `--dialect pmix`.
    pub pmix: Registry<Pmix>,
    /// The types for `--dialect pmix-v3`.
    pub pmix_v3: Registry<PmixV3>,
}

/// The built-in types.
impl Default for Registries {
    fn default() -> Self {
        Self {
            opal: Registry::opal(),
            pmix: Registry::pmix(),
            pmix_v3: Registry::pmix_v3(),
        }
    }
}

impl From<Registry<Opal>> for Registries {
    fn from(opal: Registry<Opal>) -> Self {
        Self {
            opal,
            ..Self::default()
        }
    }
}

impl From<Registry<Pmix>> for Registries {
    fn from(pmix: Registry<Pmix>) -> Self {
        Self {
            pmix,
            ..Self::default()
        }
    }
}

impl From<Registry<PmixV3>> for Registries {
    fn from(pmix_v3: Registry<PmixV3>) -> Self {
        Self {
            pmix_v3,
            ..Self::default()
        }
    }
}

thread_local!(static CURRENT: RefCell<Registries> = RefCell::default());

pub(crate) fn choose(registries: Registries) {
    CURRENT.set(registries);
}

/// The registries of the command that is running on this thread.
pub(crate) fn current() -> Registries {
    CURRENT.with_borrow(Clone::clone)
}
