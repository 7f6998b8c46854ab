//! Which saved job lists this run of the server may replace.
//!
//! A server that has no ledger of the earlier run starts scheduling by itself, with no jobs. If a
//! routine save then replaced the old list, the running processes could never be recovered.

use std::collections::BTreeSet;

use crate::error::Error;

#[derive(Default)]
pub(super) struct Saves {
    any_file: bool,
    /// The files that did not exist until this run saved to them.
    created: BTreeSet<String>,
}

impl Saves {
    /// Call this once the server has recovered, or has been told to go on without recovery.
    pub(super) fn allow_any_file(&mut self) {
        self.any_file = true;
    }

    /// Checks that a file may be saved to, and remembers a new one as this run's own.
    pub(super) fn claim(&mut self, file: String, exists: bool) -> Result<(), Error> {
        if !self.any_file && !self.created.contains(&file) {
            if exists {
                return Err(Error::NotRecovered(file));
            }
            self.created.insert(file);
        }
        Ok(())
    }
}
