//! A message of any tag.

use opal_dss::pmix::Proc;
use opal_dss::{Buffer, Bytes, Mode, Pack, Pmix, Reader, Size, Tail, Unpack};

use super::callback::Callback;
use super::collective::{
    Allgather, Fence, FenceRelease, LegacyAllgather, LegacyRelease, ModexReply, ModexRequest,
    Release,
};
use super::command::Command;
use super::data::{DataReply, DataRequest};
use super::files::{FileChunk, FileReceived};
use super::iof::{Input, Output};
use super::nodes::{NodeMap, Wireup};
use super::notice::{DaemonFailed, Event, Log, LogReply, LogRequest, StackTraces};
use super::plm::{LaunchResponse, Plm};
use super::tool::{SchedulerRequest, ToolAccepted};
use super::topology::TopologyReport;
use super::{compression, releases};
use crate::error::Result;
use crate::forwarded::check_forwarded;
use crate::limits::Limits;
use crate::payload;
use crate::prrte::{Frame, Tag};
use crate::table::messages;
use crate::version::Version;
use crate::zlib::Inflater;

/// A decoded payload of Open MPI 5. Each variant belongs to one [tag](Self::tag).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Message {
    /// Tag 1: an order for a daemon.
    Command(Command),
    /// Tag 1, with a command that [`Command`] has no variant for.
    UnknownCommand {
        /// The command's number.
        command: u8,
        /// The bytes that follow the number.
        arguments: Tail,
    },
    /// Tag 2: a process's output, or flow control.
    Output(Output),
    /// Tag 3: bytes for a process's standard input.
    Input(Input),
    /// Tag 5: a request to launch a job, or a report on processes.
    Plm(Plm),
    /// Tag 6: the answer to a launch request.
    LaunchResponse(LaunchResponse),
    /// Tag 8: the nodes and the contact URIs of all daemons.
    Wireup(Wireup),
    /// Tag 10: reports from daemons that have started. A daemon appends those of its subtree to its
    /// own.
    Callbacks(Vec<Callback>),
    /// Tag 12: a daemon did not start.
    DaemonFailed(DaemonFailed),
    /// Tag 15: a broadcast to every daemon.
    Xcast(Box<Xcast>),
    /// Tag 21: a piece of a file.
    FileChunk(FileChunk),
    /// Tag 22: a daemon has received a whole file.
    FileReceived(FileReceived),
    /// Tag 24: the answer to [`Plm::ToolAttached`].
    ToolAccepted(ToolAccepted),
    /// Tag 27: a request to the data server.
    DataRequest(DataRequest),
    /// Tag 28: the data server's answer.
    DataReply(DataReply),
    /// Tag 31: the result of a collective operation.
    Release(Release),
    /// Tag 31, in the layout of PRRTE 3.0.0.
    LegacyRelease(LegacyRelease),
    /// Tag 33: a subtree's contribution to a collective operation.
    Allgather(Allgather),
    /// Tag 33, in the layout of PRRTE 3.0.0.
    LegacyAllgather(LegacyAllgather),
    /// Tag 50: a request for one process's PMIx data.
    ModexRequest(ModexRequest),
    /// Tag 51: the answer to a request for PMIx data.
    ModexReply(ModexReply),
    /// Tag 59: a PMIx event.
    Event(Event),
    /// Tag 60: the answer to [`Command::ReportStackTraces`].
    StackTraces(StackTraces),
    /// Tag 62: the answer to [`Command::ReportTopology`].
    TopologyReport(Box<TopologyReport>),
    /// Tag 63: an empty message that a daemon sends to open the connection to its parent.
    WarmUp,
    /// Tag 64: the answer to a `WarmUp`, with the nodes of the launch.
    NodeMap(NodeMap),
    /// Tag 65: text for mpirun to show.
    Log(Log),
    /// Tag 65, in the layout of PRRTE 4.1.
    LogRequest(LogRequest),
    /// Tag 66: the answer to a `LogRequest`.
    LogReply(LogReply),
    /// Tag 72: a request for the scheduler.
    SchedulerRequest(SchedulerRequest),
    /// A payload that is not decoded: any other tag, or an xcast inside an xcast.
    Unknown {
        /// The tag.
        tag: Tag,
        /// The whole payload. It is written back as it is, whatever the mode.
        payload: Tail,
    },
}

/// A broadcast, which PRRTE calls an xcast. Each daemon sends it on to its children, in a new frame
/// with itself as the origin.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Xcast {
    /// Whether it travels as a zlib stream.
    pub compressed: bool,
    /// The processes that the message concerns, though every daemon gets it. It is empty from PRRTE
    /// 4 on.
    pub signature: Vec<Proc>,
    /// The message, which each daemon handles as if it had been sent directly.
    pub message: Message,
}

#[derive(Pack, Unpack)]
#[dss(dialect = pmix)]
struct Signature<T>(#[dss(count = Size)] Vec<T>);

impl Message {
    /// Decodes the payload of a frame with this `tag`, from a peer whose handshake had this
    /// `version`. The buffer mode is [detected](opal_dss::Coding::detect_mode) from the payload.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`](crate::Error::Payload) if it is malformed or has bytes left over,
    /// [`Error::TooLarge`](crate::Error::TooLarge) if it would inflate past the limit, and
    /// [`Error::NewerVersion`](crate::Error::NewerVersion) if `version` is after PRRTE 4.1.1.
    pub fn decode(version: Version, tag: Tag, payload: &[u8], limits: Limits) -> Result<Self> {
        version.check_prrte()?;
        let mut reader = payload::reader(payload, None, limits);
        let mut inflater = Inflater::new(limits);
        let message = match tag {
            Tag::XCAST => Self::Xcast(Xcast::read(version, &mut reader, &mut inflater)?.into()),
            _ => Self::read_fields(version, tag, &mut reader, &mut inflater)?,
        };
        reader.finish()?;
        Ok(message)
    }

    /// Encodes the message as a payload. `version` and `mode` must be the receiver's.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`](crate::Error::Payload) if that version has no such message, or a reader
    /// would not get the same one back, as when fields contradict each other.
    /// [`Error::TooLarge`](crate::Error::TooLarge) for more [`Input`] than a daemon keeps, and
    /// [`Error::NewerVersion`](crate::Error::NewerVersion) as for [`decode`](Self::decode).
    pub fn encode(&self, version: Version, mode: Mode) -> Result<Bytes> {
        version.check_prrte()?;
        let mut buffer = Buffer::new(Pmix, mode);
        self.write(version, &mut buffer)?;
        Ok(buffer.into_remaining())
    }

    /// [Encodes](Self::encode) the message, and puts it in a frame with its tag.
    ///
    /// # Errors
    ///
    /// As for [`encode`](Self::encode).
    pub fn to_frame(
        &self,
        origin: Proc,
        destination: Proc,
        version: Version,
        mode: Mode,
    ) -> Result<Frame> {
        let payload = self.encode(version, mode)?;
        Ok(Frame::message(origin, destination, self.tag(), payload))
    }

    fn exists_in(&self, version: Version) -> bool {
        let is_legacy = version.is_before(releases::DIRECTIVES);
        let is_signed = version.is_before(releases::UNSIGNED);
        match self {
            Self::LegacyRelease(_) | Self::LegacyAllgather(_) => is_legacy,
            Self::Allgather(_) => !is_legacy,
            Self::Release(release) => !is_legacy && (is_signed || release.results.is_empty()),
            Self::Log(_) => version.is_before(releases::ANSWERED_LOGS),
            Self::LogRequest(_) | Self::LogReply(_) => !version.is_before(releases::ANSWERED_LOGS),
            Self::Command(Command::ReportTopology) | Self::TopologyReport(_) => {
                version.is_before(releases::UNASKED_TOPOLOGIES)
            }
            Self::Xcast(xcast) => is_signed || xcast.signature.is_empty(),
            _ => true,
        }
    }

    fn write(&self, version: Version, buffer: &mut Buffer<Pmix>) -> Result<()> {
        if !self.exists_in(version) {
            let fault = format!("PRRTE {version} has another layout for {}", self.tag());
            return Err(opal_dss::Error::invalid(fault).into());
        }
        if let Self::Input(input) = self {
            check_forwarded(&input.data)?;
        }
        self.write_fields(version, buffer)
    }
}

messages! {
    Tag in Pmix, |version, reader, inflater, buffer|
    plain {
        Command: DAEMON if Command::has_variant(reader.peek_value()?, version),
        Output: IOF_HNP,
        Input: IOF_PROXY,
        Plm: PLM,
        LaunchResponse: LAUNCH_RESP,
        DaemonFailed: REPORT_REMOTE_LAUNCH,
        FileChunk: FILEM_BASE,
        FileReceived: FILEM_BASE_RESP,
        DataRequest: DATA_SERVER,
        LegacyRelease: COLL_RELEASE if version.is_before(releases::DIRECTIVES),
        LegacyAllgather: ALLGATHER_DIRECT if version.is_before(releases::DIRECTIVES),
        ModexRequest: DIRECT_MODEX,
        ModexReply: DIRECT_MODEX_RESP,
        Event: NOTIFICATION,
        StackTraces: STACK_TRACE,
        Log: LOGGING if version.is_before(releases::ANSWERED_LOGS),
        LogRequest: LOGGING,
        LogReply: LOGGING_RESP if !version.is_before(releases::ANSWERED_LOGS),
        SchedulerRequest: SCHED,
    }
    others {
        Self::UnknownCommand { command, arguments } => DAEMON,
            read: Self::UnknownCommand { command: reader.unpack()?, arguments: reader.unpack()? },
            write: buffer.pack(&(command, arguments))?;
        Self::Wireup(wireup) => WIREUP,
            read: Self::Wireup(Wireup::read(reader, inflater)?),
            write: wireup.write(buffer)?;
        Self::Callbacks(records) => PRTED_CALLBACK,
            read: Self::Callbacks(Callback::read_all(version, reader, inflater)?),
            write: Callback::write_all(records, version, buffer)?;
        Self::ToolAccepted(answer) => TCONN_RESP,
            read: Self::ToolAccepted(ToolAccepted::read(version, reader)?),
            write: answer.write(version, buffer)?;
        Self::DataReply(reply) => DATA_CLIENT,
            read: Self::DataReply(DataReply::read(version, reader)?),
            write: reply.write(version, buffer)?;
        Self::Release(release) => COLL_RELEASE,
            read: Self::Release(match version.is_before(releases::UNSIGNED) {
                true => reader.unpack()?,
                false => reader.unpack::<FenceRelease>()?.into(),
            }),
            write: match version.is_before(releases::UNSIGNED) {
                true => buffer.pack(release)?,
                false => buffer.pack(&FenceRelease::from(release.clone()))?,
            };
        Self::Allgather(part) => ALLGATHER_DIRECT,
            read: Self::Allgather(match version.is_before(releases::UNSIGNED) {
                true => reader.unpack()?,
                false => reader.unpack::<Fence>()?.into(),
            }),
            write: match version.is_before(releases::UNSIGNED) {
                true => buffer.pack(part)?,
                false => buffer.pack(&Fence::from(part.clone()))?,
            };
        Self::TopologyReport(report) => TOPOLOGY_REPORT if version.is_before(releases::UNASKED_TOPOLOGIES),
            read: Self::TopologyReport(TopologyReport::read(reader, inflater)?.into()),
            write: report.write(buffer)?;
        Self::NodeMap(map) => NODE_REGEX_REPORT,
            read: Self::NodeMap(NodeMap::read(reader, inflater)?),
            write: map.write(buffer)?;
        Self::WarmUp => WARMUP_CONNECTION, read: Self::WarmUp, write: ();
        // `decode` reads an xcast itself, so that no payload can make the table recurse.
        Self::Xcast(xcast) => XCAST, write: xcast.write(version, buffer)?;
    }
}

impl Xcast {
    fn read(
        version: Version,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Self> {
        compression::unwrap(reader, inflater, |inner, inflater, compressed| {
            let signature = match version.is_before(releases::UNSIGNED) {
                true => inner.unpack::<Signature<_>>()?.0,
                false => Vec::new(),
            };
            let message = Message::read_fields(version, inner.unpack()?, inner, inflater)?;
            Ok(Self {
                compressed,
                signature,
                message,
            })
        })
    }

    fn write(&self, version: Version, buffer: &mut Buffer<Pmix>) -> Result<()> {
        compression::wrap(buffer, self.compressed, |inner| {
            if version.is_before(releases::UNSIGNED) {
                inner.pack(&Signature(self.signature.iter().collect()))?;
            }
            inner.pack(&self.message.tag())?;
            self.message.write(version, inner)
        })
    }
}
