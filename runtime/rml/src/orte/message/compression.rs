//! The wrapper that may compress part of a message.
//!
//! It is read by hand, outside the derived types, because all the compressed parts of a message
//! share one size limit.

use opal_dss::{Buffer, Opal, Pack, Reader, Size, Unpack};

use crate::error::Result;
use crate::zlib::{self, Inflater};

#[derive(Pack, Unpack)]
#[dss(discriminant = i8, dialect = opal, name = "compression")]
enum Wrapper {
    /// The contents follow as they are.
    Inline,
    Deflated {
        #[dss(as = Size)]
        deflated_len: usize,
        inflated_len: Size,
        #[dss(count = call)]
        stream: Vec<u8>,
    },
}

/// Writes what `contents` packs, in the wrapper.
pub(super) fn wrap(
    buffer: &mut Buffer,
    compressed: bool,
    contents: impl FnOnce(&mut Buffer) -> Result<()>,
) -> Result<()> {
    if !compressed {
        buffer.pack(&Wrapper::Inline)?;
        return contents(buffer);
    }
    let mut inflated = Buffer::new(Opal, buffer.mode());
    contents(&mut inflated)?;
    let stream = zlib::deflate(Vec::new(), inflated.as_bytes())?;
    let inflated_len = Size(inflated.as_bytes().len() as u64);
    Ok(buffer.pack(&Wrapper::Deflated {
        deflated_len: stream.len(),
        inflated_len,
        stream,
    })?)
}

/// Runs `contents` on what is in the next wrapper, and tells it whether that was compressed.
pub(super) fn unwrap<T>(
    reader: &mut Reader<'_>,
    inflater: &mut Inflater,
    contents: impl FnOnce(&mut Reader<'_>, &mut Inflater, bool) -> Result<T>,
) -> Result<T> {
    let start = reader.position();
    let Wrapper::Deflated {
        deflated_len,
        inflated_len: Size(len),
        stream,
    } = reader.unpack()?
    else {
        return contents(reader, inflater, false);
    };
    if stream.len() != deflated_len {
        let fault = format!(
            "has {} bytes, not the {deflated_len} announced",
            stream.len()
        );
        return Err(zlib::bad_stream(&fault, start));
    }
    let bytes = inflater.inflate(&stream, [len; 2], start)?;
    inflater
        .read(&bytes, reader.mode(), |inner, inflater| {
            contents(inner, inflater, true)
        })
        .map_err(zlib::in_inflated)
}
