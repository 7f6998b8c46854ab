//! The scheduler's server, and a client command for each common request.

mod demo;
mod print;
mod save;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand, ValueEnum};
use scheduler::{Admin, Client, JobSpec, Kind, Node, Request, Server, ShareId};

/// A cluster resource manager. Administrators give their credential in SCHEDULER_CREDENTIAL.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// The server's socket
    #[arg(
        long,
        global = true,
        env = "SCHEDULER_SOCKET",
        default_value = "scheduler.sock"
    )]
    socket: PathBuf,
    /// The user who makes the request
    #[arg(long, global = true, env = "USER", default_value = "nobody")]
    user: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a server and a scripted client in a temporary directory
    Demo,
    /// Run the server, with a TOML configuration or the built-in one
    Serve { config: Option<PathBuf> },
    #[command(flatten)]
    Ask(Ask),
}

#[derive(Subcommand)]
enum Ask {
    /// Say that nodes are alive, each with this much free memory
    Heartbeat {
        #[arg(long)]
        memory_gb: u32,
        #[arg(required = true)]
        nodes: Vec<String>,
    },
    /// Say that nodes are dead
    Dead(Nodes),
    /// Queue a job
    Submit(Submit),
    /// Say that a process has initialized
    Initialized { job: u64, share: u64 },
    /// Say that processes have exited
    Exited {
        job: u64,
        #[arg(required = true)]
        shares: Vec<u64>,
    },
    /// Say that a job has ended
    End { job: u64 },
    /// Run one round of scheduling, and print the processes to start and to stop
    Epoch {
        /// Keep the list of jobs in this file, for `recover`
        #[arg(long)]
        save: Option<PathBuf>,
    },
    /// Give a restarted server the jobs that `epoch --save` kept
    Recover { file: PathBuf },
    /// Print totals for the cluster and for each class
    Load,
    /// Print each machine and its shares
    Occupancy,
    /// Take nodes out of service
    VaryOff(Nodes),
    /// Put nodes back in service
    VaryOn(Nodes),
    /// Make the server read its configuration again
    Reconfigure,
    /// Allow scheduling now, without recovering the jobs of an earlier run
    Start,
    /// End scheduling until the next start
    Stop,
    /// End the server
    Shutdown,
}

#[derive(Args)]
struct Nodes {
    #[arg(required = true)]
    nodes: Vec<String>,
}

#[derive(Args)]
struct Submit {
    /// A number that no other job has
    job: u64,
    /// What sort of work it is
    #[arg(long, value_enum, default_value = "job")]
    kind: KindName,
    /// Its resource class
    #[arg(long)]
    class: Option<String>,
    /// Memory for each process
    #[arg(long)]
    memory_gb: Option<u32>,
    /// Work items in all
    #[arg(long)]
    items: Option<u64>,
    /// Work items that a process handles at once
    #[arg(long)]
    threads: Option<u32>,
    /// The most processes that it can use
    #[arg(long)]
    max_processes: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    Job,
    Service,
    Program,
    Reservation,
}

fn main() -> ExitCode {
    match run(Cli::parse(), &mut io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(
    Cli {
        socket,
        user,
        command,
    }: Cli,
    out: &mut dyn Write,
) -> Result<()> {
    let on_socket = || format!("socket {}", socket.display());
    match command {
        Command::Demo => demo::run(out),
        Command::Serve { config } => {
            let server = Server::bind(&socket, config.as_deref()).with_context(on_socket)?;
            writeln!(out, "listening on {}", socket.display())?;
            server.run();
            Ok(())
        }
        Command::Ask(question) => {
            let credential = env::var("SCHEDULER_CREDENTIAL").unwrap_or_default();
            let client = Client::connect(&socket, &user).with_context(on_socket)?;
            ask(
                &mut client.with_credential(credential),
                &user,
                question,
                out,
            )
        }
    }
}

fn ask(client: &mut Client, user: &str, question: Ask, out: &mut dyn Write) -> Result<()> {
    let requests = match question {
        Ask::Load => return Ok(print::load(out, &client.load()?)?),
        Ask::Occupancy => return Ok(print::occupancy(out, &client.occupancy()?)?),
        Ask::Epoch { save: None } => return Ok(print::update(out, &client.schedule()?)?),
        Ask::Epoch { save: Some(file) } => return save::epoch(client, &file, out),
        Ask::Recover { file } => {
            let jobs = scheduler::load_jobs(&file);
            vec![Request::Recover(jobs.with_context(|| {
                format!("cannot read {}", file.display())
            })?)]
        }
        Ask::Heartbeat { memory_gb, nodes } => nodes
            .into_iter()
            .map(|name| Request::Heartbeat(Node::new(name, memory_gb)))
            .collect(),
        Ask::Submit(submit) => vec![Request::Submit(submit.into_spec(client, user)?)],
        Ask::Initialized { job, share } => {
            let share = find_shares(client, job, &[share])?[0];
            vec![Request::Initialized(job.into(), share, Duration::ZERO)]
        }
        Ask::Exited { job, shares } => {
            let shares = find_shares(client, job, &shares)?;
            shares
                .into_iter()
                .map(|share| Request::Exited(job.into(), share))
                .collect()
        }
        Ask::End { job } => vec![Request::Complete(job.into())],
        Ask::Dead(Nodes { nodes }) => vec![Request::Death(nodes)],
        Ask::VaryOff(Nodes { nodes }) => vec![Request::Admin(Admin::VaryOff(nodes))],
        Ask::VaryOn(Nodes { nodes }) => vec![Request::Admin(Admin::VaryOn(nodes))],
        Ask::Reconfigure => vec![Request::Admin(Admin::Reconfigure)],
        Ask::Start => vec![Request::Admin(Admin::Start)],
        Ask::Stop => vec![Request::Admin(Admin::Stop)],
        Ask::Shutdown => vec![Request::Admin(Admin::Shutdown)],
    };
    for request in requests {
        client.call(request)?;
    }
    Ok(())
}

/// Looks up the full ids of a job's shares by their numbers.
fn find_shares(client: &mut Client, job: u64, numbers: &[u64]) -> Result<Vec<ShareId>> {
    let record = client
        .job(job.into())?
        .with_context(|| format!("there is no job {job}"))?;
    let find = |&number: &u64| {
        let id = record.shares.keys().find(|id| id.number == number);
        id.copied()
            .with_context(|| format!("job {job} holds no share {number}"))
    };
    numbers.iter().map(find).collect()
}

impl Submit {
    fn into_spec(self, client: &mut Client, user: &str) -> Result<JobSpec> {
        let kind = match self.kind {
            KindName::Job => Kind::Job,
            KindName::Service => Kind::Service,
            KindName::Program => Kind::Program,
            KindName::Reservation => Kind::Reservation,
        };
        let default = JobSpec::new(self.job, kind, user, &client.defaults()?);
        Ok(JobSpec {
            class: self.class.unwrap_or(default.class),
            submitted: SystemTime::UNIX_EPOCH.elapsed()?,
            memory_gb: self.memory_gb.unwrap_or(default.memory_gb),
            items: self.items.unwrap_or(default.items),
            threads: self.threads.unwrap_or(default.threads),
            max_processes: self.max_processes,
            ..default
        })
    }
}
