//! An allocator that counts for each thread, so that tests can run side by side.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    /// Allocations and reallocations.
    pub(crate) calls: usize,
    /// The most bytes that were held at once.
    pub(crate) peak: usize,
    /// The bytes that were allocated, less those that were freed.
    pub(crate) held: isize,
}

const NOTHING: Usage = Usage {
    calls: 0,
    peak: 0,
    held: 0,
};

thread_local!(static USAGE: Cell<Usage> = const { Cell::new(NOTHING) });

/// What `work` allocates on this thread.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(NOTHING);
    let result = work();
    (result, USAGE.get())
}

thread_local!(static CEILING: Cell<usize> = const { Cell::new(usize::MAX) });

/// Runs `work` as if the machine had no block of more than `bytes`.
pub(crate) fn with_ceiling<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    CEILING.set(bytes);
    let result = work();
    CEILING.set(usize::MAX);
    result
}

fn record(calls: usize, change: isize) {
    let usage = USAGE.get();
    let held = usage.held + change;
    USAGE.set(Usage {
        calls: usage.calls + calls,
        peak: usage.peak.max(held.max(0) as usize),
        held,
    });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged or fails, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > CEILING.get() {
            return ptr::null_mut();
        }
        record(1, layout.size() as isize);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if size > CEILING.get() {
            return ptr::null_mut();
        }
        record(1, size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(0, -(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
fn the_meter_sees_growth_and_release() {
    let ((), usage) = measure(|| {
        let mut bytes = std::hint::black_box(Vec::<u8>::with_capacity(100));
        bytes.reserve_exact(300);
        drop(std::hint::black_box(bytes));
        std::hint::black_box(Box::new([0u8; 50]));
    });
    assert_eq!((usage.calls, usage.peak), (3, 300));
}
