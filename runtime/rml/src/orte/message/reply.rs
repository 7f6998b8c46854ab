//! Answers to queries.

use opal_dss::opal::Job;
use opal_dss::{Buffer, Pack, Reader, Text, Unpack, UnpackOwned};

use super::command::Command;
use super::records::{NodeInfo, ProcInfo};
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::payload;

/// The answer to a query. The payload does not say which query it answers, but answers come in the
/// order of their queries.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Reply {
    /// The contact URI, for [`Command::Contact`].
    Contact(Text),
    /// The jobs, for [`Command::JobInfo`].
    Jobs(Vec<Job>),
    /// The nodes, for [`Command::NodeInfo`].
    Nodes(Vec<NodeInfo>),
    /// The processes, for [`Command::ProcInfo`].
    Procs(Vec<ProcInfo>),
}

impl Reply {
    /// Decodes the payload of a frame on tag 26 that answers `query`.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`] if it is malformed, and [`Error::BadRequest`] if `query` is not [a
    /// query](Command::is_query).
    pub fn decode(query: &Command, payload: &[u8], limits: Limits) -> Result<Self> {
        let reader = &mut payload::reader(payload, None, limits);
        let reply = match query {
            Command::Contact => Self::Contact(reader.unpack()?),
            Command::JobInfo(_) => Self::Jobs(read_list(reader)?),
            Command::NodeInfo(_) => Self::Nodes(read_list(reader)?),
            // For a rank that the job does not have, not even the count is sent.
            Command::ProcInfo { .. } if payload.is_empty() => Self::Procs(Vec::new()),
            Command::ProcInfo { .. } => Self::Procs(read_list(reader)?),
            _ => {
                return Err(Error::bad_request(
                    "the command is no query, so nothing answers it",
                ));
            }
        };
        reader.finish()?;
        Ok(reply)
    }

    pub(super) fn write(&self, buffer: &mut Buffer) -> opal_dss::Result<()> {
        match self {
            Self::Contact(uri) => buffer.pack(uri),
            Self::Jobs(jobs) => write_list(jobs, buffer),
            Self::Nodes(nodes) => write_list(nodes, buffer),
            Self::Procs(procs) => write_list(procs, buffer),
        }
    }
}

#[derive(Pack, Unpack)]
#[dss(dialect = opal, name = "reply")]
struct List<T>(#[dss(count = i32, each)] Vec<T>);

fn read_list<T: UnpackOwned>(reader: &mut Reader<'_>) -> opal_dss::Result<Vec<T>> {
    reader.unpack().map(|List(items)| items)
}

fn write_list<T: Pack>(items: &[T], buffer: &mut Buffer) -> opal_dss::Result<()> {
    buffer.pack(&List(items.iter().collect()))
}
