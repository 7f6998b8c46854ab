//! The ranks' processes. Each leads a process group, which its children inherit.

use std::collections::HashSet;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::{io, thread};

use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub(crate) struct Groups(HashSet<Pid>);

impl Groups {
    pub(crate) fn new() -> io::Result<Self> {
        // What a rank leaves behind becomes our child, so that we hear of its end.
        process::set_child_subreaper(Some(process::getpid()))?;
        Ok(Self(HashSet::new()))
    }

    /// Starts a command on these processors, or if there are none on ours.
    pub(crate) fn start(
        &mut self,
        mut command: Command,
        processors: impl Iterator<Item = u32>,
        has_input: bool,
    ) -> io::Result<u32> {
        // Only the group in the foreground may read the terminal, so we read it for the rank.
        command.stdin(match rustix::termios::tcgetpgrp(io::stdin()) {
            Ok(foreground) if has_input && foreground == process::getpgrp() => Stdio::piped(),
            Err(_) if has_input => Stdio::inherit(),
            _ => Stdio::null(),
        });
        let (ours, mut theirs) = (sched_getaffinity(None)?, CpuSet::new());
        processors.for_each(|number| theirs.set(number as usize));
        if theirs.count() > 0 {
            sched_setaffinity(None, &theirs)?;
        }
        let child = command.process_group(0).spawn();
        let restored = sched_setaffinity(None, &ours);
        let mut child = child?;
        self.0.insert(Pid::from_child(&child));
        if let Some(mut pipe) = child.stdin.take() {
            thread::spawn(move || io::copy(&mut io::stdin(), &mut pipe));
        }
        Ok(restored.map(|()| child.id())?)
    }

    /// Collects the processes that have ended.
    pub(crate) fn reap(&mut self) -> Vec<(u32, ExitStatus)> {
        let ended = std::iter::from_fn(|| process::wait(WaitOptions::NOHANG).ok()?);
        let ended = Vec::from_iter(ended.map(|(pid, status)| {
            (
                pid.as_raw_pid().cast_unsigned(),
                ExitStatus::from_raw(status.as_raw()),
            )
        }));
        // The number of an empty group may go to a stranger.
        if !ended.is_empty() {
            self.0
                .retain(|&group| process::test_kill_process_group(group).is_ok());
        }
        ended
    }

    pub(crate) fn signal(&self, signal: Signal) {
        (self.0.iter()).for_each(|&group| _ = process::kill_process_group(group, signal));
    }

    /// Kills the group of a process that has not been collected.
    pub(crate) fn kill(&self, leader: u32) {
        let group = Pid::from_raw(leader.cast_signed()).filter(|group| self.0.contains(group));
        group.inspect(|&group| _ = process::kill_process_group(group, Signal::KILL));
    }

    pub(crate) fn are_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Kills whatever is left, and waits for it.
    pub(crate) fn clear(&mut self) {
        self.signal(Signal::KILL);
        for group in self.0.drain() {
            while process::waitpgid(group, WaitOptions::empty()).is_ok() {}
        }
    }
}
