//! Long runs of varints of at most 32 bits.
//!
//! One at a time, each varint waits for the length of the one before. Here a block of them is
//! split into a cheap serial step that finds the boundaries, and arithmetic that runs as vectors.

use alloc::vec::Vec;

use super::kernels;
use super::varint::MORE;
use super::write::Cursor;

/// The most numbers that one call handles.
pub(crate) const BLOCK: usize = 384;

/// Appends up to a block of numbers.
#[inline]
pub(crate) fn put(vec: &mut Vec<u8>, numbers: &[u32]) {
    #[cfg(all(feature = "avx512", target_arch = "x86_64"))]
    if let Some(vbmi2) = kernels::avx512::Vbmi2::detect()
        && let (eights, []) = numbers.as_chunks()
    {
        return vbmi2.put(vec, eights);
    }
    kernels::for_run(
        numbers.len(),
        #[inline(always)]
        move || put_portably(vec, numbers),
    );
}

#[inline(always)]
fn put_portably(vec: &mut Vec<u8>, numbers: &[u32]) {
    let mut cursor = Cursor::new(vec);
    let (mut words, mut lens) = ([[0; 8]; 64], [0; 64]);
    for numbers in numbers.chunks(64) {
        for (index, &number) in numbers.iter().enumerate() {
            let pairs = number & 0x3fff | (number & 0x0fff_c000) << 2;
            let groups = pairs & 0x007f_007f | (pairs & 0x3f80_3f80) << 1;
            let follows = |group: u32| u32::from(number >> (7 * group) != 0);
            let flags = follows(1) << 7 | follows(2) << 15 | follows(3) << 23 | follows(4) << 31;
            words[index] =
                (u64::from(groups | flags) | u64::from(number >> 28) << 32).to_le_bytes();
            lens[index] = 1 + ((flags >> 7).wrapping_mul(0x0101_0101) >> 24);
        }
        cursor.put_fronts(&words[..numbers.len()], &lens);
    }
    cursor.commit();
}

/// Reads up to a block of numbers, and returns how many and their length in bytes.
///
/// It stops short near the end of either slice, and before any number that is not plainly right.
#[inline]
pub(crate) fn get(bytes: &[u8], numbers: &mut [u32]) -> (usize, usize) {
    #[cfg(all(feature = "avx512", target_arch = "x86_64"))]
    if let Some(vbmi2) = kernels::avx512::Vbmi2::detect() {
        return vbmi2.get(bytes, numbers);
    }
    kernels::for_run(
        numbers.len(),
        #[inline(always)]
        move || get_portably(bytes, numbers),
    )
}

#[inline(always)]
fn get_portably(bytes: &[u8], numbers: &mut [u32]) -> (usize, usize) {
    let (mut words, mut count, mut len) = ([0; BLOCK], 0, 0);
    // Any 64 bytes hold at least twelve numbers. Taking just so many makes the loop predictable.
    for twelve in words[..numbers.len().min(BLOCK)].as_chunks_mut::<12>().0 {
        let Some(window) = bytes.get(len..).and_then(<[u8]>::first_chunk::<80>) else {
            break;
        };
        let mut ends = !0;
        for (index, block) in window[..64].as_chunks().0.iter().enumerate() {
            ends ^= u64::from(kernels::high_bit_mask(block)) << (16 * index);
        }
        let mut start = 0;
        for word in twelve {
            *word = u64::from_le_bytes(window[start..].as_chunks().0[0]);
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends.wrapping_sub(1);
        }
        if start > 64 {
            break;
        }
        (count, len) = (count + 12, len + start);
    }
    let mut too_wide = 0;
    for (number, word) in numbers.iter_mut().zip(&words[..count]) {
        let (low, fifth) = (*word as u32, (*word >> 32) as u32);
        let ends = !low & MORE as u32;
        let fifth = if ends == 0 { fifth & 0xff } else { 0 };
        let groups = low & (ends ^ ends.wrapping_sub(1));
        let pairs = groups & 0x007f_007f | (groups & 0x7f00_7f00) >> 1;
        *number = pairs & 0x3fff | (pairs & 0x3fff_0000) >> 2 | fifth << 28;
        too_wide |= fifth >> 4;
    }
    if too_wide == 0 { (count, len) } else { (0, 0) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raw::varint;

    type Get = fn(&[u8], &mut [u32]) -> (usize, usize);

    /// The kernel that this processor is given, and the portable one.
    const GETS: [Get; 2] = [get, get_portably];

    fn numbers(count: u64, seed: u64) -> Vec<u32> {
        let noise = (0..count).map(|n| (n + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        noise
            .map(|noise| ((noise >> 32) >> (noise % (seed % 33 + 1) + seed % 26)) as u32)
            .collect()
    }

    fn one_by_one(numbers: &[impl Into<u64> + Copy]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut cursor = Cursor::new(&mut bytes);
        for &number in numbers {
            varint::put(&mut cursor, number.into());
        }
        cursor.commit();
        bytes
    }

    #[test]
    fn blocks_equal_single_numbers() {
        for (count, seed) in (0..=BLOCK as u64).flat_map(|n| [(n, 7 * n), (BLOCK as u64, n)]) {
            let numbers = numbers(count, seed);
            let bytes = one_by_one(&numbers);
            for put in [put, put_portably] {
                let mut written = Vec::new();
                put(&mut written, &numbers);
                assert_eq!(written, bytes);
            }
            for get in GETS {
                let mut read = alloc::vec![0; numbers.len()];
                let (found, len) = get(&bytes, &mut read);
                assert!(found + 80 > numbers.len());
                assert_eq!(read[..found], numbers[..found]);
                assert_eq!(bytes[len..], one_by_one(&numbers[found..]));
            }
        }
    }

    #[test]
    fn a_number_that_is_too_wide_is_never_passed() {
        for place in 0..150 {
            for (wide, get) in [1 << 32, 1 << 35, 1 << 56, u64::MAX]
                .into_iter()
                .flat_map(|wide| GETS.map(|get| (wide, get)))
            {
                let mut numbers: Vec<u64> = numbers(300, 1).into_iter().map(u64::from).collect();
                numbers[place] = wide;
                assert!(get(&one_by_one(&numbers), &mut [0; 300]).0 <= place);
            }
        }
        for get in GETS {
            assert_eq!(get(&[0x80; 500], &mut [0; 300]), (0, 0));
        }
    }
}
