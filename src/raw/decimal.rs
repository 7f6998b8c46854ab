//! Floats as decimal text: C's `%f` if its six decimals read back as the same number, and otherwise
//! the shortest decimal that does.
//!
//! There is never an exponent, which C would lose in a locale that has a decimal comma.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Write};
use core::str::FromStr;

/// A sign, `0.` and the 324 decimals of the smallest doubles.
const LONGEST: usize = 327;
const MILLION: u64 = 1_000_000;
const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// The `%f` text of a number below 10^8, in the pieces that it is written from.
pub(crate) struct SixDecimals {
    pub(crate) negative: bool,
    /// The digits before the dot, at the front.
    pub(crate) whole: [u8; 8],
    pub(crate) whole_len: usize,
    /// The dot, six decimals and a NUL.
    pub(crate) fraction: [u8; 8],
}

impl SixDecimals {
    /// Formats with integer arithmetic, if the number is small enough and six decimals hold it.
    #[inline(always)]
    pub(crate) fn new<T: Float>(value: T) -> Option<Self> {
        /// Adding 2^52 rounds to a whole number, ties to even, and leaves that in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;

        let magnitude = value.into().abs();
        let rounded = magnitude * MILLION as f64 + ROUNDER;
        let read_back = T::from_nearest((rounded - ROUNDER) / MILLION as f64)?;
        if read_back.into() != magnitude || magnitude >= 99_999_999.0 {
            return None;
        }
        let millionths = rounded.to_bits() - ROUNDER.to_bits();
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

/// The digits of a number below 10^8, one a byte, the first in the lowest.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let high = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = high | (fours - high * 100) << 16;
    let high = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    high | (twos - high * 10) << 8
}

/// Calls `write` with the text of any number.
#[inline(always)]
pub(crate) fn with_text<T: Float, R>(value: T, write: impl FnOnce(&[u8]) -> R) -> R {
    let (mut digits, long) = (zmij::Buffer::new(), &mut None);
    let shortest = digits.format(value);
    // Seven digits at the end are decimals, since an exponent has at most three.
    let ending = shortest.as_bytes().last_chunk::<7>();
    write(match ending {
        Some(ending) if ending.iter().all(u8::is_ascii_digit) => shortest.as_bytes(),
        _ => Spelled::spell(long, value, shortest),
    })
}

/// Text on the stack.
struct Spelled {
    bytes: [u8; LONGEST],
    len: usize,
}

impl Spelled {
    /// Spells out a number whose `shortest` text has an exponent, or at most six decimals.
    #[cold]
    fn spell<'a, T: Float>(place: &'a mut Option<Self>, value: T, shortest: &str) -> &'a [u8] {
        let text = place.insert(Self {
            bytes: [0; LONGEST],
            len: 0,
        });
        let sign = if value.is_sign_negative() { "-" } else { "" };
        // No number's text is longer than the array, so no write fails.
        let _ = match small_decimal(shortest) {
            Some((place, first, others)) if place + others.len() > 6 => {
                write!(text, "{sign}0.{first:0>place$}{others}")
            }
            _ if value.into().is_nan() => write!(text, "{sign}nan"),
            _ => write!(text, "{:.6}", value.into()),
        };
        &text.bytes[..text.len]
    }
}

/// Takes text such as `1.25e-9` apart: the decimal place of its first digit, that digit, and the
/// others.
fn small_decimal(text: &str) -> Option<(usize, &str, &str)> {
    let (digits, place) = text.trim_start_matches('-').split_once("e-")?;
    let (first, others) = digits.split_once('.').unwrap_or((digits, ""));
    Some((place.parse().ok()?, first, others))
}

impl Write for Spelled {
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
pub(crate) trait Float: Copy + FromStr + Into<f64> + zmij::Float {
    /// The sign, which a conversion need not keep in a NaN.
    fn is_sign_negative(self) -> bool;

    /// Converts the double that is nearest to a decimal, or returns `None` if rounding it again
    /// could be wrong.
    fn from_nearest(double: f64) -> Option<Self>;
}

impl Float for f64 {
    #[inline(always)]
    fn is_sign_negative(self) -> bool {
        self.is_sign_negative()
    }

    #[inline(always)]
    fn from_nearest(double: f64) -> Option<Self> {
        Some(double)
    }
}

impl Float for f32 {
    #[inline(always)]
    fn is_sign_negative(self) -> bool {
        self.is_sign_negative()
    }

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

/// Parses a decimal of any length, with a dot or a comma and perhaps an exponent; or `inf` or `nan`.
/// A number too large for `T` is refused.
#[inline]
pub(crate) fn parse<T: Float>(text: &str) -> Option<T> {
    let with_comma = || text.replacen(',', ".", 1).parse().ok();
    let value: T = text.parse().ok().or_else(with_comma)?;
    let has_digits = || text.contains(|letter: char| letter.is_ascii_digit());
    (value.into().is_finite() || !has_digits()).then_some(value)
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

    /// Ties, their neighbours, and numbers of every size that `SixDecimals` and `parse_short` handle.
    fn samples() -> impl Iterator<Item = f64> {
        let ties = (0..4000)
            .map(|n| f64::from(n) / 128.0 + f64::from(n % 9).exp2() * 195_312.0 * f64::from(n % 2));
        let spread = (0..20_000u64).map(|n| {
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

    fn text_of(value: impl Float) -> String {
        with_text(value, |text| String::from_utf8(text.into()).unwrap())
    }

    /// The rule, in the standard library's terms.
    fn expected<T: Float + fmt::Display>(value: T) -> String {
        let six = format!("{:.6}", value.into());
        match six.parse::<T>() {
            Ok(read) if read.into() == value.into() => six,
            _ => format!("{value}"),
        }
    }

    /// Two shortest texts can be equally near, so only their lengths have to agree.
    fn check<T: Float + fmt::Display>(value: T) {
        let (text, expected) = (text_of(value), expected(value));
        let bits = |value: T| value.into().to_bits();
        assert_eq!(parse(&text).map(bits), Some(bits(value)), "{text}");
        assert_eq!(text.len(), expected.len(), "{text} is not {expected}");
        assert!(text == expected || text.split('.').nth(1).unwrap().len() > 6);

        let Some(short) = SixDecimals::new(value) else {
            return;
        };
        let sign = &b"-"[..short.negative.into()];
        let mut wire: Vec<u8> = [sign, &short.whole[..short.whole_len], &short.fraction].concat();
        assert_eq!(wire, [text.as_bytes(), b"\0"].concat());
        wire.resize(32, b'7');
        let read = parse_short(&wire, text.len() + 1);
        assert_eq!(read.map(bits), Some(bits(value)), "{text}");
    }

    #[test]
    fn the_text_is_that_of_c_or_else_the_shortest() {
        for value in samples() {
            let six_decimals: f64 = format!("{value:.6}").parse().unwrap();
            assert!(SixDecimals::new(six_decimals).is_some() || six_decimals.abs() >= 99_999_999.0);
            for value in [value, six_decimals] {
                check(value);
                check(value as f32);
            }
        }
    }

    #[test]
    fn numbers_of_every_size_keep_their_bits() {
        for n in 0..4096u64 {
            let noise = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            for bits in [n << 52, n << 52 | noise >> 12, n] {
                let (double, single) = (f64::from_bits(bits), f32::from_bits((bits >> 32) as u32));
                double.is_finite().then(|| check(double));
                single.is_finite().then(|| check(single));
            }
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
        assert_eq!(text_of(-f64::MIN_POSITIVE).len(), LONGEST);
        assert_eq!(text_of(-5e-324).len(), LONGEST);
        assert_eq!(parse(&text_of(f64::MIN)), Some(f64::MIN));
        assert_eq!(parse::<f32>(&text_of(f64::MIN)), None);
        assert_eq!(
            [text_of(-f32::NAN), text_of(-f64::INFINITY)],
            ["-nan", "-inf"]
        );
        assert!(parse::<f64>("-nan").is_some_and(|nan| nan.is_nan() && nan.is_sign_negative()));
    }
}
