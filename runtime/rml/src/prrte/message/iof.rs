//! The forwarding of standard input and output.

use opal_dss::opal::IofTag;
use opal_dss::pmix::Proc;
use opal_dss::{Byte, Pack, Unpack};

use crate::forwarded::is_flow_control;

/// A process's output on its way to mpirun, or flow control. No message marks the end of the output.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Output {
    /// The stream, such as `STDOUT`. `XOFF` and `XON` pause and resume standard input.
    #[dss(bits = u16)]
    pub flags: IofTag,
    /// The process that wrote the output. It is `None` with `XON` and `XOFF`.
    #[dss(when = !is_flow_control(*flags))]
    pub source: Option<Proc>,
    /// The output, which is empty with `XON` and `XOFF`.
    #[dss(when = !is_flow_control(*flags), bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}

impl Output {
    /// Creates a message with bytes that `source` wrote to `stream`.
    pub fn new(stream: IofTag, source: Proc, data: Vec<u8>) -> Self {
        Self {
            flags: stream,
            source: Some(source),
            data,
        }
    }
}

/// Bytes for the standard input of a process.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Input {
    /// The stream, which is `STDIN`.
    #[dss(bits = u16)]
    pub flags: IofTag,
    /// The process that gets the input. With the wildcard rank, every process of the job gets it.
    pub target: Proc,
    /// The bytes. An empty list means the end of the input. More than 4,096 are not encoded,
    /// since a daemon would lose them.
    #[dss(count = call, bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}
