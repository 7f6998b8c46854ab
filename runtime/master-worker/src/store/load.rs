//! Reads the folders under `units/`, and reports any that is not a unit's own.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Message, Store, message_path};
use crate::disk::UnitFolder;
use crate::error::{At, Error, Result};
use crate::id::UnitId;
use crate::unit::Unit;

impl Store {
    pub(super) fn load_units(&mut self) -> Result<()> {
        for path in list(&self.disk.units())? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_id = name.parse::<UnitId>().is_ok();
            // File managers leave files of their own.
            if path.is_file() && !is_id {
                continue;
            }
            match self.disk.load::<Unit>(&path.join(UnitFolder::RECORD))? {
                Some(unit) if name == unit.id.to_string() => self.load_unit(unit)?,
                Some(Unit { id, .. }) => {
                    return Err(damaged(
                        path,
                        format!("it holds unit {id}, and must have that name"),
                    ));
                }
                // A master that is killed in `create` can leave this, so it must not stop a restart.
                None if fs::read_dir(&path).at(&path)?.next().is_none() => {
                    let _ = writeln!(io::stderr(), "warning: {} is empty", path.display());
                    if is_id {
                        fs::remove_dir(&path).at(&path)?;
                    }
                }
                None => return Err(damaged(path, format!("it has no {}", UnitFolder::RECORD))),
            }
        }
        Ok(())
    }

    fn load_unit(&mut self, unit: Unit) -> Result<()> {
        let (id, folder) = (unit.id, self.disk.folder(unit.id));
        self.remember(unit);
        for message in self.load_messages(&folder.messages())? {
            self.remember_message(id, message);
        }
        if let Some(last) = self.load_messages(&folder.inbox())?.last() {
            self.last_ticket = self.last_ticket.max(last.ticket);
        }
        Ok(())
    }

    /// The messages in a folder, oldest first.
    pub(super) fn load_messages(&self, folder: &Path) -> Result<Vec<Message>> {
        let mut messages = Vec::new();
        for path in list(folder)? {
            if path.extension().is_some_and(|extension| extension == "dss")
                && let Some(message) = self.disk.load::<Message>(&path)?
            {
                if path != message_path(folder, message.ticket) {
                    let cause = format!(
                        "it holds message {}, and must have that name",
                        message.ticket
                    );
                    return Err(damaged(path, cause));
                }
                messages.push(message);
            }
        }
        messages.sort_by_key(|message| message.ticket);
        Ok(messages)
    }
}

/// The paths in a folder, which need not exist.
fn list(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeSet::new()),
        entries => {
            let paths = entries
                .at(folder)?
                .map(|entry| Ok(entry.at(folder)?.path()));
            paths.collect()
        }
    }
}

fn damaged(path: PathBuf, cause: String) -> Error {
    Error::Damaged(path, Error::Invalid(cause).into())
}
