//! What went wrong, where, and in which field.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt;

use crate::limits::Limit;
use crate::type_id::TypeName;

/// The result of packing or unpacking.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// A failure to pack or unpack: its [kind](Self::kind), [offset](Self::offset) and [path](Self::path).
///
/// It is one pointer wide, and nothing is recorded until something fails.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Report>);

#[derive(Clone, PartialEq, Eq)]
struct Report {
    kind: ErrorKind,
    offset: Option<usize>,
    /// Innermost first, as the error rises.
    steps: Vec<Step>,
    hint: Option<Hint>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Field(&'static str),
    Index(usize),
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Every call has been read. This is the clean end of a buffer.
    #[error("end of buffer")]
    End,
    /// The input stops inside a value, or a length claims more than is left.
    #[error("the buffer is cut short: expected {needed} more bytes, found {remaining}")]
    Truncated {
        /// The least that the value takes.
        needed: usize,
        /// What was left.
        remaining: usize,
    },
    /// Bytes follow what should have been the last value.
    #[error("{remaining} bytes are left over")]
    TrailingBytes {
        /// How many.
        remaining: usize,
    },
    /// A described buffer holds another type than the one asked for.
    #[error("expected {expected}, found {found}")]
    TypeMismatch {
        /// The type asked for.
        expected: TypeName,
        /// The type on the wire.
        found: TypeName,
    },
    /// The registry has no such type.
    #[error("{0} is not registered")]
    UnknownType(TypeName),
    /// An enum has no variant with this discriminant, or a value no arm of this type.
    #[error("{of} has no variant {found}")]
    UnknownVariant {
        /// The enum's name.
        of: &'static str,
        /// The discriminant.
        found: i128,
    },
    /// A system-width integer is marked with something other than an integer type.
    #[error("expected the tag of an integer width, found {0}")]
    BadWidth(TypeName),
    /// A count disagrees with another count, with its list, or with the caller.
    #[error("expected {expected} values, found {found}")]
    CountMismatch {
        /// The number announced or asked for.
        expected: usize,
        /// The number there is.
        found: usize,
    },
    /// The caller's storage is too small for the call.
    #[error("the call holds {count} values, but there is room for {room}")]
    NoRoom {
        /// The number on the wire.
        count: usize,
        /// The size of the storage.
        room: usize,
    },
    /// A count or length is negative, or 2^31 or more.
    #[error("expected a length from 0 to 2^31 - 1, found {0}")]
    BadLength(i128),
    /// A number does not fit the type that has to hold it.
    #[error("{value} does not fit in {target}")]
    OutOfRange {
        /// The number.
        value: i128,
        /// The type.
        target: &'static str,
    },
    /// A string does not end in NUL.
    #[error("the string has no final NUL")]
    MissingNul,
    /// A string holds a NUL, where C would cut it.
    #[error("the string has a NUL inside it")]
    InnerNul,
    /// A NULL string stands where one cannot be held.
    #[error("expected a string, found NULL")]
    NullString,
    /// A string is not UTF-8, and the type requires it.
    #[error("the string is not UTF-8 (`Text` holds any bytes)")]
    NotUtf8,
    /// A string is longer than C has room for.
    #[error("expected at most {max} bytes of text, found {len}")]
    TextTooLong {
        /// Its length.
        len: usize,
        /// The most that C holds.
        max: usize,
    },
    /// The text of a float is not what `%f` writes, or is too large for the type.
    #[error("expected a decimal number in range, found {0:?}")]
    BadFloat(String),
    /// A field holds data that its `when` condition would leave off the wire.
    #[error("the field holds data, but its condition leaves it off the wire")]
    WouldDrop,
    /// A field is `None`, but its `when` condition tells the reader to expect it.
    #[error("the field is None, but its condition puts it on the wire")]
    Missing,
    /// An option holds the value that is reserved for `None`.
    #[error("the value is the one reserved for None")]
    Reserved,
    /// A map or a set repeats a key.
    #[error("the key is repeated")]
    DuplicateKey,
    /// Bytes of one mode or dialect cannot go into a buffer of another.
    #[error("the bytes were packed in another mode or dialect than this buffer's")]
    ModeMismatch,
    /// A limit was reached.
    #[error("the {limit} limit of {allowed} was exceeded")]
    LimitExceeded {
        /// Which one.
        limit: Limit,
        /// Its setting.
        allowed: usize,
    },
    /// A check or a conversion refused the value.
    #[error("{0}")]
    Invalid(Cow<'static, str>),
    /// More bytes follow a value that a reader takes to run to the end: a [`Tail`](crate::Tail), a
    /// list with `count = rest`, or a `trailing` option that is `None`.
    #[error("the value runs to the end of the buffer, but more bytes follow it")]
    NotLast,
    /// A value has no bytes, in a place where only bytes can tell a reader that it is there.
    #[error("the value has no bytes, so a reader would not see it")]
    NoBytes,
    /// The value is a variant with `skip`.
    #[error("the variant is never sent")]
    NeverSent,
    /// The caller's slice is too small for the packed value.
    #[error("the value takes {needed} bytes, but there is room for {room}")]
    SliceTooSmall {
        /// The size of the value.
        needed: usize,
        /// The size of the slice.
        room: usize,
    },
    /// The allocator refused memory that the limits allow.
    #[error("cannot allocate {bytes} bytes")]
    OutOfMemory {
        /// How much was asked for.
        bytes: usize,
    },
}

/// What an input that failed to unpack appears to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Hint {
    /// It was read as plain, but starts as a described buffer does.
    #[error("the buffer looks described, as a debug build writes it, but was read as plain")]
    LooksDescribed,
    /// It was read as described, but starts as a plain buffer does.
    #[error("the buffer looks plain, but was read as described")]
    LooksPlain,
    /// It starts as a zlib stream does.
    #[error("the bytes look like a zlib stream; inflate them first")]
    LooksCompressed,
    /// It was read as [`Pmix`](crate::Pmix), but starts as a [`PmixV3`](crate::PmixV3) buffer does.
    #[error("the buffer looks like libpmix 3's, whose integers have a fixed width")]
    LooksPmixV3,
    /// The reverse.
    #[error("the buffer looks like that of libpmix 4.1 or later, but was read as libpmix 3's")]
    LooksPmix,
}

impl Error {
    /// An error with your own message, for checks and conversions.
    #[cold]
    pub fn invalid(message: impl fmt::Display) -> Self {
        ErrorKind::Invalid(message.to_string().into()).into()
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// Where the fault lies, in bytes from the start of the buffer. For a failed pack, this is where
    /// the call would have begun.
    pub fn offset(&self) -> usize {
        self.0.offset.unwrap_or(0)
    }

    /// The way to the faulty field, such as `job.apps[1].argv[3]`.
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

    /// A likely cause, judged from the first bytes of the input.
    pub fn hint(&self) -> Option<Hint> {
        self.0.hint
    }

    /// Whether this is the clean end of a buffer.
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

    /// Sets the offset, unless a more exact one is known already.
    #[cold]
    #[must_use]
    pub fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Adds `start` to the offset, for an error in bytes that lie there in a larger buffer.
    #[cold]
    #[must_use]
    pub fn shifted_by(mut self, start: usize) -> Self {
        self.0.offset = Some(start + self.offset());
        self
    }

    /// Drops an offset that was counted in other bytes than the buffer's.
    #[cold]
    pub(crate) fn without_offset(mut self) -> Self {
        self.0.offset = None;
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

/// The result has the kind `InvalidData`, and this error inside it.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::new(std::io::ErrorKind::InvalidData, error)
    }
}
