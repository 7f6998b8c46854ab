use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::frame::ModuleName;

/// A way to arrange daemons in a tree, with mpirun as daemon 0 at its root.
///
/// It parses from its name, in any case. The default is Open MPI's: radix 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Module {
    /// Each daemon has up to this many children. The daemons of a level are assigned round-robin to
    /// those of the level above.
    Radix(NonZeroU32),
    /// A daemon's parent is its vpid without the highest bit.
    Binomial,
    /// Every daemon is a child of mpirun, and nothing is relayed.
    Direct,
}

impl Module {
    const DEFAULT: Self = Self::Radix(NonZeroU32::new(64).unwrap());
    const ALL: [Self; 3] = [Self::DEFAULT, Self::Binomial, Self::Direct];

    /// Chooses a module as mpirun's `--mca routed` does: the one of highest priority in a comma
    /// list. A list that starts with `^` names modules to exclude, and an empty list allows all.
    ///
    /// ```
    /// # use opal_rml::routing::Module;
    /// assert_eq!(Module::select("")?, Module::default());
    /// assert_eq!(Module::select("direct,binomial")?, Module::Binomial);
    /// assert_eq!(Module::select("^radix,binomial")?, Module::Direct);
    /// # Ok::<(), opal_rml::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::BadText`] if a name is unknown or no module is left.
    pub fn select(list: &str) -> Result<Self> {
        let names = list.strip_prefix('^').unwrap_or(list);
        let excludes = list.is_empty() || list.starts_with('^');
        let named: Vec<Self> = names
            .split_terminator(',')
            .map(|name| name.trim().parse())
            .collect::<Result<_>>()?;
        Self::ALL
            .into_iter()
            .filter(|module| named.contains(module) != excludes)
            .max_by_key(|module| module.priority())
            .ok_or_else(|| Error::bad_text("routing module", "a list that leaves one", list))
    }

    /// Sets the radix, as `--mca routed_radix` does. It has no effect on the other modules.
    #[must_use]
    pub const fn with_radix(self, radix: NonZeroU32) -> Self {
        match self {
            Self::Radix(_) => Self::Radix(radix),
            other => other,
        }
    }

    /// Returns the name that Open MPI uses for the module.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Radix(_) => "radix",
            Self::Binomial => "binomial",
            Self::Direct => "direct",
        }
    }

    /// Returns the module's priority in a daemon of Open MPI. [`select`](Self::select) chooses the
    /// highest.
    pub const fn priority(self) -> u8 {
        match self {
            Self::Radix(_) => 70,
            Self::Binomial => 30,
            Self::Direct => 0,
        }
    }
}

impl Default for Module {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl FromStr for Module {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|module| module.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::bad_text("routing module", "radix, binomial or direct", name))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Module> for ModuleName {
    fn from(module: Module) -> Self {
        Self::new(module.name().as_bytes()).unwrap_or_default()
    }
}
