use std::time::Duration;

use crate::limits::Limits;
use crate::version::Version;

/// The settings of a connection: its time-out, its limits and its protocol version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) timeout: Option<Duration>,
    pub(crate) limits: Limits,
    pub(crate) version: Version,
}

impl Options {
    /// Sets how long each step may take: connecting to one address, the handshake, a whole frame,
    /// the answer to a request. The default is 30 seconds, and `None` waits for ever.
    #[must_use]
    pub const fn with_timeout(mut self, timeout: Option<Duration>) -> Self {
        self.timeout = timeout;
        self
    }

    /// Sets the limits on what the peer sends.
    #[must_use]
    pub const fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets the version that the handshake sends and expects. The default suits all of Open MPI 4.
    /// Open MPI 3.1 and 5 ignore a handshake with any version but their own, so theirs cannot be
    /// discovered.
    #[must_use]
    pub const fn with_version(mut self, version: Version) -> Self {
        self.version = version;
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Some(Duration::from_secs(30)),
            limits: Limits::default(),
            version: Version::default(),
        }
    }
}
