//! Floats, which travel as C strings that hold a decimal number.

use super::coding::Dialect;
use super::decoder::Read;
use super::encoder::Write;
use super::text::{put_text, take_str, take_text};
use crate::error::{Error, ErrorKind, Result};
use crate::raw::decimal::{self, Float};

#[inline(always)]
pub(crate) fn put_float<D: Dialect>(out: &mut impl Write<D>, value: impl Float) -> Result<()> {
    let Some(text) = decimal::SixDecimals::new(value) else {
        return out.apart(move |out| {
            // The text of a NaN has its sign, but not its payload.
            out.note_loss(|| value.into().is_nan());
            decimal::with_text(value, |text| put_text(out, text))
        });
    };
    let sign_len = usize::from(text.negative);
    out.put_length(sign_len + text.whole_len + text.fraction.len())?;
    out.cursor().put_front(*b"-", sign_len);
    out.cursor().put_front(text.whole, text.whole_len);
    out.cursor().put_array(text.fraction);
    Ok(())
}

#[inline(always)]
pub(crate) fn take_float<'de, D: Dialect, T: Float>(input: &mut impl Read<'de, D>) -> Result<T> {
    let start = input.rest();
    let len = input.take_length()?;
    if let Some(value) = decimal::parse_short(input.rest(), len) {
        return input.take(len).map(|_| value);
    }
    input.seek(start);
    input.apart(|input| {
        let (start, at) = (input.rest(), input.at());
        if let Some(value) = take_str(input).ok().and_then(decimal::parse) {
            return Ok(value);
        }
        input.seek(start);
        Err(bad_float(take_text(input)?).at(at))
    })
}

#[cold]
pub(crate) fn bad_float(text: &[u8]) -> Error {
    ErrorKind::BadFloat(decimal::excerpt(text)).into()
}
