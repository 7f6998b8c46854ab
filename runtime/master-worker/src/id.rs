//! Identifiers.

use std::fmt;
use std::str::FromStr;

use opal_dss::{Pack, Unpack};
use uuid::Uuid;

macro_rules! uuid_newtype {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
        pub struct $name(u128);

        impl $name {
            pub(crate) fn random() -> Self {
                Self(Uuid::new_v4().as_u128())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Uuid::from_u128(self.0).fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = std::io::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let uuid = Uuid::parse_str(text).map_err(Self::Err::other)?;
                Ok(Self(uuid.as_u128()))
            }
        }
    };
}

uuid_newtype! {
    /// The UUID of a work unit.
    UnitId
}

uuid_newtype! {
    /// The UUID of a master, which stays the same across restarts.
    InstanceId
}

/// A sequence number, which puts submissions and events in the order in which they happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
pub struct Ticket(u64);

impl Ticket {
    pub(crate) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
