//! Publishing and looking up names, at orte-server or at mpirun.

use opal_dss::opal::{JobId, ProcessName, Status, Value};
use opal_dss::{Int, Pack, Text, Unpack};

/// Who may see a published value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
pub struct DataRange(pub u8);

impl DataRange {
    /// The processes on the publisher's node.
    pub const LOCAL: Self = Self(2);
    /// The publisher's job.
    pub const NAMESPACE: Self = Self(3);
    /// Everyone who uses the same server. This is the range that MPI publishes in.
    pub const SESSION: Self = Self(4);
    /// Everyone.
    pub const GLOBAL: Self = Self(5);
}

/// How long a published value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
pub struct Persistence(#[dss(bits = Int)] pub i32);

impl Persistence {
    /// Until it is unpublished.
    pub const INDEFINITE: Self = Self(0);
    /// Until it is first looked up.
    pub const FIRST_READ: Self = Self(1);
    /// Until the publisher ends.
    pub const PROCESS: Self = Self(2);
    /// Until the publisher's job ends. This is the persistence that MPI publishes with.
    pub const APPLICATION: Self = Self(3);
    /// Until the session ends.
    pub const SESSION: Self = Self(4);
}

/// A request to the data server, which stores the names that `MPI_Publish_name` publishes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct DataRequest {
    /// A number that the reply repeats.
    pub request: Int,
    /// What to do.
    pub operation: DataOperation,
}

/// What the data server is asked to do.
///
/// Except in `Purge`, `values` includes the user's id, as a `uint32` with the key `pmix.euid`. A
/// user sees only what was published with the same id.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[dss(discriminant = u8, dialect = opal)]
#[non_exhaustive]
pub enum DataOperation {
    /// Stores values.
    #[dss(id = 1)]
    Publish {
        /// The publisher.
        owner: ProcessName,
        /// Who may see them.
        range: DataRange,
        /// How long they are kept.
        persistence: Persistence,
        /// The values.
        #[dss(count = rest)]
        values: Vec<Value>,
    },
    /// Finds values.
    #[dss(id = 2)]
    Lookup {
        /// The job of the process that asks.
        job: JobId,
        /// Where to look.
        range: DataRange,
        /// The keys to look up.
        #[dss(count = u32, each)]
        keys: Vec<Text>,
        /// Options. One with the key `pmix.wait` delays the reply until a key has been published.
        #[dss(count = rest)]
        values: Vec<Value>,
    },
    /// Removes values.
    #[dss(id = 3)]
    Unpublish {
        /// The process that published the values.
        owner: ProcessName,
        /// The range that they were published in.
        #[dss(as = Int, with = range_as_int)]
        range: DataRange,
        /// The keys to remove.
        #[dss(count = u32, each)]
        keys: Vec<Text>,
        /// Options, and the user's id.
        #[dss(count = rest)]
        values: Vec<Value>,
    },
    /// Removes what a process, or with the wildcard vpid a job, has published. There is no reply.
    #[dss(id = 4)]
    Purge(ProcessName),
}

/// Only an unpublish sends its range as an `int`.
mod range_as_int {
    use opal_dss::{ErrorKind, Int, Result};

    use super::DataRange;

    pub(super) fn to_wire(range: &DataRange) -> Result<Int> {
        Ok(Int(range.0.into()))
    }

    pub(super) fn from_wire(Int(range): Int) -> Result<DataRange> {
        let out_of_range = ErrorKind::OutOfRange {
            value: range.into(),
            target: "a data range",
        };
        u8::try_from(range)
            .map(DataRange)
            .map_err(|_| out_of_range.into())
    }
}

/// The data server's answer.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct DataReply {
    /// The request's number.
    pub request: Int,
    /// `SUCCESS`, or `ERR_NOT_FOUND` for a lookup that found nothing.
    #[dss(bits = Int)]
    pub status: Status,
    /// What a lookup found.
    #[dss(count = rest)]
    pub found: Vec<Published>,
}

/// A value that a lookup found, and its publisher.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Published {
    /// Its publisher.
    pub owner: ProcessName,
    /// Its key and data.
    pub value: Value,
}
