//! Runs the binary.

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) const DSS: &str = env!("CARGO_BIN_EXE_dss");

#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Runs `dss` with arguments split at spaces, and then a file that has this content.
pub(crate) fn dss_on(arguments: &str, content: impl AsRef<[u8]>) -> Run {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    let mut run = spawn(
        arguments
            .split_whitespace()
            .map(OsStr::new)
            .chain([file.path().as_os_str()]),
        &[],
    );
    run.stderr = run.stderr.replace(file.path().to_str().unwrap(), "FILE");
    run
}

/// Runs `dss` with arguments split at spaces, and this on its standard input.
pub(crate) fn dss_fed(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    spawn(arguments.split_whitespace().map(OsStr::new), input.as_ref())
}

pub(crate) fn dss(arguments: &str) -> Run {
    dss_fed(arguments, [])
}

fn spawn<'a>(arguments: impl Iterator<Item = &'a OsStr>, input: &[u8]) -> Run {
    let mut child = Command::new(DSS)
        .args(arguments)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command may fail before it has read everything.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code().expect("killed by a signal"),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert_eq!((self.status, self.stderr.as_str()), (0, ""));
        self
    }

    #[track_caller]
    pub(crate) fn fails(self, status: i32, cause: &str) -> Self {
        assert!(
            self.status == status && self.stderr.contains(cause),
            "{}",
            self.transcript()
        );
        self
    }

    pub(crate) fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.text()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub(crate) fn transcript(&self) -> String {
        let stdout = String::from_utf8_lossy(&self.stdout);
        format!(
            "{stdout}--- standard error\n{}--- exit {}",
            self.stderr, self.status
        )
    }
}

pub(crate) fn unhex(digits: &str) -> Vec<u8> {
    hex::decode(String::from_iter(digits.split_whitespace())).unwrap()
}
