use std::time::Duration;

use crate::limits::Limits;

/// How long to wait for a peer, and how much to take from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) timeout: Option<Duration>,
    pub(crate) limits: Limits,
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
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Some(Duration::from_secs(30)),
            limits: Limits::default(),
        }
    }
}
