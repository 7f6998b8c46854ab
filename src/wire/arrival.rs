//! What the encoder keeps track of so that whatever packs, arrives.
//!
//! Only the rules that can break that promise touch any of this, so other types pay nothing.

use crate::error::{Error, ErrorKind, Result};

/// What a reader will take for granted about the end of the buffer, at some position.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expectation {
    /// The value before it runs to the end.
    End,
    /// A value with no bytes stands there, which a reader looks for only if bytes remain.
    MoreBytes,
}

impl Expectation {
    #[cold]
    fn broken(self) -> Error {
        match self {
            Self::End => ErrorKind::NotLast.into(),
            Self::MoreBytes => ErrorKind::NoBytes.into(),
        }
    }
}

/// Tells one expectation from the others of a call, by the order in which they arose.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Serial(usize);

/// The expectations that decide whether a buffer, or a buffer inside it, may end where it does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pending {
    first_end: Option<(usize, Serial)>,
    last_more: Option<(usize, Serial)>,
    /// The one that has turned out to be false.
    pub(crate) broken: Option<Serial>,
}

impl Pending {
    /// Whether no more bytes may follow.
    pub(crate) fn has_ended(&self) -> bool {
        self.first_end.is_some()
    }

    /// Whether a reader has to find more bytes at this position.
    #[inline]
    pub(crate) fn needs_more_at(&self, position: usize) -> bool {
        !self.has_ended() && self.last_more.is_some_and(|(at, _)| at == position)
    }
}

/// An expectation turns out to be false only later, when the path to its field is gone. So the
/// value is packed a second time, and that expectation fails as it arises.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expectations {
    pub(crate) pending: Pending,
    next: Serial,
    known_to_break: Option<Serial>,
}

impl Expectations {
    /// For the second time.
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
        match expectation {
            _ if self.known_to_break == Some(serial) => return Err(expectation.broken()),
            Expectation::End => _ = self.pending.first_end.get_or_insert((position, serial)),
            Expectation::MoreBytes => self.pending.last_more = Some((position, serial)),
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

/// Whether the value being packed has lost anything on its way to the wire.
///
/// Conditions, checks and keys have to be judged as the reader will see them. That is the value in
/// memory unless something was lost, and only then are the bytes read back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Watch {
    /// No rule needs to know.
    Off,
    Intact,
    Lost,
}
