use bytes::Bytes;

use super::header::until_nul;
use crate::error::{Error, Result, excerpt};
use crate::version::Version;

/// The payload of the first frame that each side of a connection sends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Handshake {
    /// The sender wants the connection.
    Hello {
        /// The version of the protocol that it speaks.
        version: String,
    },
    /// The sender declines, because it has another connection with the same peer. That happens when
    /// two processes connect to each other at once.
    Decline,
}

impl Handshake {
    /// The version that every Open MPI 4 release sends, and the only one that it accepts.
    pub const VERSION: &str = "4.0.0";

    /// Returns the handshake of Open MPI 4.
    pub fn current() -> Self {
        Version::OPEN_MPI_4.into()
    }

    /// Decodes the payload of an [`Ident`](crate::frame::Kind::Ident) frame, of any version.
    ///
    /// # Errors
    ///
    /// [`Error::BadFrame`] unless it is `00 00` to decline, or `00 01`, a version and a NUL.
    pub fn decode(payload: &[u8]) -> Result<Self> {
        match payload {
            [0, 0, ..] => Ok(Self::Decline),
            [0, 1, text @ .., 0] => Ok(Self::Hello {
                version: String::from_utf8_lossy(until_nul(text)).into_owned(),
            }),
            _ => Err(Error::bad_frame(
                "the handshake is not a flag and a version",
            )),
        }
    }

    /// Checks that the peer wants the connection and is Open MPI 4.
    ///
    /// # Errors
    ///
    /// [`Error::Declined`] or [`Error::Version`].
    pub fn check(&self) -> Result<()> {
        self.check_for(Version::OPEN_MPI_4)
    }

    /// Checks that the peer wants the connection and speaks the version `expected`.
    ///
    /// # Errors
    ///
    /// [`Error::Declined`] or [`Error::Version`].
    pub fn check_for(&self, expected: Version) -> Result<()> {
        match self {
            Self::Hello { version } if version == expected.as_str() => Ok(()),
            Self::Hello { version } => Err(Error::Version {
                version: excerpt(version),
                expected: expected.to_string(),
            }),
            Self::Decline => Err(Error::Declined),
        }
    }

    pub(crate) fn encode(&self) -> Bytes {
        match self {
            Self::Hello { version } => [&[0, 1], version.as_bytes(), &[0]].concat().into(),
            Self::Decline => Bytes::from_static(&[0, 0]),
        }
    }
}

impl From<Version> for Handshake {
    fn from(version: Version) -> Self {
        Self::Hello {
            version: version.to_string(),
        }
    }
}
