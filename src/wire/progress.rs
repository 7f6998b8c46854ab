//! The state of one `pack`, apart from its bytes.

use alloc::vec::Vec;
use core::ops::Range;

use super::end::{Expectations, Pending};
use super::settings::Settings;

pub(crate) struct Progress {
    pub(super) depth_left: usize,
    pub(crate) settings: Settings,
    pub(crate) expectations: Expectations,
    pub(crate) watch: Watch,
    /// Where the keys of the set or map that is being written lie, if they may have to be compared.
    pub(crate) key_places: Option<Vec<Range<usize>>>,
    /// Whether a rule had to read bytes that the store did not keep.
    pub(super) missed_bytes: bool,
}

impl Progress {
    #[inline(always)]
    pub(crate) fn new(settings: Settings, expectations: Expectations) -> Self {
        Self {
            depth_left: settings.limits.depth,
            settings,
            expectations,
            watch: Watch::Off,
            key_places: None,
            missed_bytes: false,
        }
    }
}

/// A saved state that the encoder can be restored to.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    pub(crate) position: usize,
    pub(super) depth_left: usize,
    pub(super) pending: Pending,
    pub(super) watch: Watch,
}

/// Whether the field being packed has lost data, as through a mask, a filter or `skip`.
///
/// Conditions, checks and map keys have to be evaluated on the value that the reader will get. That
/// is the value in memory unless data was lost, and only then are the bytes read back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Watch {
    /// No rule needs to know.
    Off,
    Intact,
    Lost,
}
