//! Varied data that no dependency's version can change.

/// A linear congruential generator with a fixed seed.
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new() -> Self {
        Self(0x5eed)
    }

    fn bits(&mut self) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 32) as u32
    }

    /// A number from `least` to `most`, both included.
    pub(super) fn between(&mut self, least: u32, most: u32) -> u32 {
        least + ((u64::from(self.bits()) * u64::from(most - least + 1)) >> 32) as u32
    }

    /// A number that is about as likely to need any count of bits as any other.
    pub(super) fn any_width(&mut self) -> u32 {
        self.bits() >> self.between(0, 31)
    }

    /// A number from -1 to 1.
    pub(super) fn signed_fraction(&mut self) -> f64 {
        f64::from(self.bits() as i32) / f64::from(i32::MAX)
    }

    /// From `shortest` to `longest` lower-case letters.
    pub(super) fn word(&mut self, shortest: u32, longest: u32) -> String {
        (0..self.between(shortest, longest))
            .map(|_| char::from(b'a' + self.between(0, 25) as u8))
            .collect()
    }
}
