//! How many bytes follow a topology's XML. That is not sent, and depends on the sender's hwloc.
//!
//! With no setting, two witnesses have to agree. The XML names the hwloc that discovered the machine,
//! which need not be the one that packed it. And each byte of a tail is 0 or 1, as the next value's
//! first bytes may be too.

use crate::error::Result;
use crate::traits::pack::Encoder;
use crate::wire::coding::Pmix;
use crate::wire::end::Expectation;
use crate::wire::settings::tail_in_doubt;
use crate::wire::source::Source;

/// Each length, and the last release of hwloc that writes it.
const LENGTHS: [(usize, (u32, u32)); 5] = [
    (28, (1, 11)),
    (29, (2, 0)),
    (31, (2, 3)),
    (32, (2, 10)),
    (33, (2, 14)),
];

/// The length for XML that names no release.
const USUAL: usize = 32;

/// The length of the tail at the front of `rest`.
pub(super) fn measure(source: &Source<'_>, rest: &[u8]) -> Result<usize> {
    if let Some(len) = source.settings.topology_tail {
        return Ok(len.into());
    }
    let by_flags = longest_that_fits(rest);
    if source.is_validated {
        return by_flags.ok_or_else(tail_in_doubt);
    }
    let by_xml = named_before(&source.whole[..source.offset_of(rest)]).ok_or_else(tail_in_doubt)?;
    let is_cut = rest.len() < by_xml && are_flags(rest);
    (by_flags == Some(by_xml) || is_cut)
        .then_some(by_xml)
        .ok_or_else(tail_in_doubt)
}

/// Writes the tail, if a reader with the same setting will find its end.
pub(super) fn put(out: &mut impl Encoder<Pmix>, tail: &[u8]) -> Result<()> {
    let setting = out.progress().settings.topology_tail;
    let expected = match setting {
        Some(len) => Some(len.into()),
        None => named_before(out.written()?).filter(|_| are_flags(tail)),
    };
    if expected != Some(tail.len()) {
        return Err(tail_in_doubt());
    }
    out.cursor().put(tail);
    if setting.is_none() && LENGTHS.iter().any(|&(len, _)| len > tail.len()) {
        out.expect(Expectation::NoFlag)?;
    }
    Ok(())
}

fn are_flags(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte <= 1)
}

fn longest_that_fits(rest: &[u8]) -> Option<usize> {
    let mut lengths = LENGTHS.iter().map(|&(len, _)| len);
    lengths.rfind(|&len| rest.get(..len).is_some_and(are_flags))
}

/// The length by the XML at the end of `bytes`, or `None` if its release is newer than we know.
fn named_before(bytes: &[u8]) -> Option<usize> {
    let Some(release) = release_before(bytes) else {
        return Some(USUAL);
    };
    let &(len, _) = LENGTHS.iter().find(|(_, last)| release <= *last)?;
    Some(len)
}

fn release_before(bytes: &[u8]) -> Option<(u32, u32)> {
    const LABEL: &[u8] = br#"name="hwlocVersion" value=""#;

    let xml = bytes
        .strip_suffix(b"\0")?
        .rsplit(|&byte| byte == 0)
        .next()?;
    let at = xml.windows(LABEL.len()).rposition(|text| text == LABEL)?;
    let mut numbers = xml[at + LABEL.len()..]
        .split(|byte| !byte.is_ascii_digit())
        .map(|digits| str::from_utf8(digits).ok()?.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}
