//! Floats as C's `%f` writes them: six decimals, no exponent, ties to even.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Write};
use core::str::FromStr;

/// A sign, the 309 digits of the largest double, a dot, six decimals and a NUL.
const LONGEST: usize = 318;
const MILLION: u64 = 1_000_000;
const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// The text of a number below 10^8, in the pieces that it is written from.
pub(crate) struct Short {
    pub(crate) negative: bool,
    /// The digits before the dot, at the front.
    pub(crate) whole: [u8; 8],
    pub(crate) whole_len: usize,
    /// The dot, six decimals and a NUL.
    pub(crate) fraction: [u8; 8],
}

impl Short {
    /// Formats with integer arithmetic, if the number is small enough.
    #[inline(always)]
    pub(crate) fn new(value: f64) -> Option<Self> {
        let magnitude = value.abs();
        if magnitude >= 99_999_999.0 || magnitude.is_nan() {
            return None;
        }
        let millionths = millionths(magnitude);
        let whole = eight_digits(millionths / MILLION);
        let blank = (whole | 1 << 56).trailing_zeros() / 8;
        let decimals = (eight_digits(millionths % MILLION) | ZEROS) >> 16;
        Some(Self {
            negative: value.is_sign_negative(),
            whole: ((whole | ZEROS) >> (8 * blank)).to_le_bytes(),
            whole_len: 8 - blank as usize,
            fraction: (decimals << 8 | u64::from(b'.')).to_le_bytes(),
        })
    }
}

/// A magnitude below 2^27 times a million, rounded exactly, ties to even.
#[inline(always)]
fn millionths(magnitude: f64) -> u64 {
    let bits = magnitude.to_bits();
    let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
    // The value is mantissa / 2^shift. From a shift of 75 on it rounds to 0, subnormals included.
    let shift = (1075 - (bits >> 52)).min(100);
    let scaled = u128::from(mantissa) * u128::from(MILLION);
    // The shift is at least 26, so the low 24 bits only decide whether a tie is exact.
    let (scaled, shift) = (
        (scaled >> 24) as u64 | u64::from(scaled & 0xff_ffff != 0),
        (shift - 24).min(63),
    );
    let odd = scaled >> shift & 1;
    (scaled + (1 << (shift - 1)) - 1 + odd) >> shift
}

/// The digits of a number below 10^8, one a byte, the first in the lowest.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let high = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = high | (fours - high * 100) << 16;
    let high = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    high | (twos - high * 10) << 8
}

/// The text of any number, on the stack.
pub(crate) struct Long {
    bytes: [u8; LONGEST],
    len: usize,
}

impl Long {
    const EMPTY: Self = Self {
        bytes: [0; LONGEST],
        len: 0,
    };

    #[cold]
    pub(crate) fn new(value: f64) -> Self {
        let mut text = Self::EMPTY;
        let sign = if value.is_sign_negative() { "-" } else { "" };
        // No double's text is longer than the array, so neither write fails.
        let _ = if value.is_nan() {
            write!(text, "{sign}nan")
        } else {
            write!(text, "{value:.6}")
        };
        text
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl Write for Long {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.len + text.len();
        self.bytes
            .get_mut(self.len..end)
            .ok_or(fmt::Error)?
            .copy_from_slice(text.as_bytes());
        self.len = end;
        Ok(())
    }
}

/// `f32` or `f64`.
pub(crate) trait Float: Copy + FromStr + Into<f64> {
    /// Converts the double that is nearest to a decimal, or returns `None` if rounding it again
    /// could be wrong.
    fn from_nearest(double: f64) -> Option<Self>;
}

impl Float for f64 {
    #[inline(always)]
    fn from_nearest(double: f64) -> Option<Self> {
        Some(double)
    }
}

impl Float for f32 {
    #[inline(always)]
    fn from_nearest(double: f64) -> Option<Self> {
        // Rounding twice can go wrong only from exactly halfway between two floats.
        (double.to_bits() & 0x1fff_ffff != 0x1000_0000).then_some(double as f32)
    }
}

/// Parses the usual text, up to eight digits and six decimals, from the first `len` of `bytes`.
/// `len` counts a final NUL. What follows may be read, for speed.
#[inline(always)]
pub(crate) fn parse_short<T: Float>(bytes: &[u8], len: usize) -> Option<T> {
    let bytes = bytes.first_chunk::<17>()?;
    let negative = usize::from(bytes[0] == b'-');
    let whole_len = len
        .checked_sub(8 + negative)
        .filter(|len| (1..=8).contains(len))?;
    let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let whole = (word(negative)? ^ ZEROS) << (64 - 8 * whole_len);
    let fraction = word(negative + whole_len)? ^ u64::from_le_bytes(*b".000000\0");
    let above_nine =
        |digits: u64| (digits | digits.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
    if above_nine(whole) | above_nine(fraction) | fraction & 0xff00_0000_0000_00ff != 0 {
        return None;
    }
    // Both numbers are exact as doubles, so their quotient is correctly rounded.
    let millionths = from_eight_digits(whole) * MILLION + from_eight_digits(fraction << 8);
    let magnitude = millionths as i64 as f64 / MILLION as f64;
    T::from_nearest(f64::from_bits(
        magnitude.to_bits() | (negative as u64) << 63,
    ))
}

/// The reverse of [`eight_digits`].
#[inline(always)]
fn from_eight_digits(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// Parses any text that `%f` writes, with a dot or a comma. A number too large for `T` is refused.
pub(crate) fn parse<T: Float>(text: &[u8]) -> Option<T> {
    let text = str::from_utf8(text).ok()?;
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if matches!(unsigned, "inf" | "nan") {
        return text.parse().ok();
    }
    let (whole, decimals) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, "0"));
    let all_digits =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if !all_digits(whole) || !all_digits(decimals) {
        return None;
    }
    let mut dotted = Long::EMPTY;
    write!(
        dotted,
        "{}{whole}.{decimals}",
        &text[..text.len() - unsigned.len()]
    )
    .ok()?;
    let value: T = str::from_utf8(dotted.as_bytes()).ok()?.parse().ok()?;
    value.into().is_finite().then_some(value)
}

/// The start of a text that did not parse, for its error.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let dots = if text.len() > 40 { "..." } else { "" };
    format!(
        "{}{dots}",
        String::from_utf8_lossy(&text[..text.len().min(40)])
    )
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    /// Ties, their neighbours, and numbers of every size that `Short` and `parse_short` handle.
    fn samples() -> impl Iterator<Item = f64> {
        let ties = (0..4000)
            .map(|n| f64::from(n) / 128.0 + f64::from(n % 9).exp2() * 195_312.0 * f64::from(n % 2));
        let spread = (0..100_000u64).map(|n| {
            let noise = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            f64::from_bits(noise >> 12 | (980 + n % 69) << 52)
        });
        let edges = [
            0.0,
            5e-324,
            4.9e-7,
            5e-7,
            0.999_999_5,
            9.999_999_9,
            99_999_998.999_999_9,
        ];
        let near = |x: f64| [x, x.next_up(), x.next_down(), -x];
        ties.chain(spread)
            .chain(edges)
            .flat_map(near)
            .filter(|x| x.abs() < 99_999_999.0)
    }

    #[test]
    fn the_short_forms_agree_with_the_standard_library() {
        for value in samples() {
            let expected = format!("{value:.6}");
            let short = Short::new(value).unwrap();
            let sign = &b"-"[..short.negative.into()];
            let mut text: Vec<u8> =
                [sign, &short.whole[..short.whole_len], &short.fraction].concat();
            assert_eq!(text, [expected.as_bytes(), b"\0"].concat(), "{value:e}");

            let len = text.len();
            text.resize(32, b'7');
            let double = parse_short::<f64>(&text, len).unwrap();
            assert_eq!(double.to_bits(), expected.parse::<f64>().unwrap().to_bits());
            let single = parse_short::<f32>(&text, len)
                .or_else(|| parse(expected.as_bytes()))
                .unwrap();
            assert_eq!(single.to_bits(), expected.parse::<f32>().unwrap().to_bits());
        }
    }

    #[test]
    fn any_stray_byte_leaves_the_short_parser() {
        for (place, byte) in (0..11).flat_map(|place| (0..=255u8).map(move |byte| (place, byte))) {
            let mut text = *b"123.456789\0.......";
            let fits = byte == text[place] || text[place].is_ascii_digit() && byte.is_ascii_digit();
            text[place] = byte;
            assert_eq!(
                parse_short::<f64>(&text, 11).is_some(),
                fits || (place, byte) == (0, b'-')
            );
        }
    }

    #[test]
    fn the_extremes_fit() {
        assert_eq!(Long::new(f64::MIN).as_bytes().len(), LONGEST - 1);
        assert_eq!(parse(Long::new(f64::MIN).as_bytes()), Some(f64::MIN));
        assert_eq!(parse::<f32>(Long::new(f64::MIN).as_bytes()), None);
        assert!(parse::<f64>(b"-nan").is_some_and(|nan| nan.is_nan() && nan.is_sign_negative()));
    }
}
