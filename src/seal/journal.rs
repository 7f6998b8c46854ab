//! Sealed buffers that follow one another in a file.

use alloc::vec::Vec;
use std::io::{self, BufRead};

use bytes::Bytes;

use super::{
    CHECKSUM_LEN, HEADER_LEN, MAGIC, OpenError, announced_len, checksum, contents_of, open,
    verified, verify,
};
use crate::buffer::Buffer;
use crate::buffer::stream::read_up_to;
use crate::wire::coding::Coding;

/// Reads the sealed buffers of a file one by one: binary ones back to back, or text ones a line
/// each. It holds one at a time, and stops after an error.
///
/// ```
/// use opal_dss::seal::{self, Journal, JournalError};
/// use opal_dss::{Buffer, Opal};
///
/// let mut entry = Buffer::plain();
/// entry.pack("started")?;
/// let sealed = seal::to_bytes(&entry);
/// let file = [&sealed[..], &sealed[..30]].concat();
///
/// let mut journal = Journal::new(Opal, &file[..]);
/// assert_eq!(journal.next().transpose()?, Some(entry));
/// assert!(matches!(journal.next(), Some(Err(JournalError::Torn { offset: 44 }))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Journal<R, C> {
    file: R,
    coding: C,
    offset: u64,
    has_failed: bool,
}

/// Why a [`Journal`] stopped before the end of its file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// The last entry was not written to its end, and nothing but zeros follows what was. Cut the
    /// file to `offset` before you append to it.
    #[error("the last sealed buffer, at byte {offset}, was not written to its end")]
    Torn {
        /// Where the entry starts.
        offset: u64,
    },
    /// An entry is damaged, or is not one that this reader takes. Good entries may follow it.
    #[error("at byte {offset}: {cause}")]
    Refused {
        /// Where the entry starts.
        offset: u64,
        /// What is wrong with it.
        cause: OpenError,
    },
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl<R: BufRead, C: Coding> Journal<R, C> {
    /// Creates a reader of entries in this coding, from the current position of `file`.
    pub fn new(coding: C, file: R) -> Self {
        Self {
            file,
            coding,
            offset: 0,
            has_failed: false,
        }
    }

    /// Returns how many bytes the entries so far have taken.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    fn entry(&mut self) -> Result<Option<Buffer<C>>, JournalError> {
        self.offset += self.skip_while(u8::is_ascii_whitespace)?;
        match self.peek()? {
            None => Ok(None),
            Some(first) if first == MAGIC[0] || first == 0 => self.binary().map(Some),
            Some(_) => self.line().map(Some),
        }
    }

    fn binary(&mut self) -> Result<Buffer<C>, JournalError> {
        let mut sealed = Vec::new();
        read_up_to(&mut self.file, HEADER_LEN, 0, &mut sealed)?;
        if is_header(&sealed) {
            let len = usize::try_from(announced_len(&sealed)).unwrap_or(usize::MAX);
            read_up_to(&mut self.file, len - HEADER_LEN, 0, &mut sealed)?;
        }
        match verify::<C>(&sealed) {
            Ok(mode) => {
                self.offset += sealed.len() as u64;
                let contents = contents_of(&sealed);
                Ok(Buffer::from_bytes(
                    self.coding,
                    mode,
                    Bytes::from(sealed).slice(contents),
                ))
            }
            Err(cause) => Err(self.failure(cause, is_unfinished(without_zeros(&sealed)))),
        }
    }

    fn line(&mut self) -> Result<Buffer<C>, JournalError> {
        let mut line = Vec::new();
        self.file.read_until(b'\n', &mut line)?;
        match open(self.coding, &line) {
            Ok(buffer) => {
                self.offset += line.len() as u64;
                Ok(buffer)
            }
            Err(cause) => {
                let start = open(self.coding, without_zeros(&line));
                let is_start = matches!(start, Ok(_) | Err(OpenError::Cut { .. }));
                Err(self.failure(cause, is_start && !line.ends_with(b"\n")))
            }
        }
    }

    /// After a crash, a file may have its new length, and zeros for the bytes that were not written.
    fn failure(&mut self, cause: OpenError, is_unfinished: bool) -> JournalError {
        let offset = self.offset;
        let is_torn = |this: &mut Self| {
            this.skip_while(|&byte| byte == 0)?;
            io::Result::Ok(this.peek()?.is_none())
        };
        match is_unfinished.then(|| is_torn(self)) {
            Some(Ok(true)) => JournalError::Torn { offset },
            Some(Err(error)) => error.into(),
            _ => JournalError::Refused { offset, cause },
        }
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.file.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                filled => return Ok(filled?.first().copied()),
            }
        }
    }

    fn skip_while(&mut self, is_skipped: fn(&u8) -> bool) -> io::Result<u64> {
        let mut count = 0;
        while self.peek()?.as_ref().is_some_and(is_skipped) {
            self.file.consume(1);
            count += 1;
        }
        Ok(count)
    }
}

impl<R: BufRead, C: Coding> Iterator for Journal<R, C> {
    type Item = Result<Buffer<C>, JournalError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        self.entry()
            .inspect_err(|_| self.has_failed = true)
            .transpose()
    }
}

fn is_header(bytes: &[u8]) -> bool {
    bytes.len() == HEADER_LEN && bytes.starts_with(MAGIC) && verified(bytes).is_some()
}

fn without_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(0, |last| last + 1)]
}

/// Whether these bytes can be the start of a binary form, and no more than that.
fn is_unfinished(written: &[u8]) -> bool {
    // What there is of a checksum has to match.
    let can_be_start = |part: &[u8], whole_len: u64| match part.split_at_checked(
        (whole_len - CHECKSUM_LEN as u64)
            .try_into()
            .unwrap_or(usize::MAX),
    ) {
        Some((covered, sum)) => sum.len() < CHECKSUM_LEN && checksum(covered).starts_with(sum),
        None => true,
    };
    match written.split_at_checked(HEADER_LEN) {
        None => {
            written.iter().zip(MAGIC).all(|(a, b)| a == b)
                && can_be_start(written, HEADER_LEN as u64)
        }
        // If an entry was appended after a torn one, it lies within the torn one's length.
        Some((header, body)) => {
            is_header(header)
                && can_be_start(body, announced_len(header) - HEADER_LEN as u64)
                && !body.windows(HEADER_LEN).any(is_header)
        }
    }
}
