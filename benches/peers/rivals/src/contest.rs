//! The stopwatch. Every contestant goes through the same two loops, with the same barriers.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::c::cpu_time;

/// Long enough to hide the cost of reading the clock.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(100);
const LEAST_ROUNDS: u32 = 10;
const LEAST_TIME: Duration = Duration::from_millis(600);

/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Packing into a reused buffer.
    Pack,
    /// Unpacking an owned value, and dropping it.
    Unpack,
    /// Unpacking two different messages in turn, each into the last one if the contestant can.
    Reuse,
    /// Unpacking a value whose strings are `&str`, and dropping it.
    Borrow,
    /// Validating the bytes, and borrowing from them.
    View,
}

impl Operation {
    /// In the order that they are reported.
    pub const ALL: [Self; 5] = [
        Self::Pack,
        Self::Unpack,
        Self::Reuse,
        Self::Borrow,
        Self::View,
    ];
}

/// One contestant at one operation.
pub struct Entry<'a> {
    /// The contestant. One that has several ways to do the job enters each under the same name.
    pub name: &'static str,
    /// What it does.
    pub operation: Operation,
    /// How many bytes it reads, if it reads.
    pub size: Option<usize>,
    repeat: Box<dyn FnMut(u32) + 'a>,
}

impl<'a> Entry<'a> {
    /// Times `write`, which replaces the contents of `buffer`.
    pub fn writing<T: ?Sized, B: 'a>(
        name: &'static str,
        operation: Operation,
        value: &'a T,
        mut buffer: B,
        mut write: impl FnMut(&T, &mut B) + 'a,
    ) -> Self {
        let repeat = Box::new(move |times| {
            for _ in 0..times {
                write(black_box(value), &mut buffer);
                black_box(&mut buffer);
            }
        });
        Self {
            name,
            operation,
            size: None,
            repeat,
        }
    }

    /// Times `read`, and the drop of what it returns.
    pub fn reading<B: AsRef<[u8]> + 'a, T>(
        name: &'static str,
        operation: Operation,
        bytes: B,
        read: impl Fn(&[u8]) -> T + 'a,
    ) -> Self {
        let size = Some(bytes.as_ref().len());
        let repeat = Box::new(move |times| {
            let bytes = bytes.as_ref();
            for _ in 0..times {
                black_box(&read(black_box(bytes)));
            }
        });
        Self {
            name,
            operation,
            size,
            repeat,
        }
    }

    /// Times `read` on each of two messages in turn. It is given what it returned last.
    pub fn reusing<B: AsRef<[u8]> + 'a, T: PartialEq + 'a>(
        name: &'static str,
        messages: &[T; 2],
        write: impl Fn(&T) -> B,
        mut read: impl FnMut(&[u8], Option<T>) -> T + 'a,
    ) -> Self {
        let (packed, mut last) = (messages.each_ref().map(write), None);
        for (bytes, message) in packed.iter().zip(messages) {
            last = Some(read(bytes.as_ref(), last));
            assert!(
                last.as_ref() == Some(message),
                "{name} read back another value"
            );
        }
        Self::writing(name, Operation::Reuse, &(), last, move |(), last| {
            for bytes in &packed {
                *last = Some(read(black_box(bytes.as_ref()), last.take()));
            }
        })
    }

    /// Times a copy of `bytes` into a reused buffer.
    ///
    /// The copy lands half a page from its source: on some processors memcpy is ten times slower
    /// when chance puts the two at nearly the same place in their pages.
    pub fn memcpy(name: &'static str, operation: Operation, bytes: &'a [u8]) -> Self {
        const PAGE: usize = 4096;
        let buffer = vec![0; bytes.len() + PAGE];
        let start = (bytes.as_ptr().addr() + PAGE / 2).wrapping_sub(buffer.as_ptr().addr()) % PAGE;
        Self::writing(name, operation, bytes, buffer, move |from, to| {
            to[start..][..from.len()].copy_from_slice(from);
        })
    }

    fn sample(&mut self, times: u32) -> Duration {
        let start = cpu_time();
        (self.repeat)(times);
        cpu_time() - start
    }

    fn batch_size(&mut self) -> u32 {
        let mut times = 1;
        while self.sample(times).min(self.sample(times)) < SHORTEST_SAMPLE {
            times *= 2;
        }
        times
    }
}

/// Lets the entries take turns, and returns the best time of each, in nanoseconds.
pub fn race(entries: &mut [Entry<'_>]) -> Vec<f64> {
    let batches: Vec<u32> = entries.iter_mut().map(Entry::batch_size).collect();
    let mut best = vec![f64::INFINITY; entries.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for ((entry, &times), best) in entries.iter_mut().zip(&batches).zip(&mut best) {
            // Untimed, so that nobody pays for the caches and free lists that the last one left.
            entry.sample(times);
            *best = best.min(entry.sample(times).as_nanos() as f64 / f64::from(times));
        }
        rounds += 1;
    }
    best
}
