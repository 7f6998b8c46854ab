//! The messages of Open MPI 3.1 and 4. [`Message`] decodes and encodes the payload of a frame,
//! according to its tag.
//!
//! ```
//! use opal_rml::Version;
//! use opal_rml::orte::message::{Command, Message};
//! use opal_rml::opal_dss::Mode;
//! use opal_rml::opal_dss::opal::{JobId, RmlTag};
//!
//! let order = Message::Command(Command::EndJob(JobId::new(0x1234, 1)));
//! let payload = order.encode(Version::default(), Mode::Plain)?;
//! assert_eq!(payload, &b"\0\0\0\x01\x12\0\0\0\x01\x12\x34\0\x01"[..]);
//! assert_eq!(Message::decode(Version::default(), RmlTag::DAEMON, &payload, Default::default())?, order);
//! # Ok::<(), opal_rml::Error>(())
//! ```
//!
//! The types that implement [`Pack`](opal_dss::Pack) can also go in a buffer of your own. With the
//! `serde` feature all of them implement `Serialize`.

mod any;
mod callback;
mod collective;
mod command;
mod compression;
mod contact;
mod data;
mod iof;
mod launch;
mod notice;
mod plm;
mod records;
mod reply;
mod v3;

pub use any::{Message, Xcast};
pub use callback::{Callback, TopologyReport};
pub use collective::{Allgather, ModexReply, ModexRequest, Release};
pub use command::Command;
pub use contact::{Contact, LegacyContact, Wireup};
pub use data::{DataOperation, DataRange, DataReply, DataRequest, Persistence, Published};
pub use iof::{Input, Output};
pub use launch::{Launch, Nested, NodeMap, RunningJob, TopologyRun};
pub use notice::{DaemonFailed, Event, Help, StackTrace, StackTraces};
pub use plm::{JobReport, LaunchResponse, Plm, ProcReport};
pub use records::{NodeInfo, ProcInfo, ProcRecord};
pub use reply::Reply;
