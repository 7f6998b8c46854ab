//! The limits that keep `dss capture` and `dss diagnose` within 1 GiB together.

use std::fmt::{self, Display, Formatter};

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    mebibytes: usize,
    of: &'static str,
}

/// Decoded, a message takes several times as much.
pub(crate) const CONTROL_MESSAGE: Limit = Limit::new(64, "one control message");
/// Lower, since a PMIx message is always held as a tree, with the buffers inside it unpacked.
pub(crate) const PMIX_MESSAGE: Limit = Limit::new(16, "one PMIx message");
pub(crate) const STREAMS: Limit = Limit::new(256, "connections and unfinished frames");
pub(crate) const CONVERSATIONS: Limit = Limit::new(64, "unfinished PMIx messages and requests");
pub(crate) const HISTORY: Limit = Limit::new(256, "the history of daemons and ranks");
/// How many values one message may have if it is to be shown whole.
pub(crate) const VALUES: usize = 2_000_000;

impl Limit {
    const fn new(mebibytes: usize, of: &'static str) -> Self {
        Self { mebibytes, of }
    }

    pub(crate) fn bytes(self) -> usize {
        self.mebibytes << 20
    }

    pub(crate) fn admit(self, bytes: usize) -> Result<(), Self> {
        (bytes <= self.bytes()).then_some(()).ok_or(self)
    }
}

/// Says that the limit was passed.
impl Display for Limit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "over the limit of {} MiB for {}",
            self.mebibytes, self.of
        )
    }
}

/// For the decoders of control messages.
pub(crate) fn for_decoding() -> opal_rml::Limits {
    opal_rml::Limits::default().with_max_bytes(CONTROL_MESSAGE.bytes())
}
