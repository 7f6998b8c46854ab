//! Files that mpirun sends ahead of a job.

use opal_dss::{Byte, Pack, Text, Unpack};

/// A piece of a file. It comes in an xcast.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct FileChunk {
    /// The file's name.
    pub name: Text,
    /// The piece's number, from 0.
    pub number: i32,
    /// The bytes. An empty list means the end of the file.
    #[dss(count = call, bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
    /// In piece 0 only: whether it is a plain file, an executable or an archive, in PRRTE's numbering.
    #[dss(when = *number == 0)]
    pub file_type: Option<i32>,
}

/// A daemon's report that it has received a whole file, or has failed to store it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct FileReceived {
    /// The file's name.
    pub name: Text,
    /// 0, or a negative error of PRRTE's.
    pub status: i32,
}
