use crate::error::{Error, Result};

/// The limit on the memory that one frame, message or text from a peer can make us allocate.
///
/// ```
/// let limits = opal_rml::Limits::default().with_max_bytes(1 << 20);
/// assert!(opal_rml::orte::text::expand_slots("4000000000[1]", limits).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    max_bytes: usize,
}

impl Limits {
    /// Sets the size limit, in bytes. The default is 256 MiB.
    ///
    /// It applies to a frame's payload, to the decompressed parts of one message together, and to
    /// the list that a text expands to. The values unpacked from a payload may take four times as
    /// much, or 1 MiB if that is more.
    #[must_use]
    pub const fn with_max_bytes(mut self, max_bytes: usize) -> Self {
        self.max_bytes = max_bytes;
        self
    }

    /// Returns the size set by [`with_max_bytes`](Self::with_max_bytes).
    pub const fn max_bytes(self) -> usize {
        self.max_bytes
    }

    /// The limits for unpacking a payload. No real message takes more than four times its size in
    /// memory.
    pub(crate) fn for_unpacking(self) -> opal_dss::Limits {
        let mut limits = opal_dss::Limits::default();
        limits.heap = self.max_bytes.saturating_mul(4).max(1 << 20);
        limits
    }

    /// Checks a size that a peer claims against the limit.
    pub(crate) fn admit(self, what: &'static str, size: u64) -> Result<usize> {
        let limit = self.max_bytes.min(isize::MAX.unsigned_abs());
        usize::try_from(size)
            .ok()
            .filter(|&size| size <= limit)
            .ok_or(Error::TooLarge { what, size, limit })
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_bytes: 256 << 20,
        }
    }
}
