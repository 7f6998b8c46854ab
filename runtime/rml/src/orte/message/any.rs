//! A message of any tag.

use opal_dss::opal::{DaemonCmd, IofTag, ProcessName, RmlTag, Signature};
use opal_dss::{Buffer, Bytes, Mode, Opal, Reader, Tail, Text};

use super::callback::{Callback, TopologyReport};
use super::collective::{Allgather, ModexReply, ModexRequest, Release};
use super::command::Command;
use super::data::{DataReply, DataRequest};
use super::iof::{Input, Output};
use super::notice::{DaemonFailed, Event, Help, StackTraces};
use super::plm::{LaunchResponse, Plm};
use super::reply::Reply;
use super::{compression, v3};
use crate::error::Result;
use crate::forwarded::check_forwarded;
use crate::limits::Limits;
use crate::orte::Frame;
use crate::payload;
use crate::table::messages;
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
    /// Tag 64: the answer to a `WarmUp`, with a [node regex](crate::orte::text::expand_node_regex) that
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
    /// Decodes the payload of a frame with this `tag`, from a peer whose handshake had this
    /// `version`. The buffer mode is [detected](opal_dss::Coding::detect_mode) from the payload.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`](crate::Error::Payload) if it is malformed or has bytes left over,
    /// [`Error::TooLarge`](crate::Error::TooLarge) if it would inflate past the limit, and
    /// [`Error::NewerVersion`](crate::Error::NewerVersion) if `version` is after Open MPI 4.1.
    pub fn decode(version: Version, tag: RmlTag, payload: &[u8], limits: Limits) -> Result<Self> {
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

    /// Encodes the message as a payload. `version` and `mode` must be the receiver's.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`](crate::Error::Payload) if that version has no such message, or a reader
    /// would not get the same one back, as when a text has a NUL in it or fields contradict each
    /// other. [`Error::TooLarge`](crate::Error::TooLarge) for more [`Input`] or [`Output`] than
    /// Open MPI reads from one message.
    pub fn encode(&self, version: Version, mode: Mode) -> Result<Bytes> {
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
        version: Version,
        mode: Mode,
    ) -> Result<Frame> {
        let payload = self.encode(version, mode)?;
        Ok(Frame::message(origin, destination, self.tag(), payload))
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
        Self::read_fields(version, tag, reader, inflater)
    }

    fn write(&self, version: Version, buffer: &mut Buffer) -> Result<()> {
        if version.is_open_mpi_3() && v3::write(self, buffer)? {
            return Ok(());
        }
        match self {
            Self::Command(Command::TreeSpawn(_)) => {
                return Err(opal_dss::Error::invalid("only Open MPI 3.1 has a tree spawn").into());
            }
            Self::Output(Output { data, .. }) | Self::Input(Input { data, .. }) => {
                check_forwarded(data)?
            }
            _ => {}
        }
        self.write_fields(version, buffer)
    }
}

messages! {
    RmlTag in Opal, |version, reader, inflater, buffer|
    plain {
        Command: DAEMON if Command::has_variant(reader.peek_value()?),
        Output: IOF_HNP,
        Input: IOF_PROXY if !matches!(
            reader.clone().unpack_last::<(IofTag, ProcessName)>(),
            Ok((IofTag::CLOSE, _))
        ),
        Plm: PLM,
        LaunchResponse: LAUNCH_RESP,
        DaemonFailed: REPORT_REMOTE_LAUNCH,
        DataRequest: DATA_SERVER,
        DataReply: DATA_CLIENT,
        Release: COLL_RELEASE,
        Allgather: ALLGATHER_DIRECT,
        Help: SHOW_HELP,
        ModexRequest: DIRECT_MODEX,
        ModexReply: DIRECT_MODEX_RESP,
        Event: NOTIFICATION,
        StackTraces: STACK_TRACE,
        NodeRegex: NODE_REGEX_REPORT,
    }
    others {
        Self::UnknownCommand { command, arguments } => DAEMON,
            read: Self::UnknownCommand { command: reader.unpack()?, arguments: reader.unpack()? },
            write: buffer.pack(&(command, arguments))?;
        Self::OutputClosed(source) => IOF_PROXY,
            read: Self::OutputClosed(reader.unpack::<(IofTag, _)>()?.1),
            write: buffer.pack(&(IofTag::CLOSE, source))?;
        Self::Callbacks(records) => ORTED_CALLBACK,
            read: Self::Callbacks(Callback::read_all(reader, inflater)?),
            write: Callback::write_all(records, buffer)?;
        Self::TopologyReport(report) => TOPOLOGY_REPORT,
            read: Self::TopologyReport(TopologyReport::read(reader, inflater)?.into()),
            write: report.write(buffer)?;
        Self::WarmUp => WARMUP_CONNECTION, read: Self::WarmUp, write: ();
        Self::Xcast(xcast) => XCAST, write: xcast.write(version, buffer)?;
        Self::Reply(reply) => TOOL, write: reply.write(buffer)?;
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
