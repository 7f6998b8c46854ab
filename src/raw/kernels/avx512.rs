//! Runs of varints with AVX-512 VBMI2. The portable versions are in `varint_runs`.

#![allow(clippy::incompatible_msrv, reason = "this feature needs Rust 1.89")]

use alloc::vec::Vec;
use core::arch::x86_64::*;
use core::mem::transmute;
use std::is_x86_feature_detected as has;

use crate::raw::varint_runs::eight_numbers;
use crate::raw::write::Cursor;

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub(crate) struct Vbmi2(());

impl Vbmi2 {
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        let has_bytes = has!("avx512bw") && has!("avx512vbmi") && has!("avx512vbmi2");
        (has_bytes && has!("avx512cd") && has!("bmi1") && has!("bmi2") && has!("popcnt"))
            .then_some(Self(()))
    }

    /// Appends the numbers.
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

    /// Reads varints until one may not fit 32 bits or either slice is nearly used up. Returns how
    /// many it read, and their length in bytes.
    #[inline]
    pub(crate) fn get(self, bytes: &[u8], numbers: &mut [u32]) -> (usize, usize) {
        // SAFETY: `self` shows that the processor has the features.
        unsafe { get(bytes, numbers) }
    }
}

#[inline]
#[target_feature(enable = "avx512bw,avx512cd,avx512vbmi,avx512vbmi2,popcnt")]
fn put<T: Copy>(vec: &mut Vec<u8>, items: &[[T; 8]], number: impl Fn(T) -> u32 + Copy) {
    let group_starts = _mm512_set1_epi64(i64::from_le_bytes([0, 7, 14, 21, 28, 0, 0, 0]));
    let five_groups = _mm512_set1_epi64(0x7f_7f7f_7f7f);
    let mut cursor = Cursor::new(vec);
    for eight in items {
        // SAFETY: any 32 bytes are a vector.
        let wide = _mm512_cvtepu32_epi64(unsafe {
            transmute::<[u32; 8], __m256i>(eight_numbers(eight, number))
        });
        let groups = _mm512_multishift_epi64_epi8(group_starts, wide);
        let groups = _mm512_and_si512(groups, five_groups);
        let blank = _mm512_lzcnt_epi64(_mm512_or_si512(groups, _mm512_set1_epi64(1)));
        let used = _mm512_srlv_epi64(_mm512_set1_epi64(-1), blank);
        let kept = _mm512_test_epi8_mask(used, used);
        // No top group has its high bit set, so `used` has that bit in every byte below it.
        let flags = _mm512_and_si512(used, _mm512_set1_epi8(i8::MIN));
        let packed = _mm512_maskz_compress_epi8(kept, _mm512_or_si512(groups, flags));
        // SAFETY: a vector is 64 bytes.
        let packed = unsafe { transmute::<__m512i, [u8; 64]>(packed) };
        cursor.forget_room();
        cursor.put_front(packed, kept.count_ones() as usize);
    }
    cursor.commit();
}

/// A vector of the bytes that `$byte` gives for each `$index`.
macro_rules! bytes {
    (|$index:ident| $byte:expr) => {
        // SAFETY: any 64 bytes are a vector.
        unsafe { transmute::<[u8; 64], __m512i>(core::array::from_fn(|$index| $byte as u8)) }
    };
}

#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,bmi1,bmi2,popcnt")]
fn get(bytes: &[u8], numbers: &mut [u32]) -> (usize, usize) {
    let (offsets, lane_of, place_in_lane) = (bytes!(|i| i), bytes!(|i| i / 4), bytes!(|i| i % 4));
    let (mut count, mut len) = (0, 0);
    while let Some(&block) = bytes[len..].first_chunk::<64>()
        && let Some(sixteen) = numbers[count..].first_chunk_mut::<16>()
    {
        // SAFETY: any 64 bytes are a vector.
        let block = unsafe { transmute::<[u8; 64], __m512i>(block) };
        let ends = _pdep_u64(0xffff, !_mm512_movepi8_mask(block));
        let found = ends.count_ones();
        let starts = _mm512_maskz_compress_epi8(ends << 1 | 1, offsets);
        let starts = _mm512_permutexvar_epi8(lane_of, starts);
        let low = _mm512_permutexvar_epi8(_mm512_add_epi8(starts, place_in_lane), block);
        let fifth = _mm512_permutexvar_epi8(_mm512_add_epi8(starts, _mm512_set1_epi8(4)), block);

        let low_ends = _mm512_andnot_si512(low, _mm512_set1_epi8(i8::MIN));
        let has_fifth = _mm512_testn_epi32_mask(low_ends, low_ends) & ((1u32 << found) - 1) as u16;
        let too_wide = _mm512_mask_test_epi32_mask(has_fifth, fifth, _mm512_set1_epi32(0xf0));
        if found == 0 || too_wide != 0 {
            break;
        }
        let own = _mm512_xor_si512(low_ends, _mm512_sub_epi32(low_ends, _mm512_set1_epi32(1)));
        let groups = _mm512_and_si512(_mm512_and_si512(low, own), _mm512_set1_epi8(0x7f));
        let pairs = _mm512_maddubs_epi16(_mm512_set1_epi16(i16::from_le_bytes([1, 128])), groups);
        let value = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 30 | 1));
        let value = _mm512_mask_or_epi32(value, has_fifth, value, _mm512_slli_epi32::<28>(fifth));
        // SAFETY: a vector is sixteen numbers.
        *sixteen = unsafe { transmute::<__m512i, [u32; 16]>(value) };
        count += found as usize;
        len += 64 - ends.leading_zeros() as usize;
    }
    (count, len)
}
