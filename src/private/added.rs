//! The fields that were added to an extensible record, which a reader fills in if the record ends
//! before them.

use alloc::vec::Vec;

use super::read_back::rehearse;
use crate::error::{Error, Result};
use crate::pack::Encoder;
use crate::wire::arrival::Expectation;
use crate::wire::dialect::Dialect;

/// Writes the added fields (those with `default`) of one extensible record.
///
/// A value that was unpacked from older bytes may not be writable in full: a `when` or `count_from`
/// may call for a field that it lacks, or an earlier field may take the rest of the buffer. The
/// record then ends early, as the old bytes did, provided that all later fields have their
/// defaults.
#[derive(Default)]
pub struct Added {
    /// The error of the field that ended the record. It is returned if a later field has to be
    /// written.
    ended: Option<Error>,
}

impl Added {
    /// Writes one field. `is_lacking` says whether it is an empty option or list that its rule
    /// needs filled. `default` gives the value that a reader fills in, if that is known.
    pub fn pack<T, D: Dialect, E: Encoder<D>>(
        &mut self,
        out: &mut E,
        value: &T,
        default: impl Fn() -> Result<Option<T>>,
        is_lacking: impl Fn(&T) -> bool,
        write: impl Fn(&mut E, &T) -> Result<()>,
    ) -> Result<()> {
        let bytes_of =
            |out: &mut E, value: &T| rehearse(out, |out| write(out, value), <[u8]>::to_vec).ok();
        if is_lacking(value) && default()?.is_some_and(|default| is_lacking(&default)) {
            if self.ended.is_none() {
                self.ended = rehearse(out, |out| write(out, value), |_| ()).err();
            }
            return Ok(());
        }
        if self.ended.is_some() || out.progress().expectations.pending.has_ended() {
            let filled_in = default()?.and_then(|default| bytes_of(out, &default));
            if filled_in.is_some() && filled_in == bytes_of(out, value) {
                out.note_loss(|| true);
                return Ok(());
            }
            self.ended.take().map_or(Ok(()), Err)?;
        }
        let start = out.position();
        write(out, value)?;
        if out.position() == start {
            // The field wrote no bytes, so if nothing follows, a reader uses the default. That is
            // correct only if the default has no bytes either.
            out.note_loss(|| true);
            if default()?.is_some_and(|default| bytes_of(out, &default) != Some(Vec::new())) {
                out.expect(Expectation::MoreBytes)?;
            }
        }
        Ok(())
    }
}
