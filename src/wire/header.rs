//! What a framing puts in front of values that have an id.

use super::dialect::{COUNT_TAG, Dialect};
use super::framing::Frame;
use super::mode::Mode;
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
    pub(crate) const fn of<D: Dialect>(id: Option<TypeId>, mode: Mode, frame: Frame) -> Self {
        let (mut prefix, header) = (
            Self {
                bytes: [0; 8],
                len: 0,
            },
            Header::of::<D>(mode, frame),
        );
        let Some(TypeId(id)) = id else { return prefix };
        let tag_size = if D::WIDE_TAGS { 2 } else { 1 };
        if header.has_count_tag {
            prefix.push::<D>(COUNT_TAG as u32, tag_size);
        }
        if header.has_count {
            // A varint of a signed number is doubled.
            prefix.push::<D>(if D::VARINTS { 2 } else { 1 }, 4);
        }
        if header.has_tag {
            prefix.push::<D>(id as u32, tag_size);
        }
        prefix
    }

    /// Appends an integer of `size` bytes.
    const fn push<D: Dialect>(&mut self, mut number: u32, mut size: u32) {
        while D::VARINTS && number >= 0x80 {
            self.bytes[self.len] = number as u8 | 0x80;
            (self.len, number) = (self.len + 1, number >> 7);
        }
        if D::VARINTS {
            size = 1;
        }
        while size > 0 {
            size -= 1;
            self.bytes[self.len] = (number >> (8 * size)) as u8;
            self.len += 1;
        }
    }
}
