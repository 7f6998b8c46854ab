//! The types that are a length and some bytes: byte objects and nested buffers.

use bytes::Bytes;

use super::coding::{Dialect, has_varints};
use super::decoder::Read;
use super::encoder::Write;
use super::framing::Frame;
use super::int::{Numeral, Width, length};
use super::layout::Layout;
use crate::error::{Error, Result};
use crate::type_id::{TypeId, TypeName};

/// A wire type that is a length followed by bytes.
#[derive(Clone, Copy, Debug)]
pub struct Blob {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) length: Numeral,
}

/// A type that the `nested` rule can wrap a value in: `Bytes` or `Buffer`.
#[diagnostic::on_unimplemented(
    message = "a value cannot be nested in `{Self}`",
    label = "expected `Bytes` or `Buffer`"
)]
pub trait Envelope<D: Dialect> {
    /// Its type on the wire.
    const BLOB: Blob;
}

impl Blob {
    pub(crate) const fn byte_object<D: Dialect>() -> Self {
        let length = D::FAMILY.pick(Numeral::plain(Width::I32), Numeral::size::<D>());
        Self {
            id: TypeId(D::FAMILY.pick(20, 27)),
            name: "byte_object",
            length,
        }
    }

    pub(crate) const fn buffer<D: Dialect>() -> Self {
        let (id, name) = D::FAMILY.pick((27, "buffer"), (65, "data_buffer"));
        Self {
            id: TypeId(id),
            name,
            length: Numeral::size::<D>(),
        }
    }

    pub(crate) const fn layout<D: Dialect>(self) -> Layout {
        Layout::at_least(1)
            .named(self.name)
            .with_id::<D>(self.id.0, self.id.0)
    }

    #[inline(always)]
    fn put_length<D: Dialect>(self, out: &mut impl Write<D>, len: usize) -> Result<()> {
        let len = length(len as i128)?;
        out.put_mark(self.length);
        match self.length.wire {
            Width::I32 => out.put_int(len as i32),
            _ => out.put_int(len as u64),
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn put<D: Dialect>(self, out: &mut impl Write<D>, bytes: &[u8]) -> Result<()> {
        self.put_length(out, bytes.len())?;
        out.cursor().put(bytes);
        Ok(())
    }

    #[inline]
    pub(crate) fn take<'de, D: Dialect>(self, input: &mut impl Read<'de, D>) -> Result<&'de [u8]> {
        let width = input.take_mark(self.length)?;
        let at = input.at();
        let len = match width {
            Width::I32 if !self.length.marked => input.take_int::<i32>()?.into(),
            _ => input.take_numeral(self.length, width)?,
        };
        input.take(length(len).map_err(|error| error.at(at))?)
    }

    /// Like `put`, for bytes that a stream can share.
    #[inline]
    pub(crate) fn put_shared<D: Dialect>(
        self,
        out: &mut impl Write<D>,
        bytes: &Bytes,
    ) -> Result<()> {
        self.put_length(out, bytes.len())?;
        out.cursor().put_shared(bytes);
        Ok(())
    }

    /// Writes what `contents` writes as the bytes of a blob.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enclose<D: Dialect, W: Write<D>>(
        self,
        out: &mut W,
        frame: Frame,
        contents: impl FnOnce(&mut W) -> Result<()>,
    ) -> Result<()> {
        out.put_header(Some(self.id), 1, frame)?;
        self.put_length(out, 0)?;
        let start = out.position();
        out.as_own_buffer(contents)?;
        let len = length((out.position() - start) as i128)?;
        match self.length.wire {
            _ if const { has_varints::<D, W::Mode>() } => patch_varint(out, start, len),
            Width::I32 => out.cursor().patch(len, (len as i32).to_be_bytes()),
            _ => out.cursor().patch(len, (len as u64).to_be_bytes()),
        }
        Ok(())
    }

    /// Runs `contents` on the bytes inside a blob, and skips any that it leaves unread.
    #[inline]
    pub(crate) fn disclose<'de, T, D: Dialect, R: Read<'de, D>>(
        self,
        input: &mut R,
        frame: Frame,
        contents: impl FnOnce(&mut R) -> Result<T>,
    ) -> Result<T> {
        let after = self.enter(input, frame)?;
        let value = contents(input);
        input.seek(after);
        value.map_err(Error::inside_whole_blob)
    }

    /// Narrows the input to the bytes of a blob, and returns those that follow it.
    pub(crate) fn enter<'de, D: Dialect>(
        self,
        input: &mut impl Read<'de, D>,
        frame: Frame,
    ) -> Result<&'de [u8]> {
        input.take_header(
            &Some(TypeName {
                id: self.id,
                name: Some(self.name),
            }),
            1,
            frame,
        )?;
        let bytes = self.take(input)?;
        let after = input.rest();
        input.seek(bytes);
        Ok(after)
    }
}

/// Replaces the varint 0 before `start` with `len`. The rest of a longer varint is moved in behind
/// its first byte.
#[inline(always)]
fn patch_varint<D: Dialect>(out: &mut impl Write<D>, start: usize, len: usize) {
    if len < 0x80 {
        return out.cursor().patch(len, [len as u8]);
    }
    out.cursor().patch(len, [len as u8 | 0x80]);
    out.put_int((len >> 7) as u64);
    out.move_to_front(start, start + len);
}
