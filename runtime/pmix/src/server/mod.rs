//! The core, with sockets and files around it.

mod job_key;
mod owner;
mod processors;
mod scratch;
mod serving;
mod socket;

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};
use std::{env, io};

use opal_dss::pmix::{Info, Rank, Status};
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{EventfdFlags, Timespec, eventfd};
use rustix::io::Errno;

use self::job_key::JobKey;
use self::owner::{Owners, checked_owners};
use self::scratch::Scratch;
use self::socket::Socket;
use crate::core::{ConnectionId, Core, Host};
use crate::error::{Error, Result, Trying};
use crate::{Ending, Event, Job, Limits, NodeId, Parcel, Spawn, key};

/// The epoll tokens of the listener and the bell. Any other token is a connection's id.
const LISTENER: u64 = u64::MAX;
const BELL: u64 = u64::MAX - 1;
/// Older kernels take no longer timeout than 24 days.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

/// How a [`Server`] is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What one client may cost.
    pub limits: Limits,
    /// The id of the user that the ranks run as. Nobody else is let in. The default is the launcher's own,
    /// and only root can choose another.
    pub user: u32,
    /// Where the job's directory is made. The default is the system's temporary directory.
    pub temp_dir: PathBuf,
    /// How many cores the job has on this node. If it has more ranks here, they are told to yield
    /// while they wait. The default is the number of processors in the launcher's cpuset.
    pub cores: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            user: rustix::process::geteuid().as_raw(),
            temp_dir: env::temp_dir(),
            cores: None,
        }
    }
}

/// The PMIx server of one job on one node.
///
/// It has no thread, and serves its ranks only inside [`wait`](Self::wait). Dropping it closes their
/// connections and deletes the job's files, so kill the ranks first.
///
/// In an event loop, call `wait` with a timeout of zero whenever the server's descriptor is readable,
/// and at its [`deadline`](Self::deadline). The descriptor stays the same for the server's life.
#[derive(Debug)]
pub struct Server {
    core: Core,
    user: u32,
    owners: Owners,
    /// Only a job that the launcher has named needs one.
    key: Option<JobKey>,
    scratch: Option<Scratch>,
    listener: TcpListener,
    poller: OwnedFd,
    bell: Arc<Bell>,
    sockets: HashMap<ConnectionId, Socket>,
    events: Vec<Event>,
    /// The last wait may have left input unread, of which an edge-triggered loop would not be told again.
    is_busy: bool,
}

impl Server {
    /// Makes the job's directory, and listens on loopback for the ranks of `node`.
    pub fn start(job: Job, node: NodeId, options: Options) -> Result<Self> {
        let Options {
            limits,
            user,
            temp_dir,
            cores,
        } = options;
        let (listener, poller, bell) = listen().trying("listen on 127.0.0.1")?;
        let address = listener.local_addr().trying("listen on 127.0.0.1")?;
        let owners = checked_owners().trying("ask the kernel who owns a socket (sock_diag)")?;
        let ranks = (job.nodes().get(node.0 as usize)).map_or(&[][..], |node| &node.ranks);
        let scratch = Scratch::new(&temp_dir, ranks, user).trying("make the job's directory")?;
        let directory = (scratch.path().to_str())
            .ok_or_else(|| Error::Invalid(format!("{} is not UTF-8", temp_dir.display())))?;
        let mut host = Host::new(address, directory);
        host.cores = cores.or_else(processors::count).unwrap_or(usize::MAX);
        if ranks
            .iter()
            .any(|&rank| job.processors(rank).next().is_some())
        {
            host.processors = processors::read(processors::DIRECTORY.as_ref())
                .trying("read the node's processors")?;
        }
        host.working_directory = env::current_dir().ok();
        let mut server = Self {
            key: job.description.is_named.then(JobKey::new).transpose()?,
            core: Core::new(job, node, host, limits, Instant::now())?,
            user,
            owners,
            scratch: Some(scratch),
            listener,
            poller,
            bell: Arc::new(bell),
            sockets: HashMap::new(),
            events: Vec::new(),
            is_busy: false,
        };
        server.act();
        Ok(server)
    }

    /// Returns the job that is served.
    pub fn job(&self) -> &Job {
        self.core.job()
    }

    /// Returns the variables that a rank has to be started with. It fails for a rank of another node.
    ///
    /// The rank must inherit no other `PMIX_` variable that names a server, a job or a store. A
    /// spawned rank also needs its [`Job::variables`], which must not replace these.
    pub fn environment(&self, rank: Rank) -> Result<Vec<(&'static str, String)>> {
        let mut variables = (self.core.environment(rank))
            .ok_or_else(|| Error::Invalid(format!("rank {rank} does not run on this node")))?;
        variables.extend(self.key.as_ref().map(JobKey::variable));
        Ok(variables)
    }

    /// Builds a command that runs a rank's program with its [`environment`](Self::environment). It
    /// fails for a rank of another node.
    ///
    /// The command drops the launcher's own `PMIX_` variables, except those that say where libpmix
    /// is installed.
    pub fn command(&self, rank: Rank) -> Result<Command> {
        let variables = self.environment(rank)?;
        let program = self
            .job()
            .program_of(rank)
            .expect("every rank has a program");
        let mut command = Command::new(&program.argv[0]);
        for (name, _) in env::vars_os() {
            // The second would have Open MPI wait for a parent that the launcher has had.
            if key::is_misleading_variable(name.as_encoded_bytes()) || name == "OMPI_PARENT_PORT" {
                command.env_remove(name);
            }
        }
        command.args(&program.argv[1..]);
        command
            .envs(self.job().variables(rank).iter().cloned())
            .envs(variables);
        if let Some(directory) = &program.directory {
            command.current_dir(directory);
        }
        Ok(command)
    }

    /// Notes that a rank's process has been started. From now on it can be [late](Event::Late).
    pub fn started(&mut self, rank: Rank, pid: u32) {
        self.core.advance(Instant::now());
        self.core.started(rank, pid);
    }

    /// Notes that a rank's process has ended. See [`Core::exited`].
    ///
    /// The rank's last requests are served first, so the next [`wait`](Self::wait) may have more of its events.
    pub fn exited(&mut self, rank: Rank) -> Option<Ending> {
        if let Some(id) = self.core.connection(rank) {
            self.serve_rest(id);
        }
        let ending = self.core.exited(rank);
        self.act();
        ending
    }

    /// Takes a parcel from another server's [`Event::Send`]. See [`Core::deliver`].
    pub fn deliver(&mut self, parcel: Parcel) {
        self.tell(|core| core.deliver(parcel));
    }

    /// Answers a spawn with the job that has been started for it. See [`Core::spawned`].
    pub fn spawned(&mut self, spawn: &Spawn, job: &Job) -> Result<()> {
        self.tell(|core| core.spawned(spawn, job))
    }

    /// Answers a spawn with an error. See [`Core::refuse`].
    pub fn refuse(&mut self, spawn: &Spawn, reason: &str) {
        self.tell(|core| core.refuse(spawn, reason));
    }

    /// Raises an event for these ranks of the job. See [`Core::notify`].
    pub fn notify(&mut self, ranks: &[Rank], code: Status, infos: Vec<Info>) -> Result<()> {
        self.tell(|core| core.notify(ranks, code, infos))
    }

    fn tell<T>(&mut self, news: impl FnOnce(&mut Core) -> T) -> T {
        self.core.advance(Instant::now());
        let outcome = news(&mut self.core);
        self.act();
        outcome
    }

    /// Returns when [`wait`](Self::wait) has to be called even if the descriptor has not become
    /// readable. Any other call can bring it forward.
    pub fn deadline(&self) -> Option<Instant> {
        match self.is_busy || !self.events.is_empty() {
            true => Some(Instant::now()),
            false => self.core.deadline(),
        }
    }

    /// Returns a waker with which another thread can end a [`wait`](Self::wait), as when a parcel has come.
    pub fn waker(&self) -> Waker {
        Waker::from(self.bell.clone())
    }

    /// Serves the ranks until there are events, and returns them in order.
    ///
    /// It returns none if the timeout passes, the [`waker`](Self::waker) is used or a signal comes. It fails
    /// only if the system does, as when no file descriptor is left for a rank that connects. No event
    /// is lost then, and each further call still serves the ranks that are connected.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Result<Vec<Event>> {
        let end = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (mut ready, mut room) = (Vec::with_capacity(256), [0; 64 << 10]);
        loop {
            self.act();
            let until = end.into_iter().chain(self.core.deadline()).min();
            let sleep = match until {
                _ if !self.events.is_empty() => Duration::ZERO,
                Some(until) => until.saturating_duration_since(Instant::now()),
                None => LONGEST_SLEEP,
            };
            let sleep = Timespec::try_from(sleep.min(LONGEST_SLEEP)).ok();
            let mut is_woken =
                match epoll::wait(&self.poller, spare_capacity(&mut ready), sleep.as_ref()) {
                    Err(Errno::INTR) => true,
                    other => other.trying("wait for the ranks").map(|_| false)?,
                };
            let now = Instant::now();
            self.core.advance(now);
            self.is_busy = is_woken || !ready.is_empty();
            let mut accepted = Ok(());
            for event in ready.drain(..) {
                match event.data.u64() {
                    LISTENER => accepted = self.accept(&mut room),
                    BELL => is_woken |= rustix::io::read(&self.bell.0, &mut [0; 8]).is_ok(),
                    id => self.serve(ConnectionId(id), &mut room),
                }
                self.act();
            }
            self.act();
            // The connection stays in the listener's queue, so a later call meets the same error.
            if self.events.is_empty() {
                accepted.trying("accept a rank's connection")?;
            }
            if is_woken || !self.events.is_empty() || end.is_some_and(|end| end <= now) {
                return Ok(std::mem::take(&mut self.events));
            }
        }
    }

    /// Closes the connections and deletes the job's files. Unlike dropping, it reports a file that
    /// could not be deleted.
    pub fn close(mut self) -> Result<()> {
        self.remove_files().trying("delete the job's files")
    }
}

impl AsFd for Server {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.poller.as_fd()
    }
}

impl AsRawFd for Server {
    fn as_raw_fd(&self) -> RawFd {
        self.poller.as_raw_fd()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.remove_files();
    }
}

/// An eventfd that ends a wait.
#[derive(Debug)]
struct Bell(OwnedFd);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        // It fails only if the counter is full, and then the wait ends anyway.
        _ = rustix::io::write(&self.0, &1u64.to_ne_bytes());
    }
}

fn listen() -> io::Result<(TcpListener, OwnedFd, Bell)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    // All ranks connect at once, and one that finds the queue full tries again only after a second.
    rustix::net::listen(&listener, i32::MAX)?;
    let poller = epoll::create(epoll::CreateFlags::CLOEXEC)?;
    let bell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
    epoll::add(
        &poller,
        &listener,
        EventData::new_u64(LISTENER),
        EventFlags::IN,
    )?;
    epoll::add(&poller, &bell, EventData::new_u64(BELL), EventFlags::IN)?;
    Ok((listener, poller, Bell(bell)))
}
