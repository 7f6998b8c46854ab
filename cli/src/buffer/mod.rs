//! Whole buffers, whose dialect, mode and types are known only at run time.

pub mod diagnosis;
pub mod document;
mod inside;
pub mod listing;
mod reading;
mod sealing;
pub mod unsaid;
pub(crate) mod weight;

use clap::ValueEnum;
use opal_dss::dynamic::{Registry, Type};
use opal_dss::pmix::UntypedArray;
use opal_dss::{Buffer, Coding, Opal, Pmix, PmixV3};
use serde::{Deserialize, Serialize};

pub use self::reading::Reading;
pub use self::sealing::Sealing;
use self::unsaid::{ArrayForm, Unsaid};
use crate::registries::{self, Registries};

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    /// The DSS of Open MPI 3.1 to 4.1
    #[default]
    Opal,
    /// The buffers of PMIx 4.1 to 6.1: Open MPI 5, PRRTE and Slurm
    Pmix,
    /// The buffers of PMIx 2.1 to 3.2, which Open MPI 3.1 and 4 bundle
    PmixV3,
}

/// Evaluates `$body` with the type `$D` standing for the run-time `$dialect`.
macro_rules! with_dialect {
    ($dialect:expr, $D:ident => $body:expr) => {
        match $dialect {
            $crate::buffer::Dialect::Opal => {
                type $D = opal_dss::Opal;
                $body
            }
            $crate::buffer::Dialect::Pmix => {
                type $D = opal_dss::Pmix;
                $body
            }
            $crate::buffer::Dialect::PmixV3 => {
                type $D = opal_dss::PmixV3;
                $body
            }
        }
    };
}
pub(crate) use with_dialect;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// With no type tags, as release builds write
    #[default]
    Plain,
    /// Fully described, as debug builds write
    Described,
}

impl From<Mode> for opal_dss::Mode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Plain => Self::Plain,
            Mode::Described => Self::Described,
        }
    }
}

impl From<opal_dss::Mode> for Mode {
    fn from(mode: opal_dss::Mode) -> Self {
        if mode == opal_dss::Mode::Described {
            Self::Described
        } else {
            Self::Plain
        }
    }
}

/// What the command needs of a dialect besides its wire format.
pub trait Speech: Coding {
    const DIALECT: Dialect;

    fn registry_in(all: &mut Registries) -> &mut Registry<Self>;

    fn registry() -> Registry<Self> {
        std::mem::take(Self::registry_in(&mut registries::current()))
    }

    /// Applies the `Unsaid` settings. Only `Pmix` has them, so the default does nothing.
    fn configure(buffer: Buffer<Self>, _: Unsaid) -> Buffer<Self> {
        buffer
    }

    /// Looks a type up by its name, which may be in any case and have C's prefix.
    fn find(name: &str) -> Result<Type<Self>, String> {
        let (registry, lower) = (Self::registry(), name.trim().to_lowercase());
        let bare = ["opal_", "orte_", "pmix_"]
            .iter()
            .find_map(|prefix| lower.strip_prefix(prefix));
        let bare = bare.unwrap_or(&lower);
        registry
            .by_name(name.trim())
            .or(registry.by_name(bare))
            .ok_or_else(|| {
                let likeness = |ty: &Type<Self>| strsim::jaro(bare, ty.name());
                let nearest = registry
                    .iter()
                    .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
                let advice = match nearest.filter(|ty| likeness(ty) > 0.8) {
                    Some(ty) => format!("did you mean {}?", ty.name()),
                    None => format!("`dss types --dialect {}` lists them", Self::NAME),
                };
                format!("the {} dialect has no type {name:?}: {advice}", Self::NAME)
            })
    }
}

impl Speech for Opal {
    const DIALECT: Dialect = Dialect::Opal;

    fn registry_in(all: &mut Registries) -> &mut Registry<Self> {
        &mut all.opal
    }
}

impl Speech for Pmix {
    const DIALECT: Dialect = Dialect::Pmix;

    fn registry_in(all: &mut Registries) -> &mut Registry<Self> {
        &mut all.pmix
    }

    fn configure(mut buffer: Buffer<Self>, unsaid: Unsaid) -> Buffer<Self> {
        if let Some(len) = unsaid.topology_tail {
            buffer = buffer.with_topology_tail(len);
        }
        match unsaid.untyped_array {
            Some(ArrayForm::TagOnly) => buffer.with_untyped_array(UntypedArray::TagOnly),
            Some(ArrayForm::Sized) => buffer.with_untyped_array(UntypedArray::Sized),
            None => buffer,
        }
    }
}

impl Speech for PmixV3 {
    const DIALECT: Dialect = Dialect::PmixV3;

    fn registry_in(all: &mut Registries) -> &mut Registry<Self> {
        &mut all.pmix_v3
    }
}
