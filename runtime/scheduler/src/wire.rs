//! Packs values as DSS buffers, for the socket and for saved files.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use opal_dss::{Buffer, Opal, Pack, UnpackOwned, seal};
use tempfile::NamedTempFile;

use crate::job::Job;

pub(crate) const MAX_REPLY: usize = 1 << 30;
/// Any list of jobs that came in a reply must fit in the request that recovers it.
pub(crate) const MAX_REQUEST: usize = MAX_REPLY + (1 << 20);
/// How long either end of a connection waits for the other to go on with an exchange.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) fn encode(value: &impl Pack<Opal>) -> opal_dss::Result<Buffer> {
    let mut buffer = Buffer::plain();
    buffer.pack(value)?;
    Ok(buffer)
}

pub(crate) fn decode<T: UnpackOwned<Opal>>(buffer: &mut Buffer) -> opal_dss::Result<T> {
    let value = buffer.unpack()?;
    buffer.finish()?;
    Ok(value)
}

/// Saves the jobs of an update for recovery. The file is replaced whole or not at all.
///
/// Ask for the update with [`Request::ScheduleToSave`](crate::Request::ScheduleToSave), so that a
/// restarted server cannot replace a list that it has not recovered.
pub fn save_jobs(path: &Path, jobs: impl IntoIterator<Item = Arc<Job>>) -> io::Result<()> {
    save(path, &Vec::from_iter(jobs))
}

/// Reads what [`save_jobs`] wrote. A file that was cut or altered is refused.
pub fn load_jobs(path: &Path) -> io::Result<Vec<Arc<Job>>> {
    load(path)
}

pub(crate) fn save(path: &Path, value: &impl Pack<Opal>) -> io::Result<()> {
    let buffer = encode(value).map_err(io::Error::other)?;
    let directory = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    let directory = directory.unwrap_or(Path::new("."));
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(&seal::to_bytes(&buffer))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    fs::File::open(directory)?.sync_all()
}

pub(crate) fn load<T: UnpackOwned<Opal>>(path: &Path) -> io::Result<T> {
    let mut buffer = seal::open(Opal, fs::read(path)?).map_err(io::Error::other)?;
    decode(&mut buffer).map_err(io::Error::other)
}
