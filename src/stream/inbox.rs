//! Splitting frames off the bytes that have arrived, and keeping about one frame of memory for them.

use alloc::vec::Vec;
use core::mem;

use bytes::{Buf, Bytes, BytesMut};

use super::{Error, PREFIX, worth_keeping};
use crate::error::ErrorKind;

/// The least that is worth a read.
const READ_AHEAD: usize = 16 << 10;

/// What is known of the memory of a stream's input.
#[derive(Debug, Default)]
pub(super) struct Inbox {
    /// The size of the latest frame.
    last_size: usize,
    /// The largest allocation that may still be held.
    held: usize,
    /// Memory that a message was still sharing when the next frame began. That message is usually
    /// gone by the frame after.
    retired: Bytes,
}

/// The size of the first frame, if it has arrived.
fn announced(arrived: &[u8]) -> Option<usize> {
    Some(u32::from_be_bytes(*arrived.first_chunk()?) as usize)
}

/// Checks that the input may end, when it has no whole frame.
pub(super) fn expect_end(arrived: &[u8]) -> Result<(), Error> {
    if arrived.is_empty() {
        return Ok(());
    }
    let expected = PREFIX as u64 + announced(arrived).unwrap_or(0) as u64;
    Err(Error::Cut {
        expected,
        found: arrived.len() as u64,
    })
}

impl Inbox {
    /// Removes the first frame, if it lies within the first `arrived` of `input`.
    pub(super) fn split(
        &mut self,
        input: &mut BytesMut,
        arrived: usize,
        max_size: usize,
    ) -> Result<Option<Bytes>, Error> {
        match announced(&input[..arrived]) {
            Some(size) if size > max_size => Err(Error::TooLarge { size, max_size }),
            Some(size) if size <= arrived - PREFIX => {
                self.last_size = size;
                input.advance(PREFIX);
                Ok(Some(input.split_to(size).freeze()))
            }
            _ => Ok(None),
        }
    }

    /// Whether far more memory is held than the latest frame took, and than the next one needs.
    pub(super) fn is_too_large(&self, arrived: &[u8]) -> bool {
        self.held > worth_keeping(self.last_size.max(announced(arrived).unwrap_or(0)))
    }

    /// Makes room for more of a frame, whose start is all that `input` holds.
    ///
    /// A size is believed only up to twice what the peer has really sent, in this frame or the last.
    pub(super) fn make_room(&mut self, input: &mut BytesMut) -> Result<(), Error> {
        let (len, total) = (
            input.len(),
            announced(input).map_or(0, |size| size.saturating_add(PREFIX)),
        );
        let believed = len.max(self.last_size).saturating_mul(2);
        let needed = if total <= believed {
            total
        } else {
            total.min(len + READ_AHEAD)
        };
        let needed = needed.max(READ_AHEAD);
        if self.is_too_large(input) {
            (*input, self.held, self.retired) = (BytesMut::from(&input[..]), 0, Bytes::new());
        }
        if input.try_reclaim(needed - len) {
            return Ok(());
        }
        let old = mem::take(input).freeze();
        if old.is_unique() {
            *input = old.into();
        } else {
            *input = mem::replace(&mut self.retired, old)
                .try_into_mut()
                .unwrap_or_default();
            input.clear();
            input.extend_from_slice(&self.retired);
            if input.try_reclaim(needed - len) {
                return Ok(());
            }
        }
        self.grow(
            input,
            total.min(believed).max(needed).saturating_add(READ_AHEAD),
        )
    }

    /// `BytesMut::reserve` would double the capacity, and abort if there is no memory.
    fn grow(&mut self, input: &mut BytesMut, capacity: usize) -> Result<(), Error> {
        let mut vec = Vec::from(mem::take(input));
        let reserved = vec.try_reserve_exact(capacity - vec.len());
        self.held = self.held.max(vec.capacity());
        *input = Bytes::from(vec).into();
        reserved.map_err(|_| {
            let error = crate::error::Error::from(ErrorKind::OutOfMemory { bytes: capacity });
            Error::Io(std::io::Error::new(std::io::ErrorKind::OutOfMemory, error))
        })
    }
}
