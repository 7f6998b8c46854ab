//! The forwarding of standard input and output.

use opal_dss::opal::IofTag;
use opal_dss::pmix::Proc;
use opal_dss::{Byte, Pack, Unpack};

use crate::message::is_flow_control;

/// A process's output on its way to mpirun, or flow control. No message marks the end of the output.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Output {
    /// The stream, such as `STDOUT`. `XOFF` and `XON` pause and resume standard input.
    #[dss(bits = u16)]
    pub flags: IofTag,
    /// The process that writes, except in flow control.
    #[dss(when = !is_flow_control(*flags))]
    pub source: Option<Proc>,
    /// What it wrote.
    #[dss(when = !is_flow_control(*flags), bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}

impl Output {
    /// Bytes that `source` wrote to `stream`.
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
    /// `STDIN`.
    #[dss(bits = u16)]
    pub flags: IofTag,
    /// The process that reads. With the wildcard rank, every one of its job.
    pub target: Proc,
    /// The bytes. None means the end of the file. A real daemon loses more than 4,096 at a time.
    #[dss(count = call, bits = Byte)]
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::payload::as_bytes"))]
    pub data: Vec<u8>,
}
