//! Long runs of varints of at most 32 bits.
//!
//! One at a time, each varint waits for the length of the one before. Here a block of them is
//! split into a cheap serial step that finds the boundaries, and arithmetic that runs as vectors.

use alloc::vec::Vec;

use super::kernels;
use super::sink::Sink;
use super::varint::{MORE, gather, spread};

const BLOCK: usize = 64;

/// Writes numbers that are all below 2^32, and returns how many there were.
#[hot]
pub(crate) fn put_all(
    sink: &mut impl Sink,
    count: usize,
    numbers: impl Iterator<Item = u64>,
) -> usize {
    kernels::for_run(
        count,
        #[inline(always)]
        move || {
            let (mut numbers, mut total) = (numbers.take(count), 0);
            let (mut words, mut bytes) = ([0; BLOCK], [0; 8 * BLOCK + 8]);
            loop {
                let filled = words
                    .iter_mut()
                    .zip(&mut numbers)
                    .map(|(word, number)| *word = number)
                    .count();
                for word in &mut words {
                    *word = with_flags(spread(*word & 0xffff_ffff));
                }
                let mut len = 0;
                for word in &words[..filled] {
                    bytes[len % (8 * BLOCK)..][..8].copy_from_slice(&word.to_le_bytes());
                    len += (word & MORE).count_ones() as usize + 1;
                }
                sink.put(&bytes[..len]);
                total += filled;
                if filled < BLOCK {
                    return total;
                }
            }
        },
    )
}

/// Marks each of five groups that has one above it that is not zero.
#[hot]
fn with_flags(groups: u64) -> u64 {
    let above = groups >> 8 | groups >> 16;
    groups | ((above | above >> 16) + !MORE) & MORE
}

/// Appends up to `count` numbers that have no bits outside `mask`, and returns the bytes after them.
///
/// It stops early near the end of the input, and at any block that is not plainly right.
#[hot]
pub(crate) fn get_many<'a, T>(
    mut bytes: &'a [u8],
    mut count: usize,
    mask: u64,
    into: &mut Vec<T>,
    convert: impl Fn(u64) -> T,
) -> &'a [u8] {
    kernels::for_run(
        count,
        #[inline(always)]
        move || {
            let mut words = [0; BLOCK];
            while let (Some(block), BLOCK..) = (bytes.first_chunk::<{ BLOCK + 8 }>(), count) {
                let (found, len) = split(block, &mut words);
                let mut stray = 0;
                for word in &mut words[..found.next_multiple_of(8).min(BLOCK)] {
                    let ends = !*word & MORE;
                    // A number with no end in its word has the top bit, which no mask allows.
                    stray |= u64::from(ends == 0) << 63;
                    *word = gather(*word & (ends ^ ends.wrapping_sub(1)));
                    stray |= *word & !mask;
                }
                if stray != 0 || found == 0 {
                    break;
                }
                into.extend(words[..found].iter().map(|&word| convert(word)));
                (bytes, count) = (&bytes[len..], count - found);
            }
            bytes
        },
    )
}

/// Loads a word from the start of each number that ends in the block, and zeros up to a multiple of
/// eight. Returns how many there are, and their length.
#[hot]
fn split(block: &[u8; BLOCK + 8], words: &mut [u64; BLOCK]) -> (usize, usize) {
    let mut ends = 0;
    for (index, quarter) in block[..BLOCK].as_chunks::<16>().0.iter().enumerate() {
        ends |= u64::from(kernels::nul_mask(&quarter.map(|byte| byte & 0x80))) << (16 * index);
    }
    let (found, len) = (
        ends.count_ones() as usize,
        BLOCK - ends.leading_zeros() as usize,
    );
    let mut start = 0;
    // Whole groups of eight make the loop's length easy to predict.
    for group in &mut words.as_chunks_mut::<8>().0[..found.div_ceil(8)] {
        for word in group {
            let bytes = block[start % BLOCK..]
                .first_chunk()
                .copied()
                .unwrap_or_default();
            *word = if ends == 0 {
                0
            } else {
                u64::from_le_bytes(bytes)
            };
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends.wrapping_sub(1);
        }
    }
    (found, len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raw::cursor::Cursor;
    use crate::raw::varint;

    fn numbers(count: u64, seed: u64) -> Vec<u64> {
        let noise = (0..count).map(|n| (n + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        noise
            .map(|noise| (noise >> 32) >> (noise % (seed % 33 + 1) + seed % 26))
            .collect()
    }

    fn one_by_one(numbers: &[u64]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut cursor = Cursor::new(&mut bytes);
        numbers
            .iter()
            .for_each(|&number| varint::put(&mut cursor, number));
        cursor.commit();
        bytes
    }

    #[test]
    fn blocks_equal_single_numbers() {
        for count in 0..400 {
            let numbers = numbers(count, count * 7);
            let mut bytes = Vec::new();
            let mut cursor = Cursor::new(&mut bytes);
            assert_eq!(
                put_all(&mut cursor, numbers.len(), numbers.iter().copied()),
                numbers.len()
            );
            cursor.commit();
            assert_eq!(bytes, one_by_one(&numbers));

            let mut read = Vec::new();
            let rest = get_many(
                &bytes,
                numbers.len(),
                u32::MAX.into(),
                &mut read,
                |number| number,
            );
            assert!(read.len() + BLOCK + 8 > numbers.len());
            assert_eq!(read, numbers[..read.len()]);
            assert_eq!(rest, one_by_one(&numbers[read.len()..]));
        }
    }

    #[test]
    fn a_number_that_is_too_wide_is_never_passed() {
        for (place, wide) in (0..150)
            .flat_map(|place| [1 << 32, 1 << 55, 1 << 56, u64::MAX].map(|wide| (place, wide)))
        {
            let mut numbers = numbers(300, 1);
            numbers[place] = wide;
            let mut read = Vec::new();
            get_many(
                &one_by_one(&numbers),
                300,
                u32::MAX.into(),
                &mut read,
                |number| number,
            );
            assert!(read.len() <= place);
        }
    }
}
