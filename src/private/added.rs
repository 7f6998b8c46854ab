//! The fields that were added to an extensible record, which a reader fills in if the record ends
//! before them.

use alloc::vec::Vec;

use crate::error::{Error, Result};
use crate::traits::pack::Encoder;
use crate::traits::watch::rehearse;
use crate::types::UnknownFields;
use crate::wire::coding::Dialect;
use crate::wire::end::Expectation;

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
        let bytes_of = |out: &mut E, value: &T| rehearse(out, |out| write(out, value)).ok();
        if is_lacking(value) && default()?.is_some_and(|default| is_lacking(&default)) {
            if self.ended.is_none() {
                self.ended = rehearse(out, |out| write(out, value)).err();
            }
            return Ok(());
        }
        let start = out.checkpoint();
        if self.ended.is_none() && !out.progress().expectations.pending.has_ended() {
            write(out, value)?;
        } else {
            // The field has no place in the record, unless it has no bytes. It is written all the
            // same, to compare it with the default.
            let written = out.as_own_buffer(|out| write(out, value));
            if written.is_ok()
                && let Some(filled_in) = default()?.and_then(|default| bytes_of(out, &default))
                && out.written()?[start.position..] == filled_in
            {
                out.restore(start);
                out.note_loss(|| true);
                return Ok(());
            }
            if let Some(error) = self.ended.take() {
                out.restore(start);
                return Err(error);
            }
            written?;
        }
        if out.position() == start.position {
            // The field wrote no bytes, so if nothing follows, a reader uses the default. That is
            // correct only if the default has no bytes either.
            out.note_loss(|| true);
            if default()?.is_some_and(|default| bytes_of(out, &default) != Some(Vec::new())) {
                out.expect(Expectation::MoreBytes)?;
            }
        }
        Ok(())
    }

    /// Checks that the record has not ended early, if it has unknown fields to write.
    #[inline]
    pub fn make_way_for(self, unknown: &UnknownFields) -> Result<()> {
        self.ended
            .filter(|_| !unknown.is_empty())
            .map_or(Ok(()), Err)
    }
}
