//! The messages between the master and a worker: one DSS buffer each.
//!
//! A worker answers each [`Order::Start`] with any number of subresults and messages, and then
//! with exactly one [`News::Ended`]. Other orders concern the running job; an idle worker
//! drops them. Both ends are the same build, so nothing here is extensible.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use opal_dss::{Buffer, Bytes, Mode, Opal, Pack, Unpack, UnpackOwned};

use crate::error::{At, Result, ensure};
use crate::file::{FileName, Output, Remote};

/// The longest text that the master and a program may send each other.
pub(crate) const MAX_TEXT: usize = 32_768;
/// The longest buffer, and so the longest file. MPI counts bytes in an `i32`.
pub(crate) const MAX_BUFFER: usize = 1 << 30;

#[derive(Clone, Copy, Debug, Pack, Unpack)]
pub(crate) struct WorkerId(pub u16);

#[derive(Debug, Pack, Unpack)]
pub(crate) enum Order {
    Start(Job),
    Message(String),
    Suspend { grace: Duration },
    Cancel,
}

#[derive(Debug, Pack, Unpack)]
pub(crate) struct Job {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub inputs: Vec<(FileName, Content)>,
    /// The messages that were sent before this run.
    pub inbox: Vec<String>,
    pub outputs: BTreeMap<FileName, Output>,
    pub checkpoint: Option<FileName>,
}

#[derive(Debug, Pack, Unpack)]
pub(crate) enum Content {
    Inline {
        data: Bytes,
        keep: bool,
    },
    Remote {
        remote: Remote,
        keep: bool,
    },
    /// An input that this worker has kept from an earlier job.
    Kept {
        md5: u128,
    },
}

#[derive(Debug, Pack, Unpack)]
pub(crate) struct Report {
    pub worker: WorkerId,
    pub news: News,
}

#[derive(Debug, Pack, Unpack)]
pub(crate) enum News {
    Message(String),
    Subresult(FileName, Bytes),
    Ended(End),
}

#[derive(Debug, Pack, Unpack)]
pub(crate) enum End {
    Exited {
        code: i32,
        cpu_time: Duration,
        outputs: BTreeMap<FileName, Bytes>,
    },
    /// Suspended or cancelled.
    Stopped { checkpoint: Option<Bytes> },
    /// The unit is at fault, and is aborted.
    Failed(String),
    /// The worker's machine is at fault. The unit stays in the queue.
    WorkerFailed(String),
}

pub(crate) fn encode(message: &impl Pack) -> Result<Bytes> {
    let mut buffer = Buffer::plain();
    buffer.pack(message)?;
    let bytes = buffer.into_remaining();
    ensure!(
        bytes.len() <= MAX_BUFFER,
        "the files come to more than {MAX_BUFFER} bytes"
    );
    Ok(bytes)
}

pub(crate) fn decode<T: UnpackOwned>(bytes: Bytes) -> Result<T> {
    let mut buffer = Buffer::from_bytes(Opal, Mode::Plain, bytes);
    let message = buffer.unpack()?;
    buffer.finish()?;
    Ok(message)
}

/// Reads a file that is to travel in a message. Symbolic links are refused: they could
/// lead out of the unit's folder.
pub(crate) fn read_file(path: &Path) -> Result<Option<Bytes>> {
    let metadata = match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        metadata => metadata.at(path)?,
    };
    let name = path.display();
    ensure!(metadata.is_file(), "{name} is not a regular file");
    ensure!(
        metadata.len() <= MAX_BUFFER as u64,
        "{name} is longer than {MAX_BUFFER} bytes"
    );
    Ok(Some(fs::read(path).at(path)?.into()))
}
