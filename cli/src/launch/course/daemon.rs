//! How far one daemon got.

use std::time::Duration;

use opal_dss::{Mode, Text};

use super::Sighting;
use crate::launch::ending::Ending;
use crate::net::Hop;

/// What the capture shows of one daemon. mpirun counts as daemon 0.
#[derive(Default)]
pub(crate) struct Daemon {
    /// The host name that the daemon gave in its callback.
    pub host: Option<Text>,
    pub version: Option<Text>,
    pub mode: Option<(Mode, Sighting)>,
    /// Its nearest ancestor in the routing tree that the capture shows.
    pub parent: Option<u32>,
    pub connected: Option<Duration>,
    pub hello: Option<Hello>,
    pub callback: Option<Sighting>,
    /// Whether its callback had to wait for those of other daemons.
    pub has_children: bool,
    /// When it last sent a frame, or passed one on.
    pub last_sent: Option<Duration>,
    /// When it first reported a running rank. `ranks_ended` is when it last reported an ended one.
    pub launched: Option<Duration>,
    pub ranks_ended: Option<Duration>,
    /// When it last closed a connection that leads to mpirun.
    pub exited: Option<Duration>,
    /// A sign that it quit: it closed a connection towards mpirun before the other end did, and
    /// sent nothing afterwards.
    pub left: Option<Sighting>,
    /// The first report that this daemon has failed. The `Ending` is that of the agent that started
    /// it, such as ssh, if the report gives one.
    pub reported: Option<(Option<Ending>, Sighting)>,
}

/// The first handshake that a daemon sent towards mpirun.
pub(crate) struct Hello {
    pub peer: u32,
    pub hop: Hop,
    pub is_answered: bool,
    pub sighting: Sighting,
}

impl Daemon {
    /// Whether the daemon is known to have run, and was not just addressed or mentioned by others.
    pub(crate) fn has_shown_itself(&self) -> bool {
        self.last_sent.is_some() || self.callback.is_some()
    }
}
