//! The files that ranks ask to have deleted when they have ended.

use std::path::{Component, Path};

use opal_dss::pmix::{Info, Rank, Status, Value};

use super::Core;
use super::limits::ENTRY_COST;

impl Core {
    /// Returns the names of the files in `/dev/shm` that ranks have asked to have deleted. No name
    /// holds a slash.
    ///
    /// A rank can name any file there. Delete only files that the job's user has made since the job
    /// started.
    pub fn shared_files(&self) -> impl Iterator<Item = &str> {
        self.shared_files.iter().map(String::as_str)
    }

    /// Accepts all of the paths, or none. Paths in the job's directory are not recorded, because
    /// the whole directory is deleted.
    pub(super) fn register_cleanup(&mut self, rank: Rank, infos: &[Info]) -> Result<(), Status> {
        let (mut names, mut is_cleanup) = (Vec::new(), false);
        for info in infos {
            let (is_file, paths) = match (info.key.as_bytes(), &info.value) {
                (b"pmix.reg.cleanup", Value::String(paths)) => (true, paths),
                (b"pmix.reg.cleanupdir", Value::String(paths)) => (false, paths),
                _ => continue,
            };
            is_cleanup = true;
            for path in paths.to_str().ok_or(Status::ERR_BAD_PARAM)?.split(',') {
                match (
                    steps_below(&self.host.directory, path),
                    steps_below("/dev/shm", path).as_deref(),
                ) {
                    (Some(_), _) => {}
                    (None, Some(&[name])) if is_file => names.push(name),
                    _ => return Err(Status::ERR_NO_PERMISSIONS),
                }
            }
        }
        if !is_cleanup {
            return Err(Status::ERR_NOT_SUPPORTED);
        }
        names.retain(|name| !self.shared_files.contains(*name));
        (self.ledger).charge(rank, names.iter().map(|name| name.len() + ENTRY_COST).sum())?;
        self.shared_files
            .extend(names.into_iter().map(String::from));
        Ok(())
    }
}

/// Returns the components of `path` below `directory`, or `None` if the path is elsewhere or has a `..`.
fn steps_below<'a>(directory: &str, path: &'a str) -> Option<Vec<&'a str>> {
    let name = |step: Component<'a>| match step {
        Component::Normal(name) => name.to_str(),
        _ => None,
    };
    Path::new(path)
        .strip_prefix(directory)
        .ok()?
        .components()
        .map(name)
        .collect()
}
