//! The command that starts one rank.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

use opal_rml::opal_dss::{Text, TextList};

/// What the app of a launch message says, in either generation.
pub(crate) struct Program<'a> {
    pub path: &'a Text,
    pub argv: &'a TextList,
    pub env: &'a TextList,
    pub cwd: &'a Text,
}

impl Program<'_> {
    pub(crate) fn command(&self, rank: u32, ranks: usize, reads_stdin: bool) -> Command {
        let mut command = Command::new(OsStr::from_bytes(self.path.as_bytes()));
        let arguments = self.argv.iter().skip(1);
        command.args(arguments.map(|argument| OsStr::from_bytes(argument.as_bytes())));
        for variable in self.env {
            let parts = variable.as_bytes().splitn(2, |&byte| byte == b'=');
            let mut parts = parts.map(OsStr::from_bytes);
            command.envs(parts.next().zip(parts.next()));
        }
        command.env("OMPI_COMM_WORLD_RANK", rank.to_string());
        command.env("OMPI_COMM_WORLD_SIZE", ranks.to_string());
        let directory = Path::new(OsStr::from_bytes(self.cwd.as_bytes()));
        if directory.is_dir() {
            command.current_dir(directory);
        }
        command.stdin(if reads_stdin {
            Stdio::piped()
        } else {
            Stdio::null()
        });
        command
    }
}
