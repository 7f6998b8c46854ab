//! A caller's slice or `BytesMut`, as a store.
//!
//! The cursor asks for more room than it needs, and scribbles past what it keeps. Where the caller's
//! memory cannot allow that, the cursor writes to a small stage on the stack, which is then copied.

use core::mem::MaybeUninit;
use core::{ptr, slice};

use bytes::BytesMut;

use super::{Store, with_headroom};

/// It stays in the fastest cache, and without `std` the stack may be small. A longer write has an
/// exact size, and needs no stage.
const STAGE_LEN: usize = if cfg!(feature = "std") {
    16 << 10
} else {
    2 << 10
};

pub(crate) struct Stage([MaybeUninit<u8>; STAGE_LEN]);

impl Stage {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self([MaybeUninit::uninit(); STAGE_LEN])
    }
}

enum Target<'a> {
    Slice(&'a mut [u8]),
    Growing(&'a mut BytesMut),
}

pub(crate) struct Staged<'a> {
    target: Target<'a>,
    /// The most bytes that the target can take, or `None` once it has missed some. Asking the target
    /// would end the window's pointer.
    most: Option<usize>,
    stage: &'a mut Stage,
    len: usize,
    window: Window,
}

/// Where the cursor writes: `pointer` is valid for the positions from `start` to `end`.
struct Window {
    pointer: *mut u8,
    start: usize,
    end: usize,
    /// If so, the target has only the bytes before `start`.
    is_stage: bool,
}

impl Window {
    fn closed(at: usize) -> Self {
        Self {
            pointer: ptr::dangling_mut(),
            start: at,
            end: at,
            is_stage: false,
        }
    }
}

impl<'a> Staged<'a> {
    /// Writes from the start of `slice`, and never beyond the bytes that are kept.
    #[inline]
    pub(crate) fn in_slice(slice: &'a mut [u8], stage: &'a mut Stage) -> Self {
        Self {
            most: Some(slice.len()),
            target: Target::Slice(slice),
            stage,
            len: 0,
            window: Window::closed(0),
        }
    }

    /// Appends to `bytes`, and grows them only for bytes that are kept.
    #[inline]
    pub(crate) fn after(bytes: &'a mut BytesMut, stage: &'a mut Stage) -> Self {
        let len = bytes.len();
        Self {
            target: Target::Growing(bytes),
            most: Some(usize::MAX),
            stage,
            len,
            window: Window::closed(len),
        }
    }

    /// Closes the window, and returns all the bytes unless they have outgrown the target.
    pub(crate) fn flush(&mut self) -> Option<&mut [u8]> {
        let (
            len,
            Window {
                start, is_stage, ..
            },
        ) = (
            self.len,
            core::mem::replace(&mut self.window, Window::closed(self.len)),
        );
        let start = if is_stage { start.min(len) } else { len };
        // SAFETY: the cursor has written the window up to `len`.
        let staged = unsafe { slice::from_raw_parts(self.stage.0.as_ptr().cast(), len - start) };
        match &mut self.target {
            _ if self.most < Some(len) => {
                self.most = None;
                None
            }
            Target::Slice(slice) => {
                slice[start..len].copy_from_slice(staged);
                Some(&mut slice[..len])
            }
            Target::Growing(bytes) => {
                // SAFETY: the bytes before the stage have been written to the target.
                unsafe { bytes.set_len(start) };
                bytes.extend_from_slice(staged);
                Some(bytes)
            }
        }
    }

    /// The bytes from `position` on.
    #[inline(always)]
    fn since(&mut self, position: usize) -> Option<&mut [u8]> {
        let Window {
            pointer,
            start,
            end,
            ..
        } = self.window;
        if !(start <= position && position <= self.len && self.len <= end) {
            return self.flush()?.get_mut(position..);
        }
        // SAFETY: these bytes lie in the window, and have been written.
        Some(unsafe {
            slice::from_raw_parts_mut(pointer.add(position - start), self.len - position)
        })
    }
}

// SAFETY: `reserve` opens a window with the room asked for, and whatever else touches the target or
// the stage closes it first.
unsafe impl Store for Staged<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn room(&self, len: usize) -> usize {
        if len < self.window.start {
            0
        } else {
            self.window.end - len
        }
    }

    #[inline(always)]
    fn at(&mut self, len: usize) -> *mut u8 {
        self.window
            .pointer
            .wrapping_add(len.wrapping_sub(self.window.start))
    }

    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    #[inline(always)]
    fn admits(&mut self, len: usize, more: usize) -> bool {
        let fits = more <= STAGE_LEN || Some(len.saturating_add(more)) <= self.most;
        if !fits {
            self.most = None;
        }
        fits
    }

    fn reserve(&mut self, more: usize) {
        self.flush();
        let (start, is_long) = (self.len, more > STAGE_LEN);
        let (pointer, room, is_stage) = match &mut self.target {
            Target::Slice(slice) if is_long => (slice[start..][..more].as_mut_ptr(), more, false),
            Target::Growing(bytes) if is_long || bytes.capacity() - start >= more => {
                if bytes.capacity() - start < more {
                    bytes.reserve(with_headroom(more));
                }
                let spare = bytes.spare_capacity_mut();
                (spare.as_mut_ptr().cast(), spare.len(), false)
            }
            _ => (self.stage.0.as_mut_ptr().cast(), STAGE_LEN, true),
        };
        assert!(more <= room, "the store has not admitted so much");
        self.window = Window {
            pointer,
            start,
            end: start + room,
            is_stage,
        };
    }

    #[inline]
    fn truncate(&mut self, position: usize) {
        if position < self.len {
            self.len = position;
            self.flush();
        }
    }

    /// A rule that reads bytes back may write more than it keeps, which a slice does not allow.
    fn whole(&mut self) -> Option<&[u8]> {
        if self.most != Some(usize::MAX) {
            self.most = None;
        }
        self.flush().map(|bytes| &*bytes)
    }

    #[inline(always)]
    fn patch(&mut self, position: usize, bytes: &[u8]) {
        if let Some(written) = self.since(position) {
            written[..bytes.len()].copy_from_slice(bytes);
        }
    }

    fn move_to_front(&mut self, position: usize, count: usize) {
        if let Some(written) = self.since(position) {
            written.rotate_right(count);
        }
    }
}
