//! The law itself: a value arrives, or it is refused and leaves no trace.

use opal_dss::{Buffer, Coding};

use super::case::Case;
use super::{Verdict, breach};

/// What the buffer holds already, and has to keep.
const EARLIER: &[u8] = b"earlier";

/// The bytes of a value that arrives, or `None` for one that is refused.
pub(super) fn check<D: Coding>(case: &Case<D>) -> Verdict<Option<Vec<u8>>> {
    let mut buffer = Buffer::from_bytes(D::default(), case.mode, EARLIER);
    let packed = (case.subject.codec.pack)(&mut buffer, case.form, case.value);
    let bytes = match (packed, buffer.as_bytes().strip_prefix(EARLIER)) {
        (Ok(()), Some(bytes)) => bytes,
        // A newtype over a container or a `Tail` has no name to start a path with.
        (Err(error), Some([]))
            if error.path().is_empty()
                && !matches!(case.subject.codec.dynamic.name(), "" | "tail") =>
        {
            return breach!("a pack error has no path", "{error}");
        }
        (Err(_), Some([])) => return Ok(None),
        (packed, _) => return breach!("the buffer is damaged", "{packed:?}: {buffer:?}"),
    };
    let expected = case.expected();
    match case.load(case.subject, bytes) {
        Ok(arrived) if arrived == expected => Ok(Some(bytes.into())),
        Ok(arrived) => breach!(
            "it packs, and arrives changed",
            "expected {expected}\narrived  {arrived}"
        ),
        Err(error) => breach!("it packs, and does not unpack", "{error}"),
    }
}
