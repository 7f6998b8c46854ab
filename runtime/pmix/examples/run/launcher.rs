//! Starts the ranks of each job, serves them, and ends all jobs when one of them fails.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use opal_pmix::opal_dss::pmix::Nspace;
use opal_pmix::{Ending, Event, Job, NodeId, Options, Rank, Server, Spawn, Stream};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::Signal;

use crate::Result;
use crate::placement::Placement;
use crate::processes::Groups;
use crate::signals::{ENDING, PASSED_ON, Signals};

/// How long ranks have between TERM and KILL.
const GRACE: Duration = Duration::from_secs(3);
/// How long a lost rank has to exit, so that the job can have its exit code.
const LAST_BREATH: Duration = Duration::from_secs(1);

struct Launcher {
    placement: Placement,
    signals: Signals,
    groups: Groups,
    /// The job of the command line. Its server keeps what all jobs publish, so it is closed last.
    first: Nspace,
    jobs: BTreeMap<Nspace, Served>,
    /// The ranks that run, by process id.
    ranks: HashMap<u32, (Nspace, Rank)>,
    code: i32,
    /// The rank whose exit has ended the jobs.
    failed: Option<(Nspace, Rank)>,
    stage: Stage,
}

struct Served {
    server: Server,
    unstarted: Range<u32>,
    /// How many of its ranks have not exited.
    left: u32,
    /// The job that has spawned it and waits for its ranks to start, with the request.
    parent: Option<(Nspace, Box<Spawn>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    /// A rank is lost. The jobs are ended at this time, if not before.
    Failing(Instant),
    /// The ranks have been sent TERM, and are killed at this time.
    Ending(Instant),
}

/// Returns the exit code.
pub(crate) fn launch() -> Result<i32> {
    let (placement, job) = Placement::from_arguments()?;
    let mut launcher = Launcher {
        placement,
        signals: Signals::catch()?,
        groups: Groups::new()?,
        first: job.name().clone(),
        jobs: BTreeMap::new(),
        ranks: HashMap::new(),
        code: 0,
        failed: None,
        stage: Stage::Running,
    };
    let outcome = launcher.add(job, None).and_then(|()| launcher.supervise());
    launcher.groups.clear();
    let closed = (launcher.jobs.into_values()).try_for_each(|job| job.server.close());
    // Why the job failed matters more than a file that is left.
    outcome?;
    closed?;
    Ok(launcher.code)
}

impl Launcher {
    fn add(&mut self, job: Job, parent: Option<(Nspace, Box<Spawn>)>) -> Result<()> {
        let mut options = Options::default();
        if parent.is_some() {
            options.cores = Some(
                std::thread::available_parallelism()?
                    .get()
                    .saturating_sub(self.ranks.len()),
            );
        }
        let (name, size) = (job.name().clone(), job.size());
        let server = Server::start(job, NodeId(0), options)?;
        self.jobs.insert(
            name,
            Served {
                server,
                unstarted: 0..size,
                left: size,
                parent,
            },
        );
        Ok(())
    }

    fn supervise(&mut self) -> Result<()> {
        loop {
            self.signals
                .take()
                .into_iter()
                .for_each(|signal| self.on_signal(signal));
            let was_ending = self.is_ending();
            for name in Vec::from_iter(self.jobs.keys().filter(|_| !was_ending).cloned()) {
                self.start_ranks(&name)?;
            }
            for (pid, status) in self.groups.reap() {
                self.on_exit(pid, status)?;
            }
            // The events come second, because a rank's last words arrive with its exit.
            for name in Vec::from_iter(self.jobs.keys().cloned()) {
                self.serve(&name, was_ending)?;
            }
            match self.stage {
                Stage::Failing(at) if at <= Instant::now() => self.end(1),
                Stage::Ending(at) if at <= Instant::now() => return Ok(()),
                _ if self.jobs.values().all(|job| job.left == 0) => self.end(self.code),
                _ => {}
            }
            if self.is_ending() && self.groups.are_empty() {
                return Ok(());
            }
            self.sleep()?;
        }
    }

    fn sleep(&self) -> Result<()> {
        let own = match self.stage {
            Stage::Ending(at) => Some(at),
            _ if self.jobs.values().any(|job| !job.unstarted.is_empty()) => return Ok(()),
            Stage::Failing(at) => Some(at),
            Stage::Running => None,
        };
        let servers = self.jobs.values().map(|job| &job.server);
        let deadline = servers
            .clone()
            .filter_map(Server::deadline)
            .chain(own)
            .min();
        let time =
            deadline.map(|at| Timespec::try_from(at.saturating_duration_since(Instant::now())));
        let mut watched = Vec::from_iter(servers.map(|server| PollFd::new(server, PollFlags::IN)));
        watched.push(PollFd::new(&self.signals.bell, PollFlags::IN));
        match poll(&mut watched, time.transpose()?.as_ref()) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn is_ending(&self) -> bool {
        matches!(self.stage, Stage::Ending(_))
    }

    /// Only the first cause gives the exit code.
    fn end(&mut self, code: i32) {
        if !self.is_ending() {
            (self.code, self.stage) = (code, Stage::Ending(Instant::now() + GRACE));
            self.groups.signal(Signal::TERM);
            self.groups.signal(Signal::CONT);
        }
    }

    fn on_signal(&mut self, signal: Signal) {
        if ENDING.contains(&signal) && self.is_ending() {
            self.stage = Stage::Ending(Instant::now());
        } else if ENDING.contains(&signal) {
            self.end(128 + signal.as_raw());
        } else if PASSED_ON.contains(&signal) {
            self.groups.signal(signal);
        }
        if signal == Signal::TSTP {
            _ = rustix::process::kill_process(rustix::process::getpid(), Signal::STOP);
        }
    }

    fn start_ranks(&mut self, name: &Nspace) -> Result<()> {
        let started = self.start_for_a_second(name);
        let job = self.jobs.get_mut(name).expect("it is served");
        let parent = job
            .parent
            .take_if(|_| started.is_err() || job.unstarted.is_empty());
        let Some((parent, spawn)) = parent else {
            return started;
        };
        let child = job.server.job().clone();
        let answered = started.and_then(|()| {
            let parent = self.jobs.get_mut(&parent).ok_or("its parent has ended")?;
            Ok(parent.server.spawned(&spawn, &child)?)
        });
        if let Err(error) = answered {
            let job = self.jobs.get_mut(name).expect("it is served");
            (0..child.size()).for_each(|rank| _ = job.server.exited(Rank(rank)));
            (job.unstarted, job.left) = (0..0, 0);
            (self.ranks.extract_if(|_, (job, _)| job == name))
                .for_each(|(pid, _)| self.groups.kill(pid));
            self.refuse(&parent, &spawn, &error.to_string())?;
        }
        Ok(())
    }

    /// A rank that has been served polls while it waits for the others, and slows their start. But
    /// libpmix 3 waits only four seconds to be served.
    fn start_for_a_second(&mut self, name: &Nspace) -> Result<()> {
        let Served {
            server, unstarted, ..
        } = self.jobs.get_mut(name).expect("it is served");
        let since = Instant::now();
        while since.elapsed() < Duration::from_secs(1)
            && let Some(rank) = unstarted.next().map(Rank)
        {
            let mut command = server.command(rank)?;
            if self.placement.keeps_going {
                command.env("OMPI_MCA_mpi_ft_enable", "1");
            }
            let program = command.get_program().display().to_string();
            let has_input = *name == self.first && rank == Rank(0);
            let pid = (self
                .groups
                .start(command, server.job().processors(rank), has_input))
            .map_err(|error| format!("cannot start {}: {error}", program.escape_debug()))?;
            server.started(rank, pid);
            self.ranks.insert(pid, (name.clone(), rank));
        }
        Ok(())
    }

    fn refuse(&mut self, parent: &Nspace, spawn: &Spawn, reason: &str) -> io::Result<()> {
        if let Some(job) = self.jobs.get_mut(parent) {
            job.server.refuse(spawn, reason);
        }
        self.say(
            parent,
            format_args!("the spawn of rank {} is refused: {reason}", spawn.rank()),
        )
    }

    fn on_exit(&mut self, pid: u32, status: ExitStatus) -> Result<()> {
        let Some((name, rank)) = self.ranks.remove(&pid) else {
            return Ok(());
        };
        let job = self.jobs.get_mut(&name).expect("it is served");
        let ending = job.server.exited(rank).expect("it ran here");
        job.left -= 1;
        if self.is_ending() || status.success() && ending == Ending::Finalized {
            return Ok(());
        }
        self.say(&name, format_args!("rank {rank} ended ({status}) {ending}"))?;
        let code = status
            .code()
            .unwrap_or(128 + status.signal().unwrap_or(0))
            .max(1);
        match ending {
            Ending::Unfinalized if self.placement.keeps_going => self.code = self.code.max(code),
            // If it was spawned, its parent would wait for it.
            Ending::NeverConnected if status.success() && name == self.first => self.code = 1,
            _ => {
                self.end(code);
                self.failed = Some((name, rank));
            }
        }
        Ok(())
    }

    fn serve(&mut self, name: &Nspace, is_quiet: bool) -> Result<()> {
        let job = self.jobs.get_mut(name).expect("it is served");
        let (events, is_over) = (job.server.wait(Some(Duration::ZERO))?, job.left == 0);
        for event in events {
            match event {
                Event::Connected { .. } | Event::Finalized { .. } => {}
                Event::Log { rank, stream, text } => log(rank, stream, &text)?,
                Event::Send { parcel, .. } => {
                    if let Some(job) = self.jobs.get_mut(parcel.job()) {
                        job.server.deliver(parcel);
                    }
                }
                _ if is_quiet => {}
                Event::Spawn(spawn) => {
                    let job = self.placement.place(&spawn);
                    if let Err(error) =
                        job.and_then(|job| self.add(job, Some((name.clone(), spawn.clone()))))
                    {
                        self.refuse(name, &spawn, &error.to_string())?;
                    }
                }
                event => self.on_trouble(name, &event)?,
            }
        }
        if is_over && *name != self.first {
            self.jobs
                .remove(name)
                .expect("it is served")
                .server
                .close()?;
        }
        Ok(())
    }

    fn on_trouble(&mut self, name: &Nspace, event: &Event) -> io::Result<()> {
        let is_fatal = match *event {
            Event::Aborted { rank, code, .. } => {
                self.end(code);
                // It counts for more than the exit that came with it, but not than another rank's.
                if self.failed == Some((name.clone(), rank)) {
                    self.code = code;
                }
                false
            }
            Event::Lost { .. } | Event::FenceFailed { .. } | Event::ConnectFailed { .. } => {
                !self.placement.keeps_going
            }
            _ => false,
        };
        if is_fatal && self.stage == Stage::Running {
            self.stage = Stage::Failing(Instant::now() + LAST_BREATH);
        }
        self.say(name, format_args!("{event}"))
    }

    /// Prints a line in one piece, so that no rank's text gets into it.
    fn say(&self, job: &Nspace, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        let job = if *job == self.first {
            ""
        } else {
            "in a spawned job, "
        };
        io::stderr().write_all(format!("run: {job}{text}\n").as_bytes())
    }
}

/// Prints each line as an event of its own, which names the rank and escapes control characters.
fn log(rank: Rank, stream: Stream, text: &str) -> io::Result<()> {
    for text in text.lines().map(String::from) {
        let line = Event::Log { rank, stream, text };
        match stream {
            Stream::Output => writeln!(io::stdout(), "{line}")?,
            _ => writeln!(io::stderr(), "{line}")?,
        }
    }
    Ok(())
}
