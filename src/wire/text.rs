//! C strings: a length that counts the final NUL, or 0 for NULL; the bytes; NUL.

use super::decoder::{Input, Read};
use super::dialect::Dialect;
use super::encoder::Write;
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::raw::c_string;
use crate::raw::kernels::{self, SHORT_STR, nul_mask};
use crate::raw::write::FEW_BYTES;

/// Short text is searched for NUL as it is copied, so there is only one branch on its length.
#[inline(always)]
pub(crate) fn put_text<D: Dialect>(out: &mut impl Write<D>, text: &[u8]) -> Result<()> {
    if text.len() > FEW_BYTES {
        return out.apart(move |out| put_long_text(out, text));
    }
    out.put_int(text.len() as i32 + 1);
    let (cursor, as_is) = (out.cursor(), |byte| [byte]);
    let has_nul = match text.len() {
        0 => false,
        1..4 => {
            let [[a], [b], _, [c]] = cursor.put_blocks(text, as_is);
            (a == 0) | (b == 0) | (c == 0)
        }
        4..16 => {
            nul_mask(
                &cursor
                    .put_blocks::<4, 1, _>(text, as_is)
                    .as_flattened()
                    .as_chunks()
                    .0[0],
            ) != 0
        }
        _ => {
            let [a, b, c, d] = cursor.put_blocks(text, as_is);
            nul_mask(&a) | nul_mask(&b) | nul_mask(&c) | nul_mask(&d) != 0
        }
    };
    cursor.put_array([0]);
    if has_nul { Err(inner_nul()) } else { Ok(()) }
}

fn put_long_text<D: Dialect>(out: &mut impl Write<D>, text: &[u8]) -> Result<()> {
    out.put_length(text.len() + 1)?;
    if c_string::contains(text) {
        return Err(inner_nul());
    }
    out.cursor().put(text);
    out.cursor().put_array([0]);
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
fn inner_nul() -> Error {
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
    if let Some(window) = input.rest().first_chunk::<{ 4 + SHORT_STR }>() {
        let (len, text_at) = match *window {
            // A varint of a signed number is doubled. An odd or a long one becomes too large here.
            [first, ..] if D::VARINTS => (first.rotate_right(1).into(), 1),
            [a, b, c, d, ..] => (u32::from_be_bytes([a, b, c, d]) as usize, 4),
        };
        if let Some(text) = kernels::short_str(&window[text_at..], len.wrapping_sub(1)) {
            input.seek(&input.rest()[text_at + len..]);
            return Ok(text);
        }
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
