//! What a reader assumes about the bytes after a value, and the checks that it will be right.
//!
//! Only the values that depend on those bytes record anything, so other types pay nothing.

use core::mem;

use super::settings::tail_in_doubt;
use crate::error::{Error, ErrorKind, Result};

/// What a reader will assume about the bytes from some position on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expectation {
    /// The buffer ends here, because the previous value takes all the bytes that remain.
    End,
    /// More bytes follow. A reader decides that a value is present only if they do.
    MoreBytes,
    /// The next byte, if there is one, is neither 0 nor 1. A reader could take either for one more
    /// of the flags that end a PMIx topology.
    NoFlag,
}

/// What a later `pack` may add to a buffer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sequel {
    Anything,
    NoFlag,
    Nothing,
}

impl Sequel {
    /// Checks the `added` bytes, and returns what may follow them. That is `next`, if there are any.
    #[cold]
    pub(crate) fn admit(self, added: &[u8], next: Self) -> Result<Self> {
        match (self, added) {
            (Self::Nothing, []) => Ok(self),
            (_, []) if next == Self::Anything => Ok(self),
            (Self::Nothing, _) => Err(Expectation::End.broken()),
            (Self::NoFlag, [0 | 1, ..]) => Err(Expectation::NoFlag.broken()),
            _ => Ok(next),
        }
    }
}

impl Expectation {
    #[cold]
    fn broken(self) -> Error {
        match self {
            Self::End => ErrorKind::NotLast.into(),
            Self::MoreBytes => ErrorKind::NoBytes.into(),
            Self::NoFlag => tail_in_doubt(),
        }
    }
}

/// Identifies an expectation by the order in which it was recorded.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Serial(usize);

/// The expectations that decide whether a buffer, or a buffer inside it, may end where it does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pending {
    /// Whether any expectation has been recorded or set aside. If not, a nested buffer costs nothing.
    pub(crate) is_used: bool,
    first_end: Option<(usize, Serial)>,
    last_more: Option<(usize, Serial)>,
    no_flag: Option<(usize, Serial)>,
    /// The expectation that turned out to be false.
    pub(crate) broken: Option<Serial>,
}

impl Pending {
    /// Makes way for the expectations of a nested buffer.
    #[cold]
    pub(crate) fn set_aside(&mut self, outer: &mut Option<Self>) {
        *outer = Some(mem::take(self));
        self.is_used = true;
    }

    /// Ends a nested buffer.
    #[cold]
    pub(crate) fn take_back(&mut self, outer: &Option<Self>) {
        *self = outer.unwrap_or_default();
    }

    /// Whether no more bytes may follow.
    pub(crate) fn has_ended(&self) -> bool {
        self.first_end.is_some()
    }

    /// What may follow, if the bytes so far stop at `end`.
    #[inline]
    pub(crate) fn sequel(&self, end: usize) -> Sequel {
        match self.no_flag {
            _ if self.has_ended() => Sequel::Nothing,
            Some((position, _)) if position == end => Sequel::NoFlag,
            _ => Sequel::Anything,
        }
    }

    #[inline]
    pub(crate) fn awaits_no_flag(&self) -> bool {
        self.no_flag.is_some()
    }

    /// Checks the latest [`Expectation::NoFlag`] against the bytes so far.
    #[cold]
    pub(crate) fn refuse_flag(&mut self, bytes: &[u8]) -> Result<()> {
        match self.no_flag {
            Some((position, serial)) if matches!(bytes.get(position), Some(0 | 1)) => {
                self.broken = Some(serial);
                Err(Expectation::NoFlag.broken())
            }
            _ => Ok(()),
        }
    }

    /// Whether a reader has to find more bytes at this position.
    #[inline]
    pub(crate) fn needs_more_at(&self, position: usize) -> bool {
        !self.has_ended() && self.last_more.is_some_and(|(at, _)| at == position)
    }
}

/// The expectations of one `pack`.
///
/// An expectation is found to be false only later, when the path to its field is gone. So the value
/// is packed a second time, and that expectation fails as soon as it is recorded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expectations {
    pub(crate) pending: Pending,
    next: Serial,
    known_to_break: Option<Serial>,
}

impl Expectations {
    /// The state for the second attempt, which fails at the expectation `serial`.
    pub(crate) fn failing_at(serial: Serial) -> Self {
        Self {
            known_to_break: Some(serial),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, expectation: Expectation, position: usize) -> Result<()> {
        let serial = self.next;
        self.next = Serial(serial.0.wrapping_add(1));
        self.pending.is_used = true;
        match expectation {
            _ if self.known_to_break == Some(serial) => return Err(expectation.broken()),
            Expectation::End => {
                self.pending.first_end.get_or_insert((position, serial));
            }
            Expectation::MoreBytes => self.pending.last_more = Some((position, serial)),
            Expectation::NoFlag => self.pending.no_flag = Some((position, serial)),
        }
        Ok(())
    }

    /// Checks that the buffer may end at `end`.
    #[inline]
    pub(crate) fn settle(&mut self, end: usize) -> Result<()> {
        let (expectation, serial) = match (self.pending.first_end, self.pending.last_more) {
            (Some((position, serial)), _) if position < end => (Expectation::End, serial),
            (_, Some((position, serial))) if position == end => (Expectation::MoreBytes, serial),
            _ => return Ok(()),
        };
        self.pending.broken = Some(serial);
        Err(expectation.broken())
    }
}
