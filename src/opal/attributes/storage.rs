//! Where a list keeps its attributes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use crate::opal::attribute::Attribute;
use crate::raw::short;

pub(super) type InlineEntries = short::Short<3>;

/// Global attributes, as their bytes in a plain buffer. A short list is stored inline.
///
/// This is four plain words rather than an enum, so that it moves in registers.
#[derive(Clone, Default)]
pub(super) struct Storage {
    /// [`INLINE`] bytes of attributes, one byte for their length, and one for their number.
    words: [u64; 3],
    spill: Spill,
}

const INLINE: usize = InlineEntries::CAPACITY - 2;

/// A list that is not inline.
#[derive(Clone)]
pub(super) enum Spilled {
    Wire {
        count: usize,
        bytes: Vec<u8>,
    },
    /// For a list that bytes would not preserve, and for a long list that is being edited.
    Values(Vec<Attribute>),
}

/// The heap part of a list. It is freed out of line, so dropping an inline list is one test of a
/// word.
#[derive(Clone, Default)]
struct Spill(ManuallyDrop<Option<Box<Spilled>>>);

impl Drop for Spill {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free(_: Box<Spilled>) {}

        if self.0.is_some()
            && let Some(spilled) = self.0.take()
        {
            free(spilled);
        }
    }
}

impl Storage {
    pub(super) const EMPTY: Self = Self {
        words: [0; 3],
        spill: Spill(ManuallyDrop::new(None)),
    };

    /// Keeps the first `len` of `bytes`, which are `count` well-formed attributes, if they fit.
    #[inline(always)]
    pub(super) fn inline(count: usize, len: usize, bytes: InlineEntries) -> Option<Self> {
        let [first, second, third] = bytes.words();
        let third = third & u64::MAX >> 16 | (len as u64) << 48 | (count as u64) << 56;
        (len <= INLINE).then_some(Self {
            words: [first, second, third],
            spill: Spill::default(),
        })
    }

    /// Keeps `count` well-formed attributes, if they fit inline.
    #[inline]
    pub(super) fn short(count: usize, wire: &[u8]) -> Option<Self> {
        Self::inline(count, wire.len(), InlineEntries::padded(wire)?)
    }

    /// Keeps `count` well-formed attributes.
    #[inline]
    pub(super) fn from_wire(count: usize, bytes: Vec<u8>) -> Self {
        Self::short(count, &bytes).unwrap_or_else(|| Spilled::Wire { count, bytes }.into())
    }

    /// Like `from_wire`, but uses the box `old` if it needs one.
    pub(super) fn from_wire_in(old: Option<Box<Spilled>>, count: usize, bytes: Vec<u8>) -> Self {
        match old {
            Some(mut old) if bytes.len() > INLINE => {
                *old = Spilled::Wire { count, bytes };
                old.into()
            }
            _ => Self::from_wire(count, bytes),
        }
    }

    /// Takes the heap part out of a list that is about to be replaced.
    #[inline(always)]
    pub(super) fn take_spilled(&mut self) -> Option<Box<Spilled>> {
        self.spill.0.take()
    }

    /// The same value, copied word by word. Without this, the optimiser sends the inline lists of
    /// the `job-attrs` benchmark through the stack slot of the rare list that a call returns.
    #[inline(always)]
    pub(super) fn in_registers(self) -> Self {
        let Self {
            words: [first, second, third],
            spill,
        } = self;
        Self {
            words: [first, second, third],
            spill,
        }
    }

    #[inline(always)]
    pub(super) fn spilled(&self) -> Option<&Spilled> {
        self.spill.0.as_deref()
    }

    #[inline]
    pub(super) fn spilled_mut(&mut self) -> Option<&mut Spilled> {
        self.spill.0.as_deref_mut()
    }

    #[inline(always)]
    pub(super) fn inline_count(&self) -> usize {
        (self.words[2] >> 56) as usize
    }

    /// The inline bytes, and how many of them are in use.
    #[inline(always)]
    pub(super) fn inline_bytes(&self) -> (InlineEntries, usize) {
        (
            InlineEntries::from_words(self.words),
            usize::from((self.words[2] >> 48) as u8),
        )
    }

    /// Calls `read` on the attributes that are kept as bytes.
    #[inline]
    pub(super) fn with_wire<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let (short, len) = self.inline_bytes();
        read(if let Some(Spilled::Wire { bytes, .. }) = self.spilled() {
            bytes
        } else {
            &short.bytes()[..len]
        })
    }

    /// The attributes that are kept as values.
    #[inline]
    pub(super) fn values(&self) -> &[Attribute] {
        if let Some(Spilled::Values(values)) = self.spilled() {
            values
        } else {
            &[]
        }
    }
}

impl From<Spilled> for Storage {
    #[inline]
    fn from(spilled: Spilled) -> Self {
        Box::new(spilled).into()
    }
}

impl From<Box<Spilled>> for Storage {
    #[inline]
    fn from(spilled: Box<Spilled>) -> Self {
        Self {
            words: [0; 3],
            spill: Spill(ManuallyDrop::new(Some(spilled))),
        }
    }
}
