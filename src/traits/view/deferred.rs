//! The view of a pointer.

use alloc::boxed::Box;
use core::fmt::{self, Debug};

use crate::error::Result;
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Input;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::settings::Settings;
use crate::wire::source::Source;
use crate::wire::stack::is_large;

/// The view of a `Box`, an `Rc` or an `Arc`: a packed value that has been validated, and is decoded
/// by [`get`](Self::get).
pub struct Deferred<'a, T> {
    /// The input from the value on.
    bytes: &'a [u8],
    run: Run,
    settings: Settings,
    /// Reads a value that is small. It keeps the dialect and the mode out of this type's parameters.
    plain: fn(&mut Source<'a>, Run) -> Result<T>,
    /// Likewise for one that is large.
    boxed: fn(&mut Source<'a>, Run) -> Result<Box<T>>,
}

impl<'a, T> Deferred<'a, T> {
    /// Decodes the value.
    ///
    /// # Panics
    ///
    /// If a check or conversion of yours refuses bytes that it has accepted before.
    pub fn get(&self) -> T {
        if const { is_large::<T>() } {
            return *self.boxed();
        }
        self.read_again(self.plain)
    }

    /// Like `get`, for a large value.
    pub(crate) fn boxed(&self) -> Box<T> {
        self.read_again(self.boxed)
    }

    fn read_again<U>(&self, read: fn(&mut Source<'a>, Run) -> Result<U>) -> U {
        read(&mut Source::trusted(self.bytes, self.settings), self.run)
            .expect("these bytes have been read once already")
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>> Unpack<'de, D> for Deferred<'de, T> {
    const LAYOUT: Layout = T::LAYOUT.behind_pointer();

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let mut run = Self::open_run(input, 1, framing)?;
        Self::unpack_next(input, &mut run, framing)
    }

    fn open_run<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Run> {
        T::open_run(input, count, framing)
    }

    fn unpack_next<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<Self> {
        let mut deferred = Self {
            bytes: input.remaining(),
            run: *run,
            settings: input.source().settings,
            plain: |_, _| unreachable!(),
            boxed: |_, _| unreachable!(),
        };
        input.descend()?;
        if const { is_large::<T>() } {
            T::unpack_boxed(input, run, framing)?;
            deferred.boxed = |source, mut run| {
                let input = &mut Input::<D, R::Mode>::new(source.rest, source);
                T::unpack_boxed(input, &mut run, F::NEW)
            };
        } else {
            T::unpack_next(input, run, framing)?;
            deferred.plain = |source, mut run| {
                let input = &mut Input::<D, R::Mode>::new(source.rest, source);
                T::unpack_next(input, &mut run, F::NEW)
            };
        }
        input.ascend();
        Ok(deferred)
    }
}

impl<T> Clone for Deferred<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Deferred<'_, T> {}

impl<T: Debug> Debug for Deferred<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if const { is_large::<T>() } {
            return self.boxed().fmt(f);
        }
        self.get().fmt(f)
    }
}
