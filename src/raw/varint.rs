//! PMIx's variable-length integers: seven bits a byte, lowest first, and a whole ninth byte.

use super::store::Borrowed;
use super::write::Cursor;

/// The bit of each byte that says another follows.
const MORE: u64 = u64::from_ne_bytes([0x80; 8]);

// Counts, lengths and ranks mostly take up to three bytes, and as many as the previous one. So a
// branch for each size predicts well, and is faster than branch-free arithmetic.

#[inline(always)]
pub(crate) fn put(cursor: &mut Cursor<impl Borrowed>, value: u64) {
    let (word, len) = if value < 1 << 7 {
        (value, 1)
    } else if value < 1 << 14 {
        ((value + (value & !0x7f)) | 0x80, 2)
    } else if value < 1 << 21 {
        (
            (value + (value & !0x7f) + 2 * (value & !0x3fff)) | 0x8080,
            3,
        )
    } else if value < 1 << 56 {
        encode_long(value)
    } else {
        cursor.put_array((encode_long(value).0 | MORE).to_le_bytes());
        (value >> 56, 1)
    };
    cursor.put_front(word.to_le_bytes(), len);
}

#[inline(never)]
fn encode_long(value: u64) -> (u64, usize) {
    encode(value)
}

/// The first eight bytes of a number and its length, with no branch.
#[inline]
pub(super) fn encode(value: u64) -> (u64, usize) {
    let len = ((70 - (value | 1).leading_zeros() as usize) / 7).min(8);
    (spread(value) | MORE >> 8 >> (64 - 8 * len), len)
}

/// The number at the front of `bytes` and what follows it, or `None` if they end inside it.
#[inline(always)]
pub(crate) fn get(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let group = |byte: u8, index: u32| u64::from(byte & 0x7f) << (7 * index);
    match *bytes {
        [a @ ..0x80, ref rest @ ..] => Some((a.into(), rest)),
        [a, b @ ..0x80, ref rest @ ..] => Some((group(a, 0) | group(b, 1), rest)),
        [a, b, c @ ..0x80, ref rest @ ..] => Some((group(a, 0) | group(b, 1) | group(c, 2), rest)),
        _ => {
            let (value, len) = decode_long(bytes);
            Some((value, bytes.get(len..)?))
        }
    }
}

/// Returns the number and its length. The length exceeds `bytes.len()` if they end inside the
/// number.
#[inline(never)]
fn decode_long(bytes: &[u8]) -> (u64, usize) {
    let word = bytes.first_chunk().copied();
    let word = u64::from_le_bytes(word.unwrap_or_else(|| padded(bytes)));
    let (value, len) = decode(word);
    let ninth = bytes
        .get(8)
        .filter(|_| len == 9)
        .copied()
        .unwrap_or_default();
    (value | u64::from(ninth) << 56, len)
}

/// The low 56 bits of the number at the front of a word, and its length, with no branch.
#[inline]
pub(super) fn decode(word: u64) -> (u64, usize) {
    let ends = !word & MORE;
    let through_first_end = ends ^ ends.wrapping_sub(1);
    (
        gather(word & through_first_end),
        ends.trailing_zeros() as usize / 8 + 1,
    )
}

/// Pads to eight bytes with continuation bytes, so that a truncated number stays unfinished.
#[cold]
fn padded(bytes: &[u8]) -> [u8; 8] {
    core::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0x80))
}

/// Moves each group of 7 of the low 56 bits into a byte of its own.
#[inline(always)]
fn spread(x: u64) -> u64 {
    let x = (x & 0x0000_0000_0fff_ffff) | (x & 0x00ff_ffff_f000_0000) << 4;
    let x = (x & 0x0000_3fff_0000_3fff) | (x & 0x0fff_c000_0fff_c000) << 2;
    (x & 0x007f_007f_007f_007f) | (x & 0x3f80_3f80_3f80_3f80) << 1
}

/// The reverse of [`spread`].
#[inline(always)]
fn gather(x: u64) -> u64 {
    let x = (x & 0x007f_007f_007f_007f) | (x & 0x7f00_7f00_7f00_7f00) >> 1;
    let x = (x & 0x0000_3fff_0000_3fff) | (x & 0x3fff_0000_3fff_0000) >> 2;
    (x & 0x0000_0000_0fff_ffff) | (x & 0x0fff_ffff_0000_0000) >> 4
}

#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline(always)]
pub(crate) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    fn byte_by_byte(mut value: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        while value >= 0x80 && bytes.len() < 8 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
        bytes
    }

    #[test]
    fn every_width_matches_the_definition() {
        for value in
            (0..64).flat_map(|bit| [1 << bit, u64::MAX >> bit, 0xa5c3_96e1_7b2d_48f0 >> bit])
        {
            let mut bytes = Vec::new();
            let mut cursor = Cursor::new(&mut bytes);
            put(&mut cursor, value);
            cursor.commit();
            assert_eq!(bytes, byte_by_byte(value));
            let len = bytes.len();
            assert_eq!(
                (get(&bytes), get(&bytes[..len - 1])),
                (Some((value, &[][..])), None)
            );
            bytes.extend([0x55; 9]);
            assert_eq!(get(&bytes), Some((value, &bytes[len..])));
        }
    }
}
