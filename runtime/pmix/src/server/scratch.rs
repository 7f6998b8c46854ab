//! The job's directory, and its files in `/dev/shm`.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{DirEntryExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use opal_dss::pmix::Rank;
use rustix::fs::{Mode, OFlags};
use tempfile::TempDir;

const SHARED_MEMORY: &str = "/dev/shm";
/// Deleting a tree takes a descriptor for each level. Open MPI's have up to six.
const RESERVED_DESCRIPTORS: usize = 8;

#[derive(Debug)]
pub(super) struct Scratch {
    /// These are closed just before the directory is deleted, when the process may have no others.
    /// So this field has to be dropped first.
    reserve: Vec<File>,
    directory: TempDir,
    user: u32,
    /// What was in `/dev/shm` before the job, by inode, so that a rename or a hard link cannot
    /// disguise a file.
    older_inodes: HashSet<u64>,
}

impl Scratch {
    /// Makes the job's directory, and in it one for each rank.
    pub(super) fn new(parent: &Path, ranks: &[Rank], user: u32) -> io::Result<Self> {
        let older_inodes = inodes_in(Path::new(SHARED_MEMORY))?;
        let directory = tempfile::Builder::new()
            .prefix("opal-pmix.")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let reserve = (0..RESERVED_DESCRIPTORS).map(|_| File::open("/dev/null"));
        let scratch = Self {
            reserve: reserve.collect::<io::Result<_>>()?,
            directory,
            user,
            older_inodes,
        };
        give_away(scratch.path(), ranks, user)?;
        Ok(scratch)
    }

    pub(super) fn path(&self) -> &Path {
        self.directory.path()
    }

    /// Deletes the directory, and those of the named files that the job may have made. No link is followed.
    pub(super) fn remove<'a>(self, shared_files: impl Iterator<Item = &'a str>) -> io::Result<()> {
        drop(self.reserve);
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

/// Makes the ranks' directories, and hands them and the job's to the user.
///
/// Whoever can write to the parent could have put a link in the directory's place.
fn give_away(directory: &Path, ranks: &[Rank], user: u32) -> io::Result<()> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let directory = rustix::fs::open(directory, flags, Mode::empty())?;
    for name in ranks.iter().map(|rank| rank.0.to_string()) {
        rustix::fs::mkdirat(&directory, &name, Mode::RWXU)?;
        let made = rustix::fs::openat(&directory, &name, flags, Mode::empty())?;
        fchown(made, Some(user), None)?;
    }
    fchown(directory, Some(user), None)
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
        assert!(give_away(directory.path(), &[], user).is_ok());
        assert!(give_away(&link, &[], user).is_err());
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
