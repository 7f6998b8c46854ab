//! Writing and reading byte objects and nested buffers.

use super::pack::Encoder;
use super::unpack::Decoder;
use crate::error::Result;
use crate::raw::sink::Sink;
use crate::wire::blob::Blob;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Frame;
use crate::wire::int::{Integer, Numeral, length};

/// A byte string that the `nested` rule can put a value in.
#[diagnostic::on_unimplemented(
    message = "a value cannot be nested in `{Self}`",
    label = "expected `Bytes` or `Buffer`"
)]
pub trait Envelope<D: Dialect> {
    const BLOB: Blob;
}

#[hot]
fn put_length<D: Dialect>(out: &mut impl Encoder<D>, numeral: Numeral, len: usize) -> Result<()> {
    out.put_mark(numeral);
    out.put_numeral(numeral, length(len.to_i128())?.to_i128());
    Ok(())
}

#[hot]
pub(crate) fn take_blob_length<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    blob: Blob,
) -> Result<usize> {
    let numeral = blob.length;
    let width = input.take_mark(numeral)?;
    let at = input.offset();
    length(input.take_numeral(numeral, width)?).map_err(|error| error.at(at))
}

#[hot]
pub(crate) fn put_blob<D: Dialect>(
    out: &mut impl Encoder<D>,
    blob: Blob,
    bytes: &[u8],
) -> Result<()> {
    put_length(out, blob.length, bytes.len())?;
    out.sink().put(bytes);
    Ok(())
}

#[hot]
pub(crate) fn take_blob<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    blob: Blob,
) -> Result<&'de [u8]> {
    let len = take_blob_length(input, blob)?;
    input.source().take(len)
}

/// Writes what `contents` writes as the bytes of a blob.
#[inline]
pub fn enclose<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    blob: Blob,
    frame: Frame,
    contents: impl FnOnce(&mut E) -> Result<()>,
) -> Result<()> {
    out.put_header(Some(blob.id), 1, frame)?;
    // The length's own width can depend on its value, so it is written last and moved to the front.
    let start = out.sink().position();
    contents(out)?;
    let len = out.sink().position() - start;
    put_length(out, blob.length, len)?;
    out.sink().written()[start..].rotate_left(len);
    Ok(())
}

/// Runs `contents` on the bytes of a blob, and skips those that it leaves.
#[inline]
pub fn disclose<'de, T, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    blob: Blob,
    frame: Frame,
    contents: impl FnOnce(&mut R) -> Result<T>,
) -> Result<T> {
    input.take_header(Some(blob.id), blob.name, 1, frame)?;
    let len = take_blob_length(input, blob)?;
    input.within(len, contents)
}
