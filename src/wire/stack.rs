//! Keeps large values from overflowing the stack.
//!
//! Rust builds a value on the stack even if it ends up in a box or a vector, and copies it as it is
//! returned. So room for it is claimed first, and it is built in a function of its own.

use core::marker::PhantomData;
use core::mem;
use core::num::NonZero;

use super::coding::Dialect;
use super::decoder::Read;
use super::source::Source;
use crate::error::Result;
use crate::limits::Limit;

/// How many copies of a value its unpacking makes on the stack. Each rule may make as many again.
const COPIES: usize = if cfg!(debug_assertions) { 5 } else { 3 };

/// Whether a `T` counts against the limit on the stack. The depth limit is enough for smaller values.
pub(crate) const fn is_large<T>() -> bool {
    size_of::<T>() >= 512
}

/// The stack that unpacking one value needs.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// What its own functions take.
    now: usize,
    /// The least that it counts as while the values inside it are read.
    held: usize,
}

impl Need {
    /// For a field, which is part of a value that has been counted.
    pub(crate) const fn of_field<T>(rules: usize) -> Self {
        Self {
            now: size_of::<T>().saturating_mul(COPIES * (1 + rules)),
            held: 0,
        }
    }

    /// For a value in a box or a list. `from_view` cannot fail, so its copies of each level are
    /// counted here, even if validating the view makes fewer.
    pub(crate) const fn on_heap<T>(rules: usize) -> Self {
        Self {
            held: size_of::<T>().saturating_mul(COPIES + 1),
            ..Self::of_field::<T>(rules)
        }
    }
}

/// Whether there is room for a `T` in a box, if no other large value is being read.
#[inline(always)]
pub(crate) fn fits_unnested<T>(source: &Source<'_>, rules: usize) -> bool {
    Need::on_heap::<T>(rules).now <= source.settings.limits.stack
}

/// Runs `work` if the stack has room for it.
#[inline(never)]
pub(crate) fn with_room<'de, U, D: Dialect, R: Read<'de, D>>(
    input: &mut R,
    need: Need,
    work: impl FnOnce(&mut R) -> Result<U>,
) -> Result<U> {
    let room = Room {
        before: claim(input, need)?,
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
            let need = const { $crate::wire::stack::Need::on_heap::<$T>(<$T>::LAYOUT.rules) };
            $crate::wire::stack::with_room($input, need, |$input| $work)
        } else {
            $work
        }
    };
}
pub(crate) use holding;

/// The stack of the large values that are being read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    /// Where the stack stood when the outermost was begun.
    base: Option<NonZero<usize>>,
    held: usize,
}

impl Usage {
    pub(crate) const NONE: Self = Self {
        base: None,
        held: 0,
    };
}

/// Checks that a value fits on top of those that are being read, whose frames are measured. Returns
/// the usage to go back to after it.
#[inline(never)]
pub(crate) fn claim<'de, D: Dialect>(input: &mut impl Read<'de, D>, need: Need) -> Result<Usage> {
    let (rest, source) = (input.rest(), input.source_mut());
    let here = (&raw const need).addr();
    let base = source.stack.base.map_or(here, NonZero::get);
    let taken = base.abs_diff(here).max(source.stack.held);
    if taken.saturating_add(need.now) > source.settings.limits.stack {
        return Err(source.overdrawn(rest, Limit::Stack));
    }
    let (base, held) = (
        NonZero::new(base),
        source.stack.held.saturating_add(need.held),
    );
    Ok(mem::replace(&mut source.stack, Usage { base, held }))
}

#[inline(never)]
pub(crate) fn in_own_frame<R, U>(input: &mut R, work: impl FnOnce(&mut R) -> U) -> U {
    work(input)
}

/// Runs `work`, which builds values of type `T`. Large ones stay out of the caller's frame, which
/// would need their room even if it never got here.
#[inline(always)]
pub fn apart_if_large<T, U>(work: impl FnOnce() -> U) -> U {
    if const { is_large::<T>() } {
        in_own_frame(&mut (), |()| work())
    } else {
        work()
    }
}

/// Stack that has been claimed. Giving it back on drop saves a copy of the result.
struct Room<'a, 'de, D: Dialect, R: Read<'de, D>> {
    input: &'a mut R,
    before: Usage,
    wire: PhantomData<(&'de (), D)>,
}

impl<'de, D: Dialect, R: Read<'de, D>> Drop for Room<'_, 'de, D, R> {
    fn drop(&mut self) {
        self.input.source_mut().stack = self.before;
    }
}
