//! What a daemon passes on to mpirun for the tools that are connected to it.

use opal_dss::pmix::{AllocDirective, Info, Nspace, Proc, Rank};
use opal_dss::{Buffer, Error, Int, Pack, Pid, Pmix, Reader, Result, Size, Text, Unpack};

use super::releases;
use crate::version::Version;

/// A tool, such as prun, that has connected to a daemon.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Tool {
    /// Whether it has chosen its own name. If not, mpirun gives it a namespace.
    pub is_named: bool,
    /// Its name, if it has chosen one.
    #[dss(when = *is_named)]
    pub name: Option<Proc>,
    /// Its rank, if it has not chosen a name.
    #[dss(when = !*is_named)]
    pub rank: Option<Rank>,
    /// Its command line, or NULL.
    pub command_line: Text,
    /// Its process id.
    pub pid: Pid,
}

/// mpirun's answer to [`Plm::ToolAttached`](super::Plm::ToolAttached).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ToolAccepted {
    /// 0, or a negative error.
    pub status: i32,
    /// The `request` number of the message that this answers.
    pub request: Int,
    /// The tool's namespace. From PRRTE 3.0.12 on, except in 4.0, it is `None` after a failure.
    pub nspace: Option<Nspace>,
}

impl ToolAccepted {
    pub(super) fn read(version: Version, reader: &mut Reader<'_, Pmix>) -> Result<Self> {
        let status = reader.unpack()?;
        let (nspace, request) = if releases::describes_tools(version) {
            let request = reader.unpack()?;
            (
                (!reader.is_at_end()).then(|| reader.unpack()).transpose()?,
                request,
            )
        } else {
            (Some(reader.unpack()?), reader.unpack()?)
        };
        Ok(Self {
            status,
            request,
            nspace,
        })
    }

    pub(super) fn write(&self, version: Version, buffer: &mut Buffer<Pmix>) -> Result<()> {
        match (&self.nspace, releases::describes_tools(version)) {
            (Some(nspace), false) => buffer.pack(&(self.status, nspace, self.request)),
            (Some(nspace), true) => buffer.pack(&(self.status, self.request, nspace)),
            (None, true) => buffer.pack(&(self.status, self.request)),
            (None, false) => {
                Err(Error::invalid(format!("PRRTE {version} needs one")).in_field("nspace"))
            }
        }
    }
}

/// A request for mpirun to pass to the scheduler.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct SchedulerRequest {
    /// 0 for an allocation, 1 to control a session.
    pub command: u8,
    /// A number that the answer repeats.
    pub request: Int,
    /// Who asks.
    pub source: Proc,
    /// What to do with the allocation, under command 0.
    #[dss(when = *command == 0)]
    pub directive: Option<AllocDirective>,
    /// The session, under any other command.
    #[dss(when = *command != 0)]
    pub session: Option<u32>,
    /// The details.
    #[dss(count = Size)]
    pub infos: Vec<Info>,
}
