//! Allocating a vector without aborting, and filling it without a test for each element.

use alloc::alloc::{Layout, alloc};
use alloc::string::String;
use alloc::vec::Vec;

use crate::error::Result;

/// `Vec::try_with_capacity`, which is not stable yet. `try_reserve` takes a slower path.
#[inline(always)]
pub(crate) fn try_with_capacity<T>(capacity: usize) -> Option<Vec<T>> {
    let layout = Layout::array::<T>(capacity).ok()?;
    if layout.size() == 0 {
        return Some(Vec::new());
    }
    // SAFETY: the size is not 0.
    let start = unsafe { alloc(layout) }.cast::<T>();
    if start.is_null() {
        return None;
    }
    // SAFETY: the global allocator gave this memory for exactly `capacity` values of `T`.
    Some(unsafe { Vec::from_raw_parts(start, 0, capacity) })
}

#[inline(always)]
pub(crate) fn try_copy(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut copy = try_with_capacity::<u8>(bytes.len())?;
    // SAFETY: the new vector has room for the bytes, and they are all written.
    unsafe {
        copy.as_mut_ptr()
            .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        copy.set_len(bytes.len());
    }
    Some(copy)
}

#[inline(always)]
pub(crate) fn try_copy_str(text: &str) -> Option<String> {
    // SAFETY: these are the bytes of a `str`.
    Some(unsafe { String::from_utf8_unchecked(try_copy(text.as_bytes())?) })
}

/// Replaces the text of `old`, which has room for the new text.
#[inline(always)]
pub(crate) fn overwrite_str(old: &mut String, text: &str) {
    old.clear();
    old.push_str(text);
}

/// Appends the results of `make`, one for each item that the spare capacity has room for.
///
/// Unlike `push`, the loop holds no check of the capacity and no store of the length, which lets
/// it become vector code.
#[inline(always)]
pub(crate) fn fill<I, T>(
    into: &mut Vec<T>,
    items: impl Iterator<Item = I>,
    mut make: impl FnMut(I) -> Result<T>,
) -> Result<()> {
    let mut guard = Filled {
        len: into.len(),
        into,
    };
    for (place, item) in guard.into.spare_capacity_mut().iter_mut().zip(items) {
        place.write(make(item)?);
        guard.len += 1;
    }
    Ok(())
}

/// Like [`fill`], for the indices below `count`. It compiles to far less code than a zip.
#[inline(always)]
pub(crate) fn fill_by_index<T>(
    into: &mut Vec<T>,
    count: usize,
    mut make: impl FnMut(usize) -> Result<T>,
) -> Result<()> {
    assert!(count <= into.capacity() - into.len());
    let (start, len) = (into.as_mut_ptr(), into.len());
    let mut guard = Filled { into, len };
    while guard.len - len < count {
        match make(guard.len - len) {
            // SAFETY: this is the first free place, and is within the capacity.
            Ok(value) => unsafe { start.add(guard.len).write(value) },
            Err(error) => return Err(error),
        }
        guard.len += 1;
    }
    Ok(())
}

/// Sets the vector's length however the loop ends, so that no element leaks.
struct Filled<'a, T> {
    into: &'a mut Vec<T>,
    len: usize,
}

impl<T> Drop for Filled<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `len` is raised only after the next place of the capacity has been written.
        unsafe { self.into.set_len(self.len) }
    }
}

#[cfg(test)]
mod tests {
    use alloc::rc::Rc;

    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn a_capacity_that_cannot_be_had_is_refused() {
        assert!(try_with_capacity::<u64>(usize::MAX / 8).is_none());
        assert_eq!(try_with_capacity::<u64>(3).unwrap().capacity(), 3);
        assert_eq!(try_copy_str("é").as_deref(), Some("é"));
        assert_eq!(try_copy(&[]), Some(Vec::new()));
    }

    #[test]
    fn filling_stops_at_the_capacity() {
        let mut into = Vec::with_capacity(4);
        fill(&mut into, 0..1000u64, Ok).unwrap();
        assert!(into.iter().copied().eq(0..into.capacity() as u64));
    }

    #[test]
    fn what_was_made_before_an_error_is_dropped_once() {
        let shared = Rc::new(());
        let mut into = Vec::with_capacity(9);
        let made = fill(&mut into, 0..9, |n| {
            if n < 5 {
                Ok(shared.clone())
            } else {
                Err(ErrorKind::End.into())
            }
        });
        assert!(made.is_err());
        assert_eq!(Rc::strong_count(&shared), 6);
        drop(into);
        assert_eq!(Rc::strong_count(&shared), 1);
    }
}
