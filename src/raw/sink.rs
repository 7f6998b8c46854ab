//! Where packed bytes go.

use core::ptr::{self, NonNull};

use crate::error::Result;

/// A place that takes bytes. The default one is vacant, and only holds the place of one that was
/// moved out.
pub trait Sink: Default {
    /// Makes room for `width` bytes, which values of fixed width are about to fill.
    fn slot(&mut self, width: usize) -> Slot<'_>;

    /// All that has been written.
    fn written(&mut self) -> &mut [u8];

    #[hot]
    fn position(&mut self) -> usize {
        self.written().len()
    }

    fn put(&mut self, bytes: &[u8]);

    /// Writes the first `len` of `bytes`. A copy of fixed size is far cheaper than one of `len`.
    #[hot]
    fn put_front<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        self.put(&bytes[..len.min(N)]);
    }

    /// The same, for bytes that may well be followed by more, but need not be.
    #[hot]
    fn put_front_of<const N: usize>(&mut self, bytes: &[u8], len: usize) {
        match bytes.first_chunk::<N>() {
            Some(block) if len <= N => self.put_front(block, len),
            _ => self.put(&bytes[..len]),
        }
    }

    /// Writes bytes that are usually few, and then a NUL.
    #[hot]
    fn put_terminated(&mut self, bytes: &[u8]) {
        self.put(bytes);
        self.put(&[0]);
    }

    /// Has `fill` write up to `count` items into a slot each, and returns how many there were.
    #[hot]
    fn put_each<S: Stride, T>(
        &mut self,
        count: usize,
        items: impl Iterator<Item = T>,
        fill: impl Fn(T, Slot<'_>) -> Result<()>,
    ) -> Result<usize> {
        items.take(count).try_fold(0, |filled, item| {
            fill(item, self.slot(S::WIDTH)).map(|()| filled + 1)
        })
    }
}

/// The width of each item of a run.
pub trait Stride {
    const WIDTH: usize;
}

/// Room that has been reserved already. Once inlined, its bounds checks compare constants and
/// vanish, which is how neighbouring fixed-width fields come to share one.
///
/// Invariant: `room` bytes at `base + *len` are valid for writing. `len` is the owner's count of
/// initialised bytes and grows only as they are written, so a slot that is not filled leaves no gap.
pub struct Slot<'a> {
    base: *mut u8,
    len: Option<&'a mut usize>,
    room: usize,
}

impl<'a> Slot<'a> {
    /// # Safety
    ///
    /// `room` bytes at `base + *len` must be valid for writing, and used by nothing else, during `'a`.
    #[hot]
    pub(super) unsafe fn new(base: *mut u8, len: &'a mut usize, room: usize) -> Self {
        Self {
            base,
            len: Some(len),
            room,
        }
    }

    #[hot]
    fn claim(&mut self, width: usize) {
        self.room = self
            .room
            .checked_sub(width)
            .expect("a slot is sized by the layouts of what goes in it");
    }
}

impl Default for Slot<'_> {
    #[hot]
    fn default() -> Self {
        Self {
            base: NonNull::dangling().as_ptr(),
            len: None,
            room: 0,
        }
    }
}

impl Sink for Slot<'_> {
    #[hot]
    fn slot(&mut self, width: usize) -> Slot<'_> {
        self.claim(width);
        Slot {
            base: self.base,
            len: self.len.as_deref_mut(),
            room: width,
        }
    }

    /// Nothing: a value that looks back at its own bytes has no fixed width, and gets no slot.
    #[hot]
    fn written(&mut self) -> &mut [u8] {
        &mut []
    }

    #[hot]
    fn put(&mut self, bytes: &[u8]) {
        self.claim(bytes.len());
        if let Some(len) = &mut self.len {
            // SAFETY: the bytes were within `room`, and nothing else refers to that memory.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.base.add(**len), bytes.len()) };
            **len += bytes.len();
        }
    }
}
