//! Loops and searches that use vector instructions. Each also has a portable version.

#[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
pub(crate) mod avx2;
#[cfg(all(feature = "avx512", target_arch = "x86_64"))]
pub(crate) mod avx512;
mod fill;
mod masks;
mod prefetch;

pub(crate) use self::fill::{
    fill, fill_by_index, overwrite_str, try_copy, try_copy_str, try_with_capacity,
};
pub(crate) use self::masks::{SHORT_STR, any_str, high_bit_mask, nul_mask, short_str};
pub(crate) use self::prefetch::prefetch;

/// Runs a loop over `count` elements with the widest instructions that the processor has.
///
/// `work` is compiled twice. It must be inlined, with all that it calls, to gain from that.
///
/// `source` is what the loop reads. A slice that is passed here, rather than captured, is known to
/// the compiler not to overlap what the loop writes, which lets it use vectors.
#[inline(always)]
pub(crate) fn for_run<S, R>(count: usize, source: S, work: impl FnOnce(S) -> R) -> R {
    /// Below this many elements, calling the AVX2 copy of a loop costs more than it saves.
    const WORTH_A_CALL: usize = 32;

    #[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
    if count >= WORTH_A_CALL
        && let Some(avx2) = avx2::Avx2::detect()
    {
        return avx2.run(source, work);
    }
    // Without `std` there is no detection: the loop gets the features that the build enables.
    let _ = (count, WORTH_A_CALL);
    work(source)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    /// Only an optimised build makes vector code of the wide loop, so CI runs this in both profiles.
    #[test]
    fn the_wide_loop_equals_the_portable_one() {
        let bytes: Vec<u8> = (0..1200u32).map(|n| (n * 37 % 251) as u8).collect();
        for (skew, count) in (0..8).flat_map(|skew| (0..200).map(move |count| (skew, count))) {
            let words = bytes[skew..][..count * 4].as_chunks::<4>().0;
            let swapped = |claimed_count| {
                let mut into = Vec::with_capacity(count);
                let filled = for_run(
                    core::hint::black_box(claimed_count),
                    words,
                    #[inline(always)]
                    |words| fill(&mut into, words.iter(), |w| Ok(u32::from_be_bytes(*w))),
                );
                filled.map(|()| into).unwrap()
            };
            let by_hand = |word: &[u8; 4]| word.iter().fold(0, |n, &b| n << 8 | u32::from(b));
            let expected: Vec<u32> = words.iter().map(by_hand).collect();
            assert_eq!(swapped(0), expected);
            assert_eq!(swapped(usize::MAX), expected);
        }
    }
}
