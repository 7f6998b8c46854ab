//! A checksummed form of a buffer, for files and other storage. It records the dialect and the
//! mode, and detects damage.
//!
//! The format is specified in [the manual](crate::manual::storage).
//!
//! ```
//! use opal_dss::{Buffer, Opal, seal};
//!
//! let mut buffer = Buffer::plain();
//! buffer.pack("saved state")?;
//!
//! let (binary, line) = (seal::to_bytes(&buffer), seal::to_text(&buffer));
//! assert_eq!(seal::open(Opal, &binary)?, buffer);
//! assert_eq!(seal::open(Opal, &line)?, buffer);
//! assert!(matches!(seal::open(Opal, &binary[..30]), Err(seal::OpenError::Cut { .. })));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "std")]
mod journal;

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use base64::{DecodeError, Engine};
use byteorder::{BigEndian, ByteOrder};

#[cfg(feature = "std")]
pub use self::journal::{Journal, JournalError};
use crate::buffer::Buffer;
use crate::wire::coding::{Coding, Opal, Pmix, PmixV3, Rules};
use crate::wire::mode::Mode;

/// Like PNG's, it is changed by a transfer that strips the high bit or converts line ends.
const MAGIC: &[u8; 8] = b"\x89DSS\r\n\x1a\n";
const TEXT_PREFIX: &str = "dss:";
const VERSION: u16 = 1;
const CHECKSUM_LEN: usize = 4;
const HEADER_LEN: usize = 20 + CHECKSUM_LEN;

/// Why sealed bytes could not be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The input starts with neither the binary form's magic bytes nor `dss:`.
    #[error("this is not a sealed buffer: it starts with neither the magic bytes nor `dss:`")]
    NotSealed,
    /// The input is truncated. Both lengths count bytes of the binary form.
    #[error("the sealed buffer is cut short: expected {expected} bytes, found {found}")]
    Cut {
        /// The length that the header announces, or the header's own length if that is incomplete.
        expected: u64,
        /// The length found.
        found: u64,
    },
    /// This many bytes follow the end of the sealed buffer.
    #[error("{0} bytes follow the sealed buffer")]
    TrailingBytes(u64),
    /// The header does not match its checksum.
    #[error("the header of the sealed buffer has been altered: its checksum does not match")]
    AlteredHeader,
    /// The contents do not match their checksum.
    #[error("the contents of the sealed buffer have been altered: their checksum does not match")]
    AlteredContents,
    /// The text form is not valid base64 at this offset after `dss:`.
    #[error("the sealed text has been altered or cut: character {0} after `dss:` cannot be there")]
    BadText(usize),
    /// The header has a format version, a dialect or a mode that this release does not know.
    #[error("the sealed buffer has {what} {number}, which this release does not know")]
    Unsupported {
        /// The header field: `format version`, `dialect` or `mode`.
        what: &'static str,
        /// The number in that field.
        number: u16,
    },
    /// The buffer is intact, but in another dialect than the one asked for.
    #[error("the sealed buffer is in the {found} dialect, not {expected}")]
    WrongDialect {
        /// The [name](Coding::NAME) of the dialect asked for.
        expected: &'static str,
        /// The name of the buffer's dialect.
        found: &'static str,
    },
}

/// Returns the binary sealed form of the buffer's unread bytes.
pub fn to_bytes<C: Coding>(buffer: &Buffer<C>) -> Vec<u8> {
    let contents = buffer.remaining();
    let mut sealed = Vec::with_capacity(HEADER_LEN + contents.len() + CHECKSUM_LEN);
    sealed.extend(MAGIC);
    sealed.extend(VERSION.to_be_bytes());
    sealed.extend([C::CODE, u8::from(buffer.mode() == Mode::Described)]);
    sealed.extend((contents.len() as u64).to_be_bytes());
    sealed.extend(checksum(&sealed));
    sealed.extend(contents);
    sealed.extend(checksum(contents));
    sealed
}

/// Returns the sealed form of the buffer's unread bytes as one line of text, which is safe in URLs
/// and shells. It has no newline at the end.
pub fn to_text<C: Coding>(buffer: &Buffer<C>) -> String {
    let mut line = String::from(TEXT_PREFIX);
    BASE64.encode_string(to_bytes(buffer), &mut line);
    line
}

/// Returns whether `bytes` start as the binary or the text form does. They may still be damaged.
pub fn is_sealed(bytes: impl AsRef<[u8]>) -> bool {
    bytes.as_ref().starts_with(MAGIC) || text_of(bytes.as_ref()).is_some()
}

/// Verifies a sealed buffer, binary or text, and returns it in the mode that it was sealed in.
/// White space and a byte order mark around the text form are ignored.
pub fn open<C: Coding>(coding: C, sealed: impl AsRef<[u8]>) -> Result<Buffer<C>, OpenError> {
    let sealed = binary_form(sealed.as_ref())?;
    let mode = verify::<C>(&sealed)?;
    Ok(Buffer::from_bytes(
        coding,
        mode,
        sealed[contents_of(&sealed)].to_vec(),
    ))
}

/// Where the contents lie in a binary form that has been verified.
fn contents_of(sealed: &[u8]) -> Range<usize> {
    HEADER_LEN..sealed.len() - CHECKSUM_LEN
}

/// Checks a binary form, and returns its mode.
fn verify<C: Coding>(sealed: &[u8]) -> Result<Mode, OpenError> {
    let cut = |expected| OpenError::Cut {
        expected,
        found: sealed.len() as u64,
    };
    if !sealed
        .iter()
        .zip(MAGIC)
        .all(|(found, expected)| found == expected)
    {
        return Err(OpenError::NotSealed);
    }
    let (header, body) = sealed
        .split_at_checked(HEADER_LEN)
        .ok_or(cut(HEADER_LEN as u64))?;
    let header = verified(header).ok_or(OpenError::AlteredHeader)?;
    let (found, mode) = dialect_and_mode(header)?;

    let expected = announced_len(header);
    match (sealed.len() as u64).checked_sub(expected) {
        None => return Err(cut(expected)),
        Some(extra @ 1..) => return Err(OpenError::TrailingBytes(extra)),
        Some(0) => {}
    }
    verified(body).ok_or(OpenError::AlteredContents)?;
    if found != C::NAME {
        return Err(OpenError::WrongDialect {
            expected: C::NAME,
            found,
        });
    }
    Ok(mode)
}

fn dialect_and_mode(header: &[u8]) -> Result<(&'static str, Mode), OpenError> {
    let unsupported = |what, number| Err(OpenError::Unsupported { what, number });
    let dialect = match (BigEndian::read_u16(&header[8..]), header[10]) {
        (VERSION, Opal::CODE) => Opal::NAME,
        (VERSION, Pmix::CODE) => Pmix::NAME,
        (VERSION, PmixV3::CODE) => PmixV3::NAME,
        (VERSION, other) => return unsupported("dialect", other.into()),
        (other, _) => return unsupported("format version", other),
    };
    match header[11] {
        0 => Ok((dialect, Mode::Plain)),
        1 => Ok((dialect, Mode::Described)),
        other => unsupported("mode", other.into()),
    }
}

fn text_of(bytes: &[u8]) -> Option<&[u8]> {
    bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(bytes)
        .trim_ascii()
        .strip_prefix(TEXT_PREFIX.as_bytes())
}

fn binary_form(sealed: &[u8]) -> Result<Cow<'_, [u8]>, OpenError> {
    let Some(text) = text_of(sealed) else {
        let is_cut_prefix = TEXT_PREFIX.as_bytes().starts_with(sealed);
        return Ok(Cow::Borrowed(if is_cut_prefix { &[] } else { sealed }));
    };
    let at = match BASE64.decode(text) {
        Ok(decoded) => return Ok(decoded.into()),
        Err(DecodeError::InvalidByte(at, _)) => return Err(OpenError::BadText(at)),
        Err(_) => text.len().saturating_sub(1),
    };
    // Truncated text can end inside a base64 group. Decode the whole groups, so that the error can
    // be `Cut`.
    match BASE64.decode(&text[..text.len() / 4 * 4]) {
        Ok(front) if is_cut(&front, text.len()) => Ok(front.into()),
        _ => Err(OpenError::BadText(at)),
    }
}

/// Whether a text of `text_len` characters is too short for the binary form that starts with
/// `front`.
fn is_cut(front: &[u8], text_len: usize) -> bool {
    front.len() < HEADER_LEN || (text_len as u64 * 3 / 4) < announced_len(front)
}

/// The length of the whole binary form, by its header.
fn announced_len(header: &[u8]) -> u64 {
    BigEndian::read_u64(&header[12..]).saturating_add((HEADER_LEN + CHECKSUM_LEN) as u64)
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_LEN] {
    crc32fast::hash(bytes).to_be_bytes()
}

/// The bytes before a final checksum, if they match it.
fn verified(bytes: &[u8]) -> Option<&[u8]> {
    bytes
        .split_last_chunk()
        .filter(|(bytes, sum)| checksum(bytes) == **sum)
        .map(|(bytes, _)| bytes)
}
