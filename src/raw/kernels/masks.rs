//! Tests of sixteen bytes at once, each of which gives one bit for each byte.

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(crate) use self::portable::{high_bit_mask, nul_mask, plain_ascii_mask};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) use self::sse2::{high_bit_mask, nul_mask, plain_ascii_mask};

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2 {
    use core::arch::x86_64::{__m128i, _mm_cmpeq_epi8, _mm_cmpgt_epi8, _mm_movemask_epi8};
    use core::mem::transmute;

    #[inline(always)]
    fn load(block: &[u8; 16]) -> __m128i {
        // SAFETY: any sixteen bytes are a vector.
        unsafe { transmute(*block) }
    }

    #[inline(always)]
    pub(crate) fn nul_mask(block: &[u8; 16]) -> u16 {
        // SAFETY: the build enables SSE2.
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(block), load(&[0; 16]))) as u16 }
    }

    #[inline(always)]
    pub(crate) fn high_bit_mask(block: &[u8; 16]) -> u16 {
        // SAFETY: the build enables SSE2.
        unsafe { _mm_movemask_epi8(load(block)) as u16 }
    }

    /// Marks the bytes that are ASCII but not NUL. As signed bytes, those are the ones above 0.
    #[inline(always)]
    pub(crate) fn plain_ascii_mask(block: &[u8; 16]) -> u16 {
        // SAFETY: the build enables SSE2.
        unsafe { _mm_movemask_epi8(_mm_cmpgt_epi8(load(block), load(&[0; 16]))) as u16 }
    }
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable {
    const LOW_SEVEN: u64 = u64::from_ne_bytes([0x7f; 8]);

    /// Gathers the top bit of each byte of what `test` makes of each half.
    #[inline(always)]
    fn mask(block: &[u8; 16], test: impl Fn(u64) -> u64) -> u16 {
        let half = |word: [u8; 8]| {
            let bits = (test(u64::from_le_bytes(word)) & !LOW_SEVEN) >> 7;
            (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16
        };
        let words = block.as_chunks().0;
        half(words[0]) | half(words[1]) << 8
    }

    #[inline(always)]
    pub(crate) fn nul_mask(block: &[u8; 16]) -> u16 {
        mask(block, |word| !(((word & LOW_SEVEN) + LOW_SEVEN) | word))
    }

    #[inline(always)]
    pub(crate) fn high_bit_mask(block: &[u8; 16]) -> u16 {
        mask(block, |word| word)
    }

    #[inline(always)]
    pub(crate) fn plain_ascii_mask(block: &[u8; 16]) -> u16 {
        mask(block, |word| ((word & LOW_SEVEN) + LOW_SEVEN) & !word)
    }
}

/// How many bytes [`short_str`] looks at.
pub(crate) const SHORT_STR: usize = 48;

/// Returns the first `len` of `bytes` as a `str`, if they are ASCII, are followed by a NUL and are
/// fewer than [`SHORT_STR`]. It returns `None` near the end of the input, where it cannot load
/// whole blocks.
#[inline(always)]
pub(crate) fn short_str(bytes: &[u8], len: usize) -> Option<&str> {
    let window = bytes.first_chunk::<SHORT_STR>()?;
    if *window.get(len)? != 0 {
        return None;
    }
    let blocks = window.as_chunks().0;
    let mask = |index: usize| u64::from(plain_ascii_mask(&blocks[index])) << (16 * index);
    let mut plain = mask(0);
    if len >= 16 {
        plain |= mask(1) | mask(2);
    }
    if plain.trailing_ones() as usize != len {
        return None;
    }
    // SAFETY: each of these bytes has its bit in the mask, so it is ASCII.
    Some(unsafe { str::from_utf8_unchecked(&window[..len]) })
}

/// `bytes` as a `str`, if they are UTF-8. ASCII, the usual case, needs no call.
#[inline(always)]
pub(crate) fn any_str(bytes: &[u8]) -> Option<&str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        Some(unsafe { str::from_utf8_unchecked(bytes) })
    } else {
        str::from_utf8(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mask_equals_its_portable_twin_and_its_definition() {
        let fillers = [1, 0x7f, 0x80, 0xff, 0x41, 0x81, 0];
        for seed in 0..20_000u64 {
            let noise = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let block: [u8; 16] =
                core::array::from_fn(|at| fillers[(noise >> (3 * at)) as usize % 7]);
            let of = |test: fn(u8) -> bool| {
                let mask = (0..16).fold(0, |mask, at| mask | u16::from(test(block[at])) << at);
                [mask; 2]
            };
            assert_eq!(
                [nul_mask(&block), portable::nul_mask(&block)],
                of(|b| b == 0)
            );
            let high = [high_bit_mask(&block), portable::high_bit_mask(&block)];
            assert_eq!(high, of(|b| b >= 0x80));
            let plain = [plain_ascii_mask(&block), portable::plain_ascii_mask(&block)];
            assert_eq!(plain, of(|b| (1..0x80).contains(&b)));
        }
    }

    #[test]
    fn short_text_is_accepted_only_if_it_is_plain_and_ends_in_nul() {
        for (len, odd_at) in (0..70).flat_map(|len| (0..72).map(move |at| (len, at))) {
            for odd in [0, 0x80, b'b'] {
                let mut bytes = [b'a'; 72];
                bytes[len] = 0;
                bytes[odd_at] = odd;
                let is_plain = bytes[..len].iter().all(|b| (1..0x80).contains(b));
                let expected =
                    (is_plain && bytes[len] == 0 && len < SHORT_STR).then_some(&bytes[..len]);
                assert_eq!(short_str(&bytes, len).map(str::as_bytes), expected);
                assert_eq!(short_str(&bytes[..SHORT_STR - 1], len), None);
            }
        }
    }
}
