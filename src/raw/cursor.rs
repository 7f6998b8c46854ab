//! The write cursor: appends to a vector through a raw pointer, and commits at the end.

use alloc::vec::Vec;
use core::ptr::{self, NonNull};
use core::slice;

use super::kernels;
use super::sink::{Sink, Slot, Stride};
use crate::error::Result;

/// Writes into a vector's spare capacity. The vector's length changes only on [`commit`], so an
/// error or a panic leaves it as it was.
///
/// Invariant: `base` and `capacity` describe the vector's allocation (or are dangling and 0 when
/// vacant), `len <= capacity`, and the first `len` bytes are initialised.
///
/// [`commit`]: Self::commit
pub struct Cursor<'a> {
    home: Option<&'a mut Vec<u8>>,
    base: *mut u8,
    len: usize,
    capacity: usize,
}

impl<'a> Cursor<'a> {
    #[hot]
    pub(crate) fn new(home: &'a mut Vec<u8>) -> Self {
        Self {
            base: home.as_mut_ptr(),
            len: home.len(),
            capacity: home.capacity(),
            home: Some(home),
        }
    }

    #[hot]
    pub(crate) fn commit(self) {
        if let Some(home) = self.home {
            // SAFETY: by the invariant, `len` bytes of this allocation are initialised.
            unsafe { home.set_len(self.len) }
        }
    }

    /// Returns a pointer, just past the written bytes, that is valid for writing `room` more.
    #[hot]
    fn reserve(&mut self, room: usize) -> *mut u8 {
        if self.capacity - self.len < room {
            // Passing fields, not `self`, lets the cursor stay in registers.
            // SAFETY: by the invariant, `len` bytes of the vector's allocation are initialised.
            (self.base, self.capacity) = unsafe { grow(self.home.as_deref_mut(), self.len, room) };
        }
        // SAFETY: `len <= capacity`, so the result is in the allocation or just past it.
        unsafe { self.base.add(self.len) }
    }
}

/// Makes room for `room` bytes after `written`, and returns the new base and capacity.
///
/// # Safety
///
/// The first `written` bytes of the vector's allocation must be initialised.
#[cold]
#[inline(never)]
unsafe fn grow(home: Option<&mut Vec<u8>>, written: usize, room: usize) -> (*mut u8, usize) {
    /// Restores the committed length, even if reserving panics.
    struct Uncommit<'a>(&'a mut Vec<u8>, usize);
    impl Drop for Uncommit<'_> {
        fn drop(&mut self) {
            self.0.truncate(self.1);
        }
    }

    let home = home.expect("a vacant cursor is never written to");
    let committed = home.len();
    let guard = Uncommit(home, committed);
    // SAFETY: the caller vouches for these bytes. `reserve` only promises to move those in `len`.
    unsafe { guard.0.set_len(written) };
    guard.0.reserve(room.max(64));
    drop(guard);
    (home.as_mut_ptr(), home.capacity())
}

impl Default for Cursor<'_> {
    #[hot]
    fn default() -> Self {
        Self {
            home: None,
            base: NonNull::dangling().as_ptr(),
            len: 0,
            capacity: 0,
        }
    }
}

impl Sink for Cursor<'_> {
    #[hot]
    fn slot(&mut self, width: usize) -> Slot<'_> {
        self.reserve(width);
        // SAFETY: `reserve` gave room for `width` bytes at `base + len`, and the slot borrows `self`.
        unsafe { Slot::new(self.base, &mut self.len, width) }
    }

    #[hot]
    fn written(&mut self) -> &mut [u8] {
        // SAFETY: by the invariant, `len` bytes at `base` are initialised. The result borrows `self`.
        unsafe { slice::from_raw_parts_mut(self.base, self.len) }
    }

    #[hot]
    fn put(&mut self, bytes: &[u8]) {
        let start = self.reserve(bytes.len());
        // SAFETY: `reserve` gave room. `bytes` cannot overlap an allocation that we borrow mutably.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), start, bytes.len()) };
        self.len += bytes.len();
    }

    #[hot]
    fn put_front<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        let start = self.reserve(N);
        // SAFETY: `reserve` gave room for all `N` bytes, and at most `N` are kept.
        unsafe { start.cast::<[u8; N]>().write_unaligned(*bytes) };
        self.len += len.min(N);
    }

    #[hot]
    fn put_terminated(&mut self, bytes: &[u8]) {
        let (start, len) = (self.reserve(bytes.len() + 1), bytes.len());
        // SAFETY: `reserve` gave room for the bytes and the NUL, and each arm passes `copy_ends` a
        // length within its range.
        unsafe {
            match len {
                4..8 => copy_ends::<4>(bytes, start),
                8..16 => copy_ends::<8>(bytes, start),
                16..32 => copy_ends::<16>(bytes, start),
                32..=64 => copy_ends::<32>(bytes, start),
                _ => ptr::copy_nonoverlapping(bytes.as_ptr(), start, len),
            }
            start.add(len).write(0);
        }
        self.len += len + 1;
    }

    #[hot]
    fn put_each<S: Stride, T>(
        &mut self,
        count: usize,
        items: impl Iterator<Item = T>,
        fill: impl Fn(T, Slot<'_>) -> Result<()>,
    ) -> Result<usize> {
        let start = self.reserve(count.saturating_mul(S::WIDTH));
        let (filled, len) = kernels::for_run(
            count,
            #[inline(always)]
            move || {
                let (mut filled, mut len) = (0, 0);
                for (index, item) in (0..count).zip(items) {
                    // SAFETY: each earlier item took at most `WIDTH` of the `count * WIDTH` bytes
                    // that were reserved, so that many remain.
                    let slot = unsafe { Slot::new(start, &mut len, S::WIDTH) };
                    fill(item, slot).map_err(|error| error.in_element(index))?;
                    filled += 1;
                }
                Result::<_>::Ok((filled, len))
            },
        )?;
        self.len += len;
        Ok(filled)
    }
}

/// Copies `bytes` as two blocks that overlap, which is cheaper than a call to `memcpy`.
///
/// # Safety
///
/// There must be from `N` to `2 * N` bytes, and `to` must be valid for writing them all.
#[hot]
unsafe fn copy_ends<const N: usize>(bytes: &[u8], to: *mut u8) {
    for at in [0, bytes.len() - N] {
        // SAFETY: `at + N <= bytes.len()`, and the caller vouches for that many at `to`.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr().add(at), to.add(at), N) };
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::error::ErrorKind;

    struct Two;

    impl Stride for Two {
        const WIDTH: usize = 2;
    }

    #[test]
    fn every_kind_of_write_survives_growth() {
        for capacity in 0..80 {
            let mut home = Vec::with_capacity(capacity);
            home.push(9);
            let mut expected = vec![9];
            let mut cursor = Cursor::new(&mut home);
            for n in 0..40u8 {
                cursor.put(&[n; 3]);
                cursor.put_front(&[n; 16], n.into());
                cursor.slot(2).put(&[0, n]);
                expected.extend(
                    [n; 3]
                        .iter()
                        .chain(&[n; 16][..n.min(16).into()])
                        .chain(&[0, n]),
                );
            }
            assert_eq!(cursor.written(), expected);
            cursor.commit();
            assert_eq!(home, expected);
        }
    }

    #[test]
    fn terminated_bytes_of_every_length_fill_their_room_exactly() {
        for len in 0..150u8 {
            let bytes: Vec<u8> = (1..=len).collect();
            let mut home = Vec::with_capacity(bytes.len() + 1);
            let mut cursor = Cursor::new(&mut home);
            cursor.put_terminated(&bytes);
            cursor.commit();
            assert_eq!(home, [&bytes[..], &[0]].concat());
        }
    }

    #[test]
    fn a_wrong_count_or_width_exposes_no_memory() {
        let half_fill = |_, mut slot: Slot<'_>| {
            slot.slot(2).put(&[7]);
            Ok(())
        };
        for (items, expected) in [(3, 3), (100, 100), (500, 100)] {
            let mut home = Vec::new();
            let mut cursor = Cursor::new(&mut home);
            assert_eq!(
                cursor.put_each::<Two, _>(100, 0..items, half_fill),
                Ok(expected)
            );
            cursor.commit();
            assert_eq!(home, vec![7; expected]);
        }
    }

    #[test]
    fn an_error_or_a_panic_commits_nothing() {
        let mut home = vec![1, 2];
        let mut cursor = Cursor::new(&mut home);
        cursor.put(&[7; 1000]);
        assert!(
            cursor
                .put_each::<Two, _>(4, 0..4, |_, _| Err(ErrorKind::End.into()))
                .is_err()
        );
        assert!(catch_unwind(AssertUnwindSafe(|| _ = cursor.slot(usize::MAX))).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| cursor.slot(2).put(&[1, 2, 3]))).is_err());
        assert_eq!(cursor.written().len(), 1002);
        assert_eq!(home, [1, 2]);
    }
}
