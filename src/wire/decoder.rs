//! Reading integers, tags and counts in a dialect and a mode, within the limits.

use core::marker::PhantomData;

use super::coding::has_varints;
use super::coding::{COUNT_TAG, Dialect, named};
use super::framing::Frame;
use super::header::{Header, Prefix};
use super::int::{Integer, Numeral, Width, WireInt, bad_length, too_wide, with_wire_int};
use super::mode::StaticMode;
use super::settings::Settings;
use super::source::{Cost, Source, truncated};
use crate::error::{Error, ErrorKind, Result, count_mismatch};
use crate::limits::Limit;
use crate::raw::{kernels, varint};
use crate::type_id::{TypeId, TypeName};

const COUNT: TypeName = TypeName {
    id: TypeId(COUNT_TAG as u16),
    name: Some("int32"),
};

/// The only [`Decoder`](crate::Decoder). It stays in registers as long as its address is never
/// taken, so every function that it is passed to is inlined. Use [`Read::apart`] for a real call.
pub(crate) struct Input<'a, 'de, D, M> {
    rest: &'de [u8],
    source: &'a mut Source<'de>,
    wire: PhantomData<(D, M)>,
}

impl<'a, 'de, D, M> Input<'a, 'de, D, M> {
    #[inline(always)]
    pub(crate) fn new(rest: &'de [u8], source: &'a mut Source<'de>) -> Self {
        Self {
            rest,
            source,
            wire: PhantomData,
        }
    }

    /// Saves the read position in the source.
    #[inline(always)]
    pub(crate) fn commit(self) {
        self.source.rest = self.rest;
    }

    /// Runs `work` on a new `Input` over `rest`, and saves its final position in the source.
    #[inline(always)]
    pub(crate) fn run<T>(
        rest: &'de [u8],
        source: &mut Source<'de>,
        work: impl FnOnce(&mut Input<'_, 'de, D, M>) -> T,
    ) -> T {
        let mut input = Input::new(rest, source);
        let result = work(&mut input);
        input.commit();
        result
    }
}

impl<'de, D: Dialect, M: StaticMode> Read<'de, D> for Input<'_, 'de, D, M> {
    type Mode = M;

    #[inline(always)]
    fn rest(&self) -> &'de [u8] {
        self.rest
    }

    #[inline(always)]
    fn seek(&mut self, rest: &'de [u8]) {
        self.rest = rest;
    }

    #[inline(always)]
    fn source(&self) -> &Source<'de> {
        self.source
    }

    #[inline(always)]
    fn source_mut(&mut self) -> &mut Source<'de> {
        self.source
    }
}

#[inline(never)]
fn run_apart<'de, T, D, M>(
    rest: &'de [u8],
    source: &mut Source<'de>,
    work: impl FnOnce(&mut Input<'_, 'de, D, M>) -> Result<T>,
) -> Result<T> {
    Input::run(rest, source, work)
}

/// The low-level methods of a `Decoder`, which hand-written impls cannot call.
pub(crate) trait Read<'de, D: Dialect>: Sized {
    type Mode: StaticMode;

    /// The bytes that have not been read.
    fn rest(&self) -> &'de [u8];

    /// Continues reading at `rest`, which is another part of the same input.
    fn seek(&mut self, rest: &'de [u8]);

    fn source(&self) -> &Source<'de>;

    fn source_mut(&mut self) -> &mut Source<'de>;

    /// Runs `work` in a function of its own, which is compiled once however often it is called.
    #[inline(always)]
    fn apart<T>(
        &mut self,
        work: impl FnOnce(&mut Input<'_, 'de, D, Self::Mode>) -> Result<T>,
    ) -> Result<T> {
        let result = run_apart(self.rest(), self.source_mut(), work);
        self.seek(self.source().rest);
        result
    }

    /// Like [`apart`](Self::apart), but marks the call as a slow path.
    #[inline(always)]
    fn rarely<T>(
        &mut self,
        work: impl FnOnce(&mut Input<'_, 'de, D, Self::Mode>) -> Result<T>,
    ) -> Result<T> {
        super::cold_path();
        self.apart(work)
    }

    /// Runs a loop over `count` values with the widest instructions that the processor has.
    #[inline(always)]
    fn widely(
        &mut self,
        count: usize,
        work: impl FnOnce(&mut Input<'_, 'de, D, Self::Mode>) -> Result<()>,
    ) -> Result<()> {
        let (rest, source) = (self.rest(), self.source_mut());
        let result = kernels::for_run(
            count,
            rest,
            #[inline(always)]
            move |rest| Input::run(rest, source, work),
        );
        self.seek(self.source().rest);
        result
    }

    /// Runs `work` on a copy of the input, so that nothing is consumed or counted against the
    /// limits.
    #[inline]
    fn look_ahead<T>(
        &self,
        work: impl FnOnce(&mut Input<'_, 'de, D, Self::Mode>) -> Result<T>,
    ) -> Result<T> {
        run_apart(self.rest(), &mut self.source().clone(), work)
    }

    /// The read position, in bytes from the start of the buffer.
    #[inline(always)]
    fn at(&self) -> usize {
        self.source().offset_of(self.rest())
    }

    /// The bytes that have been read since `rest()` returned `earlier`.
    #[inline(always)]
    fn since(&self, earlier: &'de [u8]) -> &'de [u8] {
        &earlier[..earlier.len() - self.rest().len()]
    }

    /// Checks that nothing remains.
    #[inline(always)]
    fn finish(&self) -> Result<()> {
        self.source().finish(self.rest())
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Result<&'de [u8]> {
        let Some((taken, rest)) = self.rest().split_at_checked(len) else {
            return Err(self.source().truncated(self.rest(), len));
        };
        self.seek(rest);
        Ok(taken)
    }

    /// Counts one more level of nesting, or fails at the depth limit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend(&mut self) -> Result<()> {
        let (rest, source) = (self.rest(), self.source_mut());
        if source.spent.depth >= source.allowed.depth {
            return Err(source.overdrawn(rest, Limit::Depth));
        }
        source.spent.depth += 1;
        Ok(())
    }

    /// Undoes `descend`. It is not needed after an error, since whoever recovers restores the
    /// totals.
    #[inline(always)]
    fn ascend(&mut self) {
        self.source_mut().spent.depth -= 1;
    }

    /// Checks a count from the wire against the remaining bytes and the limits, and adds it to the
    /// total.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn admit(&mut self, count: usize, least_width: usize) -> Result<()> {
        let (rest, source) = (self.rest(), self.source_mut());
        if count.saturating_mul(least_width) > rest.len() {
            return Err(source.truncated(rest, count.saturating_mul(least_width)));
        }
        source.spent.elements = source.spent.elements.saturating_add(count);
        if source.spent.elements > source.allowed.elements {
            return Err(source.overdrawn(rest, Limit::Elements));
        }
        if least_width == 0 {
            return self.charge_heap(count.saturating_mul(Cost::WEIGHTLESS));
        }
        Ok(())
    }

    /// Counts an allocation against the heap limit, before it is made.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn charge_heap(&mut self, bytes: usize) -> Result<()> {
        let (rest, source) = (self.rest(), self.source_mut());
        source.spent.heap = source.spent.heap.saturating_add(bytes);
        if source.spent.heap > source.allowed.heap {
            return Err(source.overdrawn(rest, Limit::Heap));
        }
        Ok(())
    }

    #[inline(always)]
    fn take_int<I: WireInt>(&mut self) -> Result<I> {
        let start = self.rest();
        if const { has_varints::<D, Self::Mode>() && I::BITS > 8 } {
            if let Some((varint, rest)) = varint::get(start)
                && let Some(number) = I::from_varint(varint)
            {
                self.seek(rest);
                return Ok(number);
            }
            Err(bad_varint::<I>(start, self.at()))
        } else if let Some((number, rest)) = I::split_big_endian(start) {
            self.seek(rest);
            Ok(number)
        } else {
            Err(self.source().truncated(start, size_of::<I>()))
        }
    }

    #[inline(always)]
    fn take_tag(&mut self) -> Result<TypeId> {
        Ok(TypeId(if const { D::WIDE_TAGS } {
            self.take_int()?
        } else {
            self.take_int::<u8>()?.into()
        }))
    }

    #[inline(always)]
    fn expect_tag(&mut self, expected: &TypeName) -> Result<()> {
        let at = self.at();
        match self.take_tag()? {
            found if found == expected.id => Ok(()),
            found => Err(type_mismatch::<D>(expected, found, at)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_length(&mut self) -> Result<usize> {
        let at = self.at();
        match self.take_int::<i32>()? {
            len @ 0.. => Ok(len as usize),
            negative => Err(bad_length(negative.into()).at(at)),
        }
    }

    /// Reads the count that opens a call.
    #[inline(always)]
    fn take_count(&mut self) -> Result<usize> {
        if const { Self::Mode::DESCRIBED } {
            self.expect_tag(&COUNT)?;
        }
        self.take_length()
    }

    /// Reads the count and the tags that start a call, and returns the count. See `put_call`.
    #[inline(always)]
    fn take_call(&mut self, of: &Option<TypeName>) -> Result<usize> {
        let Some(expected) = of else {
            self.take_header(&Some(COUNT), 1, Frame::Call)?;
            return self.take_length();
        };
        let count = self.take_count()?;
        if const { Self::Mode::DESCRIBED } {
            self.expect_tag(expected)?;
        }
        Ok(count)
    }

    /// Reads what the framing puts in front of `count` values.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_header(&mut self, of: &Option<TypeName>, count: usize, frame: Frame) -> Result<()> {
        let Some(expected) = of else { return Ok(()) };
        let (header, at) = (Header::of::<D>(Self::Mode::MODE, frame), self.at());
        let found = if header.has_count {
            self.take_count()?
        } else {
            count
        };
        if header.has_tag {
            self.expect_tag(expected)?;
        }
        if found == count {
            Ok(())
        } else {
            Err(count_mismatch(count, found).at(at))
        }
    }

    /// Like `take_header` for a single value, whose header is nearly always the constant `prefix`.
    ///
    /// For a number, `width` is its size. Checking for those bytes here too leaves the field with
    /// only one error branch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_prefix(
        &mut self,
        prefix: &Prefix,
        width: usize,
        of: &Option<TypeName>,
        frame: Frame,
    ) -> Result<()> {
        let start = self.rest();
        if start.len() >= prefix.len + width && start[..prefix.len] == prefix.bytes[..prefix.len] {
            self.seek(&start[prefix.len..]);
            return Ok(());
        }
        // Only varints have several encodings, so without them a mismatch is an error.
        if const { !has_varints::<D, Self::Mode>() } {
            return Err(wrong_prefix::<D, Self::Mode>(
                start,
                self.at(),
                of,
                frame,
                width,
            ));
        }
        let len = odd_prefix::<D, Self::Mode>(start, self.at(), of, frame, width)?;
        self.take(len).map(drop)
    }

    /// Reads the width tag of a run of numbers, if their type has one, and returns their width.
    #[inline(always)]
    fn take_mark(&mut self, numeral: Numeral) -> Result<Width> {
        if !numeral.is_marked::<Self::Mode>() {
            return Ok(numeral.wire);
        }
        let at = self.at();
        let tag = self.take_tag()?;
        Width::from_tag(tag.0).ok_or_else(|| ErrorKind::BadWidth(named::<D>(tag)).at(at))
    }

    /// Reads a number whose type is known only at run time, or that has another width than ours.
    fn take_numeral(&mut self, numeral: Numeral, width: Width) -> Result<i128> {
        let at = self.at();
        let number = with_wire_int!(width, I => self.take_int::<I>()?.to_i128());
        numeral
            .interpret(number, width)
            .map_err(|error| error.at(at))
    }
}

#[cold]
#[inline(never)]
fn wrong_prefix<D: Dialect, M: StaticMode>(
    rest: &[u8],
    at: usize,
    of: &Option<TypeName>,
    frame: Frame,
    width: usize,
) -> Error {
    odd_prefix::<D, M>(rest, at, of, frame, width)
        .expect_err("a fixed-width header has only one spelling")
}

/// The length of the header at the front of `rest`, which starts at the offset `at`.
#[cold]
#[inline(never)]
fn odd_prefix<D: Dialect, M: StaticMode>(
    rest: &[u8],
    at: usize,
    of: &Option<TypeName>,
    frame: Frame,
    width: usize,
) -> Result<usize> {
    let source = &mut Source::trusted(rest, Settings::DEFAULT);
    let mut input = Input::<D, M>::new(rest, source);
    let len = input.take_header(of, 1, frame).and_then(|()| {
        let len = input.at();
        input.take(width).map(|_| len)
    });
    len.map_err(|error| error.shifted_by(at))
}

#[cold]
#[inline(never)]
fn bad_varint<I: WireInt>(rest: &[u8], at: usize) -> Error {
    match varint::get(rest) {
        Some((varint, _)) => too_wide::<I>(varint).at(at),
        None => truncated(rest.len() + 1, rest.len(), at),
    }
}

#[cold]
#[inline(never)]
fn type_mismatch<D: Dialect>(&expected: &TypeName, found: TypeId, at: usize) -> Error {
    let found = named::<D>(found);
    ErrorKind::TypeMismatch { expected, found }.at(at)
}
