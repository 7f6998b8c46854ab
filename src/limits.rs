//! Bounds on what a value or an input may cost.

use core::fmt;

/// Limits on the nesting, the memory and the number of elements of unpacked values. The defaults
/// apply unless you replace them.
///
/// The limits on memory and elements apply to the total of everything that is unpacked from one
/// input.
///
/// ```
/// use opal_dss::{Limits, Reader};
///
/// let mut limits = Limits::default();
/// limits.heap = 16 << 20;
/// let reader = Reader::plain(&[]).with_limits(limits);
/// assert_eq!(reader.limits().heap, 16 << 20);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// How deep lists and boxes may nest, in packing and unpacking. The default is 64.
    pub depth: usize,
    /// How many elements all lists may hold in total. The default is 2^30.
    pub elements: usize,
    /// How many bytes of heap the unpacked values may use in total. The default is 8 GiB.
    pub heap: usize,
    /// Limits the heap to `expansion` times the input's length, plus 1 MiB. The default is 256.
    ///
    /// An element that has no bytes on the wire counts as at least 16 bytes of heap, so this also
    /// limits the time that unpacking takes.
    pub expansion: usize,
    /// How many bytes of stack the large values that are being unpacked may take together. The
    /// default of 1.5 MiB suits a thread that has Rust's default of 2 MiB.
    ///
    /// A value of 512 bytes or more counts as several copies of itself: see
    /// [the manual](crate::manual::safety#stack).
    pub stack: usize,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        depth: 64,
        elements: 1 << 30,
        heap: 8usize.saturating_mul(1 << 30),
        expansion: 256,
        stack: 3 << 19,
    };

    /// The heap that `expansion` allows for an input of this length.
    #[inline]
    pub(crate) fn expanded(&self, input_len: usize) -> usize {
        self.expansion
            .saturating_mul(input_len)
            .saturating_add(1 << 20)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The limit that was exceeded, in an
/// [`ErrorKind::LimitExceeded`](crate::ErrorKind::LimitExceeded).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The limit on nesting, [`Limits::depth`].
    Depth,
    /// The limit on the number of elements, [`Limits::elements`].
    Elements,
    /// The absolute limit on memory, [`Limits::heap`].
    Heap,
    /// The limit on memory relative to the input's length, [`Limits::expansion`].
    Expansion,
    /// The limit on the stack, [`Limits::stack`].
    Stack,
    /// The `max_size` passed to `Buffer::read_from` or `Buffer::write_to`.
    Size,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Depth => "depth",
            Self::Elements => "elements",
            Self::Heap => "heap",
            Self::Expansion => "expansion",
            Self::Stack => "stack",
            Self::Size => "size",
        })
    }
}
