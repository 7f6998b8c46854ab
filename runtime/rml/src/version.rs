use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

/// The protocol version, as the text in a handshake. Both sides must send the same text, and it
/// decides the layout of some messages.
///
/// | Peer | Its text |
/// |---|---|
/// | Open MPI 3.1 | Its release, such as `3.1.4` |
/// | Open MPI 4.0 and 4.1 | Always `4.0.0`, which is the default |
/// | Open MPI 5 | The release of PRRTE that `prte_info --version` prints, such as `3.0.14` |
///
/// ```
/// let version: opal_rml::Version = "3.1.4".parse()?;
/// let options = opal_rml::Options::default().with_version(version);
/// # Ok::<(), opal_rml::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version {
    text: [u8; Self::MAX_LEN],
    len: u8,
    release: Release,
}

/// The major, minor and patch numbers.
pub(crate) type Release = [u16; 3];

impl Version {
    const MAX_LEN: usize = 57;

    /// The version that every release of Open MPI 4 sends.
    pub const OPEN_MPI_4: Self = Self::new("4.0.0", [4, 0, 0]);

    /// Returns the version as it is sent.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.text[..self.len.into()]).unwrap_or_default()
    }

    /// Whether it is older than `release`. A release candidate counts as its release.
    pub(crate) fn is_before(self, release: Release) -> bool {
        self.release < release
    }

    /// Whether this is Open MPI 3.1. Do not ask this of a PRRTE version, which also starts with 3.
    pub(crate) fn is_open_mpi_3(self) -> bool {
        self.is_before([4, 0, 0])
    }

    const fn new(text: &str, release: Release) -> Self {
        let mut padded = [0; Self::MAX_LEN];
        let (used, _) = padded.split_at_mut(text.len());
        used.copy_from_slice(text.as_bytes());
        Self {
            text: padded,
            len: text.len() as u8,
            release,
        }
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::OPEN_MPI_4
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fits = text.len() <= Self::MAX_LEN && text.bytes().all(|byte| byte.is_ascii_graphic());
        match parse_release(text) {
            Some(release) if fits => Ok(Self::new(text, release)),
            _ => Err(Error::bad_text(
                "version",
                "three numbers, as in 3.1.4 or 3.0.6rc1",
                text,
            )),
        }
    }
}

fn parse_release(text: &str) -> Option<Release> {
    let (major, rest) = text.split_once('.')?;
    let (minor, rest) = rest.split_once('.')?;
    let patch = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some([
        major.parse().ok()?,
        minor.parse().ok()?,
        patch.parse().ok()?,
    ])
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
