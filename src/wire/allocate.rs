//! Memory for the values that a decoder reads, new or reused, within the heap limit.

use alloc::vec::Vec;
use core::mem;

use bytes::{Bytes, BytesMut};

use super::coding::Dialect;
use super::decoder::Read;
use crate::error::Result;
use crate::raw::kernels;

impl<'de, D: Dialect, R: Read<'de, D>> Allocate<'de, D> for R {}

pub(crate) trait Allocate<'de, D: Dialect>: Read<'de, D> {
    /// Makes an allocation whose size comes from the wire. It fails at the heap limit, or if
    /// `allocate` returns `None`.
    #[inline(always)]
    fn allocate<T>(&mut self, bytes: usize, allocate: impl FnOnce() -> Option<T>) -> Result<T> {
        self.charge_heap(bytes)?;
        match allocate() {
            Some(allocated) => Ok(allocated),
            None => Err(self.source().out_of_memory(self.rest(), bytes)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new_vec<T>(&mut self, capacity: usize) -> Result<Vec<T>> {
        self.charge_heap(capacity.saturating_mul(size_of::<T>()))?;
        match kernels::try_with_capacity(capacity) {
            Some(vec) => Ok(vec),
            None => Err(self
                .source()
                .out_of_memory(self.rest(), capacity.saturating_mul(size_of::<T>()))),
        }
    }

    /// Makes room for `more` in a vector that may hold some already.
    #[inline]
    fn reserve<T>(&mut self, vec: &mut Vec<T>, more: usize) -> Result<()> {
        self.allocate(more.saturating_mul(size_of::<T>()), || {
            vec.try_reserve(more).ok()
        })
    }

    /// Like `new_vec`, for an old vector that holds at most `capacity` elements, and keeps them.
    #[inline(always)]
    fn refit<T>(&mut self, vec: &mut Vec<T>, capacity: usize) -> Result<()> {
        let bytes = capacity.saturating_mul(size_of::<T>());
        self.charge_heap(bytes)?;
        let (rest, source) = (self.rest(), self.source_mut());
        if source.keeps(vec.capacity() * size_of::<T>(), bytes) || reallocate(vec, capacity) {
            Ok(())
        } else {
            Err(source.out_of_memory(rest, bytes))
        }
    }

    /// Like `copy`, into an old vector.
    #[inline(always)]
    fn copy_into(&mut self, vec: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
        vec.clear();
        self.refit(vec, bytes.len())
            .map(|()| vec.extend_from_slice(bytes))
    }

    #[inline(always)]
    fn copy(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        self.allocate(bytes.len(), || kernels::try_copy(bytes))
    }

    /// `bytes` as an owned value: a share of the input if that is shared, or else a copy.
    #[inline]
    fn share(&mut self, bytes: &'de [u8]) -> Result<Bytes> {
        match self.source().shared(bytes) {
            Some(shared) => Ok(shared),
            None => self.copy(bytes).map(Bytes::from),
        }
    }

    /// Like `share`, but a copy goes into the memory of `old` if nothing else uses that.
    fn share_into(&mut self, old: &mut Bytes, bytes: &'de [u8]) -> Result<()> {
        if let Some(shared) = self.source().shared(bytes) {
            *old = shared;
            return Ok(());
        }
        let mut copy = mem::take(old).try_into_mut().unwrap_or_default();
        self.copy_into_mut(&mut copy, bytes)?;
        // Once it has been split, it freezes and thaws with no allocation.
        *old = copy.split().freeze();
        Ok(())
    }

    /// Like `copy_into`, for a `BytesMut`.
    fn copy_into_mut(&mut self, old: &mut BytesMut, bytes: &[u8]) -> Result<()> {
        old.clear();
        // Asking for more than there is takes back any room in front, so that it is counted.
        let _ = old.try_reclaim(old.capacity() + 1);
        if self.source_mut().keeps(old.capacity(), bytes.len()) {
            self.charge_heap(bytes.len())?;
            old.extend_from_slice(bytes);
        } else {
            // The `Bytes` is the only owner of the vector, so neither conversion copies it.
            *old = Bytes::from(self.copy(bytes)?).into();
        }
        Ok(())
    }
}

/// Moves the elements to an allocation of this capacity, if there is one to be had.
#[inline(never)]
fn reallocate<T>(vec: &mut Vec<T>, capacity: usize) -> bool {
    kernels::try_with_capacity(capacity)
        .map(|mut new| {
            new.append(vec);
            *vec = new;
        })
        .is_some()
}
