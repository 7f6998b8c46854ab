//! Where packed bytes go.

use core::mem;

use crate::error::Result;

/// A place that takes bytes. The default one is vacant, and only holds the place of one that was
/// moved out.
pub trait Sink: Default {
    /// Claims the next `len` bytes, for the caller to fill.
    fn window(&mut self, len: usize) -> &mut [u8];

    /// All that has been written.
    fn written(&mut self) -> &mut [u8];

    #[inline(always)]
    fn position(&mut self) -> usize {
        self.written().len()
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.window(bytes.len()).copy_from_slice(bytes);
    }

    /// Writes the first `len` of `bytes`. A copy of fixed size is far cheaper than one of `len`.
    #[inline(always)]
    fn put_front<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        self.put(&bytes[..len.min(N)]);
    }

    /// The same, for bytes that may well be followed by more, but need not be.
    #[inline(always)]
    fn put_front_of<const N: usize>(&mut self, bytes: &[u8], len: usize) {
        match bytes.first_chunk::<N>() {
            Some(block) if len <= N => self.put_front(block, len),
            _ => self.put(&bytes[..len]),
        }
    }

    /// Writes bytes that are usually few, and then a NUL.
    #[inline(always)]
    fn put_terminated(&mut self, bytes: &[u8]) {
        self.put(bytes);
        self.put(&[0]);
    }

    /// Has `fill` write up to `count` items into a window each, and returns how many there were.
    #[inline(always)]
    fn put_each<S: Stride, T>(
        &mut self,
        count: usize,
        items: impl Iterator<Item = T>,
        fill: impl Fn(T, &mut [u8]) -> Result<()>,
    ) -> Result<usize> {
        items.take(count).try_fold(0, |filled, item| {
            fill(item, self.window(S::WIDTH)).map(|()| filled + 1)
        })
    }
}

/// The width of each item of a run.
pub trait Stride {
    const WIDTH: usize;
}

/// A window of known length. Once inlined, its bounds checks compare constants and vanish, which is
/// how neighbouring fixed-width fields come to share one.
#[derive(Default)]
pub struct Slot<'a>(pub(crate) &'a mut [u8]);

impl Sink for Slot<'_> {
    #[inline(always)]
    fn window(&mut self, len: usize) -> &mut [u8] {
        // A slot is sized from the layouts of what goes into it, so the split is within bounds.
        let (window, rest) = mem::take(&mut self.0).split_at_mut(len);
        self.0 = rest;
        window
    }

    /// Nothing: a value that looks back at its own bytes has no fixed width, and gets no slot.
    #[inline(always)]
    fn written(&mut self) -> &mut [u8] {
        &mut []
    }
}
