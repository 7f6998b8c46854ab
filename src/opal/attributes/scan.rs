//! Finds where attributes end, without decoding them.
//!
//! This handles only the simple types of data, exactly as we would write them. For anything else,
//! valid or not, it returns `None`, and the caller falls back on the derived `Unpack` of
//! `Attribute`.

use crate::raw::c_string;
use crate::raw::store::Borrowed;
use crate::raw::write::Cursor;

/// An attribute on the wire, without the tags of a described buffer.
#[derive(Clone, Copy)]
pub(super) struct Scanned<'a> {
    /// The two bytes of the key, then the type id of the data.
    pub(super) head: [u8; 3],
    /// The input from the datum's first byte on.
    pub(super) onward: &'a [u8],
    pub(super) datum_len: usize,
}

const BOOL: u8 = 2;
const STRING: u8 = 3;
const JOBID: u8 = 30;
const VPID: u8 = 31;
const NAME: u8 = 29;
const BYTE_OBJECT: u8 = 20;
const PTR: u8 = 28;
const UINT8: u8 = 12;
const UINT32: u8 = 14;

/// The attribute at the front of `bytes`.
#[inline(always)]
pub(super) fn entry(bytes: &[u8], described: bool) -> Option<Scanned<'_>> {
    let (head @ [.., arm], onward) = if described {
        described_head(bytes)?
    } else {
        bytes
            .split_first_chunk()
            .map(|(head, onward)| (*head, onward))?
    };
    let datum_len = if arm == STRING {
        string_len(onward)?
    } else {
        fixed_len(arm, onward)?
    };
    (datum_len <= onward.len()).then_some(Scanned {
        head,
        onward,
        datum_len,
    })
}

/// The first eight bytes of a described attribute, with zeros for the key and for the type id. The
/// id appears twice: as a value, and as the tag of the data.
const TAGS: u64 = u64::from_le_bytes([117, 13, 0, 0, 21, UINT8, 0, 0]);

#[inline(always)]
fn tagged([high, low, arm]: [u8; 3]) -> u64 {
    TAGS | (u64::from(u16::from_le_bytes([high, low])) << 16) | (u64::from(arm) * 0x0101) << 48
}

#[inline(always)]
fn described_head(bytes: &[u8]) -> Option<([u8; 3], &[u8])> {
    let (&front, onward) = bytes.split_first_chunk()?;
    let [_, _, high, low, _, _, arm, _] = front;
    let head = Some([high, low, arm]).filter(|&head| tagged(head) == u64::from_le_bytes(front))?;
    match arm {
        JOBID | VPID => Some((head, onward.strip_prefix(&[UINT32])?)),
        NAME => None,
        _ => Some((head, onward)),
    }
}

#[inline(always)]
fn string_len(onward: &[u8]) -> Option<usize> {
    let (len, text) = onward.split_first_chunk()?;
    let len = u32::from_be_bytes(*len) as usize;
    (len <= i32::MAX as usize && (c_string::terminates(text, len) || len == 0)).then(|| 4 + len)
}

/// The size of the data, including its width tag if it has one.
#[inline(always)]
fn fixed_len(arm: u8, onward: &[u8]) -> Option<usize> {
    Some(match (arm, onward) {
        (BOOL, [UINT8, 0 | 1, ..]) => 2,
        (4, [15, ..]) => 9,
        (5, [UINT32, ..]) | (6 | 11, [9, ..]) => 5,
        (1 | 7 | UINT8, _) => 1,
        (8 | 13, _) => 2,
        (9 | UINT32 | JOBID | VPID, _) => 4,
        (10 | 15 | NAME, _) => 8,
        (18, _) => 16,
        _ => return None,
    })
}

impl<'a> Scanned<'a> {
    #[inline(always)]
    pub(super) fn datum(&self) -> &'a [u8] {
        &self.onward[..self.datum_len]
    }

    /// The input after the attribute.
    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.onward[self.datum_len..]
    }
}

/// Writes the bytes that come before an attribute's data in a described buffer. Returns `None` for
/// the types whose tags follow another pattern: names, byte objects and pointers.
#[inline(always)]
pub(super) fn put_tags(cursor: &mut Cursor<impl Borrowed>, head: [u8; 3]) -> Option<()> {
    let tags =
        (!matches!(head[2], NAME | BYTE_OBJECT | PTR)).then(|| tagged(head).to_le_bytes())?;
    cursor.put_array(tags);
    if matches!(head[2], JOBID | VPID) {
        cursor.put_array([UINT32]);
    }
    Some(())
}

/// The input after `count` attributes.
#[inline(always)]
pub(super) fn pass(mut bytes: &[u8], count: usize, described: bool) -> Option<&[u8]> {
    for _ in 0..count {
        bytes = entry(bytes, described)?.rest();
    }
    Some(bytes)
}
