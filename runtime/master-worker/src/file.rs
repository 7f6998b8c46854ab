//! The files of a work unit.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Path, PathBuf};

use opal_dss::{Pack, UnknownFields, Unpack};

use crate::error::{Result, ensure};

/// The name of a file in a unit: one path component, so that it cannot leave its unit's folder.
///
/// Unpacking checks it too, so a name from a message or a saved record is safe to use in a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
#[dss(check = Self::check)]
pub struct FileName(String);

impl FileName {
    /// The output that holds a program's standard output.
    pub const STDOUT: &str = "dc_stdout.txt";
    /// The output that holds a program's standard error.
    pub const STDERR: &str = "dc_stderr.txt";
    /// The output in which a program may keep a log.
    pub const LOG: &str = "dc_clientlog.txt";
    pub(crate) const RESERVED: [&str; 3] = [Self::STDOUT, Self::STDERR, Self::LOG];

    /// Accepts 1 to 255 bytes with no `/`, `\` or NUL, other than `.` and `..`.
    pub fn new(name: &str) -> Result<Self> {
        let plain = !matches!(name, "" | "." | "..") && !name.contains(['/', '\\', '\0']);
        ensure!(plain, "{name:?} is not a plain file name");
        ensure!(name.len() <= 255, "{name:?} is longer than 255 bytes");
        Ok(Self(name.into()))
    }

    fn check(&self) -> opal_dss::Result<()> {
        Self::new(&self.0)
            .map(drop)
            .map_err(opal_dss::Error::invalid)
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AsRef<Path> for FileName {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl Borrow<str> for FileName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Where an input comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// Copy this file.
    Copy(PathBuf),
    /// Make a hard link to this file, or a copy if that fails. The file must not change.
    Link(PathBuf),
    /// Move this file into the working directory.
    Move(PathBuf),
    /// Let the worker download it.
    Remote(Remote),
}

/// A file that the worker downloads and checks.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub struct Remote {
    /// An `http` address or, with the `https` feature, an `https` one.
    pub url: String,
    /// Its MD5 sum, such as `0xd41d8cd98f00b204e9800998ecf8427e`.
    pub md5: u128,
    /// Its length in bytes.
    pub size: u64,
    /// The fields of a later release, which are saved again.
    #[dss(unknown)]
    pub rest: UnknownFields,
}

impl Remote {
    /// A file at `url`, with this MD5 sum and this length in bytes.
    pub fn new(url: impl Into<String>, md5: u128, size: u64) -> Self {
        Self {
            url: url.into(),
            md5,
            size,
            rest: UnknownFields::NONE,
        }
    }
}

pub(crate) fn md5(data: &[u8]) -> u128 {
    u128::from_be_bytes(md5::compute(data).0)
}

/// An input, once it has been added. Unless it is remote, it is in the unit's folder.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub(crate) struct Input {
    pub remote: Option<Remote>,
    pub keep_on_worker: bool,
    #[dss(unknown)]
    pub(crate) rest: UnknownFields,
}

/// Whether a program has to write an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Output {
    /// The unit fails if its program exits with 0 and has not written the file.
    Required,
    /// The file is collected if it is there.
    Optional,
}
