//! Finding NUL bytes, a word at a time.

/// The index of the first NUL in a word, or 8.
#[inline(always)]
fn first_in_word(word: [u8; 8]) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let word = u64::from_le_bytes(word);
    (word.wrapping_sub(ONES) & !word & (ONES << 7)).trailing_zeros() as usize / 8
}

#[inline(always)]
fn in_block(block: &[u8; 16]) -> bool {
    // No early exit, so that this becomes one vector comparison.
    block.iter().fold(false, |found, &byte| found | (byte == 0))
}

#[inline]
pub(crate) fn contains(bytes: &[u8]) -> bool {
    if let Some(last) = bytes.last_chunk() {
        bytes.as_chunks().0.iter().any(in_block) || in_block(last)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (first_in_word(*first) < 8) | (first_in_word(*last) < 8)
    } else {
        bytes.iter().fold(false, |found, &byte| found | (byte == 0))
    }
}

/// Whether the first `len` of `bytes` are one C string. What follows them may be read, for speed.
#[inline(always)]
pub(crate) fn terminates(bytes: &[u8], len: usize) -> bool {
    if let Some(block) = bytes.first_chunk::<16>() {
        let words = block.as_chunks().0;
        match len {
            1..=8 => return first_in_word(words[0]) == len - 1,
            9..=16 => return (first_in_word(words[0]) == 8) & (first_in_word(words[1]) == len - 9),
            _ => {}
        }
    }
    matches!(bytes.get(..len), Some([text @ .., 0]) if !contains(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_search_for_every_length_and_place() {
        for (filler, total) in [1, 0x80, 0xff]
            .into_iter()
            .flat_map(|f| (0..50).map(move |t| (f, t)))
        {
            for (first, second) in (0..=total).flat_map(|a| (a..=total).map(move |b| (a, b))) {
                let mut bytes = [filler; 51];
                (bytes[first], bytes[second]) = (0, 0);
                let bytes = &bytes[..total];
                assert_eq!(contains(bytes), first < total);
                for len in 0..total + 2 {
                    assert_eq!(terminates(bytes, len), first < total && len == first + 1);
                }
            }
        }
    }
}
