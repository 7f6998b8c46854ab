//! Reading integers, tags, counts and strings in a dialect and a mode.

use core::marker::PhantomData;

use super::dialect::{COUNT_TAG, Dialect, named};
use super::framing::Frame;
use super::int::{Integer, Numeral, Width, WireInt, length, with_wire_int};
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::raw::decimal::{self, Float};
use crate::raw::source::Source;
use crate::raw::{nul, varint};
use crate::type_id::{TypeId, TypeName};

/// A source, with its dialect and mode as types.
pub(crate) struct Input<'de, D, M> {
    source: Source<'de>,
    wire: PhantomData<(D, M)>,
}

impl<'de, D: Dialect, M: StaticMode> Read<'de, D> for Input<'de, D, M> {
    type Mode = M;

    #[hot]
    fn over(source: Source<'de>) -> Self {
        Self {
            source,
            wire: PhantomData,
        }
    }

    #[hot]
    fn source(&mut self) -> &mut Source<'de> {
        &mut self.source
    }

    #[hot]
    fn state(&self) -> &Source<'de> {
        &self.source
    }
}

/// The reading side of the wire. It is not exported, and so seals `Decoder`.
#[doc(hidden)]
pub trait Read<'de, D: Dialect>: Sized {
    type Mode: StaticMode;

    fn over(source: Source<'de>) -> Self;

    fn source(&mut self) -> &mut Source<'de>;

    fn state(&self) -> &Source<'de>;

    #[hot]
    fn fork(&self) -> Self {
        Self::over(*self.state())
    }

    /// Runs `work` on a copy, which is kept only if it succeeds. An input whose address is never
    /// taken stays in registers, so hot loops use a copy, and so do their calls out of line.
    #[hot]
    fn detached<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut local = self.fork();
        let value = work(&mut local)?;
        self.source().rest = local.state().rest;
        self.source().absorb(local.state());
        Ok(value)
    }

    /// Runs `work` one level deeper.
    #[hot]
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.source().descend()?;
        let result = work(self);
        self.source().ascend();
        result
    }

    /// Runs `work` on the next `len` bytes alone.
    #[hot]
    fn within<T>(&mut self, len: usize, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let bytes = self.source().take(len)?;
        let mut part = Self::over(self.state().part(bytes));
        let value = work(&mut part)?;
        self.source().absorb(part.state());
        Ok(value)
    }

    #[hot]
    fn take_int<I: WireInt>(&mut self) -> Result<I> {
        let source = self.source();
        if const { D::VARINTS && I::BITS > 8 } {
            let at = source.offset();
            let (number, len) =
                varint::get(source.rest).ok_or_else(|| source.truncated(source.rest.len() + 1))?;
            source.take(len)?;
            I::from_varint(number).map_err(|error| error.at(at))
        } else {
            source.take(size_of::<I>()).map(I::from_big_endian)
        }
    }

    #[hot]
    fn take_tag(&mut self) -> Result<TypeId> {
        Ok(TypeId(if const { D::WIDE_TAGS } {
            self.take_int()?
        } else {
            self.take_int::<u8>()?.into()
        }))
    }

    #[hot]
    fn expect_tag(&mut self, id: TypeId, name: &'static str) -> Result<()> {
        let at = self.state().offset();
        let found = self.take_tag()?;
        if found == id {
            Ok(())
        } else {
            Err(type_mismatch::<D>(id, name, found, at))
        }
    }

    #[hot]
    fn take_length(&mut self) -> Result<usize> {
        let at = self.state().offset();
        length(self.take_int::<i32>()?.into()).map_err(|error| error.at(at))
    }

    /// Reads the count that opens a call.
    #[hot]
    fn take_count(&mut self) -> Result<usize> {
        if Self::Mode::DESCRIBED {
            self.expect_tag(TypeId(COUNT_TAG.into()), "int32")?;
        }
        self.take_length()
    }

    /// Reads the front of a call, and returns its count.
    #[hot]
    fn take_call(&mut self, id: TypeId, name: &'static str) -> Result<usize> {
        let count = self.take_count()?;
        if Self::Mode::DESCRIBED {
            self.expect_tag(id, name)?;
        }
        Ok(count)
    }

    /// Reads what the framing puts in front of `count` values.
    #[hot]
    fn take_header(
        &mut self,
        id: Option<TypeId>,
        name: &'static str,
        count: usize,
        frame: Frame,
    ) -> Result<()> {
        let at = self.state().offset();
        match (id, frame) {
            (Some(id), Frame::Call) => match self.take_call(id, name)? {
                found if found == count => Ok(()),
                found => Err(count_mismatch(count, found).at(at)),
            },
            (Some(id), Frame::Tagged) if Self::Mode::DESCRIBED && D::TAGS_FIELDS => {
                self.expect_tag(id, name)
            }
            _ => Ok(()),
        }
    }

    /// Opens a run of numbers, and returns the width that they have.
    #[hot]
    fn take_mark(&mut self, numeral: Numeral) -> Result<Width> {
        if !numeral.marked {
            return Ok(numeral.wire);
        }
        let at = self.state().offset();
        let tag = self.take_tag()?;
        Width::from_tag(tag.0).ok_or_else(|| ErrorKind::BadWidth(named::<D>(tag)).at(at))
    }

    #[hot]
    fn take_numeral(&mut self, numeral: Numeral, width: Width) -> Result<i128> {
        if !numeral.marked || width == numeral.wire {
            let number = with_wire_int!(numeral.wire, I => self.take_int::<I>()?.to_i128());
            return numeral.interpret(number, numeral.wire);
        }
        self.detached(|input| take_foreign(input, numeral, width))
    }

    /// Reads a C string. Returns its length with the NUL, and the input from its first byte on.
    #[hot]
    fn take_text_and_onward(&mut self) -> Result<(usize, &'de [u8])> {
        let at = self.state().offset();
        let len = self.take_length()?;
        let onward = self.state().rest;
        match self.source().take(len)? {
            _ if len == 0 || nul::terminates(onward, len) => Ok((len, onward)),
            [.., 0] => Err(ErrorKind::InnerNul.at(at)),
            _ => Err(ErrorKind::MissingNul.at(at)),
        }
    }

    /// Reads a C string, which is `None` if NULL.
    #[hot]
    fn take_text(&mut self) -> Result<Option<&'de [u8]>> {
        let (len, onward) = self.take_text_and_onward()?;
        Ok(len.checked_sub(1).map(|len| &onward[..len]))
    }

    #[hot]
    fn take_non_null_text(&mut self) -> Result<&'de [u8]> {
        let at = self.state().offset();
        self.take_text()?
            .ok_or_else(|| ErrorKind::NullString.at(at))
    }
}

#[hot]
pub(crate) fn take_float<'de, D: Dialect, T: Float>(input: &mut impl Read<'de, D>) -> Result<T> {
    let start = input.state().rest;
    let len = input.take_length()?;
    if let Some(value) = decimal::parse_short(input.state().rest, len) {
        return input.source().take(len).map(|_| value);
    }
    input.source().rest = start;
    let at = input.state().offset();
    let text = input.take_non_null_text()?;
    decimal::parse(text).ok_or_else(|| ErrorKind::BadFloat(decimal::excerpt(text)).at(at))
}

/// Reads a number from a peer whose C type has another width than ours.
#[cold]
#[inline(never)]
fn take_foreign<'de, D: Dialect>(
    input: &mut impl Read<'de, D>,
    numeral: Numeral,
    width: Width,
) -> Result<i128> {
    let at = input.state().offset();
    let number = with_wire_int!(width, I => input.take_int::<I>()?.to_i128());
    numeral
        .interpret(number, width)
        .map_err(|error| error.at(at))
}

#[cold]
#[inline(never)]
fn type_mismatch<D: Dialect>(id: TypeId, name: &'static str, found: TypeId, at: usize) -> Error {
    ErrorKind::TypeMismatch {
        expected: TypeName {
            id,
            name: Some(name),
        },
        found: named::<D>(found),
    }
    .at(at)
}

#[cold]
#[inline(never)]
pub(crate) fn count_mismatch(expected: usize, found: usize) -> Error {
    ErrorKind::CountMismatch { expected, found }.into()
}
