use crate::error::{Error, Result};

/// How much memory a peer may make us spend on one thing.
///
/// ```
/// let limits = opal_rml::Limits::default().with_max_bytes(1 << 20);
/// assert!(opal_rml::text::expand_slots("4000000000[1]", limits).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    max_bytes: usize,
}

impl Limits {
    /// Sets the most bytes that a frame's payload, the inflated parts of one message together, or
    /// the list that a text expands to may take. The default is 256 MiB. The values unpacked
    /// from a payload may take four times as much.
    #[must_use]
    pub const fn with_max_bytes(mut self, max_bytes: usize) -> Self {
        self.max_bytes = max_bytes;
        self
    }

    /// The size set by [`with_max_bytes`](Self::with_max_bytes).
    pub const fn max_bytes(self) -> usize {
        self.max_bytes
    }

    /// Unpacked values are larger than their bytes, but no real message's by more than this.
    pub(crate) fn for_unpacking(self) -> opal_dss::Limits {
        let mut limits = opal_dss::Limits::default();
        limits.heap = self.max_bytes.saturating_mul(4).max(1 << 20);
        limits
    }

    /// Passes a size that a peer claims, if it may be allocated.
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
