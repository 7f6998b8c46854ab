//! Hints that bring the memory of a long list into the cache before a loop reaches it.
//!
//! A processor's own prefetcher stops at the end of each page. A hint reads nothing and cannot
//! fault, so it may name any address.

/// How far ahead of the loop to ask, in bytes.
const DISTANCE: usize = 2048;

const CACHE_LINE: usize = 64;

/// Smaller elements are moved several at once by vector code, which a hint would prevent.
const LEAST_SIZE: usize = 24;

/// An element with more lines than this takes long enough to hide the wait.
const MOST_LINES: usize = 4;

/// Asks for what a loop will reach soon, on both of its sides. Its element is now at `value`, and
/// has `size` bytes in memory. On the wire it is at `wire`, and has at least `width` bytes.
#[inline]
pub(crate) fn prefetch(value: *const u8, size: usize, wire: *const u8, width: usize) {
    if size >= LEAST_SIZE {
        ahead_of(value, size);
        ahead_of(wire, width);
    }
}

#[inline]
fn ahead_of(place: *const u8, step: usize) {
    for line in 0..step.div_ceil(CACHE_LINE).clamp(1, MOST_LINES) {
        hint(place.wrapping_add(DISTANCE + line * CACHE_LINE));
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
#[inline]
fn hint(address: *const u8) {
    use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    // SAFETY: the build enables SSE, and a prefetch accepts any address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse")))]
#[inline]
fn hint(_: *const u8) {}
