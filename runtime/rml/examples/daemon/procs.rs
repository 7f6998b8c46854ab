//! The processes that we run.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use opal_rml::opal_dss::Pid;
use opal_rml::opal_dss::opal::{ExitCode, IofTag, ProcState, ProcessName, Vpid};
use opal_rml::orte::message::{Output, ProcReport};
use rustix::process::{Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// What the threads that watch a process tell the daemon.
pub(crate) enum News {
    Wrote(ProcessName, IofTag, Vec<u8>),
    /// The process has exited, and all of its output has been forwarded.
    Exited(ProcessName),
}

struct Proc {
    child: Child,
    stdin: Option<mpsc::Sender<Vec<u8>>>,
    was_killed: bool,
}

/// The processes that we started. Dropping this kills those that still run.
#[derive(Default)]
pub(crate) struct Procs(HashMap<ProcessName, Proc>);

impl Procs {
    pub(crate) fn start(
        &mut self,
        name: ProcessName,
        mut command: Command,
        events: &mpsc::Sender<impl From<News> + Send + 'static>,
    ) -> ProcReport {
        let vpid = name.vpid;
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => {
                eprintln!("daemon: cannot start {:?}: {error}", command.get_program());
                return report(vpid, 0, ProcState::FAILED_TO_START, 127);
            }
        };
        watch(&mut child, name, events.clone());
        let stdin = child.stdin.take().map(|mut pipe| {
            let (sender, chunks) = mpsc::channel::<Vec<u8>>();
            thread::spawn(move || chunks.iter().try_for_each(|chunk| pipe.write_all(&chunk)));
            sender
        });
        let running = report(vpid, child.id(), ProcState::RUNNING, 0);
        self.0.insert(
            name,
            Proc {
                child,
                stdin,
                was_killed: false,
            },
        );
        running
    }

    /// Collects a process that has [exited](News::Exited).
    pub(crate) fn reap(&mut self, name: ProcessName) -> io::Result<ProcReport> {
        let mut proc = self.0.remove(&name).ok_or(io::ErrorKind::NotFound)?;
        let status = proc.child.wait()?;
        let (state, code) = match (status.code(), status.signal()) {
            _ if proc.was_killed => (ProcState::TERMINATED, 0),
            (Some(0), _) => (ProcState::TERMINATED, 0),
            (Some(code), _) => (ProcState::TERM_NON_ZERO, code),
            (None, signal) => (ProcState::ABORTED_BY_SIG, 128 + signal.unwrap_or(0)),
        };
        Ok(report(name.vpid, proc.child.id(), state, code))
    }

    /// Writes to standard input, or with no data closes it.
    pub(crate) fn feed(&mut self, targets: ProcessName, data: &[u8]) {
        for proc in self.matching(targets) {
            let is_open =
                |stdin: &mpsc::Sender<_>| !data.is_empty() && stdin.send(data.to_vec()).is_ok();
            proc.stdin = proc.stdin.take().filter(is_open);
        }
    }

    pub(crate) fn signal(&mut self, targets: ProcessName, signal: Signal) {
        for proc in self.matching(targets) {
            // It fails only if the group has ended already.
            let _ = kill_process_group(rustix::process::Pid::from_child(&proc.child), signal);
        }
    }

    pub(crate) fn kill(&mut self, targets: ProcessName) {
        self.matching(targets)
            .for_each(|proc| proc.was_killed = true);
        self.signal(targets, Signal::KILL);
    }

    fn matching(&mut self, targets: ProcessName) -> impl Iterator<Item = &mut Proc> {
        self.0
            .iter_mut()
            .filter(move |(name, _)| name.matches(targets))
            .map(|(_, proc)| proc)
    }
}

impl Drop for Procs {
    fn drop(&mut self) {
        self.kill(ProcessName::WILDCARD);
    }
}

fn report(vpid: Vpid, pid: u32, state: ProcState, code: i32) -> ProcReport {
    ProcReport {
        vpid,
        pid: Pid(pid.cast_signed()),
        state,
        exit_code: ExitCode(code),
    }
}

/// Forwards all of the process's output, and only then reports its exit.
fn watch(
    child: &mut Child,
    name: ProcessName,
    events: mpsc::Sender<impl From<News> + Send + 'static>,
) {
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let pid = rustix::process::Pid::from_child(child);
    thread::spawn(move || {
        thread::scope(|scope| {
            scope.spawn(|| forward(stdout?, IofTag::STDOUT, name, &events));
            forward(stderr?, IofTag::STDERR, name, &events)
        });
        // Leave the zombie for `reap`, so that its pid is not reused while we may still signal it.
        let _ = waitid(
            WaitId::Pid(pid),
            WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
        );
        events.send(News::Exited(name).into()).ok()
    });
}

fn forward(
    mut pipe: impl Read,
    stream: IofTag,
    name: ProcessName,
    events: &mpsc::Sender<impl From<News>>,
) -> Option<()> {
    let mut chunk = [0; Output::MAX_DATA];
    while let len @ 1.. = pipe.read(&mut chunk).ok()? {
        events
            .send(News::Wrote(name, stream, chunk[..len].to_vec()).into())
            .ok()?;
    }
    Some(())
}
