//! The write cursor, which appends to a store through a raw pointer.

use core::marker::PhantomData;
use core::ptr::{self, NonNull};
use core::slice;

use super::store::{Borrowed, Store};
use crate::error::Result;

/// How many bytes each test of the capacity asks for, at least.
pub(crate) const WINDOW: usize = 128;

/// Writes into a store's spare capacity.
///
/// One test of the capacity gives `room` for many small writes. Once they are inlined, `room` is a
/// constant at each of them, and their own tests vanish. A store that cannot grow has no such slack,
/// so there `room` stays 0 and each write is tested.
pub(crate) struct Cursor<B: Borrowed> {
    store: NonNull<B::Store>,
    /// Invariant: this many bytes of a growing store are initialised.
    len: usize,
    /// Invariant: unless `room` is 0, this points at byte `len`, and is valid for writing `room`.
    next: *mut u8,
    room: usize,
    /// Whether every write so far has fitted in the room that the cursor was created with.
    within_first_room: bool,
    borrow: PhantomData<B>,
}

impl<'a, S: Store> Cursor<&'a mut S> {
    #[inline(always)]
    pub(crate) fn new(store: &'a mut S) -> Self {
        Self {
            len: store.len(),
            next: ptr::dangling_mut(),
            room: 0,
            within_first_room: false,
            store: NonNull::from(store),
            borrow: PhantomData,
        }
    }

    /// Appends up to `count` items of `width` bytes each, after one test of the capacity, and
    /// returns how many there were. An item of another width costs another test.
    #[inline(always)]
    pub(crate) fn append_each<T, C>(
        store: &'a mut S,
        context: &mut C,
        count: usize,
        width: usize,
        items: impl Iterator<Item = T>,
        write: impl for<'c> Fn(Cursor<&'c mut S>, &'c mut C, T) -> Result<Cursor<&'c mut S>>,
    ) -> Result<usize> {
        let (mut run, mut written) = (Self::new(store), 0);
        run.measure(count.saturating_mul(width));
        for (index, item) in (0..count).zip(items) {
            // There is room: each earlier item took at most `width`, or was followed by a new
            // `measure`.
            let cell = Cursor {
                store: run.store,
                len: run.len,
                next: run.next,
                room: if S::GROWS { width } else { 0 },
                within_first_room: true,
                borrow: PhantomData,
            };
            let cell = write(cell, context, item).map_err(|error| error.in_element(index))?;
            assert!(cell.store == run.store, "another cursor came back");
            (run.len, run.next, written) = (cell.len, cell.next, index + 1);
            if !cell.within_first_room {
                run.measure((count - written).saturating_mul(width));
            }
        }
        run.commit();
        Ok(written)
    }
}

impl<B: Borrowed> Cursor<B> {
    #[inline(always)]
    fn store(&mut self) -> &mut B::Store {
        // SAFETY: the cursor holds the only borrow of the store, and the result borrows the cursor.
        unsafe { self.store.as_mut() }
    }

    /// Sets the store's length to cover what has been written.
    #[inline(always)]
    pub(crate) fn commit(mut self) {
        self.lend();
    }

    /// Commits, and hands out the store. Call [`resume`](Self::resume) before writing again.
    #[inline(always)]
    pub(crate) fn lend(&mut self) -> &mut B::Store {
        let len = self.len;
        // The borrower may do anything to the store, so nothing is known of it any more.
        (self.len, self.room, self.within_first_room) = (0, 0, false);
        let store = self.store();
        // SAFETY: by the invariant, `len` bytes are initialised.
        unsafe { store.set_len(len) };
        store
    }

    /// Moves to the end of the store.
    #[inline(always)]
    pub(crate) fn resume(&mut self) {
        (self.len, self.room, self.within_first_room) = (self.store().len(), 0, false);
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

    /// About where the next byte goes. It is good only as a hint.
    #[inline(always)]
    pub(crate) fn address(&self) -> *const u8 {
        self.next
    }

    /// All that has been written, unless the store had no room for some of it.
    #[inline(always)]
    pub(crate) fn written(&mut self) -> Option<&mut [u8]> {
        if const { !B::Store::GROWS } && self.len > self.store().capacity() {
            return None;
        }
        // `start` ends the pointer `next`, so the next write has to get another.
        (self.room, self.within_first_room) = (0, false);
        // SAFETY: `len` bytes are in the store, and are initialised. The result borrows the cursor.
        Some(unsafe { slice::from_raw_parts_mut(self.store().start(), self.len) })
    }

    /// Sets `room` to 0, so that it is a compile-time constant again where two branches join.
    #[inline(always)]
    pub(crate) fn forget_room(&mut self) {
        self.room = 0;
    }

    /// Ensures `room` bytes of room now, so that the next writes need no test of the capacity.
    #[inline(always)]
    pub(crate) fn make_room(&mut self, room: usize) {
        if self.room < room {
            self.measure(if room < WINDOW { WINDOW } else { room });
        }
    }

    /// Tests the capacity of a growing store, and makes `room` as large as asked.
    #[inline(always)]
    fn measure(&mut self, room: usize) {
        if const { !B::Store::GROWS } {
            return;
        }
        let len = self.len;
        let store = self.store();
        if store.capacity() - len < room {
            // SAFETY: by the invariant, `len` bytes are initialised.
            unsafe { grow(store, len, room) };
        }
        // SAFETY: `len` is within the capacity.
        self.next = unsafe { store.start().add(len) };
        (self.room, self.within_first_room) = (room, false);
    }

    /// Takes `most` bytes of room, and returns where they start. Only a store that cannot grow fails.
    #[inline(always)]
    fn claim(&mut self, most: usize) -> Option<*mut u8> {
        if const { !B::Store::GROWS } {
            let (len, store) = (self.len, self.store());
            let fits = store.capacity() > 0 && len.saturating_add(most) <= store.capacity();
            return fits.then(|| store.start().wrapping_add(len));
        }
        self.make_room(most);
        self.room -= most;
        Some(self.next)
    }

    /// # Safety
    ///
    /// In a growing store, the first `len` bytes of the last claim must have been written.
    #[inline(always)]
    unsafe fn advance(&mut self, len: usize) {
        if const { !B::Store::GROWS } {
            return self.len = self.len.saturating_add(len);
        }
        // SAFETY: the caller vouches that these bytes are in the allocation.
        self.next = unsafe { self.next.add(len) };
        self.len += len;
    }

    /// Lets `write` use `MOST` bytes, and keeps the first `len`.
    ///
    /// # Safety
    ///
    /// `len` must be at most `MOST`, and `write` must write that many.
    #[inline(always)]
    unsafe fn put_by<const MOST: usize, R>(
        &mut self,
        len: usize,
        write: impl FnOnce(*mut u8) -> R,
    ) -> R {
        match self.claim(MOST) {
            Some(to) => {
                let result = write(to);
                // SAFETY: the caller vouches for it.
                unsafe { self.advance(len) };
                result
            }
            None if const { B::Store::GROWS } => unreachable!(),
            None => {
                let mut aside = [0; MOST];
                let result = write(aside.as_mut_ptr());
                self.put(&aside[..len]);
                result
            }
        }
    }

    #[inline(always)]
    pub(crate) fn put_array<const N: usize>(&mut self, bytes: [u8; N]) {
        if let Some(to) = self.claim(N) {
            // SAFETY: `N` bytes were claimed.
            unsafe { to.cast::<[u8; N]>().write(bytes) };
        }
        // SAFETY: they have been written.
        unsafe { self.advance(N) };
    }

    /// Writes the first `len` of `bytes`. A copy of fixed size is far cheaper than one of `len`.
    #[inline(always)]
    pub(crate) fn put_front<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        // SAFETY: `N` bytes are written, and at most `N` are kept.
        unsafe {
            self.put_by::<N, _>(
                if len < N { len } else { N },
                #[inline(always)]
                |to| to.cast::<[u8; N]>().write(bytes),
            );
        }
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        if let Some(to) = self.claim(bytes.len()) {
            // SAFETY: these bytes were claimed, in memory that nothing else can borrow.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len()) };
        }
        // SAFETY: they have been written.
        unsafe { self.advance(bytes.len()) };
    }

    /// Writes from `N` to `4 * N` bytes as four blocks that overlap, and returns the blocks. This
    /// needs no branch on the length, whereas the exit of a loop would be mispredicted.
    #[inline(always)]
    pub(crate) fn put_blocks<const N: usize>(&mut self, bytes: &[u8]) -> [[u8; N]; 4] {
        assert!(N <= bytes.len() && bytes.len() <= 4 * N && 4 * N <= FEW_BYTES);
        // SAFETY: the length is in range, and that many bytes are written.
        unsafe {
            self.put_by::<FEW_BYTES, _>(
                bytes.len(),
                #[inline(always)]
                |to| copy_blocks(bytes.as_ptr(), bytes.len(), to.cast(), &|byte| [byte]),
            )
        }
    }

    /// Writes up to [`few`] items of `N` bytes each, as overlapping blocks like `put_blocks`.
    #[inline(always)]
    pub(crate) fn put_few<const N: usize, T: Copy>(
        &mut self,
        items: &[T],
        encode: impl Fn(T) -> [u8; N],
    ) {
        assert!(items.len() <= few(N) && few(N) * N <= FEW_BYTES);
        let (from, len) = (items.as_ptr(), items.len());
        // SAFETY: each arm has a length in its range, and writes that many items.
        unsafe {
            self.put_by::<FEW_BYTES, _>(
                len * N,
                #[inline(always)]
                |to| {
                    if const { few(N) > 16 } && len > 16 {
                        copy_blocks::<16, N, T>(from, len, to.cast(), &encode);
                    } else if const { few(N) > 4 } && len > 4 {
                        copy_blocks::<4, N, T>(from, len, to.cast(), &encode);
                    } else if len > 0 {
                        copy_blocks::<1, N, T>(from, len, to.cast(), &encode);
                    }
                },
            );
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
/// The first `len` bytes of the store must be initialised.
#[cold]
#[inline(never)]
unsafe fn grow(store: &mut impl Store, len: usize, room: usize) {
    // SAFETY: the caller vouches for these bytes. `reserve` moves only those within the length.
    unsafe { store.set_len(len) };
    store.reserve(room);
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
    use alloc::vec::Vec;

    use bytes::BytesMut;

    use super::super::store::{Counter, Fixed};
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
            assert_eq!(cursor.written().unwrap(), expected);
            cursor.commit();
            assert_eq!(vec, expected);
        }
    }

    fn write_every_kind(store: &mut impl Store) -> usize {
        let mut cursor = Cursor::new(store);
        for n in 4..16 {
            cursor.put(&[n; 3]);
            cursor.put_array([0, n]);
            cursor.put_blocks::<4>(&[n; 16][..n.into()]);
            cursor.put_few(&[n; 16][..n.into()], |item| [1, item]);
            cursor.put_front([n; 16], n.into());
        }
        cursor.lend().len()
    }

    #[test]
    fn every_store_gets_the_same_bytes_or_counts_them() {
        let (mut expected, mut growing) = (Vec::new(), BytesMut::new());
        let len = write_every_kind(&mut expected);
        write_every_kind(&mut growing);
        assert_eq!(growing, expected);
        assert_eq!(write_every_kind(&mut Counter::default()), len);
        for room in 0..=len {
            let mut slice = vec![0xee; room];
            assert_eq!(write_every_kind(&mut Fixed::new(&mut slice)), len);
            assert!(room < len || slice == expected);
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

    /// A store that moves at each `start`, so that a write through an earlier pointer is lost.
    struct Moving {
        copies: Vec<Vec<u8>>,
        len: usize,
    }

    // SAFETY: every copy has `capacity` initialised bytes, and none is freed.
    unsafe impl Store for Moving {
        const GROWS: bool = true;

        fn len(&self) -> usize {
            self.len
        }

        fn capacity(&self) -> usize {
            4 * WINDOW
        }

        fn start(&mut self) -> *mut u8 {
            self.copies.push(self.copies.last().unwrap().clone());
            self.copies.last_mut().unwrap().as_mut_ptr()
        }

        unsafe fn set_len(&mut self, len: usize) {
            self.len = len;
        }
    }

    #[test]
    fn no_pointer_is_used_after_the_bytes_have_been_looked_at() {
        let copies = vec![vec![0; 4 * WINDOW]];
        let mut store = Moving { copies, len: 0 };
        let mut cursor = Cursor::new(&mut store);
        cursor.put_array([1]);
        cursor.written();
        cursor.put_array([2]);
        cursor.commit();
        let written = Cursor::append_each(&mut store, &mut (), 2, 1, 3..5, |mut cell, _, byte| {
            cell.put_array([byte]);
            cell.written();
            Ok(cell)
        });
        assert_eq!(written, Ok(2));
        assert_eq!(store.copies.pop().unwrap()[..store.len], [1, 2, 3, 4]);
    }

    #[test]
    fn a_lent_vector_may_be_replaced() {
        let mut vec = Vec::new();
        let mut cursor = Cursor::new(&mut vec);
        cursor.put(&[7; 1000]);
        *cursor.lend() = vec![1];
        assert!(cursor.written().unwrap().is_empty());
        cursor.resume();
        cursor.put(&[2, 3]);
        cursor.truncate(2);
        cursor.put_array([4]);
        cursor.commit();
        assert_eq!(vec, [1, 2, 4]);
    }
}
