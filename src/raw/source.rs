//! The read cursor: the bytes that remain, and what reading them has cost so far.

use bytes::Bytes;

use crate::error::{Error, ErrorKind, Result};
use crate::limits::{Limit, Limits};

/// What the caller chose for one input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) limits: Limits,
    /// How many bytes follow a PMIx topology's XML.
    pub(crate) topology_tail: u8,
}

impl Settings {
    /// The tail is that of hwloc 2.9.
    pub(crate) const DEFAULT: Self = Self {
        limits: Limits::DEFAULT,
        topology_tail: 32,
    };
}

/// How much of the budgets the calls on one input have used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spent {
    heap: usize,
    elements: usize,
}

impl Spent {
    pub(crate) const NOTHING: Self = Self {
        heap: 0,
        elements: 0,
    };
}

/// A cursor over a slice. It is `Copy`, so a failed read is undone by dropping the copy.
#[derive(Clone, Copy, Debug)]
pub struct Source<'de> {
    pub(crate) rest: &'de [u8],
    /// The offset at which `rest` ends.
    end: usize,
    input_len: usize,
    depth: usize,
    pub(crate) spent: Spent,
    pub(crate) settings: Settings,
    /// The shared storage that `rest` lies in, if any.
    pub(crate) origin: Option<&'de Bytes>,
}

impl<'de> Source<'de> {
    #[hot]
    pub(crate) fn new(bytes: &'de [u8], settings: Settings) -> Self {
        let (end, spent) = (bytes.len(), Spent::NOTHING);
        Self {
            rest: bytes,
            end,
            input_len: end,
            depth: 0,
            spent,
            settings,
            origin: None,
        }
    }

    /// A cursor over bytes that have been validated, or that we wrote.
    #[hot]
    pub(crate) fn trusted(bytes: &'de [u8], topology_tail: u8) -> Self {
        Self::new(
            bytes,
            Settings {
                limits: Limits::NONE,
                topology_tail,
            },
        )
    }

    #[hot]
    pub(crate) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    #[hot]
    pub(crate) fn require(&self, len: usize) -> Result<()> {
        if len > self.rest.len() {
            Err(self.truncated(len))
        } else {
            Ok(())
        }
    }

    #[hot]
    pub(crate) fn take(&mut self, len: usize) -> Result<&'de [u8]> {
        let (taken, rest) = self
            .rest
            .split_at_checked(len)
            .ok_or_else(|| self.truncated(len))?;
        self.rest = rest;
        Ok(taken)
    }

    /// A cursor over `bytes`, which have just been taken. Hand it to [`absorb`](Self::absorb) after.
    #[hot]
    pub(crate) fn part(&self, bytes: &'de [u8]) -> Self {
        self.part_at(bytes, self.offset() - bytes.len())
    }

    #[hot]
    pub(crate) fn part_at(&self, bytes: &'de [u8], offset: usize) -> Self {
        Self {
            rest: bytes,
            end: offset + bytes.len(),
            ..*self
        }
    }

    #[hot]
    pub(crate) fn absorb(&mut self, part: &Self) {
        self.spent = part.spent;
    }

    /// What has been read since `earlier` remained.
    #[hot]
    pub(crate) fn since(&self, earlier: &'de [u8]) -> &'de [u8] {
        &earlier[..earlier.len() - self.rest.len()]
    }

    #[hot]
    pub(crate) fn finish(&self) -> Result<()> {
        match self.rest.len() {
            0 => Ok(()),
            remaining => Err(ErrorKind::TrailingBytes { remaining }.at(self.offset())),
        }
    }

    /// `bytes` as an owned value: a share of the input if that is shared, or else a copy.
    pub(crate) fn share(&mut self, bytes: &'de [u8]) -> Result<Bytes> {
        match self.origin {
            Some(origin) => Ok(origin.slice_ref(bytes)),
            None => self
                .charge_heap(bytes.len())
                .map(|()| Bytes::copy_from_slice(bytes)),
        }
    }

    #[hot]
    pub(crate) fn truncated(&self, needed: usize) -> Error {
        truncated(needed, self.rest.len(), self.offset())
    }

    /// Accounts for an allocation, before it is made.
    #[hot]
    pub(crate) fn charge_heap(&mut self, bytes: usize) -> Result<()> {
        let limits = &self.settings.limits;
        self.spent.heap = self.spent.heap.saturating_add(bytes);
        if self.spent.heap > limits.earned_by(self.input_len) {
            return Err(exceeded(Limit::Expansion, limits.expansion, self.offset()));
        }
        if self.spent.heap > limits.heap {
            return Err(exceeded(Limit::Heap, limits.heap, self.offset()));
        }
        Ok(())
    }

    /// Accepts a claim that `count` elements follow, if the bytes and the budget allow it.
    #[hot]
    pub(crate) fn admit(&mut self, count: usize, least_width: usize) -> Result<()> {
        /// What an element with no bytes on the wire costs, so that a run of them is bounded too.
        const WEIGHTLESS: usize = 16;

        self.require(count.saturating_mul(least_width))?;
        self.spent.elements = self.spent.elements.saturating_add(count);
        if self.spent.elements > self.settings.limits.elements {
            return Err(exceeded(
                Limit::Elements,
                self.settings.limits.elements,
                self.offset(),
            ));
        }
        if least_width == 0 {
            self.charge_heap(count.saturating_mul(WEIGHTLESS))
        } else {
            Ok(())
        }
    }

    #[hot]
    pub(crate) fn descend(&mut self) -> Result<()> {
        if self.depth >= self.settings.limits.depth {
            return Err(exceeded(
                Limit::Depth,
                self.settings.limits.depth,
                self.offset(),
            ));
        }
        self.depth += 1;
        Ok(())
    }

    #[hot]
    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }
}

// These take numbers rather than the cursor, so that it can stay in registers.

#[cold]
#[inline(never)]
fn truncated(needed: usize, remaining: usize, offset: usize) -> Error {
    ErrorKind::Truncated { needed, remaining }.at(offset)
}

#[cold]
#[inline(never)]
pub(crate) fn exceeded(limit: Limit, allowed: usize, offset: usize) -> Error {
    ErrorKind::LimitExceeded { limit, allowed }.at(offset)
}
