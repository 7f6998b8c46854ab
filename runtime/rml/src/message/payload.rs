//! Opening a payload for reading.

use opal_dss::{Dialect, Mode, Opal, Reader};

use crate::limits::Limits;

/// Reads `bytes` in `mode`, or else in the mode that they appear to have.
pub(super) fn reader(bytes: &[u8], mode: Option<Mode>, limits: Limits) -> Reader<'_> {
    let mode = mode
        .or_else(|| Opal::detect_mode(bytes))
        .unwrap_or_default();
    Reader::new(Opal, mode, bytes).with_limits(limits.for_unpacking())
}
