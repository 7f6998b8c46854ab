//! Tells the processes of a job whose name is no secret from the other processes of its user.
//!
//! A client's hello has no room for a secret but the job's name. So the secret is put in the rank's
//! environment, and looked for in that of the process which holds the other end of the connection.

use std::path::Path;
use std::{fmt, fs};

use super::processors::numbers_in;
use crate::core::connection::Proof;
use crate::error::{Result, Trying};

#[derive(Clone)]
pub(super) struct JobKey(String);

impl JobKey {
    const VARIABLE: &str = "OPAL_PMIX_JOB_KEY";

    pub(super) fn new() -> Result<Self> {
        let bits = getrandom::u64().trying("get random bits for the job's key")?;
        Ok(Self(format!("{bits:016x}")))
    }

    pub(super) fn variable(&self) -> (&'static str, String) {
        (Self::VARIABLE, self.0.clone())
    }

    /// Makes the proof for the socket with this inode.
    pub(super) fn proof(&self, inode: u32) -> Proof {
        let (entry, socket) = (
            format!("{}={}", Self::VARIABLE, self.0),
            format!("socket:[{inode}]"),
        );
        Proof(Box::new(move |started| {
            let is_it = |pid| has_variable(pid, &entry) && holds(pid, &socket);
            is_it(started) || processes_after(started).into_iter().any(is_it)
        }))
    }
}

impl fmt::Debug for JobKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}

/// Returns all processes. The child of a wrapper is among the first.
fn processes_after(wrapper: u32) -> Vec<u32> {
    let mut pids = numbers_in(Path::new("/proc"), "").unwrap_or_default();
    pids.sort_unstable_by_key(|pid| pid.wrapping_sub(wrapper));
    pids
}

fn has_variable(pid: u32, entry: &str) -> bool {
    let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    (environment.split(|&byte| byte == 0)).any(|theirs| theirs == entry.as_bytes())
}

fn holds(pid: u32, socket: &str) -> bool {
    let mut descriptors = fs::read_dir(format!("/proc/{pid}/fd"))
        .into_iter()
        .flatten()
        .flatten();
    descriptors
        .any(|entry| fs::read_link(entry.path()).is_ok_and(|target| target == Path::new(socket)))
}
