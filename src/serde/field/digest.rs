//! A fingerprint of what a `Serialize` writes, for telling whether a value arrives as it was sent.
//!
//! Comparing bytes would not do: two equal hash maps need not give their entries in the same order.

use core::hash::Hasher;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Digest(u64);

impl Digest {
    /// Adds the digest of a list's element, in a way that does not depend on their order.
    #[inline]
    pub(super) fn gather(&mut self, element: Self) {
        self.0 = self.0.wrapping_add(element.0);
    }
}

impl Hasher for Digest {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    /// Each step can be undone, so two inputs that differ in one word never get the same digest.
    #[inline]
    fn write_u64(&mut self, word: u64) {
        /// 2^64 over the golden ratio.
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;

        let stir = |state: u64| (state ^ state >> 32).wrapping_mul(ODD);
        self.0 = stir(stir((self.0 ^ word).wrapping_add(ODD)));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
