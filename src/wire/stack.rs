//! Keeps large values from overflowing the stack.
//!
//! Rust builds a value on the stack even if it ends up in a box or a vector, and copies it as it is
//! returned. So room for it is claimed first, and it is built in a function of its own.

use core::marker::PhantomData;
use core::mem;
use core::num::NonZero;

use super::decoder::Read;
use super::dialect::Dialect;
use crate::error::Result;
use crate::limits::Limit;

/// How many copies of a value its unpacking makes on the stack, as a rule.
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

/// Where the stack stood when the outermost large value was begun, if one is being read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Base(Option<NonZero<usize>>);

impl Base {
    pub(crate) const NONE: Self = Self(None);
}

/// Checks that a value of `size` bytes fits on top of those that are being read, and returns the
/// base to go back to after it. What those take is measured, since it depends on their rules.
#[inline(never)]
pub(crate) fn claim<'de, D: Dialect>(input: &mut impl Read<'de, D>, size: usize) -> Result<Base> {
    let (rest, source) = (input.rest(), input.source_mut());
    let here = (&raw const size).addr();
    let base = source.stack.0.map_or(here, NonZero::get);
    if size
        .saturating_mul(COPIES)
        .saturating_add(base.abs_diff(here))
        > source.settings().limits.stack
    {
        return Err(source.overdrawn(rest, Limit::Stack));
    }
    Ok(mem::replace(&mut source.stack, Base(NonZero::new(base))))
}

#[inline(never)]
pub(crate) fn in_own_frame<R, U>(input: &mut R, work: impl FnOnce(&mut R) -> U) -> U {
    work(input)
}

/// Runs `work`, which builds values of type `T`. Large ones stay out of the caller's frame, which
/// would need their room even if it never got here.
#[inline(always)]
pub(crate) fn apart_if_large<T, U>(work: impl FnOnce() -> U) -> U {
    if const { is_large::<T>() } {
        in_own_frame(&mut (), |()| work())
    } else {
        work()
    }
}

/// Stack that has been claimed. Giving it back on drop saves a copy of the result.
struct Room<'a, 'de, D: Dialect, R: Read<'de, D>> {
    input: &'a mut R,
    before: Base,
    wire: PhantomData<(&'de (), D)>,
}

impl<'de, D: Dialect, R: Read<'de, D>> Drop for Room<'_, 'de, D, R> {
    fn drop(&mut self) {
        self.input.source_mut().stack = self.before;
    }
}
