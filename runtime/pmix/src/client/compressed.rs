//! libpmix compresses a long string when it is put, and expects whoever gets it to undo that.

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use opal_dss::Text;
use opal_dss::pmix::{CompressedString, Value};

use crate::error::{Error, Result};

/// A rank's message can be a thousand times as large once it is inflated.
const MAX_LEN: usize = 256 << 20;

/// Returns a compressed string as the string that was put, and any other value as it is.
pub(super) fn inflated(value: Value) -> Result<Value> {
    inflated_within(value, MAX_LEN)
}

fn inflated_within(value: Value, max_len: usize) -> Result<Value> {
    let Value::CompressedString(CompressedString(bytes)) = value else {
        return Ok(value);
    };
    // The length in front is in the writer's byte order, and the stream has a checksum.
    let stream = bytes.get(size_of::<u32>()..).unwrap_or_default();
    let text = decompress_to_vec_zlib_with_limit(stream, max_len).map_err(|cause| {
        Error::Protocol(format!(
            "a compressed string is damaged, or has over {max_len} bytes: {cause}"
        ))
    })?;
    Ok(Text::from(&text[..]).into())
}

#[cfg(test)]
mod tests {
    use miniz_oxide::deflate::compress_to_vec_zlib;

    use super::*;

    #[test]
    fn a_string_that_is_cut_or_too_long_is_an_error() {
        let whole = [&[0; 4][..], &compress_to_vec_zlib(&[b'x'; 100], 6)].concat();
        let read = |len, max_len| {
            let value = CompressedString(whole[..len].to_vec().into());
            inflated_within(value.into(), max_len)
        };
        assert_eq!(read(whole.len(), 100).unwrap(), "x".repeat(100).into());
        assert!(read(whole.len(), 99).is_err());
        assert!((0..whole.len()).all(|len| read(len, 100).is_err()));
    }
}
