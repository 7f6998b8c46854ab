//! C strings: a length that counts the final NUL, or 0 for NULL; the bytes; NUL.

use super::decoder::{Input, Read};
use super::dialect::Dialect;
use super::encoder::Write;
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::raw::{c_string, kernels};

#[inline(always)]
pub(crate) fn put_text<D: Dialect>(out: &mut impl Write<D>, text: &[u8]) -> Result<()> {
    out.put_length(text.len() + 1)?;
    if out.cursor().put_terminated(text) {
        return Err(inner_nul());
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn put_nullable_text<D: Dialect>(
    out: &mut impl Write<D>,
    text: Option<&[u8]>,
) -> Result<()> {
    match text {
        Some(text) => put_text(out, text),
        None => out.put_length(0),
    }
}

#[cold]
#[inline(never)]
pub(crate) fn inner_nul() -> Error {
    ErrorKind::InnerNul.into()
}

/// Returns the length with the NUL, and the input from the first byte of the text on.
#[inline(always)]
pub(crate) fn take_text_and_onward<'de, D: Dialect>(
    input: &mut impl Read<'de, D>,
) -> Result<(usize, &'de [u8])> {
    let at = input.at();
    let len = input.take_length()?;
    let onward = input.rest();
    let taken = input.take(len)?;
    if len == 0 || c_string::terminates(onward, len) {
        Ok((len, onward))
    } else {
        Err(unterminated(taken, at))
    }
}

#[cold]
#[inline(never)]
fn unterminated(text: &[u8], at: usize) -> Error {
    if text.ends_with(&[0]) {
        ErrorKind::InnerNul.at(at)
    } else {
        ErrorKind::MissingNul.at(at)
    }
}

#[inline(always)]
pub(crate) fn take_nullable_text<'de, D: Dialect>(
    input: &mut impl Read<'de, D>,
) -> Result<Option<&'de [u8]>> {
    let (len, onward) = take_text_and_onward(input)?;
    Ok(if len == 0 {
        None
    } else {
        Some(&onward[..len - 1])
    })
}

#[inline(always)]
pub(crate) fn take_text<'de, D: Dialect>(input: &mut impl Read<'de, D>) -> Result<&'de [u8]> {
    let at = input.at();
    take_nullable_text(input)?.ok_or_else(|| ErrorKind::NullString.at(at))
}

/// Reads text that has to be UTF-8. One test finds that short text is ASCII and has no inner NUL.
#[inline(always)]
pub(crate) fn take_str<'de, D: Dialect>(input: &mut impl Read<'de, D>) -> Result<&'de str> {
    let start = input.rest();
    let short = match *start {
        // A varint of a signed number is doubled, and is odd if that is negative.
        [len, ref onward @ ..] if D::VARINTS && len % 2 == 0 => {
            Some((usize::from(len / 2), onward))
        }
        [a, b, c, d, ref onward @ ..] if !D::VARINTS => {
            Some((u32::from_be_bytes([a, b, c, d]) as usize, onward))
        }
        _ => None,
    };
    if let Some((len @ ..64, onward)) = short
        && let Some(text) = kernels::short_str(onward, len.wrapping_sub(1))
    {
        input.seek(&onward[len..]);
        return Ok(text);
    }
    input.apart(take_any_str)
}

#[inline(always)]
fn take_any_str<'de, D: Dialect, M: StaticMode>(
    input: &mut Input<'_, 'de, D, M>,
) -> Result<&'de str> {
    let at = input.at();
    kernels::any_str(take_text(input)?).ok_or_else(|| ErrorKind::NotUtf8.at(at))
}
