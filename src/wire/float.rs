//! Floats, which travel as C strings that hold `%f`.

use super::decoder::Read;
use super::dialect::Dialect;
use super::encoder::Write;
use super::text::{put_text, take_text};
use crate::error::{ErrorKind, Result};
use crate::raw::decimal::{self, Float};

#[inline(always)]
pub(crate) fn put_float<D: Dialect>(out: &mut impl Write<D>, value: f64) -> Result<()> {
    let Some(text) = decimal::Short::new(value) else {
        return out.rarely(move |out| put_text(out, decimal::Long::new(value).as_bytes()));
    };
    let sign_len = usize::from(text.negative);
    out.put_length(sign_len + text.whole_len + text.fraction.len())?;
    out.cursor().put_front(*b"-", sign_len);
    out.cursor().put_front(text.whole, text.whole_len);
    out.cursor().put_array(text.fraction);
    Ok(())
}

/// Whether writing `value` with six decimals changes it. Any NaN counts as changed.
#[cold]
pub(crate) fn is_rounded<T: Float>(value: T) -> bool {
    let double: f64 = value.into();
    let read = decimal::parse::<T>(decimal::Long::new(double).as_bytes());
    double.is_nan() || read.is_none_or(|read| read.into() != double)
}

/// Converts to `f64` and sets the sign. A cast need not keep the sign of a NaN, which C prints.
#[inline(always)]
pub(crate) fn widen(value: impl Into<f64>, negative: bool) -> f64 {
    value.into().copysign(if negative { -1.0 } else { 1.0 })
}

#[inline(always)]
pub(crate) fn take_float<'de, D: Dialect, T: Float>(input: &mut impl Read<'de, D>) -> Result<T> {
    let start = input.rest();
    let len = input.take_length()?;
    if let Some(value) = decimal::parse_short(input.rest(), len) {
        return input.take(len).map(|_| value);
    }
    input.seek(start);
    input.rarely(|input| {
        let at = input.at();
        let text = take_text(input)?;
        decimal::parse(text).ok_or_else(|| ErrorKind::BadFloat(decimal::excerpt(text)).at(at))
    })
}
