//! An input: the bytes that remain, and what reading them has cost so far.

use bytes::Bytes;

use super::settings::Settings;
use super::stack;
use crate::error::{Error, ErrorKind, Result, exceeded};
use crate::limits::{Limit, Limits};
use crate::raw::store::LARGE;

/// An amount of each resource that `Limits` bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub(crate) heap: usize,
    pub(crate) elements: usize,
    pub(crate) depth: usize,
}

impl Cost {
    pub(crate) const NOTHING: Self = Self {
        heap: 0,
        elements: 0,
        depth: 0,
    };
    /// The heap that an element with no bytes on the wire counts as, which bounds a run of them.
    pub(crate) const WEIGHTLESS: usize = 16;
    const UNLIMITED: Self = Self {
        heap: usize::MAX,
        elements: usize::MAX,
        depth: usize::MAX,
    };

    /// Gives back the heap of the values that were read after `before`, and have been dropped. Their
    /// elements go on counting, so that the time stays bounded.
    #[inline]
    pub(crate) fn free_since(&mut self, before: Self) {
        let elements = self.elements - before.elements;
        let weight = elements.saturating_mul(Self::WEIGHTLESS);
        self.heap = self.heap.min(before.heap.saturating_add(weight));
    }
}

/// Input whose memory an unpacked `Bytes` can share.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) bytes: Bytes,
    /// A shorter `Bytes` is copied, so that it does not keep all the input alive.
    pub(crate) least_shared: usize,
}

impl Origin {
    /// A frame of a stream, which only a large `Bytes` shares.
    pub(crate) fn frame(bytes: Bytes) -> Self {
        Self {
            bytes,
            least_shared: LARGE,
        }
    }
}

impl From<Bytes> for Origin {
    fn from(bytes: Bytes) -> Self {
        Self {
            bytes,
            least_shared: 0,
        }
    }
}

/// The state of an input: its bytes, its settings and what has counted against its limits.
#[derive(Clone, Debug)]
pub(crate) struct Source<'de> {
    /// The bytes that remain. A decoder works on a copy of this, and stores it when it is done.
    pub(crate) rest: &'de [u8],
    pub(crate) whole: &'de [u8],
    /// The shared storage that the bytes lie in, if any.
    pub(crate) origin: Option<&'de Origin>,
    /// Its limits are changed through `set_limits`, which keeps `allowed` in step.
    pub(crate) settings: Settings,
    /// Whether these bytes have been read before, or are ours. Checks that cost a second look at
    /// them are then left out.
    pub(crate) is_validated: bool,
    pub(crate) spent: Cost,
    pub(crate) stack: stack::Usage,
    pub(crate) allowed: Cost,
    /// How many more bytes of unused capacity a value that is being refilled may keep.
    pub(crate) spare: usize,
}

impl<'de> Source<'de> {
    #[inline]
    pub(crate) fn new(bytes: &'de [u8], settings: Settings) -> Self {
        let mut source = Self::trusted(bytes, settings);
        source.set_limits(settings.limits);
        source.is_validated = false;
        source
    }

    /// An input of bytes that have been validated already, or that we wrote, so only the limit on
    /// the stack applies. A nested buffer in them has not been validated, and gets all the limits.
    #[inline]
    pub(crate) fn trusted(bytes: &'de [u8], settings: Settings) -> Self {
        Self {
            rest: bytes,
            whole: bytes,
            origin: None,
            settings,
            is_validated: true,
            spent: Cost::NOTHING,
            stack: stack::Usage::NONE,
            allowed: Cost::UNLIMITED,
            spare: 0,
        }
    }

    #[inline]
    pub(crate) fn set_limits(&mut self, limits: Limits) {
        self.settings.limits = limits;
        self.allowed = Cost {
            heap: limits.heap.min(limits.expanded(self.whole.len())),
            elements: limits.elements,
            depth: limits.depth,
        };
    }

    /// A part of the input as a share of its memory, if that can be had.
    #[inline]
    pub(crate) fn shared(&self, part: &[u8]) -> Option<Bytes> {
        let origin = self
            .origin
            .filter(|origin| part.len() >= origin.least_shared)?;
        Some(origin.bytes.slice_ref(part))
    }

    /// Whether an old allocation of `capacity` bytes should be kept for `needed` bytes.
    ///
    /// If all were kept, a peer could grow each string of a message in turn to the size of a whole
    /// message.
    #[inline(always)]
    pub(crate) fn keeps(&mut self, capacity: usize, needed: usize) -> bool {
        /// So little is not counted, which leaves one test for most strings.
        const SLACK: usize = 64;

        let unused = capacity.wrapping_sub(needed);
        if unused <= SLACK {
            return true;
        }
        let is_kept = unused <= self.spare;
        if is_kept {
            self.spare -= unused;
        }
        is_kept
    }

    /// Where a part of the input starts.
    #[inline(always)]
    pub(crate) fn offset_of(&self, part: &[u8]) -> usize {
        part.as_ptr()
            .addr()
            .wrapping_sub(self.whole.as_ptr().addr())
    }

    /// Checks that nothing remains.
    #[inline(always)]
    pub(crate) fn finish(&self, rest: &[u8]) -> Result<()> {
        match rest.len() {
            0 => Ok(()),
            remaining => Err(ErrorKind::TrailingBytes { remaining }.at(self.offset_of(rest))),
        }
    }

    // The errors take the decoder's bytes rather than the decoder, so that it can stay in registers.

    #[inline(always)]
    pub(crate) fn truncated(&self, rest: &[u8], needed: usize) -> Error {
        truncated(needed, rest.len(), self.offset_of(rest))
    }

    /// The error for exceeding `limit`.
    #[cold]
    #[inline(never)]
    pub(crate) fn overdrawn(&self, rest: &[u8], limit: Limit) -> Error {
        let limits = self.settings.limits;
        let error = match limit {
            Limit::Depth => exceeded(limit, limits.depth),
            Limit::Elements => exceeded(limit, limits.elements),
            Limit::Stack => exceeded(limit, limits.stack),
            _ if self.spent.heap > limits.expanded(self.whole.len()) => {
                exceeded(Limit::Expansion, limits.expansion)
            }
            _ => exceeded(limit, limits.heap),
        };
        error.at(self.offset_of(rest))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn out_of_memory(&self, rest: &[u8], bytes: usize) -> Error {
        ErrorKind::OutOfMemory { bytes }.at(self.offset_of(rest))
    }
}

#[cold]
#[inline(never)]
pub(crate) fn truncated(needed: usize, remaining: usize, at: usize) -> Error {
    ErrorKind::Truncated { needed, remaining }.at(at)
}
