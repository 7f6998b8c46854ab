//! The messages of Open MPI 5. [`Message`] decodes and encodes the payload of a frame, according to
//! its [`Tag`](super::Tag).
//!
//! ```
//! use opal_rml::opal_dss::Mode;
//! use opal_rml::prrte::Tag;
//! use opal_rml::prrte::message::{Command, Message};
//!
//! let version = "3.0.14".parse()?;
//! let order = Message::Command(Command::Signal { job: "a@1".into(), signal: 15 });
//! let payload = order.encode(version, Mode::Plain)?;
//! assert_eq!(payload, &b"\x02\x03\x02\x08a@1\0\x02\x1e"[..]);
//! assert_eq!(Message::decode(version, Tag::DAEMON, &payload, Default::default())?, order);
//! # Ok::<(), opal_rml::Error>(())
//! ```
//!
//! With the `serde` feature all of these types implement `Serialize`.

mod any;
mod callback;
mod collective;
mod command;
mod compression;
mod data;
mod files;
mod iof;
mod nodes;
mod notice;
mod plm;
mod releases;
mod tool;
mod topology;

pub use any::{Message, Xcast};
pub use callback::Callback;
pub use collective::{
    Allgather, LegacyAllgather, LegacyRelease, ModexReply, ModexRequest, Release,
};
pub use command::{Command, Launch, Nested, RunningJob, Setup};
pub use data::{DataOperation, DataReply, DataRequest, Published};
pub use files::{FileChunk, FileReceived};
pub use iof::{Input, Output};
pub use nodes::{Contact, Node, NodeMap, Wireup};
pub use notice::{DaemonFailed, Event, Log, LogReply, LogRequest, StackTrace, StackTraces};
pub use plm::{JobReport, LaunchResponse, Launched, Plm, ProcReport, Stopped};
pub use tool::{SchedulerRequest, Tool, ToolAccepted};
pub use topology::TopologyReport;
