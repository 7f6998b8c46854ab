//! The jobs of Open MPI 3.1 and 4, by way of the control protocol.

use std::io;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use opal_dss::opal::{AppContext, Job, NodeFlags};
use opal_rml::orte::message::{NodeInfo, ProcInfo};
use opal_rml::orte::{Client, Uri};
use opal_rml::{Error, Options, Version};

use super::{cell, list, pid_cell};
use crate::console::Console;
use crate::table::Table;
use crate::text::{Escaped, Quoted, job_name};
use crate::tree::Tree;

pub(super) struct Snapshot {
    jobs: Vec<Job>,
    nodes: Vec<NodeInfo>,
    procs: Vec<ProcInfo>,
}

impl Snapshot {
    pub(super) fn take(
        uri: &Uri,
        release: Option<Version>,
        timeout: Duration,
    ) -> Result<Self, String> {
        Self::query(uri, release, timeout).map_err(|error| {
            let is_unanswered = match &error {
                Error::TimedOut { action, .. } => action.contains("handshake"),
                other => matches!(other, Error::ClosedInHandshake),
            };
            let advice = "\nFor Open MPI 3.1, name the release that `mpirun --version` prints with --release.";
            format!("{error}{}", if is_unanswered { advice } else { "" })
        })
    }

    fn query(uri: &Uri, release: Option<Version>, timeout: Duration) -> Result<Self, Error> {
        // Every release of Open MPI 4 sends the same version in its handshake, which is our
        // default.
        let version = release.filter(|release| !release.as_str().starts_with("4."));
        let options = Options::default().with_timeout(Some(timeout));
        let mut client = connect(uri, options.with_version(version.unwrap_or_default()))?;
        let (jobs, nodes, mut procs) = (client.jobs()?, client.nodes()?, Vec::new());
        for job in &jobs {
            match client.procs(job.jobid) {
                // The job has ended since it was listed.
                Err(Error::UnknownJob { .. }) => {}
                answer => procs.extend(answer?),
            }
        }
        Ok(Self { jobs, nodes, procs })
    }
}

/// Tries the addresses concurrently, since connecting to one on another network tends to hang.
fn connect(uri: &Uri, options: Options) -> Result<Client, Error> {
    /// The delay before the next address is tried. A working address nearly always answers sooner,
    /// so mpirun sees only one client.
    const HEAD_START: Duration = Duration::from_millis(100);
    let (finish, finished) = mpsc::channel();
    let mut failures = Vec::new();
    for &address in uri.addresses() {
        let (uri, finish) = (Uri::new(uri.name(), address), finish.clone());
        thread::Builder::new().spawn(move || finish.send(Client::connect(&uri, options)).ok())?;
        match finished.recv_timeout(HEAD_START) {
            Ok(Ok(client)) => return Ok(client),
            Ok(Err(error)) => failures.push(error),
            Err(_) => {}
        }
    }
    drop(finish);
    for outcome in finished {
        match outcome {
            Ok(client) => return Ok(client),
            Err(error) => failures.push(error),
        }
    }
    // Prefer an error from after the connection was made, since it says more.
    let telling = failures
        .into_iter()
        .min_by_key(|error| matches!(error, Error::Connect { .. }));
    Err(telling.expect("a URI has an address"))
}

impl Snapshot {
    pub(super) fn write_tables(&self, Console { out, painter }: &mut Console) -> io::Result<()> {
        use io::Write;

        let mut jobs = Table::new(["JOB", "STATE", "PROCS", "PROGRAM"]);
        for job in &self.jobs {
            let row = |procs: String, program| {
                [job_name(job.jobid), job.state.to_string(), procs, program]
            };
            match &job.apps[..] {
                _ if job.jobid.local() == 0 => jobs.push(row(
                    job.num_procs().to_string(),
                    "(mpirun and its daemons)".into(),
                )),
                [] => jobs.push(row(job.num_procs().to_string(), "-".into())),
                apps => apps
                    .iter()
                    .for_each(|app| jobs.push(row(app.num_procs.to_string(), command_line(app)))),
            }
        }
        jobs.write(out, *painter)?;

        let mut nodes = Table::new(["NODE", "STATE", "PROCS", "OVERSUBSCRIBED"]);
        for node in &self.nodes {
            let oversubscribed = if is_oversubscribed(node) { "yes" } else { "no" };
            nodes.push([
                cell(&node.name),
                node.state.to_string(),
                node.num_procs.to_string(),
                oversubscribed.into(),
            ]);
        }
        writeln!(out)?;
        nodes.write(out, *painter)?;

        let mut procs = Table::new(["JOB", "RANK", "STATE", "PID", "NODE"]);
        for ProcInfo { proc, pid, host } in &self.procs {
            procs.push([
                job_name(proc.name.jobid),
                proc.name.vpid.to_string(),
                proc.state.to_string(),
                pid_cell(*pid),
                cell(host),
            ]);
        }
        writeln!(out)?;
        procs.write(out, *painter)
    }

    /// Environments are left out: they can hold secrets, and this output gets pasted into reports.
    pub(super) fn to_tree(&self) -> Tree {
        let app = |app: &AppContext| {
            Tree::record([
                ("app", Tree::of(&app.app)),
                ("argv", Tree::of(&app.argv)),
                ("cwd", Tree::of(&app.cwd)),
                ("num_procs", Tree::of(&app.num_procs)),
                ("first_rank", Tree::of(&app.first_rank)),
            ])
        };
        let job = |job: &Job| {
            Tree::record([
                ("jobid", Tree::of(&job.jobid)),
                ("state", Tree::of(&job.state.to_string())),
                ("num_procs", Tree::of(&job.num_procs())),
                ("apps", list(&job.apps, app)),
            ])
        };
        let node = |node: &NodeInfo| {
            Tree::record([
                ("name", Tree::of(&node.name)),
                ("state", Tree::of(&node.state.to_string())),
                ("num_procs", Tree::of(&node.num_procs)),
                ("oversubscribed", Tree::of(&is_oversubscribed(node))),
            ])
        };
        let proc = |ProcInfo { proc, pid, host }: &ProcInfo| {
            Tree::record([
                ("jobid", Tree::of(&proc.name.jobid)),
                ("vpid", Tree::of(&proc.name.vpid)),
                ("state", Tree::of(&proc.state.to_string())),
                ("pid", Tree::of(&pid.0)),
                ("node", Tree::of(host)),
                ("app_idx", Tree::of(&proc.app_idx)),
            ])
        };
        Tree::record([
            ("jobs", list(&self.jobs, job)),
            ("nodes", list(&self.nodes, node)),
            ("procs", list(&self.procs, proc)),
        ])
    }
}

fn is_oversubscribed(node: &NodeInfo) -> bool {
    node.flags.contains(NodeFlags::OVERSUBSCRIBED)
}

fn command_line(app: &AppContext) -> String {
    let word = |word: &[u8]| match word.is_empty() || word.contains(&b' ') {
        true => Quoted(word).to_string(),
        false => Escaped(word).to_string(),
    };
    let arguments = app
        .argv
        .iter()
        .skip(1)
        .map(|argument| word(argument.as_bytes()));
    Vec::from_iter([cell(&app.app)].into_iter().chain(arguments)).join(" ")
}
