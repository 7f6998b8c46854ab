//! The types that the command knows.

use std::cell::RefCell;

use opal_dss::dynamic::Registry;
use opal_dss::{Opal, Pmix};

/// The types of each dialect. One registry converts to this, with the built-in types for the others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registries {
    /// Those of `--dialect opal`.
    pub opal: Registry<Opal>,
    /// Those of `--dialect pmix`.
    pub pmix: Registry<Pmix>,
}

/// The built-in types.
impl Default for Registries {
    fn default() -> Self {
        Self {
            opal: Registry::opal(),
            pmix: Registry::pmix(),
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

thread_local!(static CURRENT: RefCell<Registries> = RefCell::default());

pub(crate) fn choose(registries: Registries) {
    CURRENT.set(registries);
}

/// Those of the command that is running on this thread.
pub(crate) fn current() -> Registries {
    CURRENT.with_borrow(Clone::clone)
}
