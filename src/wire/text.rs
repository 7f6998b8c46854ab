//! C strings: a length that counts the final NUL, or 0 for NULL; the bytes; NUL.

use super::coding::Dialect;
use super::coding::has_varints;
use super::decoder::{Input, Read};
use super::encoder::Write;
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::raw::c_string;
use crate::raw::kernels::{self, SHORT_STR, nul_mask};
use crate::raw::write::FEW_BYTES;

/// Short text is searched for NUL as it is copied, so there is only one branch on its length.
#[inline(always)]
pub(crate) fn put_text<D: Dialect>(out: &mut impl Write<D>, text: &[u8]) -> Result<()> {
    let len = text.len();
    if len > FEW_BYTES {
        return out.rarely(move |out| put_long_text(out, text));
    }
    out.cursor().make_room(8 + FEW_BYTES + 1);
    out.put_int(len as i32 + 1);
    let cursor = out.cursor();
    let has_nul = if len >= 16 {
        let [a, b, c, d] = cursor.put_blocks::<16>(text);
        let least = |a: [u8; 16], b: [u8; 16]| core::array::from_fn(|i| a[i].min(b[i]));
        nul_mask(&least(least(a, b), least(c, d))) != 0
    } else if len >= 4 {
        nul_mask(&cursor.put_blocks::<4>(text).as_flattened().as_chunks().0[0]) != 0
    } else if len > 0 {
        let word = u32::from_le_bytes([text[0], text[len / 2], text[len - 1], 1]);
        cursor.put_front(word.to_le_bytes(), len);
        word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0
    } else {
        false
    };
    cursor.put_array([0]);
    cursor.forget_room();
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

/// Returns the next string's length on the wire and the bytes from its start on, or `None` near the
/// end of the input. A negative length, or a varint of several bytes, comes out too large for the
/// callers' fast paths.
#[inline(always)]
fn window<'de, D: Dialect, R: Read<'de, D>>(input: &R) -> Option<(usize, &'de [u8])> {
    let rest = input.rest();
    match *rest.first_chunk::<{ 4 + SHORT_STR }>()? {
        // Undoes the zigzag coding. The sign bit rotates to the top, so a negative length becomes
        // large.
        [first, ..] if const { has_varints::<D, R::Mode>() } => {
            Some((first.rotate_right(1).into(), &rest[1..]))
        }
        [a, b, c, d, ..] => Some((u32::from_be_bytes([a, b, c, d]) as usize, &rest[4..])),
    }
}

/// The fast path for a well-formed string or NULL whose length on the wire is below 32. Returns
/// that length and 32 bytes from the string's start, or `None` without consuming anything.
#[inline(always)]
pub(crate) fn take_short_text<'de, D: Dialect>(
    input: &mut impl Read<'de, D>,
) -> Option<(usize, &'de [u8; 32])> {
    let (len @ ..32, onward) = window(input)? else {
        return None;
    };
    let front = onward.first_chunk::<32>()?;
    let blocks = front.as_chunks().0;
    let nuls = u32::from(nul_mask(&blocks[0])) | u32::from(nul_mask(&blocks[1])) << 16;
    if nuls.trailing_zeros() as usize + 1 != len && len != 0 {
        return None;
    }
    input.seek(&onward[len..]);
    Some((len, front))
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
    let at = input.at();
    let (len, onward) = (input.take_length()?, input.rest());
    match input.take(len)? {
        [] => Ok(None),
        [text @ .., _] if c_string::terminates(onward, len) => Ok(Some(text)),
        taken => Err(unterminated(taken, at)),
    }
}

#[inline(always)]
pub(crate) fn take_text<'de, D: Dialect>(input: &mut impl Read<'de, D>) -> Result<&'de [u8]> {
    let at = input.at();
    take_nullable_text(input)?.ok_or_else(|| ErrorKind::NullString.at(at))
}

/// Reads text that has to be UTF-8. One test finds that short text is ASCII and has no inner NUL.
#[inline(always)]
pub(crate) fn take_str<'de, D: Dialect>(input: &mut impl Read<'de, D>) -> Result<&'de str> {
    if let Some((len, onward)) = window(input)
        && let Some(text) = kernels::short_str(onward, len.wrapping_sub(1))
    {
        input.seek(&onward[len..]);
        return Ok(text);
    }
    input.rarely(take_any_str)
}

#[inline(always)]
fn take_any_str<'de, D: Dialect, M: StaticMode>(
    input: &mut Input<'_, 'de, D, M>,
) -> Result<&'de str> {
    let at = input.at();
    kernels::any_str(take_text(input)?).ok_or_else(|| ErrorKind::NotUtf8.at(at))
}
