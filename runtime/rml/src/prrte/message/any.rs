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
use crate::limits::Limits;
use crate::message::check_forwarded;
use crate::payload;
use crate::prrte::{Frame, Tag};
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
    /// `version`. The buffer mode is [detected](opal_dss::Dialect::detect_mode) from the payload.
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
            _ => Self::read(version, tag, &mut reader, &mut inflater)?,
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

    /// Returns the tag that the message is sent with.
    pub fn tag(&self) -> Tag {
        match self {
            Self::Command(_) | Self::UnknownCommand { .. } => Tag::DAEMON,
            Self::Output(_) => Tag::IOF_HNP,
            Self::Input(_) => Tag::IOF_PROXY,
            Self::Plm(_) => Tag::PLM,
            Self::LaunchResponse(_) => Tag::LAUNCH_RESP,
            Self::Wireup(_) => Tag::WIREUP,
            Self::Callbacks(_) => Tag::PRTED_CALLBACK,
            Self::DaemonFailed(_) => Tag::REPORT_REMOTE_LAUNCH,
            Self::Xcast(_) => Tag::XCAST,
            Self::FileChunk(_) => Tag::FILEM_BASE,
            Self::FileReceived(_) => Tag::FILEM_BASE_RESP,
            Self::ToolAccepted(_) => Tag::TCONN_RESP,
            Self::DataRequest(_) => Tag::DATA_SERVER,
            Self::DataReply(_) => Tag::DATA_CLIENT,
            Self::Release(_) | Self::LegacyRelease(_) => Tag::COLL_RELEASE,
            Self::Allgather(_) | Self::LegacyAllgather(_) => Tag::ALLGATHER_DIRECT,
            Self::ModexRequest(_) => Tag::DIRECT_MODEX,
            Self::ModexReply(_) => Tag::DIRECT_MODEX_RESP,
            Self::Event(_) => Tag::NOTIFICATION,
            Self::StackTraces(_) => Tag::STACK_TRACE,
            Self::TopologyReport(_) => Tag::TOPOLOGY_REPORT,
            Self::WarmUp => Tag::WARMUP_CONNECTION,
            Self::NodeMap(_) => Tag::NODE_REGEX_REPORT,
            Self::Log(_) | Self::LogRequest(_) => Tag::LOGGING,
            Self::LogReply(_) => Tag::LOGGING_RESP,
            Self::SchedulerRequest(_) => Tag::SCHED,
            Self::Unknown { tag, .. } => *tag,
        }
    }

    /// Reads any message but an xcast, so that no payload can make this recurse.
    fn read(
        version: Version,
        tag: Tag,
        reader: &mut Reader<'_, Pmix>,
        inflater: &mut Inflater,
    ) -> Result<Self> {
        let is_legacy = version.is_before(releases::DIRECTIVES);
        let is_signed = version.is_before(releases::UNSIGNED);
        let answers_logs = !version.is_before(releases::ANSWERED_LOGS);
        Ok(match tag {
            Tag::DAEMON if Command::has_variant(reader.peek_value()?, version) => {
                Self::Command(reader.unpack()?)
            }
            Tag::DAEMON => Self::UnknownCommand {
                command: reader.unpack()?,
                arguments: reader.unpack()?,
            },
            Tag::IOF_HNP => Self::Output(reader.unpack()?),
            Tag::IOF_PROXY => Self::Input(reader.unpack()?),
            Tag::PLM => Self::Plm(reader.unpack()?),
            Tag::LAUNCH_RESP => Self::LaunchResponse(reader.unpack()?),
            Tag::WIREUP => Self::Wireup(Wireup::read(reader, inflater)?),
            Tag::PRTED_CALLBACK => Self::Callbacks(Callback::read_all(version, reader, inflater)?),
            Tag::REPORT_REMOTE_LAUNCH => Self::DaemonFailed(reader.unpack()?),
            Tag::FILEM_BASE => Self::FileChunk(reader.unpack()?),
            Tag::FILEM_BASE_RESP => Self::FileReceived(reader.unpack()?),
            Tag::TCONN_RESP => Self::ToolAccepted(ToolAccepted::read(version, reader)?),
            Tag::DATA_SERVER => Self::DataRequest(reader.unpack()?),
            Tag::DATA_CLIENT => Self::DataReply(DataReply::read(version, reader)?),
            Tag::COLL_RELEASE if is_legacy => Self::LegacyRelease(reader.unpack()?),
            Tag::COLL_RELEASE if is_signed => Self::Release(reader.unpack()?),
            Tag::COLL_RELEASE => Self::Release(reader.unpack::<FenceRelease>()?.into()),
            Tag::ALLGATHER_DIRECT if is_legacy => Self::LegacyAllgather(reader.unpack()?),
            Tag::ALLGATHER_DIRECT if is_signed => Self::Allgather(reader.unpack()?),
            Tag::ALLGATHER_DIRECT => Self::Allgather(reader.unpack::<Fence>()?.into()),
            Tag::DIRECT_MODEX => Self::ModexRequest(reader.unpack()?),
            Tag::DIRECT_MODEX_RESP => Self::ModexReply(reader.unpack()?),
            Tag::NOTIFICATION => Self::Event(reader.unpack()?),
            Tag::STACK_TRACE => Self::StackTraces(reader.unpack()?),
            Tag::TOPOLOGY_REPORT if version.is_before(releases::UNASKED_TOPOLOGIES) => {
                Self::TopologyReport(TopologyReport::read(reader, inflater)?.into())
            }
            Tag::WARMUP_CONNECTION => Self::WarmUp,
            Tag::NODE_REGEX_REPORT => Self::NodeMap(NodeMap::read(reader, inflater)?),
            Tag::LOGGING if answers_logs => Self::LogRequest(reader.unpack()?),
            Tag::LOGGING => Self::Log(reader.unpack()?),
            Tag::LOGGING_RESP if answers_logs => Self::LogReply(reader.unpack()?),
            Tag::SCHED => Self::SchedulerRequest(reader.unpack()?),
            _ => Self::Unknown {
                tag,
                payload: reader.unpack()?,
            },
        })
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
        let is_signed = version.is_before(releases::UNSIGNED);
        match self {
            Self::Command(command) => buffer.pack(command)?,
            Self::UnknownCommand { command, arguments } => buffer.pack(&(command, arguments))?,
            Self::Output(output) => buffer.pack(output)?,
            Self::Input(input) => {
                check_forwarded(&input.data)?;
                buffer.pack(input)?;
            }
            Self::Plm(plm) => buffer.pack(plm)?,
            Self::LaunchResponse(response) => buffer.pack(response)?,
            Self::Wireup(wireup) => wireup.write(buffer)?,
            Self::Callbacks(records) => Callback::write_all(records, version, buffer)?,
            Self::DaemonFailed(failure) => buffer.pack(failure)?,
            Self::Xcast(xcast) => xcast.write(version, buffer)?,
            Self::FileChunk(chunk) => buffer.pack(chunk)?,
            Self::FileReceived(receipt) => buffer.pack(receipt)?,
            Self::ToolAccepted(answer) => answer.write(version, buffer)?,
            Self::DataRequest(request) => buffer.pack(request)?,
            Self::DataReply(reply) => reply.write(version, buffer)?,
            Self::Release(release) if is_signed => buffer.pack(release)?,
            Self::Release(release) => buffer.pack(&FenceRelease::from(release.clone()))?,
            Self::LegacyRelease(release) => buffer.pack(release)?,
            Self::Allgather(part) if is_signed => buffer.pack(part)?,
            Self::Allgather(part) => buffer.pack(&Fence::from(part.clone()))?,
            Self::LegacyAllgather(part) => buffer.pack(part)?,
            Self::ModexRequest(request) => buffer.pack(request)?,
            Self::ModexReply(reply) => buffer.pack(reply)?,
            Self::Event(event) => buffer.pack(event)?,
            Self::StackTraces(traces) => buffer.pack(traces)?,
            Self::TopologyReport(report) => report.write(buffer)?,
            Self::WarmUp => {}
            Self::NodeMap(map) => map.write(buffer)?,
            Self::Log(log) => buffer.pack(log)?,
            Self::LogRequest(log) => buffer.pack(log)?,
            Self::LogReply(reply) => buffer.pack(reply)?,
            Self::SchedulerRequest(request) => buffer.pack(request)?,
            Self::Unknown { payload, .. } => buffer.pack(payload)?,
        }
        Ok(())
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
            let message = Message::read(version, inner.unpack()?, inner, inflater)?;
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
