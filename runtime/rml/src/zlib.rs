//! The zlib streams in payloads.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use opal_dss::{Dialect, Mode, Reader};

use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::payload;

/// Compresses `bytes`, and appends the zlib stream to `start`.
pub(crate) fn deflate(start: Vec<u8>, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(start, Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

/// Inflates the streams of one message, which share one limit.
#[derive(Clone)]
pub(crate) struct Inflater {
    limits: Limits,
    inflated: u64,
}

impl Inflater {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            inflated: 0,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// Inflates the stream that starts at the offset `at`. Its length has to be one of `announced`,
    /// which are the readings of a number whose byte order is not known.
    ///
    /// Memory grows with what the stream yields, and stops one byte past what was announced.
    pub(crate) fn inflate(
        &mut self,
        stream: &[u8],
        mut announced: [u64; 2],
        at: usize,
    ) -> Result<Vec<u8>> {
        announced.sort_unstable();
        let [least, most] = announced;
        let admit = |len| {
            let total = self.inflated.saturating_add(len);
            self.limits
                .admit("the inflated payload", total)
                .map(|_| len)
        };
        let room = admit(most).or_else(|_| admit(least))?;

        let mut bytes = Vec::new();
        let mut decoder = ZlibDecoder::new(stream).take(room + 1);
        let fault = match decoder.read_to_end(&mut bytes).map(|len| len as u64) {
            Ok(len) if len <= room && announced.contains(&len) => {
                self.inflated += len;
                return Ok(bytes);
            }
            Ok(_) => format!("does not inflate to the {least} bytes announced"),
            Err(error) => format!("is damaged: {error}"),
        };
        Err(bad_stream(&fault, at))
    }

    /// Runs `contents` on a buffer within the payload, which it has to read to the end.
    pub(crate) fn read<D: Dialect, T>(
        &mut self,
        bytes: &[u8],
        mode: Mode,
        contents: impl FnOnce(&mut Reader<'_, D>, &mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut inner = payload::reader(bytes, Some(mode), self.limits);
        let value = contents(&mut inner, self)?;
        inner.finish()?;
        Ok(value)
    }
}

pub(crate) fn bad_stream(fault: &str, at: usize) -> Error {
    opal_dss::Error::invalid(format!("the zlib stream {fault}"))
        .at(at)
        .into()
}

/// Marks an error's offset as being in the decompressed bytes.
pub(crate) fn in_inflated(error: Error) -> Error {
    match error {
        Error::Payload { cause, .. } => Error::Payload {
            cause,
            inflated: true,
        },
        error => error,
    }
}
