//! Jobs under opal-pmix's own launchers.

use std::fs;
use std::process::Command;

use crate::{Cluster, Running, SOURCES};

impl Cluster {
    /// Starts the example `run` with `arguments`. Its `/dev/shm` is the folder `shm` of the home directory.
    pub fn run(&self, run: &str, arguments: &[&str]) -> Running {
        let mut command = self.apart();
        command.arg(run).args(arguments);
        Running::spawn(command)
    }

    /// Starts the launcher `node` on two network namespaces, with the number of ranks and a command line.
    pub fn run_on_two_nodes(&self, node: &str, arguments: &[&str]) -> Running {
        let mut command = self.apart();
        command
            .arg(format!("{SOURCES}/two-nodes.sh"))
            .arg(node)
            .args(arguments);
        Running::spawn(command)
    }

    /// What the launchers have left in their `/dev/shm` and their temporary directory.
    pub fn litter(&self) -> Vec<String> {
        let folders = ["shm", "tmp"].map(|folder| fs::read_dir(self.home().join(folder)).unwrap());
        let entries = folders.into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    /// Compiles `src/programs/NAME.c` against Debian's libpmix, and returns its path.
    pub fn compile_for_pmix(&self, name: &str) -> String {
        let (program, mut command) = (
            format!("{}/{name}", self.home().display()),
            self.command("sh"),
        );
        command.args([
            "-c",
            r#"/usr/bin/cc "$0" -o "$1" $(pkg-config --cflags --libs pmix)"#,
        ]);
        command
            .arg(format!("{SOURCES}/programs/{name}.c"))
            .arg(&program);
        assert!(command.status().unwrap().success());
        program
    }

    fn apart(&self) -> Command {
        for folder in ["shm", "tmp"] {
            fs::create_dir_all(self.home().join(folder)).unwrap();
        }
        let mut command = self.command("unshare");
        command.env("TMPDIR", self.home().join("tmp"));
        command.args([
            "--mount",
            "sh",
            "-ec",
            r#"mount --bind shm /dev/shm; exec "$@""#,
            "sh",
        ]);
        command
    }
}
