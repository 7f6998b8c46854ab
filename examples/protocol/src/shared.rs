//! The types that are the same in both versions.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ffi::OsString;
use std::net::SocketAddr;
use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use opal_dss::bytes::Bytes;
use opal_dss::{Pack, Unpack};
use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
pub(crate) struct JobId(#[dss(serde)] pub(crate) Uuid);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
pub(crate) struct Rank(pub(crate) u32);

/// A name that is never empty, whoever sends it.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(try_from = String, into = String)]
pub(crate) struct HostName(String);

impl TryFrom<String> for HostName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.is_empty() {
            Err("a host needs a name")
        } else {
            Ok(Self(name))
        }
    }
}

impl From<HostName> for String {
    fn from(name: HostName) -> Self {
        name.0
    }
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Hello {
    pub(crate) host: HostName,
    /// As text, so that it can be read in a packet dump.
    #[dss(string)]
    pub(crate) listens_on: SocketAddr,
    pub(crate) booted: SystemTime,
    pub(crate) hardware: Hardware,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Hardware {
    pub(crate) cores: NonZero<usize>,
    pub(crate) devices: Box<[Device]>,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) enum Device {
    Gpu { model: Arc<str>, memory: u64 },
    Port(SocketAddr),
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Program {
    pub(crate) argv: Vec<OsString>,
    pub(crate) env: Environment,
    #[dss(nullable)]
    pub(crate) cwd: Option<PathBuf>,
}

#[derive(Debug, Default, PartialEq, Pack, Unpack)]
pub(crate) struct Environment(pub(crate) HashMap<String, String>);

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Placement {
    pub(crate) ranks: Range<Rank>,
    pub(crate) binding: Binding,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) enum Binding {
    Unbound,
    Cores(BTreeSet<usize>),
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(discriminant = u8)]
pub(crate) enum Signal {
    Interrupt = 2,
    Kill = 9,
    Terminate = 15,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Started {
    pub(crate) pids: BTreeMap<Rank, u32>,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) enum Refusal {
    NoSuchProgram(PathBuf),
    /// The order was added in a later version than the daemon's.
    UnknownOrder(i128),
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) enum Stream {
    Out,
    Err,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Output {
    pub(crate) rank: Rank,
    pub(crate) lines: VecDeque<(Stream, Bytes)>,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
pub(crate) struct Exit {
    pub(crate) rank: Rank,
    pub(crate) outcome: Result<i32, Signal>,
    pub(crate) ran_for: Duration,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(exact)]
pub(crate) struct Metrics {
    pub(crate) load: [f32; 3],
    pub(crate) gauges: BTreeMap<String, f64>,
}

/// What a daemon says.
#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown)]
pub(crate) enum Report {
    Hello(Hello),
    Answer(Result<Started, Refusal>),
    Output(Output),
    Metrics(Metrics),
    Exit(Exit),
}
