//! `dss ps`

use std::io;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use opal_dss::Text;
use opal_dss::opal::{AppContext, Job, Node, NodeFlags};
use opal_rml::message::ProcInfo;
use opal_rml::{Client, Error, Options, Uri, Version};

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::json;
use crate::session;
use crate::table::Table;
use crate::text::{Escaped, Quoted, job_name};
use crate::tree::{Shape, Tree};

/// List the jobs, nodes and procs of a running mpirun
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dss ps
  mpirun --report-uri mpirun.uri -n 64 ./solver &
  dss ps --uri file:mpirun.uri
  dss ps --json --uri '305397760.0;tcp://127.0.0.1:38871'")]
pub(crate) struct Ps {
    /// mpirun's contact URI, or the file that its --report-uri wrote [default: your one mpirun on this node]
    #[arg(long, value_name = "URI|file:PATH", value_parser = parse_contact)]
    uri: Option<Contact>,
    /// mpirun's release, if it is Open MPI 3.1, which answers no other
    #[arg(long, value_name = "3.1.N")]
    release: Option<Version>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How long to wait for each answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_timeout)]
    timeout: Duration,
}

#[derive(Clone)]
enum Contact {
    Uri(Uri),
    File(PathBuf),
}

fn parse_contact(text: &str) -> Result<Contact, String> {
    if let Some(path) = text.strip_prefix("file:") {
        return Ok(Contact::File(path.into()));
    }
    session::parse_uri(text).map(Contact::Uri).map_err(|error| {
        format!("{error}\nQuote a URI, since it has a semicolon; put file: before a path.")
    })
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|time| !time.is_zero())
        .ok_or("expected a positive number of seconds")
}

struct Snapshot {
    jobs: Vec<Job>,
    nodes: Vec<Node>,
    procs: Vec<ProcInfo>,
}

impl Ps {
    pub(crate) fn run(&self, console: &mut Console) -> Outcome {
        let uri = match &self.uri {
            Some(Contact::Uri(uri)) => Ok(uri.clone()),
            Some(Contact::File(path)) => session::uri_in(path),
            None => session::find_mpirun().and_then(|path| session::uri_in(&path)),
        };
        let snapshot = self.query(&uri.map_err(Failure::Data)?).map_err(|error| {
            let is_unanswered = match &error {
                Error::TimedOut { action, .. } => action.contains("handshake"),
                other => matches!(other, Error::ClosedInHandshake),
            };
            let advice = "\nFor Open MPI 3.1, name the release that `mpirun --version` prints with --release.";
            Failure::Data(format!("{error}{}", if is_unanswered { advice } else { "" }))
        })?;
        if self.json {
            json::write_pretty(&mut console.out, &snapshot.to_tree())?;
        } else {
            snapshot.write_tables(console)?;
        }
        Ok(())
    }

    fn query(&self, uri: &Uri) -> Result<Snapshot, Error> {
        // Every release of Open MPI 4 claims to be the same one.
        let version = self
            .release
            .filter(|release| !release.as_str().starts_with("4."));
        let options = Options::default().with_timeout(Some(self.timeout));
        let mut client = connect(uri, options.with_version(version.unwrap_or_default()))?;
        let (jobs, nodes, mut procs) = (client.jobs()?, client.nodes()?, Vec::new());
        for job in &jobs {
            match client.procs(job.jobid) {
                // It has ended since it was listed.
                Err(Error::UnknownJob { .. }) => {}
                answer => procs.extend(answer?),
            }
        }
        Ok(Snapshot { jobs, nodes, procs })
    }
}

/// Tries the addresses together, since a packet to one of another network tends to vanish.
fn connect(uri: &Uri, options: Options) -> Result<Client, Error> {
    /// An address that works has nearly always answered by then, so mpirun sees one client.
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
    // A peer that was reached has more to tell than one that was not.
    let telling = failures
        .into_iter()
        .min_by_key(|error| matches!(error, Error::Connect { .. }));
    Err(telling.expect("a URI has an address"))
}

impl Snapshot {
    fn write_tables(&self, Console { out, painter }: &mut Console) -> io::Result<()> {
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
            let pid = if pid.0 == 0 {
                "-".into()
            } else {
                pid.0.to_string()
            };
            procs.push([
                job_name(proc.name.jobid),
                proc.name.vpid.to_string(),
                proc.state.to_string(),
                pid,
                cell(host),
            ]);
        }
        writeln!(out)?;
        procs.write(out, *painter)
    }

    /// Environments are left out: they can hold secrets, and this output gets pasted into reports.
    fn to_tree(&self) -> Tree {
        fn list<T>(items: &[T], each: impl Fn(&T) -> Tree) -> Tree {
            Shape::List(items.iter().map(each).collect()).into()
        }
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
        let node = |node: &Node| {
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

fn is_oversubscribed(node: &Node) -> bool {
    node.flags.contains(NodeFlags::OVERSUBSCRIBED)
}

fn cell(text: &Text) -> String {
    if text.is_null() {
        "-".into()
    } else {
        Escaped(text.as_bytes()).to_string()
    }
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
