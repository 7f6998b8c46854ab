//! A few bytes that live inside the value that owns them.

/// Inline storage for `N` words of bytes. Its owner tracks how many are in use.
///
/// It is aligned, and only ever written a word at a time, so that it moves in registers. An array
/// at an odd offset goes through the stack in pieces, and stalls at each move.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Short<const N: usize>([[u8; 8]; N]);

impl<const N: usize> Short<N> {
    pub(crate) const CAPACITY: usize = 8 * N;
    pub(crate) const EMPTY: Self = Self([[0; 8]; N]);

    /// Copies the first `CAPACITY` of `bytes`, if there are that many. A copy of fixed size is
    /// cheaper than an exact one.
    #[inline(always)]
    pub(crate) fn front_of(bytes: &[u8]) -> Option<Self> {
        let words = Self(*bytes.as_chunks().0.first_chunk()?).words();
        Some(Self::from_words(words))
    }

    /// All of `bytes` and then zeros, if they fit.
    #[inline(never)]
    pub(crate) fn padded(bytes: &[u8]) -> Option<Self> {
        let mut short = Self::EMPTY;
        short
            .0
            .as_flattened_mut()
            .get_mut(..bytes.len())?
            .copy_from_slice(bytes);
        Some(short)
    }

    #[inline(always)]
    pub(crate) fn from_words(words: [u64; N]) -> Self {
        let mut short = Self::EMPTY;
        unrolled::<N>(|index| short.0[index] = words[index].to_le_bytes());
        short
    }

    #[inline(always)]
    pub(crate) fn words(self) -> [u64; N] {
        let mut words = [0; N];
        unrolled::<N>(|index| words[index] = u64::from_le_bytes(self.0[index]));
        words
    }

    /// Returns all the bytes. `BYTES` has to equal the capacity.
    #[inline(always)]
    pub(crate) fn to_array<const BYTES: usize>(self) -> [u8; BYTES] {
        self.bytes().as_chunks().0[0]
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }
}

impl<const N: usize> Default for Short<N> {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Calls `step` for each index below `N`, which is 3 or 4. A loop would be turned into a `memcpy`.
#[inline(always)]
fn unrolled<const N: usize>(mut step: impl FnMut(usize)) {
    const { assert!(N == 3 || N == 4) };
    step(0);
    step(1);
    step(2);
    if N == 4 {
        step(3);
    }
}
