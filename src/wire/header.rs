//! What a framing puts in front of values that have an id.

use super::coding::has_varints;
use super::coding::{COUNT_TAG, Dialect};
use super::framing::Frame;
use super::mode::{Mode, StaticMode};
use crate::type_id::TypeId;

/// The parts of a header, in the order of the wire.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    /// The tag of `int32`, which is the type of the count.
    pub(crate) has_count_tag: bool,
    pub(crate) has_count: bool,
    /// The tag of the values' own type.
    pub(crate) has_tag: bool,
}

impl Header {
    #[inline]
    pub(crate) const fn of<D: Dialect>(mode: Mode, frame: Frame) -> Self {
        let (described, call) = (
            matches!(mode, Mode::Described),
            matches!(frame, Frame::Call),
        );
        Self {
            has_count_tag: described && call,
            has_count: call,
            has_tag: described && (call || D::TAGS_FIELDS && matches!(frame, Frame::Tagged)),
        }
    }
}

/// The header of a single value, worked out at compile time so that it is one store or one compare.
#[derive(Clone, Copy)]
pub(crate) struct Prefix {
    pub(crate) bytes: [u8; 8],
    pub(crate) len: usize,
}

impl Prefix {
    pub(crate) const fn of<D: Dialect, M: StaticMode>(id: Option<TypeId>, frame: Frame) -> Self {
        let (mut prefix, header) = (
            Self {
                bytes: [0; 8],
                len: 0,
            },
            Header::of::<D>(M::MODE, frame),
        );
        let Some(TypeId(id)) = id else { return prefix };
        let varints = has_varints::<D, M>();
        let tag_size = if D::WIDE_TAGS { 2 } else { 1 };
        if header.has_count_tag {
            prefix.push(varints, COUNT_TAG as u32, tag_size);
        }
        if header.has_count {
            // Counts are signed, and zigzag coding writes 1 as 2.
            prefix.push(varints, if varints { 2 } else { 1 }, 4);
        }
        if header.has_tag {
            prefix.push(varints, id as u32, tag_size);
        }
        prefix
    }

    /// Appends an integer of `size` bytes.
    const fn push(&mut self, varints: bool, mut number: u32, mut size: u32) {
        while varints && number >= 0x80 {
            self.bytes[self.len] = number as u8 | 0x80;
            (self.len, number) = (self.len + 1, number >> 7);
        }
        if varints {
            size = 1;
        }
        while size > 0 {
            size -= 1;
            self.bytes[self.len] = (number >> (8 * size)) as u8;
            self.len += 1;
        }
    }
}
