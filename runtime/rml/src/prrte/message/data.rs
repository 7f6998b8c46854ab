//! Publishing and looking up names, at mpirun.

use opal_dss::pmix::{Info, Proc, Status};
use opal_dss::{Buffer, Bytes, Int, Pack, Pmix, Reader, Result, Size, Text, Unpack};

use super::releases;
use crate::version::Version;

/// A request to the data server, which stores the names that `MPI_Publish_name` publishes.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct DataRequest {
    /// A number that the reply repeats.
    pub request: Int,
    /// What to do.
    pub operation: DataOperation,
}

/// What the data server is asked to do.
///
/// `infos` includes the user's id, with the key `pmix.euid`. A user sees only what was published
/// with the same id.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[dss(discriminant = u8, dialect = pmix)]
#[non_exhaustive]
pub enum DataOperation {
    /// Stores values.
    #[dss(id = 1)]
    Publish {
        /// The publisher.
        owner: Proc,
        /// The values, mixed with options such as `pmix.range` and `pmix.persist`.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Finds values.
    #[dss(id = 2)]
    Lookup {
        /// Who asks.
        requester: Proc,
        /// The keys to look up.
        #[dss(count = Size, each)]
        keys: Vec<Text>,
        /// Options. `pmix.wait` delays the reply until a key has been published.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Removes values.
    #[dss(id = 3)]
    Unpublish {
        /// The process that published the values.
        owner: Proc,
        /// The keys to remove.
        #[dss(count = Size, each)]
        keys: Vec<Text>,
        /// Options, and the user's id.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Removes what a process, or with the wildcard rank a job, has published.
    #[dss(id = 4)]
    Purge(Proc),
}

/// The data server's answer.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct DataReply {
    /// The request's number.
    pub request: Int,
    /// The number of its operation: 1 publish, 2 lookup, 3 unpublish, 4 purge.
    pub operation: u8,
    /// `SUCCESS`, or `ERR_NOT_FOUND` for a lookup that found nothing. Before PRRTE 3.0.9 that has
    /// another number on the wire, which is converted.
    pub status: Status,
    /// What a lookup found.
    pub found: Option<Vec<Published>>,
}

/// A value that a lookup found, and its publisher.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Published {
    /// Its publisher.
    pub owner: Proc,
    /// Its key and data.
    pub info: Info,
}

#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Found(#[dss(trailing, nested = Bytes, count = Size, each)] Option<Vec<Published>>);

/// Exchanges PRRTE's number for "not found" with PMIx's, in either direction.
fn translate(status: i32) -> i32 {
    match status {
        -13 => -46,
        -46 => -13,
        other => other,
    }
}

impl DataReply {
    pub(super) fn read(version: Version, reader: &mut Reader<'_, Pmix>) -> Result<Self> {
        Ok(Self {
            request: reader.unpack()?,
            operation: reader.unpack()?,
            status: match version.is_before(releases::PMIX_STATUS) {
                true => Status(translate(reader.unpack::<Int>()?.0)),
                false => reader.unpack()?,
            },
            found: reader.unpack::<Found>()?.0,
        })
    }

    pub(super) fn write(&self, version: Version, buffer: &mut Buffer<Pmix>) -> Result<()> {
        buffer.pack(&(self.request, self.operation))?;
        match version.is_before(releases::PMIX_STATUS) {
            true => buffer.pack(&Int(translate(self.status.0)))?,
            false => buffer.pack(&self.status)?,
        }
        buffer.pack(&Found(self.found.clone()))
    }
}
