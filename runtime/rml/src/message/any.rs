//! A message of any tag.

use opal_dss::opal::{DaemonCmd, IofTag, ProcessName, RmlTag, Signature};
use opal_dss::{Buffer, Bytes, Mode, Opal, Reader, Tail, Text};

use super::callback::{Callback, TopologyReport};
use super::collective::{Allgather, ModexReply, ModexRequest, Release};
use super::command::Command;
use super::data::{DataReply, DataRequest};
use super::iof::{Input, Output, check_forwarded};
use super::notice::{DaemonFailed, Event, Help, StackTraces};
use super::plm::{LaunchResponse, Plm};
use super::reply::Reply;
use super::{compression, v3};
use crate::error::Result;
use crate::frame::Frame;
use crate::limits::Limits;
use crate::payload;
use crate::version::Version;
use crate::zlib::Inflater;

/// A decoded payload of Open MPI 3.1 or 4. Each variant belongs to one [tag](Self::tag).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Message {
    /// Tag 1: an order or a query for a daemon.
    Command(Command),
    /// Tag 1, with a command that [`Command`] has no variant for.
    UnknownCommand {
        /// The command's number.
        command: DaemonCmd,
        /// The bytes that follow the number.
        arguments: Tail,
    },
    /// Tag 2: a process's output, or control of its forwarding.
    Output(Output),
    /// Tag 3: bytes for a process's standard input.
    Input(Input),
    /// Tag 5: a request to launch a job, or a report on processes.
    Plm(Plm),
    /// Tag 6: the answer to a launch request.
    LaunchResponse(LaunchResponse),
    /// Tag 10: reports from daemons that have started. A daemon appends those of its subtree to its
    /// own.
    Callbacks(Vec<Callback>),
    /// Tag 12: a daemon did not start.
    DaemonFailed(DaemonFailed),
    /// Tag 15: a broadcast to every daemon.
    Xcast(Box<Xcast>),
    /// Tag 26: the answer to a query. Only [`Reply::decode`] can read one.
    Reply(Reply),
    /// Tag 27: a request to the data server.
    DataRequest(DataRequest),
    /// Tag 28: the data server's answer.
    DataReply(DataReply),
    /// Tag 31: the result of a barrier or an allgather.
    Release(Release),
    /// Tag 33: a subtree's contribution to a barrier or an allgather.
    Allgather(Allgather),
    /// Tag 36: help text for mpirun to show.
    Help(Help),
    /// Tag 50: a request for one process's PMIx data.
    ModexRequest(ModexRequest),
    /// Tag 51: the answer to a request for PMIx data.
    ModexReply(ModexReply),
    /// Tag 59: a PMIx event.
    Event(Event),
    /// Tag 62: the answer to [`Command::ReportTopology`].
    TopologyReport(Box<TopologyReport>),
    /// Tag 63: an empty message that a daemon sends to open the connection to its parent.
    WarmUp,
    /// Tag 64: the answer to a `WarmUp`, with a [node regex](crate::text::expand_node_regex) that
    /// was too long for the daemon's command line.
    NodeRegex(Text),
    /// A payload that is not decoded: any other tag, a [`Reply`], whose layout depends on its
    /// query, or an xcast inside an xcast.
    Unknown {
        /// The tag.
        tag: RmlTag,
        /// The whole payload. It is written back as it is, whatever the mode.
        payload: Tail,
    },
    /// Tag 3: mpirun acknowledges that a tool has closed its subscription to this process's output.
    OutputClosed(ProcessName),
    /// Tag 60: stack traces, which `mpirun --get-stack-traces` asks for.
    StackTraces(StackTraces),
}

/// A broadcast, which Open MPI calls an xcast. Each daemon sends it on to its children, in a new
/// frame with itself as the origin.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Xcast {
    /// Whether it travels as a zlib stream. Open MPI compresses from 4,096 bytes up.
    pub compressed: bool,
    /// The processes that the message concerns. It is empty in commands to kill and to exit.
    pub signature: Signature,
    /// The message, which each daemon handles as if it had been sent directly.
    pub message: Message,
}

impl Message {
    /// Decodes the payload of a frame with this `tag`, from Open MPI 4. The buffer mode is
    /// [detected](opal_dss::Dialect::detect_mode) from the payload.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`](crate::Error::Payload) if it is malformed or has bytes left over, and
    /// [`Error::TooLarge`](crate::Error::TooLarge) if it would inflate past the limit.
    pub fn decode(tag: RmlTag, payload: &[u8], limits: Limits) -> Result<Self> {
        Self::decode_as(Version::OPEN_MPI_4, tag, payload, limits)
    }

    /// [Decodes](Self::decode) a payload from a peer whose handshake had this `version`.
    ///
    /// # Errors
    ///
    /// As for [`decode`](Self::decode), and [`Error::NewerVersion`](crate::Error::NewerVersion)
    /// after Open MPI 4.1.
    pub fn decode_as(
        version: Version,
        tag: RmlTag,
        payload: &[u8],
        limits: Limits,
    ) -> Result<Self> {
        version.check_orte()?;
        let mut reader = payload::reader(payload, None, limits);
        let mut inflater = Inflater::new(limits);
        let message = match tag {
            RmlTag::XCAST => Self::Xcast(Xcast::read(version, &mut reader, &mut inflater)?.into()),
            _ => Self::read(version, tag, &mut reader, &mut inflater)?,
        };
        reader.finish()?;
        Ok(message)
    }

    /// Encodes the message as a payload for Open MPI 4. `mode` must be the receiver's buffer mode.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`](crate::Error::Payload) if a reader would not get the same message back,
    /// as when a text has a NUL in it or fields contradict each other.
    /// [`Error::TooLarge`](crate::Error::TooLarge) for more [`Input`] or [`Output`] than Open MPI
    /// reads from one message.
    pub fn encode(&self, mode: Mode) -> Result<Bytes> {
        self.encode_as(Version::OPEN_MPI_4, mode)
    }

    /// [Encodes](Self::encode) the payload for a peer whose handshake had this `version`.
    ///
    /// # Errors
    ///
    /// As for [`encode`](Self::encode), and if that version has no such message.
    pub fn encode_as(&self, version: Version, mode: Mode) -> Result<Bytes> {
        version.check_orte()?;
        let mut buffer = Buffer::new(Opal, mode);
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
        origin: ProcessName,
        destination: ProcessName,
        mode: Mode,
    ) -> Result<Frame> {
        Ok(Frame::message(
            origin,
            destination,
            self.tag(),
            self.encode(mode)?,
        ))
    }

    /// Returns the tag that the message is sent with.
    pub fn tag(&self) -> RmlTag {
        match self {
            Self::Command(_) | Self::UnknownCommand { .. } => RmlTag::DAEMON,
            Self::Output(_) => RmlTag::IOF_HNP,
            Self::Input(_) | Self::OutputClosed(_) => RmlTag::IOF_PROXY,
            Self::Plm(_) => RmlTag::PLM,
            Self::LaunchResponse(_) => RmlTag::LAUNCH_RESP,
            Self::Callbacks(_) => RmlTag::ORTED_CALLBACK,
            Self::DaemonFailed(_) => RmlTag::REPORT_REMOTE_LAUNCH,
            Self::Xcast(_) => RmlTag::XCAST,
            Self::Reply(_) => RmlTag::TOOL,
            Self::DataRequest(_) => RmlTag::DATA_SERVER,
            Self::DataReply(_) => RmlTag::DATA_CLIENT,
            Self::Release(_) => RmlTag::COLL_RELEASE,
            Self::Allgather(_) => RmlTag::ALLGATHER_DIRECT,
            Self::Help(_) => RmlTag::SHOW_HELP,
            Self::ModexRequest(_) => RmlTag::DIRECT_MODEX,
            Self::ModexReply(_) => RmlTag::DIRECT_MODEX_RESP,
            Self::Event(_) => RmlTag::NOTIFICATION,
            Self::StackTraces(_) => RmlTag::STACK_TRACE,
            Self::TopologyReport(_) => RmlTag::TOPOLOGY_REPORT,
            Self::WarmUp => RmlTag::WARMUP_CONNECTION,
            Self::NodeRegex(_) => RmlTag::NODE_REGEX_REPORT,
            Self::Unknown { tag, .. } => *tag,
        }
    }

    /// Reads any message but an xcast, so that no payload can make this recurse.
    fn read(
        version: Version,
        tag: RmlTag,
        reader: &mut Reader<'_>,
        inflater: &mut Inflater,
    ) -> Result<Self> {
        if version.is_open_mpi_3()
            && let Some(message) = v3::read(tag, reader)?
        {
            return Ok(message);
        }
        Ok(match tag {
            RmlTag::DAEMON if Command::has_variant(reader.peek_value()?) => {
                Self::Command(reader.unpack()?)
            }
            RmlTag::DAEMON => Self::UnknownCommand {
                command: reader.unpack()?,
                arguments: reader.unpack()?,
            },
            RmlTag::IOF_HNP => Self::Output(reader.unpack()?),
            RmlTag::IOF_PROXY => match reader.clone().unpack_last::<(IofTag, ProcessName)>() {
                Ok((IofTag::CLOSE, _)) => Self::OutputClosed(reader.unpack::<(IofTag, _)>()?.1),
                _ => Self::Input(reader.unpack()?),
            },
            RmlTag::PLM => Self::Plm(reader.unpack()?),
            RmlTag::LAUNCH_RESP => Self::LaunchResponse(reader.unpack()?),
            RmlTag::ORTED_CALLBACK => Self::Callbacks(Callback::read_all(reader, inflater)?),
            RmlTag::REPORT_REMOTE_LAUNCH => Self::DaemonFailed(reader.unpack()?),
            RmlTag::DATA_SERVER => Self::DataRequest(reader.unpack()?),
            RmlTag::DATA_CLIENT => Self::DataReply(reader.unpack()?),
            RmlTag::COLL_RELEASE => Self::Release(reader.unpack()?),
            RmlTag::ALLGATHER_DIRECT => Self::Allgather(reader.unpack()?),
            RmlTag::SHOW_HELP => Self::Help(reader.unpack()?),
            RmlTag::DIRECT_MODEX => Self::ModexRequest(reader.unpack()?),
            RmlTag::DIRECT_MODEX_RESP => Self::ModexReply(reader.unpack()?),
            RmlTag::NOTIFICATION => Self::Event(reader.unpack()?),
            RmlTag::STACK_TRACE => Self::StackTraces(reader.unpack()?),
            RmlTag::TOPOLOGY_REPORT => {
                Self::TopologyReport(TopologyReport::read(reader, inflater)?.into())
            }
            RmlTag::WARMUP_CONNECTION => Self::WarmUp,
            RmlTag::NODE_REGEX_REPORT => Self::NodeRegex(reader.unpack()?),
            _ => Self::Unknown {
                tag,
                payload: reader.unpack()?,
            },
        })
    }

    fn write(&self, version: Version, buffer: &mut Buffer) -> Result<()> {
        if version.is_open_mpi_3() && v3::write(self, buffer)? {
            return Ok(());
        }
        match self {
            Self::Command(Command::TreeSpawn(_)) => {
                return Err(opal_dss::Error::invalid("only Open MPI 3.1 has a tree spawn").into());
            }
            Self::Command(command) => buffer.pack(command)?,
            Self::UnknownCommand { command, arguments } => {
                buffer.pack(command)?;
                buffer.pack(arguments)?;
            }
            Self::Output(output) => {
                check_forwarded(&output.data)?;
                buffer.pack(output)?;
            }
            Self::Input(input) => {
                check_forwarded(&input.data)?;
                buffer.pack(input)?;
            }
            Self::OutputClosed(source) => buffer.pack(&(IofTag::CLOSE, source))?,
            Self::Plm(plm) => buffer.pack(plm)?,
            Self::LaunchResponse(response) => buffer.pack(response)?,
            Self::Callbacks(records) => Callback::write_all(records, buffer)?,
            Self::DaemonFailed(failure) => buffer.pack(failure)?,
            Self::Xcast(xcast) => xcast.write(version, buffer)?,
            Self::Reply(reply) => reply.write(buffer)?,
            Self::DataRequest(request) => buffer.pack(request)?,
            Self::DataReply(reply) => buffer.pack(reply)?,
            Self::Release(release) => buffer.pack(release)?,
            Self::Allgather(part) => buffer.pack(part)?,
            Self::Help(help) => buffer.pack(help)?,
            Self::ModexRequest(request) => buffer.pack(request)?,
            Self::ModexReply(reply) => buffer.pack(reply)?,
            Self::Event(event) => buffer.pack(event)?,
            Self::StackTraces(stacks) => buffer.pack(stacks)?,
            Self::TopologyReport(report) => report.write(buffer)?,
            Self::WarmUp => {}
            Self::NodeRegex(regex) => buffer.pack(regex)?,
            Self::Unknown { payload, .. } => buffer.pack(payload)?,
        }
        Ok(())
    }
}

impl Xcast {
    fn read(version: Version, reader: &mut Reader<'_>, inflater: &mut Inflater) -> Result<Self> {
        compression::unwrap(reader, inflater, |inner, inflater, compressed| {
            let signature = inner.unpack()?;
            let message = Message::read(version, inner.unpack()?, inner, inflater)?;
            Ok(Self {
                compressed,
                signature,
                message,
            })
        })
    }

    fn write(&self, version: Version, buffer: &mut Buffer) -> Result<()> {
        compression::wrap(buffer, self.compressed, |inner| {
            inner.pack(&(&self.signature, self.message.tag()))?;
            self.message.write(version, inner)
        })
    }
}
