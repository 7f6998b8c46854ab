//! The job's directory, and its files in `/dev/shm`.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{DirEntryExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use tempfile::TempDir;

const SHARED_MEMORY: &str = "/dev/shm";

#[derive(Debug)]
pub(super) struct Scratch {
    directory: TempDir,
    user: u32,
    /// What was in `/dev/shm` before the job, by inode, so that a rename or a hard link cannot
    /// disguise a file.
    older_inodes: HashSet<u64>,
}

impl Scratch {
    pub(super) fn new(parent: &Path, user: u32) -> io::Result<Self> {
        let directory = tempfile::Builder::new()
            .prefix("opal-pmix.")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        give_away(directory.path(), user)?;
        Ok(Self {
            directory,
            user,
            older_inodes: inodes_in(Path::new(SHARED_MEMORY))?,
        })
    }

    pub(super) fn path(&self) -> &Path {
        self.directory.path()
    }

    /// Deletes the directory, and those of the named files that the job may have made. No link is followed.
    pub(super) fn remove<'a>(self, shared_files: impl Iterator<Item = &'a str>) -> io::Result<()> {
        let mut outcome = Ok(());
        for path in shared_files.map(|name| Path::new(SHARED_MEMORY).join(name)) {
            if let Ok(file) = path.symlink_metadata()
                && !file.is_dir()
                && file.uid() == self.user
                && !self.older_inodes.contains(&file.ino())
            {
                outcome = outcome.and(unless_gone(fs::remove_file(path)));
            }
        }
        outcome.and(unless_gone(self.directory.close()))
    }
}

/// Whoever can write to the parent could have put a link in the directory's place.
fn give_away(directory: &Path, user: u32) -> io::Result<()> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    fchown(
        rustix::fs::open(directory, flags, Mode::empty())?,
        Some(user),
        None,
    )
}

fn inodes_in(directory: &Path) -> io::Result<HashSet<u64>> {
    unless_gone(
        fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.ino())).collect()),
    )
}

fn unless_gone<T: Default>(outcome: io::Result<T>) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_not_given_away_in_place_of_the_directory() {
        let (directory, user) = (TempDir::new().unwrap(), rustix::process::geteuid().as_raw());
        let link = directory.path().join("link");
        std::os::unix::fs::symlink(&directory, &link).unwrap();
        assert!(give_away(directory.path(), user).is_ok());
        assert!(give_away(&link, user).is_err());
    }

    #[test]
    fn only_a_missing_directory_counts_as_empty() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(
            inodes_in(&file.path().with_extension("missing"))
                .unwrap()
                .is_empty()
        );
        assert!(inodes_in(file.path()).is_err());
    }
}
