//! What is packed can be unpacked, and then packs to the same bytes.

use std::fmt::Debug;

use opal_dss::{Buffer, Coding, Limits, Reader, Result};

use crate::case::{Case, is_only_read};

/// One way to pack a `T`, and the matching way to unpack it.
pub(crate) struct Codec<T, D: Coding> {
    pub(crate) pack: fn(&mut Buffer<D>, &T) -> Result<()>,
    pub(crate) unpack: fn(&mut Reader<'_, D>) -> Result<T>,
}

impl<T: Debug, D: Coding> Codec<T, D> {
    /// The value as it arrives, or the error if packing refuses it.
    pub(crate) fn send(&self, case: &Case, sent: &T) -> Result<T> {
        let first = self.packed(case, sent)?;
        // The heap limit grows with the input's length. Repacked bytes can be shorter than the
        // input, and their limit too low for the same values.
        let mut limits = Limits::default();
        limits.expansion = usize::MAX;
        let mut reader = first.reader().with_limits(limits);
        let arrived = match (self.unpack)(&mut reader) {
            Ok(arrived) => arrived,
            Err(error) => panic!("what was packed does not unpack: {error}: {sent:?}"),
        };
        assert!(reader.finish().is_ok(), "bytes are left over: {sent:?}");
        assert_eq!(self.packed(case, &arrived), Ok(first), "{sent:?}");
        Ok(arrived)
    }

    /// The case's bytes give a clean error, or a value that can be sent.
    pub(crate) fn receive(&self, case: &Case) {
        let mut reader = case.reader();
        match (self.unpack)(&mut reader) {
            Ok(value) => {
                if let Err(error) = self.send(case, &value)
                    && !is_only_read(&error)
                {
                    panic!("what was read does not pack: {error}: {value:?}");
                }
            }
            Err(error) => case.assert_is_clean(&error, reader.position()),
        }
    }

    /// Reads a value, and gives the bytes that it packs to.
    pub(crate) fn copy(&self, case: &Case, reader: &mut Reader<'_, D>) -> Result<Buffer<D>> {
        let value = (self.unpack)(reader)?;
        self.packed(case, &value).inspect_err(|error| {
            assert!(is_only_read(error), "what was read does not pack: {error}")
        })
    }

    fn packed(&self, case: &Case, value: &T) -> Result<Buffer<D>> {
        let mut buffer = case.buffer();
        let packed = (self.pack)(&mut buffer, value);
        assert!(
            packed.is_ok() || buffer.as_bytes().is_empty(),
            "refusing {value:?} left bytes in {buffer:?}"
        );
        packed.map(|()| buffer)
    }
}
