//! What a client asks.

use opal_dss::pmix::{
    App, Command, DataRange, Info, InternalBuffer, KeyValue, Proc, Query, Rank, Scope, Status,
};
use opal_dss::{Bytes, Pack, Size, Tail, Text, Time, Unpack};

use super::lists::{Counted, ToEnd};
use super::wire::{Release, Wire};
use crate::error::{Error, Result};

/// libpmix's commands, by number.
const NAMES: [&str; 40] = [
    "req",
    "abort",
    "commit",
    "fence",
    "get",
    "finalize",
    "publish",
    "lookup",
    "unpublish",
    "spawn",
    "connect",
    "disconnect",
    "notify",
    "regevents",
    "deregevents",
    "query",
    "log",
    "alloc",
    "job_control",
    "monitor",
    "get_credential",
    "validate_credential",
    "iof_pull",
    "iof_push",
    "group_construct",
    "group_join",
    "group_invite",
    "group_leave",
    "group_destruct",
    "iof_dereg",
    "fabric_register",
    "fabric_update",
    "device_distances",
    "refresh_cache",
    "resource_block",
    "session_control",
    "req_sysinfo",
    "resolve_peers",
    "resolve_nodes",
    "gds_fallback",
];

/// Returns a command's name in lower case, such as `fence`, or `unknown`.
pub fn command_name(command: Command) -> &'static str {
    NAMES.get(usize::from(command.0)).unwrap_or(&"unknown")
}

/// Declares the requests with their numbers, so that each number is written once.
macro_rules! requests {
    ($($(#[$doc:meta])* $id:literal $name:ident $({ $($fields:tt)* })?,)*) => {
        /// A client's request.
        ///
        /// `infos` are directives, such as `pmix.timeout`. In `procs`, the rank `WILDCARD` stands for a
        /// whole job.
        #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[dss(dialect = pmix, discriminant = Command)]
        #[non_exhaustive]
        pub enum Request {
            $($(#[$doc])* #[dss(id = $id)] $name $({ $($fields)* })?,)*
            /// A command that is not decoded here.
            #[dss(skip)]
            Other {
                /// Its number.
                command: Command,
                /// What follows the number.
                bytes: Bytes,
            },
        }

        impl Request {
            /// Returns the command number that the request starts with.
            pub fn command(&self) -> Command {
                match self {
                    $(Self::$name { .. } => Command($id),)*
                    Self::Other { command, .. } => *command,
                }
            }

            fn is_declared(command: Command) -> bool {
                matches!(command.0, $($id)|*)
            }
        }
    };
}

requests! {
    /// Asks for the job's size, nodes and other keys. libpmix calls it `req`.
    0 JobData,
    /// Asks the launcher to end the job.
    1 Abort {
        /// The exit code.
        code: Status,
        /// The reason, which may be NULL.
        text: Text,
        /// The processes to end. An empty list means the whole job.
        #[dss(count = Size)]
        procs: Vec<Proc>,
    },
    /// Hands over keys that the rank has put. They join those of its earlier commits.
    2 Commit {
        /// One part for the ranks of this node, and one for the others. Either may be missing.
        #[dss(count = rest)]
        parts: Vec<Commit>,
    },
    /// Waits until all of `procs` have sent a fence with the same `procs`.
    3 Fence {
        /// Who takes part.
        #[dss(count = Size)]
        procs: Vec<Proc>,
        /// `pmix.collect` says that their keys will be wanted.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Asks for the keys that a rank has committed.
    4 Get {
        /// The rank's job.
        nspace: Text,
        /// The rank, or `UNDEF` for any rank that has the key.
        rank: Rank,
        /// `pmix.immediate` says not to wait for the key.
        #[dss(count = Size)]
        infos: Vec<Info>,
        /// The key that is wanted. The reply has all of the rank's keys.
        #[dss(trailing)]
        key: Option<Text>,
    },
    /// Says that the client is done.
    5 Finalize,
    /// Stores values under names that any rank can look up.
    6 Publish {
        /// The user id that the client claims.
        uid: u32,
        /// The values, mixed with directives, whose keys start with `pmix.`.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Finds published values.
    7 Lookup {
        /// The user id that the client claims.
        uid: u32,
        /// Their names.
        #[dss(count = Size, each)]
        keys: Vec<Text>,
        /// `pmix.wait` says to wait until they are published.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Removes values that this client has published.
    8 Unpublish {
        /// The user id that the client claims.
        uid: u32,
        /// The names of the values. An empty list means all of them.
        #[dss(count = Size, each)]
        keys: Vec<Text>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Asks for a new job.
    9 Spawn {
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
        /// Its programs.
        #[dss(count = Size)]
        apps: Vec<App>,
    },
    /// A fence whose reply has the data of the other jobs that take part.
    10 Connect {
        /// Who takes part.
        #[dss(count = Size)]
        procs: Vec<Proc>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
        /// From libpmix 6.0 on, the client's own keys.
        #[dss(count = rest)]
        more: Vec<Info>,
    },
    /// A fence that undoes a connect.
    11 Disconnect {
        /// Who takes part.
        #[dss(count = Size)]
        procs: Vec<Proc>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Tells other processes of an event.
    12 Notify {
        /// What has happened.
        code: Status,
        /// Whom to tell.
        range: DataRange,
        /// The details.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Asks to be told of events.
    13 RegisterEvents {
        /// The codes of the events. An empty list means all events.
        #[dss(count = Size)]
        codes: Vec<Status>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Asks to be told of events no longer. It has no reply.
    14 DeregisterEvents {
        /// The codes of the events. `i32::MIN` undoes a registration for all events.
        #[dss(count = rest)]
        codes: Vec<Status>,
    },
    /// Asks about jobs and processes.
    15 Query {
        /// The questions.
        #[dss(count = Size)]
        queries: Vec<Query>,
    },
    /// Asks the launcher to print or log text.
    16 Log {
        /// When it was written, or 0.
        time: Time,
        /// The texts, under keys such as `pmix.log.stderr`.
        #[dss(count = Size)]
        entries: Vec<Info>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Asks for something to be done to processes. Open MPI uses it to have files deleted.
    18 JobControl {
        /// The processes to act on.
        #[dss(count = Size)]
        procs: Vec<Proc>,
        /// What to do, such as `pmix.reg.cleanup`.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// A fence that gives its members a name, and a number that no other group has.
    24 GroupConstruct {
        /// The group's name.
        name: Text,
        /// Its members.
        #[dss(count = Size)]
        procs: Vec<Proc>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// A fence that ends a group.
    28 GroupDestruct {
        /// The group's name.
        name: Text,
        /// Its members. They are not sent before libpmix 4.2.4.
        #[dss(count = Size)]
        procs: Vec<Proc>,
        /// Directives.
        #[dss(count = Size)]
        infos: Vec<Info>,
    },
    /// Asks for all the keys of a rank again. From libpmix 5 on, it comes before a get with
    /// `pmix.get.refresh`.
    33 RefreshCache {
        /// The rank's job.
        nspace: Text,
        /// The rank.
        rank: Rank,
    },
}

const GROUP_DESTRUCT: Command = Command(28);

impl Request {
    /// Reads the body of a frame from a client.
    pub fn decode(wire: Wire, body: &[u8]) -> Result<Self> {
        let (command, Tail(bytes)) = wire.encoding.unpack(body)?;
        if command == GROUP_DESTRUCT && wire.release < Release::GROUP_MEMBERS {
            let (name, Counted(infos)) = wire.encoding.unpack(&bytes)?;
            let procs = Vec::new();
            return Ok(Self::GroupDestruct { name, procs, infos });
        }
        match Self::is_declared(command) {
            true => Ok(wire.encoding.unpack(body)?),
            false => Ok(Self::Other { command, bytes }),
        }
    }

    /// Writes the body of a frame.
    pub fn encode(&self, wire: Wire) -> Result<Vec<u8>> {
        Ok(match self {
            Self::GroupDestruct { name, procs, infos } if wire.release < Release::GROUP_MEMBERS => {
                if !procs.is_empty() {
                    let cause = "libpmix before 4.2.4 has no place for the members of a group";
                    return Err(Error::Invalid(cause.into()));
                }
                let request = (GROUP_DESTRUCT, name, Counted(infos.clone()));
                wire.encoding.pack(&request)
            }
            Self::Other { command, .. } if Self::is_declared(*command) => {
                let name = command_name(*command);
                return Err(Error::Invalid(format!("{name} has a variant of its own")));
            }
            Self::Other { command, bytes } => wire.encoding.pack(&(*command, Tail(bytes.clone()))),
            _ => wire.encoding.pack(self),
        }?)
    }
}

/// The keys that a rank commits for one audience.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[dss(dialect = pmix)]
pub struct Commit {
    /// `LOCAL` for the ranks of the same node, or `REMOTE` for the others.
    pub scope: Scope,
    /// The keys and values, still packed.
    pub buffer: InternalBuffer,
}

impl Commit {
    /// Packs keys and values.
    pub fn new(wire: Wire, scope: Scope, pairs: Vec<KeyValue>) -> Result<Self> {
        let buffer = InternalBuffer {
            mode: wire.encoding.mode_byte(),
            bytes: wire.encoding.pack(&ToEnd(pairs))?.into(),
        };
        Ok(Self { scope, buffer })
    }

    /// Unpacks the keys and values.
    pub fn pairs(&self, wire: Wire) -> Result<Vec<KeyValue>> {
        Ok(wire.encoding.unpack::<ToEnd<_>>(&self.buffer.bytes)?.0)
    }
}
