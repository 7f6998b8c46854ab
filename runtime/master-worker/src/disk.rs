//! The working directory. Each change is one rename, synced to disk, so a crash cannot split it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use opal_dss::{Buffer, Opal, Pack, UnpackOwned, seal};
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use crate::error::{At, Error, Result, ensure};
use crate::id::UnitId;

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
        // What a killed master left here is only litter, and its programs may still be dying in it.
        let _ = fs::remove_dir_all(disk.scratch());
        for folder in [disk.scratch(), disk.units()] {
            create_folder(&folder).at(&folder)?;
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

    pub(crate) fn remove(&self, UnitFolder(folder): &UnitFolder) -> Result<()> {
        let bin = tempfile::tempdir_in(self.scratch()).at(self.scratch())?;
        fs::rename(folder, bin.path().join("unit"))
            .and_then(|()| sync(&self.units()))
            .at(folder)
    }

    fn replace(&self, path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let drafts = tempfile::tempdir_in(self.scratch())?;
        let draft = drafts.path().join("draft");
        make(&draft)?;
        sync(&draft)?;
        let folder = path.parent().unwrap_or(&self.root);
        create_folder(folder)?;
        fs::rename(draft, path)?;
        sync(folder)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        // Closing is not enough while another thread's child is between fork and exec.
        let _ = flock(&self.lock, FlockOperation::Unlock);
    }
}

/// The paths of one unit's files.
pub(crate) struct UnitFolder(PathBuf);

impl UnitFolder {
    pub(crate) fn record(&self) -> PathBuf {
        self.0.join("unit.dss")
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

/// Packs a record that is to be sealed. With its type tags, `dss decode` can show it.
pub(crate) fn described(record: &impl Pack) -> Result<Buffer> {
    let mut buffer = Buffer::described();
    buffer.pack(record)?;
    Ok(buffer)
}

/// Reads a record in either sealed form.
pub(crate) fn unseal<T: UnpackOwned>(sealed: &[u8]) -> Result<T> {
    let mut buffer = seal::open(Opal, sealed)?;
    let record = buffer.unpack()?;
    buffer.finish()?;
    Ok(record)
}

/// Tries for two seconds, because a master that was just killed may not have let go yet.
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
            fs::create_dir_all(folder)?;
            sync(parent)
        }
        _ => Ok(()),
    }
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}
