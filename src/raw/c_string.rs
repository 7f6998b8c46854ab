//! Finding NUL bytes, sixteen at a time.

use super::kernels::nul_mask;

#[inline]
pub(crate) fn contains(bytes: &[u8]) -> bool {
    /// The first and the last `N` bytes side by side, which cover any length from `N` to `2 * N`.
    #[inline(always)]
    fn ends<const N: usize>(bytes: &[u8]) -> Option<[u8; 16]> {
        let mut block = [1; 16];
        block[..N].copy_from_slice(bytes.first_chunk::<N>()?);
        block[8..8 + N].copy_from_slice(bytes.last_chunk::<N>()?);
        Some(block)
    }

    if let Some(last) = bytes.last_chunk() {
        return bytes
            .as_chunks()
            .0
            .iter()
            .fold(nul_mask(last), |found, block| found | nul_mask(block))
            != 0;
    }
    match ends::<8>(bytes).or_else(|| ends::<4>(bytes)) {
        Some(block) => nul_mask(&block) != 0,
        None => bytes.iter().fold(false, |found, &byte| found | (byte == 0)),
    }
}

/// Whether the first `len` of `bytes` are one C string. What follows them may be read, for speed.
#[inline(always)]
pub(crate) fn terminates(bytes: &[u8], len: usize) -> bool {
    let is_first = |mask: u32| mask.trailing_zeros() as usize + 1 == len;
    match bytes.as_chunks().0 {
        [first, ..] if len <= 16 => is_first(nul_mask(first).into()),
        [first, second, ..] if len <= 32 => {
            is_first(u32::from(nul_mask(first)) | u32::from(nul_mask(second)) << 16)
        }
        _ => matches!(bytes.get(..len), Some([text @ .., 0]) if !contains(text)),
    }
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
