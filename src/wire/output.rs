//! Writing integers, tags, counts and strings in a dialect and a mode.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem;

use super::dialect::{COUNT_TAG, Dialect};
use super::framing::Frame;
use super::int::{Integer, Numeral, WireInt, length, with_wire_int};
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limit;
use crate::raw::cursor::Cursor;
use crate::raw::sink::{Sink, Slot};
use crate::raw::{decimal, nul, varint};
use crate::type_id::TypeId;

/// A sink, with its dialect and mode as types.
pub struct Output<S, D, M> {
    sink: S,
    depth: Depth,
    wire: PhantomData<(D, M)>,
}

#[derive(Clone, Copy, Default)]
pub struct Depth {
    now: usize,
    allowed: usize,
}

impl<S, D, M> Output<S, D, M> {
    #[hot]
    pub(crate) fn over(sink: S) -> Self {
        Self {
            sink,
            depth: Depth::default(),
            wire: PhantomData,
        }
    }
}

impl<D, M> Output<Slot<'_>, D, M> {
    /// Holds the place of a slot that has not been claimed.
    #[hot]
    pub fn vacant() -> Self {
        Self::over(Slot::default())
    }
}

impl<'a, D, M> Output<Cursor<'a>, D, M> {
    /// Appends what `write` writes to `home`, or nothing if it fails.
    #[hot]
    pub(crate) fn append(
        home: &'a mut Vec<u8>,
        depth: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let start = home.len();
        let mut output = Self {
            depth: Depth {
                now: 0,
                allowed: depth,
            },
            ..Self::over(Cursor::new(home))
        };
        match write(&mut output) {
            Ok(()) => {
                output.sink.commit();
                Ok(())
            }
            Err(error) => Err(error.at(start)),
        }
    }
}

impl<S: Sink, D: Dialect, M: StaticMode> Write<D> for Output<S, D, M> {
    type Sink = S;
    type Mode = M;

    #[hot]
    fn sink(&mut self) -> &mut S {
        &mut self.sink
    }

    #[hot]
    fn depth(&mut self) -> &mut Depth {
        &mut self.depth
    }

    #[hot]
    fn detached<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut local = Self {
            sink: mem::take(&mut self.sink),
            ..*self
        };
        let result = work(&mut local);
        self.sink = local.sink;
        result
    }
}

/// The writing side of the wire. It is not exported, and so seals `Encoder`.
#[doc(hidden)]
pub trait Write<D: Dialect>: Sized {
    type Sink: Sink;
    type Mode: StaticMode;

    fn sink(&mut self) -> &mut Self::Sink;

    fn depth(&mut self) -> &mut Depth;

    /// Runs `work` on a copy. An output whose address is never taken stays in registers, so hot
    /// loops use a copy, and so do the calls that they make out of line.
    fn detached<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R;

    /// Runs `work` one level deeper.
    #[hot]
    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Depth { now, allowed } = *self.depth();
        if now >= allowed {
            return Err(too_deep(allowed));
        }
        self.depth().now = now + 1;
        let result = work(self);
        self.depth().now = now;
        result
    }

    /// Claims `width` bytes for values of fixed width.
    #[hot]
    fn slot(&mut self, width: usize) -> Output<Slot<'_>, D, Self::Mode> {
        Output::over(self.sink().slot(width))
    }

    #[hot]
    fn put_int<I: WireInt>(&mut self, value: I) {
        if const { D::VARINTS && I::BITS > 8 } {
            varint::put(self.sink(), value.to_varint());
        } else {
            value.put_big_endian(self.sink());
        }
    }

    #[hot]
    fn put_tag(&mut self, id: TypeId) {
        // The derive refuses, at compile time, an id too large for the dialect.
        if const { D::WIDE_TAGS } {
            self.put_int(id.0)
        } else {
            self.put_int(id.0 as u8)
        }
    }

    #[hot]
    fn put_length(&mut self, len: usize) -> Result<()> {
        self.put_int(length(len.to_i128())? as i32);
        Ok(())
    }

    /// Writes what the framing puts in front of `count` values.
    #[hot]
    fn put_header(&mut self, id: Option<TypeId>, count: usize, frame: Frame) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        if frame == Frame::Call {
            if Self::Mode::DESCRIBED {
                self.put_tag(TypeId(COUNT_TAG.into()));
            }
            self.put_length(count)?;
        }
        if Self::Mode::DESCRIBED
            && (frame == Frame::Call || frame == Frame::Tagged && D::TAGS_FIELDS)
        {
            self.put_tag(id);
        }
        Ok(())
    }

    /// Opens a run of numbers.
    #[hot]
    fn put_mark(&mut self, numeral: Numeral) {
        if numeral.marked {
            self.put_tag(TypeId(numeral.wire as u16));
        }
    }

    #[hot]
    fn put_numeral(&mut self, numeral: Numeral, number: i128) {
        with_wire_int!(numeral.wire, I => self.put_int(I::wrapping_from(number)));
    }

    /// Writes a C string, which is `None` if NULL.
    #[hot]
    fn put_text(&mut self, text: Option<&[u8]>) -> Result<()> {
        match text {
            Some(text) if text.len() < i32::MAX as usize && nul::contains(text) => {
                Err(ErrorKind::InnerNul.into())
            }
            Some(text) => self.put_clean_text(text),
            None => self.put_length(0),
        }
    }

    /// Writes text that is known to hold no NUL.
    #[hot]
    fn put_clean_text(&mut self, text: &[u8]) -> Result<()> {
        self.put_length(text.len() + 1)?;
        self.sink().put_terminated(text);
        Ok(())
    }

    #[hot]
    fn put_float(&mut self, value: f64) -> Result<()> {
        let Some(text) = decimal::Short::new(value) else {
            return self.put_clean_text(decimal::Long::new(value).as_bytes());
        };
        let sign_len = usize::from(text.negative);
        self.put_length(sign_len + text.whole_len + text.fraction.len())?;
        self.sink().put_front(b"-", sign_len);
        self.sink().put_front(&text.whole, text.whole_len);
        self.sink().put(&text.fraction);
        Ok(())
    }
}

#[cold]
#[inline(never)]
fn too_deep(allowed: usize) -> Error {
    ErrorKind::LimitExceeded {
        limit: Limit::Depth,
        allowed,
    }
    .into()
}
