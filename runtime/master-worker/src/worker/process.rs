//! A running program that cannot outlive its worker.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use wait4::{ResUse, Wait4};

use crate::error::{At, Error, Result};
use crate::file::FileName;
use crate::protocol::Job;

/// A shell script that leads the program's process group, and reads a pipe from the worker. On each
/// line it sends the group SIGTERM. When the pipe closes, as it does if the worker dies, it kills
/// the group.
const GUARD: &str = "trap '' TERM; while read -r line; do kill -TERM 0; done; kill -KILL 0";

struct Guard(Child);

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

/// Dropping it kills the program and its children.
pub(super) struct Process {
    program: Child,
    reaped: bool,
    guard: Guard,
}

impl Process {
    pub(super) fn spawn(job: &Job, folder: &Path, hidden_variables: &[OsString]) -> Result<Self> {
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD])
            .stdin(Stdio::piped())
            .process_group(0)
            .spawn();
        let guard = Guard(guard.at("/bin/sh").map_err(Error::of_worker)?);
        let capture = |name| File::create(folder.join(name)).at(name);
        let mut command = Command::new(&job.program);
        for name in hidden_variables {
            command.env_remove(name);
        }
        let program = command
            .args(&job.args)
            .envs(&job.environment)
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(capture(FileName::STDOUT)?)
            .stderr(capture(FileName::STDERR)?)
            .process_group(guard.0.id().cast_signed())
            .spawn();
        Ok(Self {
            program: program.at(&job.program)?,
            reaped: false,
            guard,
        })
    }

    pub(super) fn is_running(&self) -> Result<bool> {
        // `Child::try_wait` would reap it, and its CPU time would be lost.
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let exit = waitid(WaitId::Pid(Pid::from_child(&self.program)), peek);
        Ok(exit.at("waitid")?.is_none())
    }

    pub(super) fn terminate(&mut self) {
        // This fails only if the program has killed its own group.
        let _ = self
            .guard
            .0
            .stdin
            .as_mut()
            .map(|pipe| pipe.write_all(b"\n"));
    }

    /// How it ended, and its CPU time.
    pub(super) fn reap(mut self) -> Result<(ExitStatus, Duration)> {
        self.reaped = true;
        let ResUse { status, rusage } = self.program.wait4().at("wait4")?;
        Ok((status, rusage.utime + rusage.stime))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The guard would miss a program that has left the group.
        if !self.reaped {
            let _ = self.program.kill().and_then(|()| self.program.wait());
        }
    }
}
