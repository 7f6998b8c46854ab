//! The forwarding of standard input and output.

use opal_dss::opal::{IofTag, ProcessName};
use opal_dss::{Byte, Pack, Unpack};

use crate::forwarded::{self, is_flow_control};

/// A process's output on its way to mpirun, or a message that controls the forwarding. `flags`
/// decides which fields are present. No message marks the end of the output.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Output {
    /// The stream, such as `STDOUT`. `XOFF` and `XON` pause and resume standard input. `PULL` and
    /// `CLOSE` start and end a subscription to the streams whose flags are also set.
    pub flags: IofTag,
    /// The process that wrote the output. It is `None` with `XON` and `XOFF`.
    #[dss(when = !is_flow_control(*flags))]
    pub source: Option<ProcessName>,
    /// The process that subscribes. It is present only with `PULL`.
    #[dss(when = !is_flow_control(*flags) && flags.contains(IofTag::PULL))]
    pub subscriber: Option<ProcessName>,
    /// The output, which is empty in a control message. More than [`Self::MAX_DATA`] bytes
    /// are not encoded.
    #[dss(when = is_data(*flags), count = call, bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}

impl Output {
    /// The most bytes that Open MPI reads from one message.
    pub const MAX_DATA: usize = forwarded::MAX_LEN;

    /// Creates a message with bytes that `source` wrote to `stream`.
    pub fn new(stream: IofTag, source: ProcessName, data: Vec<u8>) -> Self {
        Self {
            flags: stream,
            source: Some(source),
            subscriber: None,
            data,
        }
    }
}

fn is_data(flags: IofTag) -> bool {
    !(is_flow_control(flags) || flags.contains(IofTag::PULL) || flags.contains(IofTag::CLOSE))
}

/// Bytes for the standard input of a process.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = opal)]
pub struct Input {
    /// The stream, which is `STDIN`.
    pub flags: IofTag,
    /// The process that gets the input. With the wildcard vpid, every process of the job gets it.
    pub target: ProcessName,
    /// The bytes. An empty list means the end of the input. More than [`Output::MAX_DATA`] are not
    /// encoded.
    #[dss(count = call, bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}
