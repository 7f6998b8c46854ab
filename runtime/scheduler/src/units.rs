//! Identities and quantities.

use derive_more::{Add, AddAssign, Display, Sub, SubAssign, Sum};
use opal_dss::{Pack, Unpack};

pub(crate) const KB_PER_GB: u64 = 1 << 20;

/// Names a job. Whoever submits the job chooses it.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[dss(dialect = opal)]
#[display("{number}")]
pub struct JobId {
    /// The number that commands take and print.
    pub number: u64,
    /// Tells it apart from another submitter's job with the same number.
    pub uuid: u128,
}

impl From<u64> for JobId {
    fn from(number: u64) -> Self {
        Self { number, uuid: 0 }
    }
}

/// Names a share. The scheduler chooses it, and it survives recovery.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[dss(dialect = opal)]
#[display("{number}")]
pub struct ShareId {
    /// The number that commands take and print.
    pub number: u64,
    /// Tells it apart from the shares of another run of the scheduler.
    pub uuid: u128,
}

/// Memory, counted in the configured quantum. The size of a process or a machine is its *order*.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Display,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pack,
    Unpack,
    Add,
    AddAssign,
    Sub,
    SubAssign,
    Sum,
)]
#[dss(dialect = opal)]
pub struct Quanta(pub u64);

impl Quanta {
    /// No memory.
    pub const ZERO: Self = Self(0);
    pub(crate) const UNLIMITED: Self = Self(u64::MAX);

    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// How many processes of this order fit.
    pub(crate) fn fits(self, order: Self) -> u64 {
        self.0 / order.0
    }
}

/// A measured time, NaN while it is unknown. Values are compared by their bits, so NaN equals NaN.
#[derive(Clone, Copy, Debug, Pack, Unpack)]
#[dss(dialect = opal)]
pub struct Seconds(#[dss(exact)] pub f64);

impl Seconds {
    /// Not measured yet.
    pub const UNKNOWN: Self = Self(f64::NAN);
}

impl PartialEq for Seconds {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}
