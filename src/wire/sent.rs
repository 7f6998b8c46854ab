//! Bytes that have been written, for the rules that read them back.

use super::settings::Settings;

/// The bytes that a rule is evaluated on.
#[derive(Clone, Copy)]
pub struct Sent<'x> {
    pub(crate) bytes: &'x [u8],
    /// The spans of the record's fields so far. For a check on a whole type, the single span of the
    /// value.
    pub(crate) spans: &'x [Span],
    /// For a check on a whole type, what the span holds.
    pub(crate) portion: Portion,
    pub(crate) settings: Settings,
    /// Whether the coding is `PmixV3`.
    pub(crate) is_v3: bool,
}

/// Which values of a type some bytes are.
#[derive(Clone, Copy)]
pub enum Portion {
    /// One value by itself.
    Alone,
    /// One value of a run, without what comes once before them all.
    Element,
    /// A whole run of this many values.
    Run(usize),
}

/// Where a field lies in the bytes.
#[derive(Clone, Copy)]
pub struct Span {
    pub(crate) start: usize,
    /// The field's end, plus one byte if a reader must not see the buffer end there.
    pub(crate) end: usize,
    /// Whether packing the field lost data.
    pub is_lossy: bool,
}

impl Span {
    /// The placeholder for a field that no rule reads.
    pub const NONE: Self = Self::new(0, 0, false);

    pub(crate) const fn new(start: usize, end: usize, is_followed: bool) -> Self {
        Self {
            start,
            end: end + is_followed as usize,
            is_lossy: false,
        }
    }
}
