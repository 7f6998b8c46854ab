//! Which code is inlined, and which fast paths are worth taking. None of this changes any byte.

use super::Layout;
use crate::wire::framing::Frame;
use crate::wire::mode::Mode;

/// How much code one value takes to pack or unpack, in units of one integer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weight(usize);

impl Weight {
    pub(super) const NUMBER: Self = Self(1);
    /// The weight of a short string, or of a count or a flag followed by a function call.
    pub(crate) const SMALL: Self = Self(3);
    /// The most that is inlined, unless the width is fixed.
    const INLINED: Self = Self(7);
    pub(crate) const LARGE: Self = Self(100);
    const CALL: Self = Self(2);
    pub(super) const NOTHING: Self = Self(0);

    /// The weight of a record, with one more field.
    pub(super) const fn with_field(self, field: &Layout) -> Self {
        let is_inlined = field.is_inlined(Mode::Plain, Frame::Bare);
        Self(self.0 + if is_inlined { field.weight } else { Self::CALL }.0)
    }
}

impl Layout {
    /// Whether one value is a count of 1 and a number of 32 bits, which one store can write.
    pub(crate) const fn shares_word_with_count(&self, mode: Mode, frame: Frame) -> bool {
        let is_plain_call = matches!((mode, frame), (Mode::Plain, Frame::Call));
        is_plain_call
            && self.number_width == 4
            && self.one(mode, frame).least == 8
            && !self.may_lose()
    }

    /// Whether a field of this type is inlined into its struct's code. Otherwise all such fields
    /// call one shared function. Fields that are described calls are never inlined, to keep the
    /// code small.
    pub(crate) const fn is_inlined(&self, mode: Mode, frame: Frame) -> bool {
        if matches!((mode, frame), (Mode::Described, Frame::Call)) {
            return false;
        }
        let bare = &self.framed[0];
        self.weight.0 <= Weight::INLINED.0 || bare.exact && bare.least <= 64
    }

    /// Whether each value of a run starts with enough fields of fixed width to gain from one bounds
    /// check for them all, and from vector shuffles.
    pub(crate) const fn is_dense(&self, mode: Mode, frame: Frame) -> bool {
        let is_described_message =
            matches!((mode, frame), (Mode::Described, Frame::Call)) && self.id.is_none();
        !is_described_message && self.each(mode, frame).lead >= 24
    }
}
