//! The wrapper that may compress part of a message.
//!
//! It is read apart from the derived types, since inflating draws on a budget of the whole message.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use opal_dss::{Buffer, Opal, Pack, Reader, Size, Unpack};

use super::payload;
use crate::error::{Error, Result};
use crate::limits::Limits;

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
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(inflated.as_bytes())?;
    let stream = encoder.finish()?;
    let inflated_len = Size(inflated.as_bytes().len() as u64);
    Ok(buffer.pack(&Wrapper::Deflated {
        deflated_len: stream.len(),
        inflated_len,
        stream,
    })?)
}

/// Reads the wrappers of one message, which share one limit.
pub(super) struct Inflater {
    limits: Limits,
    inflated: u64,
}

impl Inflater {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            inflated: 0,
        }
    }

    /// Runs `contents` on what is in the next wrapper, and tells it whether that was compressed.
    pub(super) fn unwrap<T>(
        &mut self,
        reader: &mut Reader<'_>,
        contents: impl FnOnce(&mut Reader<'_>, &mut Self, bool) -> Result<T>,
    ) -> Result<T> {
        let start = reader.position();
        let Wrapper::Deflated {
            deflated_len,
            inflated_len: Size(len),
            stream,
        } = reader.unpack()?
        else {
            return contents(reader, self, false);
        };
        self.inflated = self.inflated.saturating_add(len);
        self.limits.admit("the inflated payload", self.inflated)?;
        let bytes = inflate(&stream, deflated_len, len).map_err(|error| error.at(start))?;

        let mut inner = payload::reader(&bytes, Some(reader.mode()), self.limits);
        let whole = contents(&mut inner, self, true).and_then(|value| {
            inner.finish()?;
            Ok(value)
        });
        whole.map_err(|error| match error {
            Error::Payload { cause, .. } => Error::Payload {
                cause,
                inflated: true,
            },
            error => error,
        })
    }
}

/// Memory grows with what the stream yields, and stops one byte past what was announced.
fn inflate(stream: &[u8], deflated_len: usize, inflated_len: u64) -> opal_dss::Result<Vec<u8>> {
    let invalid = |why: String| Err(opal_dss::Error::invalid(format!("the zlib stream {why}")));
    if stream.len() != deflated_len {
        return invalid(format!(
            "has {} bytes, not the {deflated_len} announced",
            stream.len()
        ));
    }
    let mut bytes = Vec::new();
    match ZlibDecoder::new(stream)
        .take(inflated_len + 1)
        .read_to_end(&mut bytes)
    {
        Ok(len) if len as u64 == inflated_len => Ok(bytes),
        Ok(_) => invalid(format!(
            "does not inflate to the {inflated_len} bytes announced"
        )),
        Err(error) => invalid(format!("is damaged: {error}")),
    }
}
