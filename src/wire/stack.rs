//! Keeps large values from overflowing the stack.
//!
//! Rust builds a value on the stack even if it ends up in a box or a vector, and copies it as it is
//! returned. So room for it is claimed first, and it is built in a function of its own.

use core::marker::PhantomData;
use core::mem;

use super::decoder::Read;
use super::dialect::Dialect;
use crate::error::Result;
use crate::limits::Limit;

/// How many copies of a value its unpacking keeps on the stack, at most.
const COPIES: usize = if cfg!(debug_assertions) { 5 } else { 3 };

/// Whether a `T` counts against the limit on the stack. The depth limit is enough for smaller values.
pub(crate) const fn is_large<T>() -> bool {
    size_of::<T>() >= 512
}

/// Runs `work`, which builds values of type `T`, if the stack has room for one.
#[inline(never)]
pub(crate) fn with_room_for<'de, T, U, D: Dialect, R: Read<'de, D>>(
    input: &mut R,
    work: impl FnOnce(&mut R) -> Result<U>,
) -> Result<U> {
    let room = Room {
        before: claim(input, size_of::<T>())?,
        input,
        wire: PhantomData,
    };
    in_own_frame(room.input, work)
}

/// Evaluates `$work`, which builds values of the type `$T`, with room for one if that is large. For
/// a small type it leaves no trace in the compiled code.
macro_rules! holding {
    ($T:ty, $input:ident, $work:expr) => {
        if const { $crate::wire::stack::is_large::<$T>() } {
            $crate::wire::stack::with_room_for::<$T, _, D, _>($input, |$input| $work)
        } else {
            $work
        }
    };
}
pub(crate) use holding;

/// Counts a value of `size` bytes against the limit, and returns the count to go back to after it.
pub(crate) fn claim<'de, D: Dialect>(input: &mut impl Read<'de, D>, size: usize) -> Result<usize> {
    let (rest, source) = (input.rest(), input.source_mut());
    let claimed = source.stack.saturating_add(size.saturating_mul(COPIES));
    if claimed > source.settings().limits.stack {
        return Err(source.overdrawn(rest, Limit::Stack));
    }
    Ok(mem::replace(&mut source.stack, claimed))
}

#[inline(never)]
pub(crate) fn in_own_frame<R, U>(input: &mut R, work: impl FnOnce(&mut R) -> U) -> U {
    work(input)
}

/// Stack that has been claimed. Giving it back on drop saves a copy of the result.
struct Room<'a, 'de, D: Dialect, R: Read<'de, D>> {
    input: &'a mut R,
    before: usize,
    wire: PhantomData<(&'de (), D)>,
}

impl<'de, D: Dialect, R: Read<'de, D>> Drop for Room<'_, 'de, D, R> {
    fn drop(&mut self) {
        self.input.source_mut().stack = self.before;
    }
}
