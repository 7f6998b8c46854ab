//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::id::{InstanceId, UnitId};

/// The result of an operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused, or failed. The message includes the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The configuration is unusable.
    #[error("bad configuration: {0}")]
    Config(String),
    /// An argument breaks a rule.
    #[error("{0}")]
    Invalid(String),
    /// The master has no such unit.
    #[error("there is no unit {0}")]
    UnknownUnit(UnitId),
    /// The state of a unit does not allow the operation.
    #[error("{0}")]
    WrongState(String),
    /// A working directory or a serialized unit is another master's.
    #[error("this belongs to another instance, {0}")]
    OtherInstance(InstanceId),
    /// Another master has the working directory open.
    #[error("{} is in use by another master", .0.display())]
    InUse(PathBuf),
    /// A saved record was cut or altered.
    #[error("{} is damaged: {}", .0.display(), .1)]
    Damaged(PathBuf, Box<Error>),
    /// A serialized unit was cut or altered.
    #[error(transparent)]
    Seal(#[from] opal_dss::seal::OpenError),
    /// A value could not be packed or unpacked.
    #[error(transparent)]
    Dss(#[from] opal_dss::Error),
    /// A file or a program could not be used.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// A handler failed. Its event is still pending.
    #[error("a handler failed: {0}")]
    Handler(Box<dyn std::error::Error + Send + Sync>),
    /// What a worker reported could not be saved. Opening the master again reruns that unit.
    #[error("the master has halted: {0}")]
    Halted(Arc<Error>),
}

/// Names the path in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io(path.as_ref().into(), cause.into()))
    }
}

/// Returns [`Error::Invalid`] unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
