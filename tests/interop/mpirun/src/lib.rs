//! A cluster of made-up hosts on one machine, for the tests to run Open MPI in.

mod launch;
mod second_job;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use opal_rml::orte::Uri;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// Polls until `check` gives a value.
pub fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting");
        thread::sleep(Duration::from_millis(20));
    }
}

/// mpirun's host is node000, and any other name is a host too.
pub struct Cluster {
    home: TempDir,
    stand_in: PathBuf,
    stand_in_hosts: String,
    /// Where the programs of Open MPI are.
    programs: PathBuf,
}

impl Cluster {
    /// A cluster whose daemons are all real.
    pub fn real() -> Self {
        Self::with_stand_ins("", "")
    }

    /// A cluster that runs `program` instead of orted on `hosts`, a comma list.
    pub fn with_stand_ins(program: &str, hosts: &str) -> Self {
        let is_isolated = rustix::system::uname().nodename() == c"node000";
        assert!(
            is_isolated,
            "these tests need a network namespace: run them with .ci/mpirun"
        );
        let home = TempDir::new().unwrap();
        Self {
            home,
            stand_in: program.into(),
            stand_in_hosts: hosts.into(),
            programs: "/usr/bin".into(),
        }
    }

    /// The same with another release of Open MPI, which `.ci/releases` has installed.
    #[must_use]
    pub fn of_release(self, release: &str) -> Self {
        let folder = std::env::var("OPEN_MPI_RELEASES").expect("run this with .ci/releases");
        Self {
            programs: format!("{folder}/openmpi-{release}/bin").into(),
            ..self
        }
    }

    /// Starts the mpirun of Open MPI 5, whose PRRTE has this `version`. See [`mpirun`](Self::mpirun).
    pub fn prterun(&self, version: &str, options: &str, program: &[&str]) -> Running {
        // Its daemons ignore loopback. This fails if another test has added the interface already.
        let mut ip = self.command("sh");
        ip.args([
            "-c",
            "ip link add cluster up type bridge; ip address add 192.0.2.100/24 dev cluster",
        ]);
        ip.output().unwrap();

        let mut command = self.command("mpirun");
        command.env("PRRTE_VERSION", version);
        command.args(["--bind-to", "none", "--prtemca", "plm_ssh_agent"]);
        command.arg(format!("{SOURCES}/prte-agent.sh"));
        let arguments = options.split(' ').chain(program.iter().copied());
        Running::start(command, "--report-uri", arguments)
    }

    /// The directory that programs start in. It goes when the cluster does.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Starts mpirun with `options`, split at spaces, and then `program` with its arguments.
    pub fn mpirun(&self, options: &str, program: &[&str]) -> Running {
        let mut command = self.command("mpirun");
        command.args([
            "--allow-run-as-root",
            "--bind-to",
            "none",
            "--mca",
            "plm_rsh_agent",
        ]);
        command.arg(format!("{SOURCES}/agent.sh"));
        Running::start(
            command,
            "--report-uri",
            options.split(' ').chain(program.iter().copied()),
        )
    }

    /// Starts orte-server with `options`.
    pub fn orte_server(&self, options: &[&str]) -> Running {
        let mut command = self.command("orte-server");
        command.arg("--no-daemonize");
        Running::start(command, "-r", options.iter().copied())
    }

    /// Compiles the MPI program `src/programs/NAME.c`, and returns its path.
    pub fn compile(&self, name: &str) -> String {
        let program = format!("{}/{name}", self.home().display());
        let source = format!("{SOURCES}/programs/{name}.c");
        assert!(
            self.command("mpicc")
                .args([&source, "-o", &program])
                .status()
                .unwrap()
                .success()
        );
        program
    }

    /// A command with the environment of this cluster, and nothing else.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.home()).env_clear();
        command.env("HOME", self.home()).env("TMPDIR", self.home());
        command
            .env("STAND_IN", &self.stand_in)
            .env("STAND_INS", &self.stand_in_hosts);
        command.env(
            "PATH",
            format!("{}:/usr/bin:/bin:/usr/sbin", self.programs.display()),
        );
        command.envs([
            ("HWLOC_SYNTHETIC", "package:1 core:4 pu:1"),
            ("OMPI_CC", "cc"),
            ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
            ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
            ("OMPI_MCA_if_base_do_not_resolve", "1"),
        ]);
        command
    }
}

/// A launcher or an orte-server. It is told to stop when this is dropped.
pub struct Running {
    child: Child,
    files: TempDir,
}

impl Running {
    fn start<'a>(
        mut command: Command,
        uri_option: &str,
        arguments: impl Iterator<Item = &'a str>,
    ) -> Self {
        let files = TempDir::new().unwrap();
        command
            .arg(uri_option)
            .arg(files.path().join("uri"))
            .args(arguments);
        Self::with_files(command, files)
    }

    /// Starts a command, and keeps its output.
    pub fn spawn(command: Command) -> Self {
        Self::with_files(command, TempDir::new().unwrap())
    }

    fn with_files(mut command: Command, files: TempDir) -> Self {
        let create = |name| File::create(files.path().join(name)).unwrap();
        command
            .stdin(Stdio::piped())
            .stdout(create("stdout"))
            .stderr(create("stderr"));
        Self {
            child: command.spawn().expect("is openmpi-bin installed?"),
            files,
        }
    }

    /// The file that it reports its contact URI in.
    pub fn uri_file(&self) -> PathBuf {
        self.files.path().join("uri")
    }

    /// Waits for its contact URI.
    pub fn uri(&self) -> Uri {
        eventually(|| self.read("uri").contains('\n').then_some(()));
        Uri::from_file(self.uri_file()).unwrap()
    }

    /// Writes all of its standard input.
    pub fn feed(&mut self, input: &str) {
        let mut stdin = self.child.stdin.take().unwrap();
        std::io::Write::write_all(&mut stdin, input.as_bytes()).unwrap();
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Its standard output so far.
    pub fn stdout(&self) -> String {
        self.read("stdout")
    }

    /// Its standard error so far, without the harmless warning that Open MPI prints on a busy
    /// machine, when a launch agent starts before its parent has set its process group.
    pub fn stderr(&self) -> String {
        self.read("stderr")
            .split_inclusive('\n')
            .filter(|line| !line.contains(": Warning: setpgid("))
            .collect()
    }

    /// The lines of its standard output, sorted, since ranks race.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.stdout().lines().map(String::from).collect();
        lines.sort();
        lines
    }

    /// Waits until it has written `count` lines.
    pub fn wait_for_lines(&self, count: usize) {
        eventually(|| (self.stdout().matches('\n').count() >= count).then_some(()));
    }

    /// Waits for it to exit.
    pub fn wait(&mut self) -> ExitStatus {
        eventually(|| self.child.try_wait().unwrap())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.files.path().join(name)).unwrap_or_default()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // The test harness shows this only for a test that fails.
        println!("stdout:\n{}\nstderr:\n{}", self.stdout(), self.stderr());
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::TERM);
            if !thread::panicking() {
                self.wait();
            }
        }
    }
}
