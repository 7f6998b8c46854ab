//! The wrapper that may compress part of a message: a flag, and a byte object.

use std::borrow::Cow;

use opal_dss::{Buffer, BytesRef, Pmix, Reader};

use crate::error::{Error, Result};
use crate::zlib::{self, Inflater};

pub(super) fn wrap_bytes(buffer: &mut Buffer<Pmix>, compressed: bool, bytes: &[u8]) -> Result<()> {
    if !compressed {
        return Ok(buffer.pack(&(false, BytesRef(bytes)))?);
    }
    let len = u32::try_from(bytes.len()).map_err(|_| Error::TooLarge {
        what: "the part to compress",
        size: bytes.len() as u64,
        limit: u32::MAX as usize,
    })?;
    let object = zlib::deflate(len.to_ne_bytes().into(), bytes)?;
    Ok(buffer.pack(&(true, BytesRef(&object)))?)
}

/// Writes what `contents` packs, in the wrapper.
pub(super) fn wrap(
    buffer: &mut Buffer<Pmix>,
    compressed: bool,
    contents: impl FnOnce(&mut Buffer<Pmix>) -> Result<()>,
) -> Result<()> {
    let mut inner = Buffer::new(Pmix, buffer.mode());
    contents(&mut inner)?;
    wrap_bytes(buffer, compressed, inner.as_bytes())
}

/// What is in the next wrapper. It is borrowed unless it was compressed.
pub(super) fn unwrap_bytes<'de>(
    reader: &mut Reader<'de, Pmix>,
    inflater: &mut Inflater,
) -> Result<Cow<'de, [u8]>> {
    let start = reader.position();
    let (compressed, BytesRef(object)): (bool, _) = reader.unpack()?;
    match object.split_first_chunk() {
        _ if !compressed => Ok(object.into()),
        Some((&len, stream)) => {
            // The length is in the byte order of the sender's machine, so either reading is
            // accepted.
            let announced = [u32::from_le_bytes(len), u32::from_be_bytes(len)];
            Ok(inflater
                .inflate(stream, announced.map(u64::from), start)?
                .into())
        }
        None => Err(zlib::bad_stream("has no length", start)),
    }
}

/// Runs `contents` on the buffer in the next wrapper, and tells it whether that was compressed.
pub(super) fn unwrap<T>(
    reader: &mut Reader<'_, Pmix>,
    inflater: &mut Inflater,
    contents: impl FnOnce(&mut Reader<'_, Pmix>, &mut Inflater, bool) -> Result<T>,
) -> Result<T> {
    let bytes = unwrap_bytes(reader, inflater)?;
    let compressed = matches!(bytes, Cow::Owned(_));
    let value = inflater.read(&bytes, reader.mode(), |inner, inflater| {
        contents(inner, inflater, compressed)
    });
    value.map_err(|error| match error {
        error if compressed => zlib::in_inflated(error),
        Error::Payload {
            cause,
            inflated: false,
        } => cause.shifted_by(reader.position() - bytes.len()).into(),
        error => error,
    })
}
