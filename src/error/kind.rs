//! The causes of errors.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;

use crate::limits::Limit;
use crate::type_id::TypeName;

/// The cause of an [`Error`](super::Error).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There are no bytes left to unpack. This is the normal end of a buffer.
    End,
    /// The input stops inside a value, or a length claims more than is left.
    Truncated {
        /// The least number of bytes that the value needs.
        needed: usize,
        /// The number of bytes that were left.
        remaining: usize,
    },
    /// A nested buffer or an extensible record is all there, but ends inside a value or before one.
    /// Unlike with [`Truncated`](Self::Truncated), more input would not help.
    Overrun {
        /// The least number of bytes that the value needs.
        needed: usize,
        /// The number of bytes that were left in the record or the nested buffer.
        remaining: usize,
    },
    /// Bytes follow what should have been the last value.
    TrailingBytes {
        /// The number of bytes left over.
        remaining: usize,
    },
    /// A described buffer holds another type than the one asked for.
    TypeMismatch {
        /// The type asked for.
        expected: TypeName,
        /// The type on the wire.
        found: TypeName,
    },
    /// The registry has no such type.
    UnknownType(TypeName),
    /// An enum has no variant with this discriminant. In a value or an attribute of Open MPI or
    /// PMIx, the discriminant is the type id of the data.
    UnknownVariant {
        /// The enum's name.
        of: &'static str,
        /// The discriminant.
        found: i128,
    },
    /// The tag that gives the width of a C `int`, `size_t` or the like is not that of an integer
    /// type.
    BadWidth(TypeName),
    /// The number of values differs from the number that was expected, such as 1 for `unpack`, or
    /// the result of a `count_from` rule.
    CountMismatch {
        /// The number announced or asked for.
        expected: usize,
        /// The number found.
        found: usize,
    },
    /// The slice passed to `unpack_slice_into` is too short for the values.
    NoRoom {
        /// The number of values on the wire.
        count: usize,
        /// The length of the slice.
        room: usize,
    },
    /// A count or length is negative, or 2^31 or more.
    BadLength(i128),
    /// A number does not fit the type that has to hold it.
    OutOfRange {
        /// The number.
        value: i128,
        /// The name of the type that is too small.
        target: &'static str,
    },
    /// A string does not end in NUL.
    MissingNul,
    /// A string holds a NUL, where C would cut it.
    InnerNul,
    /// A string is NULL, but its type cannot be, as with `String`.
    NullString,
    /// A string is not UTF-8, and the type requires it.
    NotUtf8,
    /// A string is too long for the fixed-size array that C keeps it in.
    TextTooLong {
        /// The string's length in bytes.
        len: usize,
        /// The greatest length allowed.
        max: usize,
    },
    /// The text of a float is not a decimal number, or is too large for the type.
    BadFloat(String),
    /// A field holds data that would not be sent, usually because its `when` condition is false.
    WouldDrop,
    /// A field is `None`, but its `when` condition tells the reader to expect it.
    Missing,
    /// An option is `Some` of the value that its `none` rule reserves for `None`.
    Reserved,
    /// A map or a set repeats a key.
    DuplicateKey,
    /// Bytes of one mode or dialect cannot go into a buffer of another.
    ModeMismatch,
    /// The [`PmixV3`](crate::PmixV3) coding has no such type, so libpmix 3 could not read it.
    NotInCoding(TypeName),
    /// The layout depends on the peer, and the bytes leave it in doubt.
    NeedsSetting {
        /// What is in doubt.
        what: &'static str,
        /// The method of a buffer, a reader or a format that settles it.
        setting: &'static str,
    },
    /// A limit was reached.
    LimitExceeded {
        /// The limit that was reached.
        limit: Limit,
        /// The value that the limit is set to.
        allowed: usize,
    },
    /// The value is invalid for the reason given, which often comes from a `check` or a conversion.
    Invalid(Cow<'static, str>),
    /// More bytes follow a value that a reader takes to run to the end: a [`Tail`](crate::Tail), a
    /// list with `count = rest`, or a `trailing` option that is `None`.
    NotLast,
    /// A `trailing` option or a `count = rest` list holds a value that packs to no bytes, so a
    /// reader would not see it.
    NoBytes,
    /// The value is an enum variant with the `skip` rule, which cannot be packed.
    NeverSent,
    /// The slice passed to `to_slice` is too short for the packed value.
    SliceTooSmall {
        /// The size of the packed value in bytes.
        needed: usize,
        /// The size of the slice.
        room: usize,
    },
    /// The allocator refused memory that the limits allow.
    OutOfMemory {
        /// The number of bytes requested.
        bytes: usize,
    },
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::End => f.write_str("end of buffer"),
            Self::Truncated { needed, remaining } => write!(
                f,
                "the buffer is cut short: expected {needed} more bytes, found {remaining}"
            ),
            Self::Overrun { needed, remaining } => write!(
                f,
                "the record or nested buffer ends too soon: expected {needed} more bytes, found {remaining} \
         (a field that is added to an extensible type needs `default`)"
            ),
            Self::TrailingBytes { remaining } => write!(f, "{remaining} bytes are left over"),
            Self::TypeMismatch { expected, found } => {
                write!(f, "expected {expected}, found {found}")
            }
            Self::UnknownType(name) => write!(f, "{name} is not registered"),
            Self::UnknownVariant { of, found } => write!(f, "{of} has no variant {found}"),
            Self::BadWidth(name) => write!(f, "expected the tag of an integer width, found {name}"),
            Self::CountMismatch { expected, found } => {
                write!(f, "expected {expected} values, found {found}")
            }
            Self::NoRoom { count, room } => write!(
                f,
                "the call holds {count} values, but there is room for {room}"
            ),
            Self::BadLength(len) => write!(f, "expected a length from 0 to 2^31 - 1, found {len}"),
            Self::OutOfRange { value, target } => write!(f, "{value} does not fit in {target}"),
            Self::MissingNul => f.write_str("the string has no final NUL"),
            Self::InnerNul => f.write_str("the string has a NUL inside it"),
            Self::NullString => f.write_str("expected a string, found NULL"),
            Self::NotUtf8 => f.write_str("the string is not UTF-8 (`Text` holds any bytes)"),
            Self::TextTooLong { len, max } => {
                write!(f, "expected at most {max} bytes of text, found {len}")
            }
            Self::BadFloat(text) => write!(f, "expected a decimal number in range, found {text:?}"),
            Self::WouldDrop => {
                f.write_str("the field holds data, but its condition leaves it off the wire")
            }
            Self::Missing => {
                f.write_str("the field is None, but its condition puts it on the wire")
            }
            Self::Reserved => f.write_str("the value is the one reserved for None"),
            Self::DuplicateKey => f.write_str("the key is repeated"),
            Self::ModeMismatch => {
                f.write_str("the bytes were packed in another mode or dialect than this buffer's")
            }
            Self::NotInCoding(name) => write!(f, "the pmix-v3 coding does not have {name}"),
            Self::NeedsSetting { what, setting } => {
                write!(f, "the bytes do not show {what}; set it with `{setting}`")
            }
            Self::LimitExceeded { limit, allowed } => {
                write!(f, "the {limit} limit of {allowed} was exceeded")
            }
            Self::Invalid(message) => write!(f, "{message}"),
            Self::NotLast => {
                f.write_str("the value runs to the end of the buffer, but more bytes follow it")
            }
            Self::NoBytes => f.write_str("the value has no bytes, so a reader would not see it"),
            Self::NeverSent => f.write_str("the variant is never sent"),
            Self::SliceTooSmall { needed, room } => write!(
                f,
                "the value takes {needed} bytes, but there is room for {room}"
            ),
            Self::OutOfMemory { bytes } => write!(f, "cannot allocate {bytes} bytes"),
        }
    }
}
