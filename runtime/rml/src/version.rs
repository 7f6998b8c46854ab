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
/// | Open MPI 6 | `5.0.0ompi-a1`, a fork of PRRTE that counts here as release 4.1.0 |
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

    /// Open MPI 6's fork of PRRTE has the number of PRRTE's next release, and older messages.
    const OPEN_MPI_6: Self = Self::new("5.0.0ompi-a1", [4, 1, 0]);

    /// Returns the version as it is sent.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.text[..self.len.into()]).unwrap_or_default()
    }

    /// Returns whether it is older than the `release` with these major, minor and patch numbers. A
    /// release candidate counts as its release.
    pub fn is_before(self, release: [u16; 3]) -> bool {
        self.release < release
    }

    /// Refuses a version of ORTE whose messages might have layouts that we do not know.
    pub(crate) fn check_orte(self) -> Result<()> {
        self.check_up_to([4, 1, u16::MAX], "Open MPI 4.1")
    }

    /// Refuses a version of PRRTE whose messages might have layouts that we do not know.
    pub(crate) fn check_prrte(self) -> Result<()> {
        self.check_up_to([4, 1, 1], "PRRTE 4.1.1")
    }

    fn check_up_to(self, release: Release, newest: &'static str) -> Result<()> {
        if self.release > release {
            return Err(Error::NewerVersion {
                version: self,
                newest,
            });
        }
        Ok(())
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
            _ if text == Self::OPEN_MPI_6.as_str() => Ok(Self::OPEN_MPI_6),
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
