//! A store that shares each large `Bytes` instead of copying it, for a vectored write.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::iter;

use bytes::{Buf, Bytes};

use super::Store;

#[derive(Debug, Default)]
pub(crate) struct Gathered {
    own: Vec<u8>,
    loans: VecDeque<Loan>,
    borrowed: usize,
    /// How many of `own` have been sent. Nothing is written while some have.
    sent: usize,
}

#[derive(Debug)]
struct Loan {
    /// How many of the store's own bytes come before it.
    after: usize,
    bytes: Bytes,
}

impl Gathered {
    /// How many loans start before `position`, and how many own bytes lie before it.
    fn locate(&self, position: usize) -> (usize, usize) {
        let (mut count, mut borrowed) = (self.loans.len(), self.borrowed);
        for loan in self.loans.iter().rev() {
            if loan.after + borrowed - loan.bytes.len() < position {
                break;
            }
            (count, borrowed) = (count - 1, borrowed - loan.bytes.len());
        }
        (count, position - borrowed)
    }

    /// Empties the store, and frees its memory if that is more than `kept` bytes.
    pub(crate) fn reset(&mut self, kept: usize) {
        if self.own.capacity() > kept {
            self.own = Vec::new();
        }
        self.truncate(0);
        self.sent = 0;
    }

    pub(crate) fn unsent_len(&self) -> usize {
        self.own.len() - self.sent + self.borrowed
    }

    /// What has not been sent, in pieces that are not empty.
    pub(crate) fn unsent(&self) -> impl Iterator<Item = &[u8]> {
        let loans = self.loans.iter().map(|loan| (loan.after, &loan.bytes[..]));
        let mut from = self.sent;
        loans
            .chain(iter::once((self.own.len(), &[][..])))
            .flat_map(move |(after, loan)| {
                [&self.own[core::mem::replace(&mut from, after)..after], loan]
            })
            .filter(|piece| !piece.is_empty())
    }

    pub(crate) fn mark_sent(&mut self, mut count: usize) {
        assert!(count <= self.unsent_len(), "more was sent than there is");
        while let Some(loan) = self.loans.front_mut() {
            let own = count.min(loan.after - self.sent);
            let lent = loan.bytes.len().min(count - own);
            loan.bytes.advance(lent);
            (self.sent, self.borrowed, count) =
                (self.sent + own, self.borrowed - lent, count - own - lent);
            if !loan.bytes.is_empty() {
                return;
            }
            self.loans.pop_front();
        }
        self.sent += count;
    }
}

// SAFETY: the cursor writes to the vector, which gives the guarantees.
unsafe impl Store for Gathered {
    const BORROWS: bool = true;

    #[inline(always)]
    fn len(&self) -> usize {
        self.own.len()
    }

    #[inline(always)]
    fn room(&self, len: usize) -> usize {
        self.own.room(len)
    }

    #[inline(always)]
    fn at(&mut self, len: usize) -> *mut u8 {
        self.own.at(len)
    }

    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        // SAFETY: the caller vouches for these bytes.
        unsafe { self.own.set_len(len) }
    }

    fn reserve(&mut self, more: usize) {
        Store::reserve(&mut self.own, more);
    }

    #[inline]
    fn truncate(&mut self, position: usize) {
        let (count, own) = self.locate(position);
        self.loans.truncate(count);
        self.own.truncate(own);
        self.borrowed = position - own;
    }

    fn whole(&mut self) -> Option<&[u8]> {
        // Only what follows the first loan moves, so that many calls stay linear.
        if let Some(first) = self.loans.front().map(|loan| loan.after) {
            let (later, mut from) = (self.own.split_off(first), 0);
            Store::reserve(&mut self.own, later.len() + self.borrowed);
            for Loan { after, bytes } in self.loans.drain(..) {
                self.own.extend_from_slice(&later[from..after - first]);
                self.own.extend_from_slice(&bytes);
                from = after - first;
            }
            self.own.extend_from_slice(&later[from..]);
            self.borrowed = 0;
        }
        Some(&self.own)
    }

    #[inline(always)]
    fn patch(&mut self, position: usize, bytes: &[u8]) {
        let own = if self.borrowed == 0 {
            position
        } else {
            self.locate(position).1
        };
        self.own.patch(own, bytes);
    }

    fn move_to_front(&mut self, position: usize, count: usize) {
        let (earlier, own) = self.locate(position);
        self.own.move_to_front(own, count);
        for loan in self.loans.range_mut(earlier..) {
            loan.after += count;
        }
    }

    fn borrow(&mut self, bytes: &Bytes) {
        self.borrowed += bytes.len();
        self.loans.push_back(Loan {
            after: self.own.len(),
            bytes: bytes.clone(),
        });
    }

    #[inline(always)]
    fn borrowed(&self) -> usize {
        self.borrowed
    }

    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<u8>> {
        Some(&mut self.own)
    }
}
