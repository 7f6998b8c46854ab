//! The working directory. Each change is one rename, synced to disk, so a crash cannot split it.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use opal_dss::{Buffer, Opal, Pack, UnpackOwned, seal};
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use crate::error::{At, Error, Result, ensure};
use crate::id::UnitId;

/// The mode of our folders. Files lose their own permissions on the way, so these protect them.
pub(crate) const PRIVATE: u32 = 0o700;

pub(crate) struct Disk {
    root: PathBuf,
    lock: File,
}

impl Disk {
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).at(root)?;
        create_folder(&root).at(&root)?;
        let disk = Self {
            lock: lock(&root)?,
            root,
        };
        // This can fail while the programs of a killed master are still exiting, and does no harm.
        let _ = fs::remove_dir_all(disk.scratch());
        for folder in [disk.scratch(), disk.units()] {
            create_folder(&folder).at(&folder)?;
            // An older release left them open to other users.
            fs::set_permissions(&folder, Permissions::from_mode(PRIVATE)).at(&folder)?;
        }
        Ok(disk)
    }

    pub(crate) fn scratch(&self) -> PathBuf {
        self.root.join(".master-worker-scratch")
    }

    pub(crate) fn instance(&self) -> PathBuf {
        self.root.join("instance.dss")
    }

    pub(crate) fn units(&self) -> PathBuf {
        self.root.join("units")
    }

    pub(crate) fn folder(&self, id: UnitId) -> UnitFolder {
        UnitFolder(self.units().join(id.to_string()))
    }

    pub(crate) fn load<T: UnpackOwned>(&self, path: &Path) -> Result<Option<T>> {
        let sealed = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            sealed => sealed.at(path)?,
        };
        unseal(&sealed)
            .map_err(|cause| Error::Damaged(path.into(), cause.into()))
            .map(Some)
    }

    pub(crate) fn save(&self, path: &Path, record: &impl Pack) -> Result<()> {
        self.write(path, &seal::to_bytes(&described(record)?))
    }

    pub(crate) fn write(&self, path: &Path, data: &[u8]) -> Result<()> {
        self.replace(path, |draft| File::create_new(draft)?.write_all(data))
            .at(path)
    }

    /// Copies a file in, unless a hard link is allowed and can be made.
    pub(crate) fn import(&self, source: &Path, path: &Path, link: bool) -> Result<()> {
        let target = source.canonicalize().at(source)?;
        ensure!(
            target.is_file(),
            "{} is not a regular file",
            source.display()
        );
        let imported = self.replace(path, |draft| {
            if !link || fs::hard_link(&target, draft).is_err() {
                fs::copy(&target, draft)?;
            }
            Ok(())
        });
        imported.at(source)
    }

    /// Deletes a file, or a folder with all that is in it.
    pub(crate) fn remove(&self, path: &Path) -> Result<()> {
        let bin = tempfile::tempdir_in(self.scratch()).at(self.scratch())?;
        let folder = File::open(path.parent().unwrap_or(&self.root)).at(path)?;
        fs::rename(path, bin.path().join("removed"))
            .and_then(|()| folder.sync_all())
            .at(path)
    }

    fn replace(&self, path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let drafts = tempfile::tempdir_in(self.scratch())?;
        let draft = drafts.path().join("draft");
        make(&draft)?;
        sync(&draft)?;
        let folder = path.parent().unwrap_or(&self.root);
        create_folder(folder)?;
        // Opened first, so that a lack of descriptors cannot fail a change that has been made.
        let folder = File::open(folder)?;
        fs::rename(draft, path)?;
        folder.sync_all()
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        // Closing would not unlock it while a child process, between fork and exec, shares it.
        let _ = flock(&self.lock, FlockOperation::Unlock);
    }
}

/// The paths of one unit's files.
pub(crate) struct UnitFolder(PathBuf);

impl UnitFolder {
    pub(crate) const RECORD: &str = "unit.dss";

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn record(&self) -> PathBuf {
        self.0.join(Self::RECORD)
    }

    pub(crate) fn messages(&self) -> PathBuf {
        self.0.join("messages")
    }

    pub(crate) fn inbox(&self) -> PathBuf {
        self.0.join("inbox")
    }

    pub(crate) fn checkpoint(&self) -> PathBuf {
        self.0.join("checkpoint")
    }

    pub(crate) fn inputs(&self) -> PathBuf {
        self.0.join("inputs")
    }

    pub(crate) fn outputs(&self) -> PathBuf {
        self.0.join("outputs")
    }

    pub(crate) fn subresults(&self) -> PathBuf {
        self.0.join("subresults")
    }
}

/// Packs a record with type tags, so that `dss decode` can show the saved file.
pub(crate) fn described(record: &impl Pack) -> Result<Buffer> {
    let mut buffer = Buffer::described();
    buffer.pack(record)?;
    Ok(buffer)
}

/// Checks and unpacks a sealed record, in binary or text form.
pub(crate) fn unseal<T: UnpackOwned>(sealed: &[u8]) -> Result<T> {
    let mut buffer = seal::open(Opal, sealed)?;
    let record = buffer.unpack()?;
    buffer.finish()?;
    Ok(record)
}

/// Tries for two seconds, because a master that was just killed may still hold the lock.
fn lock(root: &Path) -> Result<File> {
    let folder = File::open(root).at(root)?;
    for _ in 0..100 {
        match flock(&folder, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::WOULDBLOCK) => thread::sleep(Duration::from_millis(20)),
            locked => return locked.map(|()| folder).at(root),
        }
    }
    Err(Error::InUse(root.into()))
}

fn create_folder(folder: &Path) -> io::Result<()> {
    match folder.parent() {
        Some(parent) if !folder.is_dir() => {
            create_folder(parent)?;
            DirBuilder::new()
                .recursive(true)
                .mode(PRIVATE)
                .create(folder)?;
            sync(parent)
        }
        _ => Ok(()),
    }
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}
