//! What went wrong, where, and in which field.

mod hint;
mod kind;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt;

pub use self::hint::Hint;
pub use self::kind::ErrorKind;
use crate::limits::Limit;

/// The result of packing or unpacking.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// An error from packing or unpacking. It has a [kind](Self::kind), a byte [offset](Self::offset)
/// and the [path](Self::path) to the field.
///
/// It is one pointer wide, and nothing is recorded until something fails.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Report>);

#[derive(Clone, PartialEq, Eq)]
struct Report {
    kind: ErrorKind,
    offset: Option<usize>,
    /// The path, innermost step first.
    steps: Vec<Step>,
    hint: Option<Hint>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Field(&'static str),
    Index(usize),
}

impl Error {
    /// Creates an [`ErrorKind::Invalid`] error with your own message, for checks and conversions.
    #[cold]
    pub fn invalid(message: impl fmt::Display) -> Self {
        ErrorKind::Invalid(message.to_string().into()).into()
    }

    /// Returns the cause of the error.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// Returns where the error is, in bytes from the start of the buffer. For a failed pack, this
    /// is where the whole value would have started. An error that did not come from a buffer has none.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// Returns the path to the field that failed, such as `job.apps[1].argv[3]`.
    pub fn path(&self) -> String {
        let mut path = String::new();
        for step in self.0.steps.iter().rev() {
            match step {
                Step::Field(name) if path.is_empty() => path += name,
                Step::Field(name) => path.extend([".", name]),
                Step::Index(index) => path += &format!("[{index}]"),
            }
        }
        path
    }

    /// Returns a likely cause, such as the wrong mode, if the first bytes of the input suggest one.
    pub fn hint(&self) -> Option<Hint> {
        self.0.hint
    }

    /// Returns whether the kind is [`ErrorKind::End`], the normal end of a buffer.
    pub fn is_end(&self) -> bool {
        matches!(self.0.kind, ErrorKind::End)
    }

    /// Puts a field's name in front of the path.
    #[cold]
    #[must_use]
    pub fn in_field(mut self, name: &'static str) -> Self {
        if !name.is_empty() {
            self.0.steps.push(Step::Field(name));
        }
        self
    }

    /// Puts an element's index in front of the path.
    #[cold]
    #[must_use]
    pub fn in_element(mut self, index: usize) -> Self {
        self.0.steps.push(Step::Index(index));
        self
    }

    /// Sets the offset, unless the error has one already.
    #[cold]
    #[must_use]
    pub fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Adds `start` to the offset. Use it when the bytes that failed begin at `start` in a larger
    /// buffer.
    #[cold]
    #[must_use]
    pub fn shifted_by(mut self, start: usize) -> Self {
        self.0.offset = Some(start + self.0.offset.unwrap_or(0));
        self
    }

    /// Clears an offset that is relative to other bytes than the buffer's.
    #[cold]
    pub(crate) fn without_offset(mut self) -> Self {
        self.0.offset = None;
        self
    }

    /// Restates an error from inside a blob, all of whose bytes are there.
    #[cold]
    pub(crate) fn inside_whole_blob(mut self) -> Self {
        if let ErrorKind::Truncated { needed, remaining } = self.0.kind {
            self.0.kind = ErrorKind::Overrun { needed, remaining };
        }
        self
    }

    pub(crate) fn with_hint(mut self, hint: Option<Hint>) -> Self {
        self.0.hint = hint;
        self
    }
}

impl ErrorKind {
    #[cold]
    #[inline(never)]
    pub(crate) fn at(self, offset: usize) -> Error {
        Error::from(self).at(offset)
    }
}

#[cold]
#[inline(never)]
pub(crate) fn exceeded(limit: Limit, allowed: usize) -> Error {
    ErrorKind::LimitExceeded { limit, allowed }.into()
}

#[cold]
#[inline(never)]
pub(crate) fn count_mismatch(expected: usize, found: usize) -> Error {
    ErrorKind::CountMismatch { expected, found }.into()
}

/// The error for a discriminant that the enum does not have.
#[cold]
pub fn unknown_variant(of: &'static str, found: i128, at: usize) -> Error {
    ErrorKind::UnknownVariant { of, found }.at(at)
}

/// Like [`unknown_variant`], for a discriminant that is a string.
#[cold]
pub fn unknown_name(of: &'static str, found: &str, at: usize) -> Error {
    let start = String::from_iter(found.chars().take(40));
    let more = if start.len() < found.len() { "..." } else { "" };
    Error::invalid(format_args!("{of} has no variant {start:?}{more}")).at(at)
}

#[inline(always)]
pub(crate) fn expect_count(expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(count_mismatch(expected, found))
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    #[inline(never)]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Report {
            kind,
            offset: None,
            steps: Vec::new(),
            hint: None,
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.steps.is_empty() {
            write!(f, "{}: ", self.path())?;
        }
        write!(f, "{}", self.0.kind)?;
        if let Some(offset) = self.0.offset {
            write!(f, ", at byte {offset}")?;
        }
        self.0.hint.map_or(Ok(()), |hint| write!(f, " ({hint})"))
    }
}

// `unwrap` and `main` print this form, so it gives the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("message", &format_args!("{self}"))
            .field("kind", &self.0.kind)
            .finish_non_exhaustive()
    }
}

impl core::error::Error for Error {}

/// Wraps the error in an I/O error of the kind `InvalidData`.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::new(std::io::ErrorKind::InvalidData, error)
    }
}
