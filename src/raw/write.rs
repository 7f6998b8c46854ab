//! The write cursor, which appends to a vector through a raw pointer.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr::{self, NonNull};
use core::slice;

use crate::error::Result;

/// How many bytes each test of the capacity asks for, at least.
pub(crate) const WINDOW: usize = 128;

/// Writes into a vector's spare capacity.
///
/// One test of the capacity gives `room` for many small writes. Once they are inlined, `room` is a
/// constant at each of them, and their own tests vanish.
///
/// `Borrow` is always `&mut Vec<u8>`. As a parameter, it lets a trait hide that lifetime.
pub(crate) struct Cursor<Borrow> {
    vec: NonNull<Vec<u8>>,
    /// Invariant: this many bytes of the vector's allocation are initialised.
    len: usize,
    /// Invariant: unless `room` is 0, this points at byte `len`, and is valid for writing `room`.
    next: *mut u8,
    room: usize,
    /// Whether the cursor has only ever used up the room that it was made with.
    within_first_room: bool,
    borrow: PhantomData<Borrow>,
}

/// A cursor over a vector that is borrowed for `'a`.
pub(crate) type CursorOver<'a> = Cursor<&'a mut Vec<u8>>;

impl<'a> CursorOver<'a> {
    #[inline(always)]
    pub(crate) fn new(vec: &'a mut Vec<u8>) -> Self {
        Self {
            len: vec.len(),
            next: ptr::dangling_mut(),
            room: 0,
            within_first_room: false,
            vec: NonNull::from(vec),
            borrow: PhantomData,
        }
    }

    /// Appends up to `count` items of `width` bytes each, after one test of the capacity, and
    /// returns how many there were. An item of another width costs another test.
    #[inline(always)]
    pub(crate) fn append_each<T, C>(
        vec: &'a mut Vec<u8>,
        context: &mut C,
        count: usize,
        width: usize,
        items: impl Iterator<Item = T>,
        write: impl for<'c> Fn(CursorOver<'c>, &'c mut C, T) -> Result<CursorOver<'c>>,
    ) -> Result<usize> {
        let (mut run, mut written) = (Self::new(vec), 0);
        run.measure(count.saturating_mul(width));
        for (index, item) in (0..count).zip(items) {
            // Each earlier item took at most `width`, or was followed by a new measure.
            let cell = Cursor {
                room: width,
                within_first_room: true,
                ..run
            };
            let cell = write(cell, context, item).map_err(|error| error.in_element(index))?;
            assert!(cell.vec == run.vec, "another cursor came back");
            (run.len, run.next, written) = (cell.len, cell.next, index + 1);
            if !cell.within_first_room {
                run.measure((count - written).saturating_mul(width));
            }
        }
        run.commit();
        Ok(written)
    }
}

impl<Borrow> Cursor<Borrow> {
    #[inline(always)]
    fn vec(&mut self) -> &mut Vec<u8> {
        // SAFETY: the cursor holds the only borrow of the vector, and the result borrows the cursor.
        unsafe { self.vec.as_mut() }
    }

    /// Gives the vector what has been written.
    #[inline(always)]
    pub(crate) fn commit(mut self) {
        self.lend();
    }

    /// Commits, and hands out the vector. Call [`resume`](Self::resume) before writing again.
    #[inline(always)]
    pub(crate) fn lend(&mut self) -> &mut Vec<u8> {
        let len = self.len;
        // The borrower may do anything to the vector, so nothing is known of it any more.
        (self.len, self.room, self.within_first_room) = (0, 0, false);
        let vec = self.vec();
        // SAFETY: by the invariant, `len` bytes are initialised.
        unsafe { vec.set_len(len) };
        vec
    }

    /// Moves to the end of the vector.
    #[inline(always)]
    pub(crate) fn resume(&mut self) {
        (self.len, self.room, self.within_first_room) = (self.vec().len(), 0, false);
    }

    /// Forgets what was written after `position`.
    #[inline]
    pub(crate) fn truncate(&mut self, position: usize) {
        (self.len, self.room, self.within_first_room) = (self.len.min(position), 0, false);
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.len
    }

    /// All that has been written.
    #[inline(always)]
    pub(crate) fn written(&mut self) -> &mut [u8] {
        // SAFETY: by the invariant, `len` bytes are initialised. The result borrows the cursor.
        unsafe { slice::from_raw_parts_mut(self.vec().as_mut_ptr(), self.len) }
    }

    /// Gives up the room that is left, so that it is a constant again where two paths meet.
    #[inline(always)]
    pub(crate) fn forget_room(&mut self) {
        self.room = 0;
    }

    /// Any test of the capacity that the next writes need happens here, and not among them.
    #[inline(always)]
    pub(crate) fn make_room(&mut self, room: usize) {
        if self.room < room {
            self.measure(if room < WINDOW { WINDOW } else { room });
        }
    }

    /// Tests the capacity, and makes `room` as large as asked.
    #[inline(always)]
    fn measure(&mut self, room: usize) {
        let len = self.len;
        let vec = self.vec();
        if vec.capacity() - len < room {
            // SAFETY: by the invariant, `len` bytes are initialised.
            unsafe { grow(vec, len, room) };
        }
        // SAFETY: `len` is within the capacity.
        self.next = unsafe { vec.as_mut_ptr().add(len) };
        (self.room, self.within_first_room) = (room, false);
    }

    /// Takes `most` bytes of room, and returns where they start.
    #[inline(always)]
    fn claim(&mut self, most: usize) -> *mut u8 {
        self.make_room(most);
        self.room -= most;
        self.next
    }

    /// # Safety
    ///
    /// The first `len` bytes of the last claim must have been written.
    #[inline(always)]
    unsafe fn advance(&mut self, len: usize) {
        // SAFETY: the caller vouches that these bytes are in the allocation.
        self.next = unsafe { self.next.add(len) };
        self.len += len;
    }

    #[inline(always)]
    pub(crate) fn put_array<const N: usize>(&mut self, bytes: [u8; N]) {
        let to = self.claim(N);
        // SAFETY: `N` bytes were claimed, and are written.
        unsafe {
            to.cast::<[u8; N]>().write_unaligned(bytes);
            self.advance(N);
        }
    }

    /// Writes the first `len` of `bytes`. A copy of fixed size is far cheaper than one of `len`.
    #[inline(always)]
    pub(crate) fn put_front<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        let to = self.claim(N);
        // SAFETY: `N` bytes were claimed and are written, and at most `N` are kept.
        unsafe {
            to.cast::<[u8; N]>().write_unaligned(bytes);
            self.advance(if len < N { len } else { N });
        }
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        let to = self.claim(bytes.len());
        // SAFETY: these bytes were claimed, in an allocation that nothing else can borrow.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len());
            self.advance(bytes.len());
        }
    }

    /// Writes from `B` to `4 * B` bytes as four blocks that overlap, and returns the blocks. That
    /// takes no branch on their number, where a loop would end in a mispredicted one.
    #[inline(always)]
    pub(crate) fn put_blocks<const B: usize>(&mut self, bytes: &[u8]) -> [[u8; B]; 4] {
        assert!(B <= bytes.len() && bytes.len() <= 4 * B && 4 * B <= FEW_BYTES);
        let to = self.claim(FEW_BYTES).cast();
        // SAFETY: the length is in range, and that many bytes were claimed and are written.
        unsafe {
            let blocks = copy_blocks(bytes.as_ptr(), bytes.len(), to, &|byte| [byte]);
            self.advance(bytes.len());
            blocks
        }
    }

    /// Writes up to [`few`] items of `N` bytes each, in the same way.
    #[inline(always)]
    pub(crate) fn put_few<const N: usize, T: Copy>(
        &mut self,
        items: &[T],
        encode: impl Fn(T) -> [u8; N],
    ) {
        assert!(items.len() <= few(N) && few(N) * N <= FEW_BYTES);
        let (from, len, to) = (items.as_ptr(), items.len(), self.claim(FEW_BYTES).cast());
        // SAFETY: each arm has a length in its range, and that many items were claimed and are written.
        unsafe {
            if const { few(N) > 16 } && len > 16 {
                copy_blocks::<16, N, T>(from, len, to, &encode);
            } else if const { few(N) > 4 } && len > 4 {
                copy_blocks::<4, N, T>(from, len, to, &encode);
            } else if len > 0 {
                copy_blocks::<1, N, T>(from, len, to, &encode);
            }
            self.advance(len * N);
        }
    }
}

/// The most bytes that [`Cursor::put_blocks`] writes.
pub(crate) const FEW_BYTES: usize = 64;

/// The most items of this width that [`Cursor::put_few`] writes.
pub(crate) const fn few(width: usize) -> usize {
    match width {
        ..=1 => 64,
        2..=4 => 16,
        _ => 4,
    }
}

/// Makes room for `room` bytes after the first `len`.
///
/// # Safety
///
/// The first `len` bytes of the vector's allocation must be initialised.
#[cold]
#[inline(never)]
unsafe fn grow(vec: &mut Vec<u8>, len: usize, room: usize) {
    // SAFETY: the caller vouches for these bytes. `reserve` moves only those within the length.
    unsafe { vec.set_len(len) };
    vec.reserve(room);
}

/// Encodes `len` items as four blocks of `B` that overlap, and returns the blocks.
///
/// # Safety
///
/// `len` must be from `B` to `4 * B`, and both pointers must be valid for that many.
#[inline(always)]
unsafe fn copy_blocks<const B: usize, const N: usize, T: Copy>(
    from: *const T,
    len: usize,
    to: *mut [u8; N],
    encode: &impl Fn(T) -> [u8; N],
) -> [[T; B]; 4] {
    let step = len / (2 * B) * B;
    // SAFETY: `step` is 0, `B` or `2 * B`, and at most `len - B`. So each block lies within `len`.
    unsafe {
        [
            copy_block(from, to, encode),
            copy_block(from.add(step), to.add(step), encode),
            copy_block(from.add(len - B - step), to.add(len - B - step), encode),
            copy_block(from.add(len - B), to.add(len - B), encode),
        ]
    }
}

/// # Safety
///
/// Both pointers must be valid for `B` items.
#[inline(always)]
unsafe fn copy_block<const B: usize, const N: usize, T: Copy>(
    from: *const T,
    to: *mut [u8; N],
    encode: &impl Fn(T) -> [u8; N],
) -> [T; B] {
    // SAFETY: the caller vouches for it.
    let block = unsafe { from.cast::<[T; B]>().read() };
    let (mut bytes, mut index) = ([[0; N]; B], 0);
    while index < B {
        bytes[index] = encode(block[index]);
        index += 1;
    }
    // SAFETY: the caller vouches for it, and bytes need no alignment.
    unsafe { to.cast::<[[u8; N]; B]>().write(bytes) };
    block
}

#[cfg(test)]
mod tests {
    use alloc::boxed::Box;
    use alloc::vec;

    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn every_kind_of_write_survives_growth() {
        for capacity in 0..2 * WINDOW {
            let mut vec = Vec::with_capacity(capacity);
            vec.push(9);
            let mut expected = vec![9];
            let mut cursor = Cursor::new(&mut vec);
            for n in 0..40u8 {
                cursor.put(&[n; 3]);
                cursor.put_front([n; 16], n.into());
                cursor.put_array([0, n]);
                expected.extend([n; 3]);
                expected.extend(&[n; 16][..n.min(16).into()]);
                expected.extend([0, n]);
            }
            assert_eq!(cursor.written(), expected);
            cursor.commit();
            assert_eq!(vec, expected);
        }
    }

    #[test]
    fn a_few_items_of_every_number_and_width_are_written_whole() {
        fn check<const N: usize>() {
            for len in 0..=few(N) as u8 {
                let (items, mut vec): (Box<[u8]>, _) = ((1..=len).collect(), Vec::new());
                let mut cursor = Cursor::new(&mut vec);
                cursor.put_few(&items, |item| [item; N]);
                cursor.commit();
                assert!(vec.into_iter().eq(items.iter().flat_map(|&item| [item; N])));
            }
        }
        check::<1>();
        check::<2>();
        check::<4>();
        check::<8>();
    }

    #[test]
    fn a_wrong_count_or_width_exposes_no_memory() {
        for (items, width) in [(3, 2), (100, 1), (100, 3), (500, 2), (100, 300)] {
            let mut vec = Vec::new();
            let written =
                Cursor::append_each(&mut vec, &mut (), 100, 2, 0..items, |mut cell, _, _| {
                    cell.put(&vec![7; width]);
                    Ok(cell)
                });
            assert_eq!(written, Ok(items.min(100)));
            assert_eq!(vec, vec![7; items.min(100) * width]);
        }
    }

    #[test]
    fn a_failed_run_exposes_no_memory() {
        let mut vec = vec![1, 2];
        let failed = Cursor::append_each(&mut vec, &mut (), 4, 2, 0..4, |_, _, _| {
            Err(ErrorKind::End.into())
        });
        assert_eq!(failed.unwrap_err().path(), "[0]");
        assert_eq!(vec, [1, 2]);
    }

    #[test]
    fn a_lent_vector_may_be_replaced() {
        let mut vec = Vec::new();
        let mut cursor = Cursor::new(&mut vec);
        cursor.put(&[7; 1000]);
        *cursor.lend() = vec![1];
        assert!(cursor.written().is_empty());
        cursor.resume();
        cursor.put(&[2, 3]);
        cursor.truncate(2);
        cursor.put_array([4]);
        cursor.commit();
        assert_eq!(vec, [1, 2, 4]);
    }
}
