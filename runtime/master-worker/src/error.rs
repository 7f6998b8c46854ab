//! The error type.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::io::Errno;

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
    /// An argument or a file is not acceptable.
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
    /// A saved file was cut or altered, or a unit's folder has lost its record or its name.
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
    /// A worker's report could not be saved, or a worker could not run a unit. No unit is lost:
    /// those that were running start again when the master is next opened.
    #[error("the master has halted: {0}")]
    Halted(Arc<Error>),
    /// A worker could not run a unit, through no fault of the unit. This halts the master.
    #[error("a worker cannot run units: {0}")]
    Worker(String),
}

impl Error {
    /// Whether the machine is at fault, so that any other unit could have failed in the same way.
    pub(crate) fn is_fault_of_machine(&self) -> bool {
        use ErrorKind::{OutOfMemory, QuotaExceeded, ReadOnlyFilesystem, StorageFull, WouldBlock};
        let Self::Io(_, cause) = self else {
            return matches!(self, Self::Worker(_));
        };
        // `WouldBlock` is how the system says that it has no more processes.
        matches!(
            cause.kind(),
            OutOfMemory | QuotaExceeded | ReadOnlyFilesystem | StorageFull | WouldBlock
        ) || matches!(
            Errno::from_io_error(cause),
            Some(Errno::MFILE | Errno::NFILE | Errno::NOBUFS | Errno::IO)
        )
    }

    /// Marks the failure of a step that is the same for every unit.
    pub(crate) fn of_worker(self) -> Self {
        Self::Worker(self.to_string())
    }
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
