//! The write cursor, which appends to a store through a raw pointer.

use core::marker::PhantomData;
use core::ptr::{self, NonNull};

use bytes::Bytes;

use super::store::{Borrowed, LARGE, Store};
use crate::error::Result;

/// How many bytes each test of the capacity asks for, at least.
pub(crate) const WINDOW: usize = 128;

/// Writes into a store's spare capacity.
///
/// One test of the capacity gives `room` for many small writes. Once they are inlined, `room` is a
/// constant at each of them, and their own tests vanish. A store that only counts has no room at all.
pub(crate) struct Cursor<B: Borrowed> {
    store: NonNull<B::Store>,
    /// Invariant: this many bytes of a store that keeps them are initialised.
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
        if !run.admits(count.saturating_mul(width)) {
            return Ok(count);
        }
        run.measure(count.saturating_mul(width));
        for (index, item) in (0..count).zip(items) {
            // There is room: each earlier item took at most `width`, or was followed by a new
            // `measure`.
            let cell = Cursor {
                store: run.store,
                len: run.len,
                next: run.next,
                room: if S::KEEPS { width } else { 0 },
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
    #[cfg_attr(not(debug_assertions), inline(always))]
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn resume(&mut self) {
        (self.len, self.room, self.within_first_room) = (self.store().len(), 0, false);
    }

    /// Lets `change` work on the store, and then moves to its end.
    #[inline(always)]
    pub(crate) fn with_store<T>(&mut self, change: impl FnOnce(&mut B::Store) -> T) -> T {
        let result = change(self.lend());
        self.resume();
        result
    }

    /// Forgets what was written after `position`.
    #[inline]
    pub(crate) fn truncate(&mut self, position: usize) {
        self.with_store(|store| store.truncate(position));
    }

    /// Overwrites the `N` bytes that come before the last `later`.
    #[inline(always)]
    pub(crate) fn patch<const N: usize>(&mut self, later: usize, bytes: [u8; N]) {
        let position = self.position().checked_sub(later.saturating_add(N));
        let position = position.expect("the bytes have been written");
        if const { !B::Store::IS_CONTIGUOUS } {
            return self.with_store(|store| store.patch(position, &bytes));
        }
        (self.room, self.within_first_room) = (0, false);
        // SAFETY: these bytes have been written, so the store has them.
        unsafe { self.store().at(position).cast::<[u8; N]>().write(bytes) };
    }

    #[inline(always)]
    pub(crate) fn position(&mut self) -> usize {
        if const { B::Store::BORROWS } {
            return self.len + self.store().borrowed();
        }
        self.len
    }

    /// About where the next byte goes. It is good only as a hint.
    #[inline(always)]
    pub(crate) fn address(&self) -> *const u8 {
        self.next
    }

    /// All that has been written, if the store has it.
    #[inline(always)]
    pub(crate) fn written(&mut self) -> Option<&[u8]> {
        // The first call may change the store's length, and the second does not.
        self.with_store(|store| store.whole().map(drop))?;
        self.store().whole()
    }

    /// Sets `room` to 0, so that it is a compile-time constant again where two branches join.
    #[inline(always)]
    pub(crate) fn forget_room(&mut self) {
        self.room = 0;
    }

    /// Ensures `room` bytes of room now, so that the next writes need no test of the capacity.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn make_room(&mut self, room: usize) {
        if self.room < room {
            self.measure(if room < WINDOW { WINDOW } else { room });
        }
    }

    /// Whether the store can take one write of this size. If not, the write is left out.
    #[inline(always)]
    fn admits(&mut self, size: usize) -> bool {
        let len = self.len;
        self.store().admits(len, size)
    }

    /// Tests the capacity of the store, and makes `room` as large as asked.
    #[inline(always)]
    fn measure(&mut self, room: usize) {
        if const { !B::Store::KEEPS } {
            return;
        }
        let len = self.len;
        let store = self.store();
        if store.room(len) < room {
            // SAFETY: by the invariant, `len` bytes are initialised.
            unsafe { grow(store, len, room) };
        }
        self.next = store.at(len);
        (self.room, self.within_first_room) = (room, false);
    }

    /// Takes `most` bytes of room, and returns where they start, unless the store only counts.
    #[inline(always)]
    fn claim(&mut self, most: usize) -> Option<*mut u8> {
        if const { !B::Store::KEEPS } {
            return None;
        }
        self.make_room(most);
        self.room -= most;
        Some(self.next)
    }

    /// # Safety
    ///
    /// If the store keeps bytes, the first `len` of the last claim must have been written.
    #[inline(always)]
    unsafe fn advance(&mut self, len: usize) {
        if const { !B::Store::KEEPS } {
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
        let result = match self.claim(MOST) {
            Some(to) => write(to),
            None if const { B::Store::KEEPS } => unreachable!(),
            None => write([0; MOST].as_mut_ptr()),
        };
        // SAFETY: the caller vouches for it.
        unsafe { self.advance(len) };
        result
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
        if !self.admits(bytes.len()) {
            return;
        }
        if let Some(to) = self.claim(bytes.len()) {
            // SAFETY: these bytes were claimed, in memory that nothing else can borrow.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len()) };
        }
        // SAFETY: they have been written.
        unsafe { self.advance(bytes.len()) };
    }

    /// Like `put`, but lets a store that borrows share large bytes.
    #[inline(always)]
    pub(crate) fn put_shared(&mut self, bytes: &Bytes) {
        if const { B::Store::BORROWS } && bytes.len() >= LARGE {
            return self.with_store(|store| store.borrow(bytes));
        }
        self.put(bytes);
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
mod tests;
