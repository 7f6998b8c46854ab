//! Finds the ends of attributes without building them.
//!
//! This knows only the simple arms, in the form that we would write them. For anything else, right
//! or wrong, it gives up, and the caller falls back on the declaration of `Attribute`.

use crate::raw::nul;
use crate::raw::sink::Sink;

/// An attribute on the wire, without the tags of a described buffer.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) key: [u8; 2],
    pub(super) arm: u8,
    /// The input from the datum's first byte on.
    pub(super) onward: &'a [u8],
    pub(super) datum_len: usize,
}

const BOOL: u8 = 2;
const STRING: u8 = 3;
const JOBID: u8 = 30;
const VPID: u8 = 31;
const NAME: u8 = 29;
const UINT8: u8 = 12;
const UINT32: u8 = 14;

/// The attribute at the front of `bytes`.
#[inline(always)]
pub(super) fn entry(bytes: &[u8], described: bool) -> Option<Entry<'_>> {
    let (key, arm, onward) = match (described, bytes) {
        (false, &[high, low, arm, ref onward @ ..]) => ([high, low], arm, onward),
        (true, &[117, 13, high, low, 21, UINT8, arm, tag, ref onward @ ..]) if tag == arm => {
            match arm {
                JOBID | VPID => ([high, low], arm, onward.strip_prefix(&[UINT32])?),
                NAME => return None,
                _ => ([high, low], arm, onward),
            }
        }
        _ => return None,
    };
    let datum_len = if arm == STRING {
        string_len(onward)?
    } else {
        fixed_len(arm, onward)?
    };
    (datum_len <= onward.len()).then_some(Entry {
        key,
        arm,
        onward,
        datum_len,
    })
}

#[inline(always)]
fn string_len(onward: &[u8]) -> Option<usize> {
    let (len, text) = onward.split_first_chunk()?;
    let len = usize::try_from(i32::from_be_bytes(*len)).ok()?;
    (nul::terminates(text, len) || len == 0).then_some(4 + len)
}

/// The width of a datum, with the mark of a system-width type.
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

impl<'a> Entry<'a> {
    #[inline(always)]
    pub(super) fn datum(&self) -> &'a [u8] {
        &self.onward[..self.datum_len]
    }

    /// The input after the attribute.
    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.onward[self.datum_len..]
    }

    /// Writes the attribute for a described buffer, unless its datum has tags inside.
    #[inline(always)]
    pub(super) fn put_described(&self, sink: &mut impl Sink) -> Option<()> {
        let ([high, low], arm) = (self.key, Some(self.arm).filter(|&arm| arm != NAME)?);
        sink.put_front(
            &[117, 13, high, low, 21, UINT8, arm, arm, UINT32],
            8 + usize::from(matches!(arm, JOBID | VPID)),
        );
        match self.onward.first_chunk::<16>() {
            Some(block) if self.datum_len <= 16 => sink.put_front(block, self.datum_len),
            _ => sink.put(self.datum()),
        }
        Some(())
    }
}

/// The input after `count` attributes.
#[inline(always)]
pub(super) fn pass(bytes: &[u8], count: usize, described: bool) -> Option<&[u8]> {
    (0..count).try_fold(bytes, |bytes, _| Some(entry(bytes, described)?.rest()))
}
