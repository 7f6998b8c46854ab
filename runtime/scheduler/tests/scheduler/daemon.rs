//! Runs the `scheduler` command, as a client and as a server.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const PROGRAM: &str = env!("CARGO_BIN_EXE_scheduler");

pub(crate) fn command(directory: &Path, line: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command
        .env_clear()
        .current_dir(directory)
        .args(line.split(' '));
    command
}

/// What it printed: to standard output if it succeeded, and to standard error if not.
pub(crate) fn run(directory: &Path, line: &str) -> Result<String, String> {
    let output = command(directory, line).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() {
        Ok(text(output.stdout))
    } else {
        Err(text(output.stderr))
    }
}

/// A server process, killed when this is dropped.
pub(crate) struct Daemon(pub(crate) Child);

impl Daemon {
    pub(crate) fn start(directory: &Path) -> Self {
        Self::spawn(&mut command(directory, "serve"))
    }

    /// Starts it after a shell command, such as `ulimit` or `umask`.
    pub(crate) fn after(directory: &Path, setting: &str) -> Self {
        let script = format!("{setting} && exec \"$0\" serve");
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().current_dir(directory);
        Self::spawn(shell.args(["-c", &script, PROGRAM]).stderr(Stdio::null()))
    }

    pub(crate) fn spawn(command: &mut Command) -> Self {
        let mut daemon = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(daemon.0.stdout.take().unwrap()).lines();
        assert_eq!(
            lines.next().unwrap().unwrap(),
            "listening on scheduler.sock"
        );
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
