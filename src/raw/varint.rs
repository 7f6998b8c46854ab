//! PMIx's variable-length integers: seven bits a byte, lowest first, and a whole ninth byte.

use super::sink::Sink;

/// The bit of each byte that says another follows.
pub(super) const MORE: u64 = u64::from_ne_bytes([0x80; 8]);

#[hot]
pub(crate) fn put(sink: &mut impl Sink, value: u64) {
    if value < 0x80 {
        return sink.put(&[value as u8]);
    }
    let len = (70 - value.leading_zeros() as usize) / 7;
    if len <= 8 {
        let flags = MORE >> (72 - 8 * len);
        sink.put_front(&(spread(value) | flags).to_le_bytes(), len);
    } else {
        sink.put(&(spread(value) | MORE).to_le_bytes());
        sink.put(&[(value >> 56) as u8]);
    }
}

/// The number at the front of `bytes` and its length, or `None` if they end inside it.
#[hot]
pub(crate) fn get(bytes: &[u8]) -> Option<(u64, usize)> {
    let first = *bytes.first()?;
    if first < 0x80 {
        return Some((first.into(), 1));
    }
    let word = u64::from_le_bytes(
        bytes
            .first_chunk()
            .copied()
            .unwrap_or_else(|| padded(bytes)),
    );
    let ends = !word & MORE;
    if ends == 0 {
        return Some((gather(word) | u64::from(*bytes.get(8)?) << 56, 9));
    }
    let through_first_end = ends ^ (ends - 1);
    Some((
        gather(word & through_first_end),
        ends.trailing_zeros() as usize / 8 + 1,
    ))
}

/// Pads with bytes that end no number.
#[cold]
fn padded(bytes: &[u8]) -> [u8; 8] {
    core::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0x80))
}

/// Moves each group of 7 of the low 56 bits into a byte of its own.
#[hot]
pub(super) fn spread(x: u64) -> u64 {
    let x = (x & 0x0000_0000_0fff_ffff) | (x & 0x00ff_ffff_f000_0000) << 4;
    let x = (x & 0x0000_3fff_0000_3fff) | (x & 0x0fff_c000_0fff_c000) << 2;
    (x & 0x007f_007f_007f_007f) | (x & 0x3f80_3f80_3f80_3f80) << 1
}

/// The reverse of [`spread`].
#[hot]
pub(super) fn gather(x: u64) -> u64 {
    let x = (x & 0x007f_007f_007f_007f) | (x & 0x7f00_7f00_7f00_7f00) >> 1;
    let x = (x & 0x0000_3fff_0000_3fff) | (x & 0x3fff_0000_3fff_0000) >> 2;
    (x & 0x0000_0000_0fff_ffff) | (x & 0x0fff_ffff_0000_0000) >> 4
}

#[hot]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[hot]
pub(crate) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::raw::cursor::Cursor;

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
                (Some((value, len)), None)
            );
            bytes.extend([0x55; 9]);
            assert_eq!(get(&bytes), Some((value, len)));
        }
    }
}
