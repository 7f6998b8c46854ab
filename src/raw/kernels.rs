//! Vector kernels: plain loops, compiled a second time for AVX2 and chosen at run time.

use alloc::vec::Vec;

use crate::error::Result;

/// Below this many elements, the call into the wide copy of a loop costs more than it saves.
const WORTH_A_CALL: usize = 32;

/// Runs a loop over `count` elements with the widest instructions that the processor has.
///
/// `work` must be inlined, with all that it calls, to be compiled for them.
#[hot]
pub(crate) fn for_run<R>(count: usize, work: impl FnOnce() -> R) -> R {
    #[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
    if count >= WORTH_A_CALL && avx2::detected() {
        // SAFETY: the processor has every feature that `avx2::run` is compiled for.
        return unsafe { avx2::run(work) };
    }
    // Without `std` there is no detection: the loop gets the features that the build enables.
    let _ = (count, WORTH_A_CALL);
    work()
}

#[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
mod avx2 {
    use std::is_x86_feature_detected as has;

    #[inline]
    pub(super) fn detected() -> bool {
        has!("avx2")
            && has!("bmi1")
            && has!("bmi2")
            && has!("lzcnt")
            && has!("movbe")
            && has!("popcnt")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,movbe,popcnt")]
    pub(super) fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// Asks for the memory a little way past `place`, which a loop is about to reach. The processor's
/// own prefetching stops at each page, and falls behind on a large job.
#[hot]
pub(crate) fn prefetch_past<T: ?Sized>(place: *const T) {
    let ahead = place.cast::<i8>().wrapping_add(2048);
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: the build enables SSE, and a prefetch of any address has no effect but on the cache.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(ahead);
    }
    let _ = ahead;
}

/// One bit for each byte of the block, set if the byte is NUL.
#[hot]
pub(crate) fn nul_mask(block: &[u8; 16]) -> u16 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    {
        use core::arch::x86_64::{
            _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_setzero_si128,
        };
        // SAFETY: the build enables SSE2, and the load needs 16 readable bytes at any alignment.
        unsafe {
            _mm_movemask_epi8(_mm_cmpeq_epi8(
                _mm_loadu_si128(block.as_ptr().cast()),
                _mm_setzero_si128(),
            )) as u16
        }
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    portable_nul_mask(block)
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[hot]
fn portable_nul_mask(block: &[u8; 16]) -> u16 {
    const LOW_SEVEN: u64 = u64::from_ne_bytes([0x7f; 8]);
    let half = |word: [u8; 8]| {
        let word = u64::from_le_bytes(word);
        let top_bits = !(((word & LOW_SEVEN) + LOW_SEVEN) | word | LOW_SEVEN);
        // The product gathers the eight top bits in its last byte.
        ((top_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16
    };
    let words = block.as_chunks().0;
    half(words[0]) | half(words[1]) << 8
}

/// `bytes` as a `str`, if they are UTF-8. ASCII, the usual case, is told a word at a time and with
/// no call.
#[hot]
pub(crate) fn utf8(bytes: &[u8]) -> Option<&str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        Some(unsafe { str::from_utf8_unchecked(bytes) })
    } else {
        str::from_utf8(bytes).ok()
    }
}

/// Appends the results of `make`, one for each item that the spare capacity has room for.
///
/// Unlike `push`, the loop holds no check of the capacity and no store of the length, which lets
/// it become vector code.
#[hot]
pub(crate) fn fill<I, T>(
    into: &mut Vec<T>,
    items: impl Iterator<Item = I>,
    mut make: impl FnMut(I) -> Result<T>,
) -> Result<()> {
    let mut guard = Filled {
        len: into.len(),
        into,
    };
    for (place, item) in guard.into.spare_capacity_mut().iter_mut().zip(items) {
        place.write(make(item)?);
        guard.len += 1;
    }
    Ok(())
}

/// Gives the vector what was written, however the loop ends, so that nothing leaks.
struct Filled<'a, T> {
    into: &'a mut Vec<T>,
    len: usize,
}

impl<T> Drop for Filled<'_, T> {
    #[hot]
    fn drop(&mut self) {
        // SAFETY: `fill` raises `len` only after it has written the next place of the capacity.
        unsafe { self.into.set_len(self.len) }
    }
}

#[cfg(test)]
mod tests {
    use alloc::rc::Rc;

    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn the_wide_loop_equals_the_portable_one() {
        let bytes: Vec<u8> = (0..1200u32).map(|n| (n * 37 % 251) as u8).collect();
        for (skew, count) in (0..8).flat_map(|skew| (0..200).map(move |count| (skew, count))) {
            let words = bytes[skew..][..count * 4].as_chunks::<4>().0;
            let swapped = |choice| {
                let mut into = Vec::with_capacity(count);
                for_run(choice, || {
                    fill(&mut into, words.iter(), |w| Ok(u32::from_be_bytes(*w)))
                })
                .unwrap();
                into
            };
            let scalar: Vec<u32> = words.iter().map(|w| u32::from_be_bytes(*w)).collect();
            assert_eq!((swapped(0), swapped(usize::MAX)), (scalar.clone(), scalar));
        }
    }

    #[test]
    fn the_vector_search_equals_the_portable_one() {
        for (mask, filler) in (0..=u16::MAX).zip([1, 0x7f, 0x80, 0xff, 0x41].into_iter().cycle()) {
            let block =
                core::array::from_fn(|index| if mask >> index & 1 == 1 { 0 } else { filler });
            assert_eq!((nul_mask(&block), portable_nul_mask(&block)), (mask, mask));
        }
    }

    #[test]
    fn filling_stops_at_the_capacity() {
        let mut into = Vec::with_capacity(4);
        fill(&mut into, 0..1000u64, Ok).unwrap();
        assert!(into.iter().copied().eq(0..into.capacity() as u64));
    }

    #[test]
    fn what_was_made_before_an_error_is_dropped_once() {
        let shared = Rc::new(());
        let mut into = Vec::with_capacity(9);
        let made = fill(&mut into, 0..9, |n| {
            if n < 5 {
                Ok(shared.clone())
            } else {
                Err(ErrorKind::End.into())
            }
        });
        assert!(made.is_err());
        assert_eq!(Rc::strong_count(&shared), 6);
        drop(into);
        assert_eq!(Rc::strong_count(&shared), 1);
    }
}
