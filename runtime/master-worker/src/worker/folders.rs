//! The folders through which a running program and its worker exchange files.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use opal_dss::Bytes;
use tempfile::TempDir;

use crate::disk::PRIVATE;
use crate::error::{At, Error, Result, ensure};
use crate::file::{FileName, md5};
use crate::protocol::{MAX_TEXT, News, read_file};

const WORK: &str = "work";
const INBOX: &str = "inbox";
const OUTBOX: &str = "outbox";
const SUBRESULTS: &str = "subresults";
/// Where the worker moves a file before it reads it.
const TAKEN: &str = "taken";

/// The folders of one run. Dropping it deletes them.
pub(super) struct Folders {
    root: TempDir,
    delivered: u64,
    /// The MD5 sum of each subresult that this run has sent.
    subresults: BTreeMap<FileName, u128>,
}

impl Folders {
    pub(super) fn create(scratch: &Path) -> Result<Self> {
        let root = tempfile::Builder::new()
            .permissions(Permissions::from_mode(PRIVATE))
            .tempdir_in(scratch)
            .at(scratch)?;
        for folder in [WORK, INBOX, OUTBOX, SUBRESULTS, TAKEN] {
            fs::create_dir(root.path().join(folder)).at(&root)?;
        }
        Ok(Self {
            root,
            delivered: 0,
            subresults: BTreeMap::new(),
        })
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
        drain(self.root.path(), SUBRESULTS, |name, data| {
            let sum = md5(&data);
            let first = *self.subresults.entry(name.clone()).or_insert(sum);
            ensure!(
                sum == first,
                "subresult {name} was sent twice, with different contents"
            );
            report(News::Subresult(name, data))
        })?;
        drain(self.root.path(), OUTBOX, |name, data| {
            ensure!(
                data.len() <= MAX_TEXT,
                "message {name} has more than {MAX_TEXT} bytes"
            );
            ensure!(!data.contains(&0), "message {name} has a NUL in it");
            let text = String::from_utf8(data.into())
                .map_err(|cause| Error::Invalid(format!("message {name} is not text: {cause}")))?;
            report(News::Message(text))
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }
}

/// Takes the files out of a folder, in order of name. Names that begin with a dot are drafts.
fn drain(
    root: &Path,
    folder: &str,
    mut take: impl FnMut(FileName, Bytes) -> Result<()>,
) -> Result<()> {
    let folder = &root.join(folder);
    let names = fs::read_dir(folder)
        .at(folder)?
        .map(|entry| Ok(entry.at(folder)?.file_name()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    for name in names {
        let not_text = || Error::Invalid(format!("the file name {name:?} is not UTF-8"));
        let name = FileName::new(name.to_str().ok_or_else(not_text)?)?;
        // Moved first, so that a new file of the same name cannot be removed in its place.
        let (sent, taken) = (folder.join(&name), root.join(TAKEN).join(&name));
        match fs::rename(&sent, &taken) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            moved => moved.at(&sent)?,
        }
        if let Some(data) = read_file(&taken)? {
            fs::remove_file(&taken).at(&taken)?;
            take(name, data)?;
        }
    }
    Ok(())
}
