//! `epoch --save`: an epoch whose jobs are kept in a file for recovery.

use std::fs::File;
use std::io::Write;
use std::path::{self, Path};

use anyhow::{Context, Result};
use rustix::fs::{FlockOperation, flock};
use scheduler::{Client, ClientError, Reply, Request};

use crate::print;

pub(crate) fn epoch(client: &mut Client, file: &Path, out: &mut dyn Write) -> Result<()> {
    let cannot_save = || format!("cannot save {}", file.display());
    let file = path::absolute(file).with_context(cannot_save)?;
    // Otherwise, of two commands at once, the one with the older list could be the last to save.
    let lock = lock_directory_of(&file).with_context(cannot_save)?;
    let request = Request::ScheduleToSave {
        file: file.display().to_string(),
        exists: file.metadata().is_ok_and(|saved| saved.len() > 0),
    };
    let Reply::Update(update) = client.call(request)? else {
        return Err(ClientError::WrongReply.into());
    };
    let saved = scheduler::save_jobs(&file, update.jobs.values().cloned());
    drop(lock);
    // The epoch has taken effect, so the caller needs its decisions even if saving failed.
    let printed = print::update(out, &update);
    saved.with_context(cannot_save)?;
    Ok(printed?)
}

fn lock_directory_of(file: &Path) -> Result<File> {
    let directory = File::open(file.parent().context("it is not a file")?)?;
    flock(&directory, FlockOperation::LockExclusive)?;
    Ok(directory)
}
