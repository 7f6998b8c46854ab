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

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There are no bytes left to unpack. This is the normal end of a buffer.
    #[error("end of buffer")]
    End,
    /// The input stops inside a value, or a length claims more than is left.
    #[error("the buffer is cut short: expected {needed} more bytes, found {remaining}")]
    Truncated {
        /// The least number of bytes that the value needs.
        needed: usize,
        /// The number of bytes that were left.
        remaining: usize,
    },
    /// A nested buffer or an extensible record is all there, but ends inside a value or before one.
    /// Unlike with [`Truncated`](Self::Truncated), more input would not help.
    #[error(
        "the record or nested buffer ends too soon: expected {needed} more bytes, found {remaining} \
         (a field that is added to an extensible type needs `default`)"
    )]
    Overrun {
        /// The least number of bytes that the value needs.
        needed: usize,
        /// The number of bytes that were left in the record or the nested buffer.
        remaining: usize,
    },
    /// Bytes follow what should have been the last value.
    #[error("{remaining} bytes are left over")]
    TrailingBytes {
        /// The number of bytes left over.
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
    /// An enum has no variant with this discriminant. In a value or an attribute of Open MPI or
    /// PMIx, the discriminant is the type id of the data.
    #[error("{of} has no variant {found}")]
    UnknownVariant {
        /// The enum's name.
        of: &'static str,
        /// The discriminant.
        found: i128,
    },
    /// The tag that gives the width of a C `int`, `size_t` or the like is not that of an integer
    /// type.
    #[error("expected the tag of an integer width, found {0}")]
    BadWidth(TypeName),
    /// The number of values differs from the number that was expected, such as 1 for `unpack`, or
    /// the result of a `count_from` rule.
    #[error("expected {expected} values, found {found}")]
    CountMismatch {
        /// The number announced or asked for.
        expected: usize,
        /// The number found.
        found: usize,
    },
    /// The slice passed to `unpack_slice_into` is too short for the values.
    #[error("the call holds {count} values, but there is room for {room}")]
    NoRoom {
        /// The number of values on the wire.
        count: usize,
        /// The length of the slice.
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
        /// The name of the type that is too small.
        target: &'static str,
    },
    /// A string does not end in NUL.
    #[error("the string has no final NUL")]
    MissingNul,
    /// A string holds a NUL, where C would cut it.
    #[error("the string has a NUL inside it")]
    InnerNul,
    /// A string is NULL, but its type cannot be, as with `String`.
    #[error("expected a string, found NULL")]
    NullString,
    /// A string is not UTF-8, and the type requires it.
    #[error("the string is not UTF-8 (`Text` holds any bytes)")]
    NotUtf8,
    /// A string is too long for the fixed-size array that C keeps it in.
    #[error("expected at most {max} bytes of text, found {len}")]
    TextTooLong {
        /// The string's length in bytes.
        len: usize,
        /// The greatest length allowed.
        max: usize,
    },
    /// The text of a float is not a decimal number, or is too large for the type.
    #[error("expected a decimal number in range, found {0:?}")]
    BadFloat(String),
    /// A field holds data that would not be sent, usually because its `when` condition is false.
    #[error("the field holds data, but its condition leaves it off the wire")]
    WouldDrop,
    /// A field is `None`, but its `when` condition tells the reader to expect it.
    #[error("the field is None, but its condition puts it on the wire")]
    Missing,
    /// An option is `Some` of the value that its `none` rule reserves for `None`.
    #[error("the value is the one reserved for None")]
    Reserved,
    /// A map or a set repeats a key.
    #[error("the key is repeated")]
    DuplicateKey,
    /// Bytes of one mode or dialect cannot go into a buffer of another.
    #[error("the bytes were packed in another mode or dialect than this buffer's")]
    ModeMismatch,
    /// The [`PmixV3`](crate::PmixV3) coding has no such type, so libpmix 3 could not read it.
    #[error("the pmix-v3 coding does not have {0}")]
    NotInCoding(TypeName),
    /// The layout depends on the peer, and the bytes leave it in doubt.
    #[error("the bytes do not show {what}; set it with `{setting}`")]
    NeedsSetting {
        /// What is in doubt.
        what: &'static str,
        /// The method of a buffer, a reader or a format that settles it.
        setting: &'static str,
    },
    /// A limit was reached.
    #[error("the {limit} limit of {allowed} was exceeded")]
    LimitExceeded {
        /// The limit that was reached.
        limit: Limit,
        /// The value that the limit is set to.
        allowed: usize,
    },
    /// The value is invalid for the reason given, which often comes from a `check` or a conversion.
    #[error("{0}")]
    Invalid(Cow<'static, str>),
    /// More bytes follow a value that a reader takes to run to the end: a [`Tail`](crate::Tail), a
    /// list with `count = rest`, or a `trailing` option that is `None`.
    #[error("the value runs to the end of the buffer, but more bytes follow it")]
    NotLast,
    /// A `trailing` option or a `count = rest` list holds a value that packs to no bytes, so a
    /// reader would not see it.
    #[error("the value has no bytes, so a reader would not see it")]
    NoBytes,
    /// The value is an enum variant with the `skip` rule, which cannot be packed.
    #[error("the variant is never sent")]
    NeverSent,
    /// The slice passed to `to_slice` is too short for the packed value.
    #[error("the value takes {needed} bytes, but there is room for {room}")]
    SliceTooSmall {
        /// The size of the packed value in bytes.
        needed: usize,
        /// The size of the slice.
        room: usize,
    },
    /// The allocator refused memory that the limits allow.
    #[error("cannot allocate {bytes} bytes")]
    OutOfMemory {
        /// The number of bytes requested.
        bytes: usize,
    },
}

/// A guess at why an input failed to unpack, based on its first bytes. See [`Error::hint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Hint {
    /// The buffer was read as plain, but starts as a described buffer does.
    #[error("the buffer looks described, as a debug build writes it, but was read as plain")]
    LooksDescribed,
    /// The buffer was read as described, but starts as a plain buffer does.
    #[error("the buffer looks plain, but was read as described")]
    LooksPlain,
    /// The input starts as a zlib stream does.
    #[error("the bytes look like a zlib stream; inflate them first")]
    LooksCompressed,
    /// The buffer was read as [`Pmix`](crate::Pmix), but starts as a [`PmixV3`](crate::PmixV3)
    /// buffer does.
    #[error("the buffer looks like libpmix 3's, whose integers have a fixed width")]
    LooksPmixV3,
    /// The buffer was read as [`PmixV3`](crate::PmixV3), but starts as a [`Pmix`](crate::Pmix)
    /// buffer does.
    #[error("the buffer looks like that of libpmix 4.1 or later, but was read as libpmix 3's")]
    LooksPmix,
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
    /// is where the whole value would have started.
    pub fn offset(&self) -> usize {
        self.0.offset.unwrap_or(0)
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
        self.0.offset = Some(start + self.offset());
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
