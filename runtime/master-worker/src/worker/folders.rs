//! The folders through which a running program and its worker exchange files.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use opal_dss::Bytes;
use tempfile::TempDir;

use crate::disk::PRIVATE;
use crate::error::{At, Result, ensure};
use crate::file::FileName;
use crate::protocol::{MAX_TEXT, News, read_file};

const WORK: &str = "work";
const INBOX: &str = "inbox";
const OUTBOX: &str = "outbox";
const SUBRESULTS: &str = "subresults";

/// The folders of one run. Dropping it deletes them.
pub(super) struct Folders {
    root: TempDir,
    delivered: u64,
}

impl Folders {
    pub(super) fn create(scratch: &Path) -> Result<Self> {
        let root = tempfile::Builder::new()
            .permissions(Permissions::from_mode(PRIVATE))
            .tempdir_in(scratch)
            .at(scratch)?;
        for folder in [WORK, INBOX, OUTBOX, SUBRESULTS] {
            fs::create_dir(root.path().join(folder)).at(&root)?;
        }
        Ok(Self { root, delivered: 0 })
    }

    /// Where the program starts.
    pub(super) fn work(&self) -> PathBuf {
        self.path(WORK)
    }

    /// Puts the next message in the inbox.
    pub(super) fn deliver(&mut self, text: &str) -> Result<()> {
        self.delivered += 1;
        let (draft, path) = (
            self.path("draft"),
            self.path(INBOX).join(self.delivered.to_string()),
        );
        fs::write(&draft, text)
            .and_then(|()| fs::rename(&draft, &path))
            .at(&path)
    }

    /// Reports the subresults and messages that the program has written.
    pub(super) fn forward(&mut self, report: impl Fn(News) -> Result<()>) -> Result<()> {
        drain(&self.path(SUBRESULTS), |name, data| {
            report(News::Subresult(name, data))
        })?;
        drain(&self.path(OUTBOX), |name, data| {
            ensure!(
                data.len() <= MAX_TEXT,
                "message {name} has more than {MAX_TEXT} bytes"
            );
            report(News::Message(
                String::from_utf8_lossy(&data).replace('\0', "\u{fffd}"),
            ))
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }
}

/// Takes the files out of a folder, in order of name. Names that begin with a dot are drafts.
fn drain(folder: &Path, mut take: impl FnMut(FileName, Bytes) -> Result<()>) -> Result<()> {
    let names = fs::read_dir(folder)
        .at(folder)?
        .map(|entry| Ok(entry.at(folder)?.file_name()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    for name in names {
        let path = folder.join(&name);
        if let Some(data) = read_file(&path)? {
            fs::remove_file(&path).at(&path)?;
            take(FileName::new(&name.to_string_lossy())?, data)?;
        }
    }
    Ok(())
}
