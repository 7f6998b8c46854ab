//! Varied data that no dependency's version can change.

/// A linear congruential generator with a fixed seed.
pub(crate) struct Random(u64);

impl Random {
    pub(crate) fn new() -> Self {
        Self(0x5eed)
    }

    pub(crate) fn bits(&mut self) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 32) as u32
    }

    pub(crate) fn wide_bits(&mut self) -> u64 {
        u64::from(self.bits()) << 32 | u64::from(self.bits())
    }

    /// A number from `least` to `most`, both included.
    pub(crate) fn between(&mut self, least: u32, most: u32) -> u32 {
        least + ((u64::from(self.bits()) * u64::from(most - least + 1)) >> 32) as u32
    }

    /// A number that is about as likely to need any count of bits as any other.
    pub(crate) fn any_width(&mut self) -> u32 {
        self.bits() >> self.between(0, 31)
    }

    /// A number from 0 to 1.
    pub(crate) fn fraction(&mut self) -> f32 {
        self.signed_fraction().abs() as f32
    }

    /// A number from -1 to 1.
    pub(crate) fn signed_fraction(&mut self) -> f64 {
        f64::from(self.bits() as i32) / f64::from(i32::MAX)
    }

    /// From `shortest` to `longest` lower-case letters.
    pub(crate) fn word(&mut self, shortest: u32, longest: u32) -> String {
        (0..self.between(shortest, longest))
            .map(|_| char::from(b'a' + self.between(0, 25) as u8))
            .collect()
    }

    /// One of the words that spaces separate.
    pub(crate) fn one_of(&mut self, words: &str) -> String {
        let words: Vec<_> = words.split(' ').collect();
        words[self.between(1, words.len() as u32) as usize - 1].into()
    }

    /// True `percent` times in 100.
    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        self.between(1, 100) <= percent
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.chance(50)
    }

    /// A value, half of the time.
    pub(crate) fn maybe<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| value(self))
    }

    /// From `least` to `most` values.
    pub(crate) fn list<T>(
        &mut self,
        least: u32,
        most: u32,
        value: impl Fn(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.between(least, most))
            .map(|_| value(self))
            .collect()
    }
}
