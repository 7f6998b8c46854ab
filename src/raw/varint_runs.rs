//! Long runs of varints of at most 32 bits.
//!
//! Read one at a time, each varint has to wait for the length of the one before. Here a cheap first
//! pass finds where every varint in a chunk starts, and vector instructions then decode them.

use alloc::vec::Vec;

use super::write::Cursor;
use super::{kernels, varint};

/// The most numbers that one call handles.
pub(crate) const BLOCK: usize = 512;

/// The bytes that are searched at once, and enough more to load a word from any of them.
pub(crate) type Chunk = [u8; BLOCK + 8];

/// Appends the varint that `number` makes of each item.
#[inline(never)]
pub(crate) fn put<T: Copy>(vec: &mut Vec<u8>, items: &[T], number: impl Fn(T) -> u32 + Copy) {
    let (eights, rest) = items.as_chunks();
    put_eights(vec, eights, number);
    put_portably(vec, rest, number);
}

#[inline]
fn put_eights<T: Copy>(vec: &mut Vec<u8>, eights: &[[T; 8]], number: impl Fn(T) -> u32 + Copy) {
    #[cfg(all(feature = "avx512", target_arch = "x86_64"))]
    if let Some(vbmi2) = kernels::avx512::Vbmi2::detect() {
        return vbmi2.put(vec, eights, number);
    }
    #[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
    if let Some(avx2) = kernels::avx2::Avx2::detect() {
        return avx2.put(vec, eights, number);
    }
    put_portably(vec, eights.as_flattened(), number);
}

#[inline]
fn put_portably<T: Copy>(vec: &mut Vec<u8>, items: &[T], number: impl Fn(T) -> u32) {
    let mut cursor = Cursor::new(vec);
    for &item in items {
        let (word, len) = varint::encode(number(item).into());
        cursor.put_front(word.to_le_bytes(), len);
    }
    cursor.commit();
}

/// The numbers of eight items, in a form that becomes one vector load.
#[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
#[inline(always)]
pub(crate) fn eight_numbers<T: Copy>(items: &[T; 8], number: impl Fn(T) -> u32) -> [u32; 8] {
    let mut numbers = [0; 8];
    for (place, &item) in numbers.iter_mut().zip(items) {
        *place = number(item);
    }
    numbers
}

/// Where each number of a chunk starts.
pub(crate) struct Starts([u16; BLOCK + 16]);

impl Starts {
    #[inline]
    pub(crate) fn new() -> Self {
        Self([0; BLOCK + 16])
    }
}

/// Reads up to a block of numbers, and returns how many and their length in bytes. `starts` is
/// scratch space, which the caller keeps because clearing it for each block is slow.
///
/// It may stop early near the end of either slice, and always stops before a varint that is too
/// wide for 32 bits.
#[inline]
pub(crate) fn get(bytes: &[u8], numbers: &mut [u32], starts: &mut Starts) -> (usize, usize) {
    #[cfg(all(feature = "avx512", target_arch = "x86_64"))]
    if let Some(vbmi2) = kernels::avx512::Vbmi2::detect() {
        return vbmi2.get(bytes, numbers);
    }
    #[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
    if let Some(avx2) = kernels::avx2::Avx2::detect() {
        return get_widely(avx2, bytes, numbers, starts);
    }
    get_by(bytes, numbers, starts, decode_portably)
}

#[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
#[inline]
fn get_widely(
    avx2: kernels::avx2::Avx2,
    bytes: &[u8],
    numbers: &mut [u32],
    starts: &mut Starts,
) -> (usize, usize) {
    avx2.run(
        bytes,
        #[inline(always)]
        |bytes| {
            get_by(
                bytes,
                numbers,
                starts,
                #[inline(always)]
                |chunk, starts, numbers| avx2.decode(chunk, starts, numbers),
            )
        },
    )
}

#[inline(always)]
fn get_by(
    bytes: &[u8],
    numbers: &mut [u32],
    Starts(starts): &mut Starts,
    decode: impl FnOnce(&Chunk, &[[u16; 8]], &mut [[u32; 8]]) -> bool,
) -> (usize, usize) {
    let Some(chunk) = bytes.first_chunk() else {
        return (0, 0);
    };
    let count = find_starts(chunk, starts).min(numbers.len()) / 8 * 8;
    if decode(
        chunk,
        starts[..count].as_chunks().0,
        numbers.as_chunks_mut().0,
    ) {
        (count, starts[count].into())
    } else {
        (0, 0)
    }
}

/// Indexed by a mask of the bytes, out of eight, that end a varint. Gives the offset after each of
/// them.
static STARTS_AFTER: [[u16; 8]; 256] = {
    let (mut table, mut ends) = ([[0; 8]; 256], 0);
    while ends < 256 {
        let (mut left, mut index) = (ends, 0);
        while left != 0 {
            table[ends][index] = left.trailing_zeros() as u16 + 1;
            (left, index) = (left & (left - 1), index + 1);
        }
        ends += 1;
    }
    table
};

/// Notes where each number starts, and returns how many end in the chunk.
#[inline(always)]
fn find_starts(chunk: &Chunk, starts: &mut [u16; BLOCK + 16]) -> usize {
    let (mut found, mut base) = (0, [0; 8]);
    for block in chunk[..BLOCK].as_chunks().0 {
        for ends in (!kernels::high_bit_mask(block)).to_le_bytes() {
            let after = STARTS_AFTER[usize::from(ends)];
            let after: [u16; 8] = core::array::from_fn(|index| base[index] + after[index]);
            starts[1 + found % BLOCK..][..8].copy_from_slice(&after);
            (found, base) = (
                found + ends.count_ones() as usize,
                base.map(|base| base + 8),
            );
        }
    }
    found
}

#[inline(always)]
pub(crate) fn word_at(chunk: &Chunk, start: u16) -> u64 {
    u64::from_le_bytes(chunk[usize::from(start) % BLOCK..].as_chunks().0[0])
}

#[inline]
fn decode_portably(chunk: &Chunk, starts: &[[u16; 8]], numbers: &mut [[u32; 8]]) -> bool {
    let mut too_wide = false;
    for (number, &start) in numbers
        .as_flattened_mut()
        .iter_mut()
        .zip(starts.as_flattened())
    {
        let (value, len) = varint::decode(word_at(chunk, start));
        *number = value as u32;
        too_wide |= value >> 32 != 0 || len > 5;
    }
    !too_wide
}

#[cfg(test)]
mod tests {
    use core::convert::identity;

    use super::*;

    type Put = fn(&mut Vec<u8>, &[u32]);
    type Get = fn(&[u8], &mut [u32], &mut Starts) -> (usize, usize);

    /// The portable kernel, the one chosen at run time, and the AVX2 one in case AVX-512 was
    /// chosen.
    fn kernels() -> Vec<(Put, Get)> {
        let portable: Get =
            |bytes, numbers, starts| get_by(bytes, numbers, starts, decode_portably);
        let mut kernels = Vec::new();
        kernels.extend([
            (
                (|vec, numbers| put_portably(vec, numbers, identity)) as Put,
                portable,
            ),
            (|vec, numbers| put(vec, numbers, identity), get),
        ]);
        #[cfg(all(feature = "std", any(target_arch = "x86", target_arch = "x86_64")))]
        if kernels::avx2::Avx2::detect().is_some() {
            fn avx2() -> kernels::avx2::Avx2 {
                kernels::avx2::Avx2::detect().unwrap()
            }
            kernels.push((
                |vec, numbers| {
                    avx2().put(vec, numbers.as_chunks().0, identity);
                    put_portably(vec, numbers.as_chunks::<8>().1, identity);
                },
                |bytes, numbers, starts| get_widely(avx2(), bytes, numbers, starts),
            ));
        }
        kernels
    }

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
        for (seed, (put, get)) in
            (0..400).flat_map(|seed| kernels().into_iter().map(move |k| (seed, k)))
        {
            let numbers = numbers(3 * seed, seed);
            let (bytes, mut written) = (one_by_one(&numbers), Vec::new());
            put(&mut written, &numbers);
            assert_eq!(written, bytes);

            let (mut read, mut count, mut len) = (alloc::vec![0; numbers.len()], 0, 0);
            let starts = &mut Starts::new();
            while let (more @ 1.., taken) = get(&bytes[len..], &mut read[count..], starts) {
                (count, len) = (count + more, len + taken);
            }
            assert!(bytes.len() - len < size_of::<Chunk>());
            assert_eq!(read[..count], numbers[..count]);
            assert_eq!(bytes[len..], one_by_one(&numbers[count..]));
        }
    }

    #[test]
    fn a_number_that_is_too_wide_is_never_passed() {
        let starts = &mut Starts::new();
        for (_, get) in kernels() {
            for (place, wide) in (0..150)
                .flat_map(|place| [1 << 32, 1 << 35, 1 << 56, u64::MAX].map(|wide| (place, wide)))
            {
                let mut numbers: Vec<u64> = numbers(600, 1).into_iter().map(u64::from).collect();
                numbers[place] = wide;
                assert!(get(&one_by_one(&numbers), &mut [0; 600], starts).0 <= place);
            }
            assert_eq!(get(&[0x80; 600], &mut [0; 600], starts), (0, 0));
        }
    }
}
