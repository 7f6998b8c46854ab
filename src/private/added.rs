//! The fields that were added to an extensible record, which a reader fills in if the record ends
//! before them.

use alloc::vec::Vec;

use super::read_back::rehearse;
use crate::error::{Error, Result};
use crate::pack::Encoder;
use crate::wire::arrival::Expectation;
use crate::wire::dialect::Dialect;

/// Writes the added fields of one record.
///
/// A record that was loaded from an older one may lack a field that a condition or a count calls
/// for, or have one that runs to the end. It is saved as it came: the record ends there, if all later fields are filled-in ones too.
#[derive(Default)]
pub struct Added {
    /// Why the record had to end, which is the error if a later field cannot be left out.
    ended: Option<Error>,
}

impl Added {
    /// Writes one field. `is_lacking` tells an option or a list that cannot be written for being
    /// empty, and `default` gives the reader's value, where that is known.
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
            // If nothing follows, a reader takes the default. That is right only if it is empty too.
            out.note_loss(|| true);
            if default()?.is_some_and(|default| bytes_of(out, &default) != Some(Vec::new())) {
                out.expect(Expectation::MoreBytes)?;
            }
        }
        Ok(())
    }
}
