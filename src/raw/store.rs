//! The places that the write cursor can write to.

use alloc::vec::Vec;
use core::ptr;

use bytes::BytesMut;

/// Memory for `capacity` bytes, of which the first `len` have been written.
///
/// # Safety
///
/// `start` is valid for `capacity` bytes, until the next call of `start` or `reserve`. In a store
/// that grows, `len` is at most `capacity`, the bytes below it are initialised, and `reserve` does as
/// a vector's. In any other, all are initialised.
pub(crate) unsafe trait Store {
    /// A store that does not grow counts the bytes that it has no room for, and drops them.
    const GROWS: bool;

    fn len(&self) -> usize;

    fn capacity(&self) -> usize;

    fn start(&mut self) -> *mut u8;

    /// # Safety
    ///
    /// If the store grows, this many bytes must have been written.
    unsafe fn set_len(&mut self, len: usize);

    fn reserve(&mut self, _more: usize) {}

    #[inline(always)]
    fn truncate(&mut self, len: usize) {
        if len < self.len() {
            // SAFETY: more than this many bytes have been written.
            unsafe { self.set_len(len) }
        }
    }

    /// Returns the store as a vector, if it is one, for the kernels that append to it directly.
    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        None
    }
}

macro_rules! like_a_vector {
    () => {
        const GROWS: bool = true;

        #[inline(always)]
        fn len(&self) -> usize {
            self.len()
        }

        #[inline(always)]
        fn capacity(&self) -> usize {
            self.capacity()
        }

        #[inline(always)]
        unsafe fn set_len(&mut self, len: usize) {
            // SAFETY: the caller vouches for these bytes.
            unsafe { self.set_len(len) }
        }

        #[inline(always)]
        fn reserve(&mut self, more: usize) {
            self.reserve(more);
        }
    };
}

// SAFETY: these are the vector's own guarantees.
unsafe impl Store for Vec<u8> {
    like_a_vector!();

    #[inline(always)]
    fn start(&mut self) -> *mut u8 {
        self.as_mut_ptr()
    }

    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        Some(self)
    }
}

// SAFETY: it gives the same guarantees as a vector.
unsafe impl Store for BytesMut {
    like_a_vector!();

    #[inline(always)]
    fn start(&mut self) -> *mut u8 {
        // A pointer from the filled part would not be valid for the rest, so that part is emptied.
        let len = BytesMut::len(self);
        self.clear();
        let start = self.spare_capacity_mut().as_mut_ptr().cast();
        // SAFETY: these bytes are as they were.
        unsafe { BytesMut::set_len(self, len) };
        start
    }
}

/// A caller's slice.
pub(crate) struct Fixed<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl<'a> Fixed<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, len: 0 }
    }
}

// SAFETY: a slice is initialised.
unsafe impl Store for Fixed<'_> {
    const GROWS: bool = false;

    #[inline(always)]
    fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    fn start(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr()
    }

    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }
}

/// A store with no memory, which only counts.
#[derive(Default)]
pub(crate) struct Counter(usize);

// SAFETY: it claims no bytes.
unsafe impl Store for Counter {
    const GROWS: bool = false;

    #[inline(always)]
    fn len(&self) -> usize {
        self.0
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        0
    }

    #[inline(always)]
    fn start(&mut self) -> *mut u8 {
        ptr::dangling_mut()
    }

    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        self.0 = len;
    }
}

/// A `&mut` to a store. As a parameter, it lets a trait hide the lifetime of that borrow.
pub(crate) trait Borrowed {
    type Store: Store;
}

impl<S: Store> Borrowed for &mut S {
    type Store = S;
}
