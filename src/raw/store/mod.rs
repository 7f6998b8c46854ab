//! The places that the write cursor can write to.

#[cfg(feature = "std")]
mod gathered;
mod staged;

use alloc::vec::Vec;
use core::ptr;

use bytes::Bytes;

#[cfg(feature = "std")]
pub(crate) use self::gathered::Gathered;
pub(crate) use self::staged::{Stage, Staged};

/// From this size on, a `Bytes` is shared with a stream's frame rather than copied.
pub(crate) const LARGE: usize = 16 << 10;

/// Room beyond a large write, so that the small ones after it do not double the allocation.
const HEADROOM: usize = 512;

/// Memory that has `len` written bytes, and room for more.
///
/// A *position* counts from the start of the store, and includes the bytes that are lent to it.
///
/// # Safety
///
/// In a store that `KEEPS`, `at(len)` is valid for writing `room(len)` bytes, until the next call of
/// a method that takes `&mut self`. After `reserve(more)`, there is room for `more` at `self.len()`.
pub(crate) unsafe trait Store {
    /// A store that does not keep bytes only counts them.
    const KEEPS: bool = true;
    /// Whether `at` is valid for every byte that has been written, too.
    const IS_CONTIGUOUS: bool = false;
    /// Whether it takes a large `Bytes` by [`borrow`](Self::borrow).
    const BORROWS: bool = false;

    fn len(&self) -> usize;

    /// How many bytes can be written after the first `len`, which is at most what has been written.
    fn room(&self, len: usize) -> usize;

    fn at(&mut self, len: usize) -> *mut u8;

    /// # Safety
    ///
    /// If the store keeps bytes, this many must have been written.
    unsafe fn set_len(&mut self, len: usize);

    /// Whether `more` bytes after the first `len` may be reserved. If not, they are left out, and the
    /// store is of no further use. It admits the cursor's window.
    #[inline(always)]
    fn admits(&mut self, _len: usize, _more: usize) -> bool {
        true
    }

    fn reserve(&mut self, more: usize);

    /// Forgets what follows `position`.
    fn truncate(&mut self, position: usize);

    /// All the bytes, if the store has them. A store that borrows has to copy them in.
    fn whole(&mut self) -> Option<&[u8]>;

    /// Overwrites bytes that have been written at `position`.
    fn patch(&mut self, position: usize, bytes: &[u8]);

    /// Moves the last `count` bytes to `position`, in front of those that are there.
    fn move_to_front(&mut self, position: usize, count: usize);

    /// Appends `bytes` without copying them.
    fn borrow(&mut self, _bytes: &Bytes) {}

    /// How many bytes are borrowed. They do not count in `len`.
    #[inline(always)]
    fn borrowed(&self) -> usize {
        0
    }

    /// Returns the store as a vector, if it is one, for the kernels that append to it directly.
    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        None
    }
}

// SAFETY: these are the vector's own guarantees.
unsafe impl Store for Vec<u8> {
    const IS_CONTIGUOUS: bool = true;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn room(&self, len: usize) -> usize {
        self.capacity() - len
    }

    #[inline(always)]
    fn at(&mut self, len: usize) -> *mut u8 {
        self.as_mut_ptr().wrapping_add(len)
    }

    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        // SAFETY: the caller vouches for these bytes.
        unsafe { self.set_len(len) }
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        self.reserve(with_headroom(more));
    }

    #[inline(always)]
    fn truncate(&mut self, position: usize) {
        self.truncate(position);
    }

    #[inline(always)]
    fn whole(&mut self) -> Option<&[u8]> {
        Some(self)
    }

    #[inline(always)]
    fn patch(&mut self, position: usize, bytes: &[u8]) {
        self[position..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    fn move_to_front(&mut self, position: usize, count: usize) {
        self[position..].rotate_right(count);
    }

    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        Some(self)
    }
}

#[inline]
fn with_headroom(more: usize) -> usize {
    if more < HEADROOM {
        more
    } else {
        more.saturating_add(HEADROOM)
    }
}

/// A store with no memory, which only counts.
#[derive(Default)]
pub(crate) struct Counter(usize);

// SAFETY: it keeps no bytes.
unsafe impl Store for Counter {
    const KEEPS: bool = false;

    #[inline(always)]
    fn len(&self) -> usize {
        self.0
    }

    fn room(&self, _: usize) -> usize {
        0
    }

    fn at(&mut self, _: usize) -> *mut u8 {
        ptr::dangling_mut()
    }

    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        self.0 = len;
    }

    fn reserve(&mut self, _: usize) {}

    #[inline(always)]
    fn truncate(&mut self, position: usize) {
        self.0 = self.0.min(position);
    }

    fn whole(&mut self) -> Option<&[u8]> {
        None
    }

    #[inline(always)]
    fn patch(&mut self, _: usize, _: &[u8]) {}

    #[inline(always)]
    fn move_to_front(&mut self, _: usize, _: usize) {}
}

/// A `&mut` to a store. As a parameter, it lets a trait hide the lifetime of that borrow.
pub(crate) trait Borrowed {
    type Store: Store;
}

impl<S: Store> Borrowed for &mut S {
    type Store = S;
}
