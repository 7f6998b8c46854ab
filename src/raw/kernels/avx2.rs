//! AVX2 code: a second compilation of any loop, and runs of varints. The portable versions of the
//! varint code are in `varint_runs`.

use alloc::vec::Vec;
#[cfg(target_arch = "x86")]
use core::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::*;
use core::mem::transmute;
use std::is_x86_feature_detected as has;

use crate::raw::varint_runs::{Chunk, eight_numbers, word_at};

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    #[inline(never)]
    pub(crate) fn detect() -> Option<Self> {
        let has_bits = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
        (has!("avx2") && has!("movbe") && has_bits).then_some(Self(()))
    }

    #[inline(always)]
    pub(crate) fn run<S, R>(self, source: S, work: impl FnOnce(S) -> R) -> R {
        // SAFETY: `self` shows that the processor has the features.
        unsafe { run(source, work) }
    }

    /// Appends the numbers as varints.
    #[inline]
    pub(crate) fn put<T: Copy>(
        self,
        vec: &mut Vec<u8>,
        items: &[[T; 8]],
        number: impl Fn(T) -> u32 + Copy,
    ) {
        // SAFETY: `self` shows that the processor has the features.
        unsafe { put(vec, items, number) }
    }

    /// Reads the varint at each start, and tells whether all fit in 32 bits.
    #[inline]
    pub(crate) fn decode(
        self,
        chunk: &Chunk,
        starts: &[[u16; 8]],
        numbers: &mut [[u32; 8]],
    ) -> bool {
        // SAFETY: `self` shows that the processor has the features.
        unsafe { decode(chunk, starts, numbers) }
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,movbe,popcnt")]
fn run<S, R>(source: S, work: impl FnOnce(S) -> R) -> R {
    work(source)
}

#[inline]
#[target_feature(enable = "avx2")]
fn masked(lanes: __m256i, mask: u32) -> __m256i {
    _mm256_and_si256(lanes, _mm256_set1_epi32(mask as i32))
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn put<T: Copy>(vec: &mut Vec<u8>, items: &[[T; 8]], number: impl Fn(T) -> u32 + Copy) {
    for eight in items {
        vec.reserve(5 * 7 + 8);
        let (start, len) = (vec.as_mut_ptr(), vec.len());
        // SAFETY: any 32 bytes are a vector.
        let eight = unsafe { transmute::<[u32; 8], __m256i>(eight_numbers(eight, number)) };
        let pairs = _mm256_or_si256(
            masked(eight, 0x3fff),
            masked(_mm256_slli_epi32::<2>(eight), 0x3fff_0000),
        );
        let groups = _mm256_add_epi32(pairs, masked(pairs, 0x3f80_3f80));
        let fifth = _mm256_srli_epi32::<28>(eight);

        // A 7-bit group gets the continuation bit if any higher group is not 0.
        let above = _mm256_or_si256(
            _mm256_srli_epi32::<8>(groups),
            _mm256_slli_epi32::<24>(fifth),
        );
        let above = _mm256_or_si256(above, _mm256_srli_epi32::<8>(above));
        let above = _mm256_or_si256(above, _mm256_srli_epi32::<16>(above));
        let flags = masked(_mm256_add_epi8(above, _mm256_set1_epi8(0x7f)), 0x8080_8080);
        let low = _mm256_or_si256(groups, flags);
        let flagged = _mm256_movemask_epi8(low) as u32;

        let words = [
            _mm256_unpacklo_epi32(low, fifth),
            _mm256_unpackhi_epi32(low, fifth),
        ];
        // SAFETY: two vectors are eight words.
        let words = unsafe { transmute::<[__m256i; 2], [[u8; 8]; 8]>(words) };
        for (index, place) in [0, 1, 4, 5, 2, 3, 6, 7].into_iter().enumerate() {
            let offset = index + (flagged & ((1 << (4 * index)) - 1)).count_ones() as usize;
            // SAFETY: each earlier number took at most 5 bytes, so these 8 were reserved.
            unsafe {
                start
                    .add(len + offset)
                    .cast::<[u8; 8]>()
                    .write(words[place])
            };
        }
        // SAFETY: each word was written at most 5 bytes after the one before, and so left no gap.
        unsafe { vec.set_len(len + 8 + flagged.count_ones() as usize) };
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn decode(chunk: &Chunk, starts: &[[u16; 8]], numbers: &mut [[u32; 8]]) -> bool {
    let mut fifths = _mm256_setzero_si256();
    for (starts, numbers) in starts.iter().zip(numbers) {
        let word = |index: usize| word_at(chunk, starts[index]) as i64;
        let first = _mm256_castsi256_ps(_mm256_setr_epi64x(word(0), word(1), word(4), word(5)));
        let second = _mm256_castsi256_ps(_mm256_setr_epi64x(word(2), word(3), word(6), word(7)));
        let low = _mm256_castps_si256(_mm256_shuffle_ps::<0b1000_1000>(first, second));
        let high = _mm256_castps_si256(_mm256_shuffle_ps::<0b1101_1101>(first, second));

        let ends = _mm256_andnot_si256(low, _mm256_set1_epi8(i8::MIN));
        let fifth = _mm256_and_si256(high, _mm256_cmpeq_epi32(ends, _mm256_setzero_si256()));
        let own = _mm256_xor_si256(ends, _mm256_sub_epi32(ends, _mm256_set1_epi32(1)));
        let groups = masked(_mm256_and_si256(low, own), 0x7f7f_7f7f);
        let pairs = _mm256_maddubs_epi16(_mm256_set1_epi16(i16::from_le_bytes([1, 128])), groups);
        let value = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 30 | 1));
        let value = _mm256_or_si256(value, _mm256_slli_epi32::<28>(fifth));
        // SAFETY: a vector is eight numbers.
        *numbers = unsafe { transmute::<__m256i, [u32; 8]>(value) };
        fifths = _mm256_or_si256(fifths, fifth);
    }
    _mm256_testz_si256(fifths, _mm256_set1_epi32(0xf0)) == 1
}
