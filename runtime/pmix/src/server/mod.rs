//! The core, with sockets and files around it.

mod cores;
mod owner;
mod scratch;
mod socket;

use std::collections::{BTreeSet, HashMap};
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};
use std::{env, io};

use opal_dss::pmix::Rank;
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{EventfdFlags, Timespec, eventfd};
use rustix::io::Errno;

use self::owner::Owners;
use self::scratch::Scratch;
use self::socket::Socket;
use crate::core::{Action, ConnectionId, Core, Host};
use crate::error::{Error, Result, Trying};
use crate::{Ending, Event, Job, Limits, NodeId, Parcel};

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
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            user: rustix::process::geteuid().as_raw(),
            temp_dir: env::temp_dir(),
        }
    }
}

/// The PMIx server of one job on one node.
///
/// It has no thread, and serves its ranks only inside [`wait`](Self::wait). Dropping it closes their
/// connections and deletes the job's files, so kill the ranks first.
#[derive(Debug)]
pub struct Server {
    core: Core,
    user: u32,
    owners: Owners,
    scratch: Option<Scratch>,
    listener: TcpListener,
    poller: OwnedFd,
    bell: Arc<Bell>,
    sockets: HashMap<ConnectionId, Socket>,
    events: Vec<Event>,
}

impl Server {
    /// Makes the job's directory, and listens on loopback for the ranks of `node`.
    pub fn start(job: Job, node: NodeId, options: Options) -> Result<Self> {
        let Options {
            limits,
            user,
            temp_dir,
        } = options;
        let (listener, poller, bell) = listen().trying("listen on 127.0.0.1")?;
        let address = listener.local_addr().trying("listen on 127.0.0.1")?;
        let owners = checked_owners().trying("ask the kernel who owns a socket (sock_diag)")?;
        let ranks = (job.nodes().get(node.0 as usize)).map_or(&[][..], |node| &node.ranks);
        let scratch = Scratch::new(&temp_dir, ranks, user).trying("make the job's directory")?;
        let directory = (scratch.path().to_str())
            .ok_or_else(|| Error::Invalid(format!("{} is not UTF-8", temp_dir.display())))?;
        let mut host = Host::new(address, directory);
        host.cores = cores::count().unwrap_or(usize::MAX);
        host.working_directory = env::current_dir().ok();
        Ok(Self {
            core: Core::new(job, node, host, limits, Instant::now())?,
            user,
            owners,
            scratch: Some(scratch),
            listener,
            poller,
            bell: Arc::new(bell),
            sockets: HashMap::new(),
            events: Vec::new(),
        })
    }

    /// Returns the job that is served.
    pub fn job(&self) -> &Job {
        self.core.job()
    }

    /// Returns the variables that a rank has to be started with. It fails for a rank of another node.
    ///
    /// The rank must inherit no other `PMIX_` variable that names a server, a job or a store.
    pub fn environment(&self, rank: Rank) -> Result<Vec<(&'static str, String)>> {
        (self.core.environment(rank))
            .ok_or_else(|| Error::Invalid(format!("rank {rank} does not run on this node")))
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
            let bytes = name.as_encoded_bytes();
            if bytes.starts_with(b"PMIX_") && !bytes.ends_with(b"PREFIX") {
                command.env_remove(name);
            }
        }
        command.args(&program.argv[1..]).envs(variables);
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

    /// Takes a parcel from another node's [`Event::Send`]. Any other is [refused](Event::ParcelRefused).
    pub fn deliver(&mut self, parcel: Parcel) {
        self.core.advance(Instant::now());
        self.core.deliver(parcel);
        self.act();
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

    fn accept(&mut self, room: &mut [u8]) -> io::Result<()> {
        use io::ErrorKind::{ConnectionAborted, WouldBlock};

        let (stream, from) = match self.listener.accept() {
            Err(error) if matches!(error.kind(), WouldBlock | ConnectionAborted) => return Ok(()),
            Err(error) if is_shortage(&error) => return self.make_room(error, room),
            other => other?,
        };
        let reason = match self
            .owners
            .of(ipv4(from), ipv4(self.listener.local_addr()?))?
        {
            Some(user) if user == self.user => {
                let id = self.core.accept();
                match Socket::watch(stream, &self.poller, id.0) {
                    Ok(socket) => _ = self.sockets.insert(id, socket),
                    Err(_) => self.core.closed(id),
                }
                return Ok(());
            }
            Some(user) => format!(
                "it belongs to user {user}, and the job to user {}",
                self.user
            ),
            None => "it was closed before its owner was known".into(),
        };
        self.events.push(Event::Refused { reason });
        Ok(())
    }

    /// Closes the oldest connection that is still silent, or fails with `cause` if there is none.
    fn make_room(&mut self, cause: io::Error, room: &mut [u8]) -> io::Result<()> {
        let Some(oldest) = self.core.oldest_stranger() else {
            return Err(cause);
        };
        // Its hello may have come since the last wait.
        self.serve(oldest, room);
        if self.core.oldest_stranger() == Some(oldest) {
            let reason = format!("it sent no hello, and no other could be accepted: {cause}");
            self.core.disconnect(oldest, &reason);
        }
        Ok(())
    }

    fn serve(&mut self, id: ConnectionId, room: &mut [u8]) {
        match self.sockets.get_mut(&id) {
            Some(socket) if socket.is_blocked => self.flush(id),
            Some(socket) => match socket.read(room) {
                Ok(bytes) => self.core.receive(id, bytes),
                Err(_) => self.core.closed(id),
            },
            None => {}
        }
    }

    /// Serves the requests that a client has sent without waiting for their replies.
    fn serve_rest(&mut self, id: ConnectionId) {
        if let Some(socket) = self.sockets.get_mut(&id) {
            self.core.receive(id, &socket.read_rest());
        }
    }

    /// Does all that the core asks for.
    fn act(&mut self) {
        let mut unflushed = BTreeSet::new();
        loop {
            match self.core.next_action() {
                Some(Action::Report(event)) => self.events.push(event),
                Some(Action::Write(id, bytes)) => {
                    (self.sockets.entry(id)).and_modify(|socket| socket.outbox.push_back(bytes));
                    unflushed.insert(id);
                }
                Some(Action::Close(id)) => {
                    self.flush(id);
                    if let Some(socket) = self.sockets.remove(&id) {
                        socket.close(&self.poller);
                    }
                }
                None => match unflushed.pop_first() {
                    Some(id) => self.flush(id),
                    None => return,
                },
            }
        }
    }

    fn flush(&mut self, id: ConnectionId) {
        match self
            .sockets
            .get_mut(&id)
            .map(|socket| socket.flush(&self.poller))
        {
            Some(Ok(len)) => self.core.written(id, len),
            Some(Err(_)) => {
                self.serve_rest(id);
                self.core.closed(id);
            }
            None => {}
        }
    }

    fn remove_files(&mut self) -> io::Result<()> {
        // A rank that was killed may have named one more file.
        for id in Vec::from_iter(self.sockets.keys().copied()) {
            self.serve_rest(id);
        }
        // Deleting needs descriptors.
        self.sockets.clear();
        (self.scratch.take()).map_or(Ok(()), |scratch| scratch.remove(self.core.shared_files()))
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

/// Opens the lookup of sockets' owners, and tests it on a connection of our own. A kernel that
/// cannot name the owner would have every rank turned away.
fn checked_owners() -> io::Result<Owners> {
    let (owners, listener) = (
        Owners::open()?,
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?,
    );
    let probe = TcpStream::connect(listener.local_addr()?)?;
    match owners.of(ipv4(probe.local_addr()?), ipv4(probe.peer_addr()?))? {
        Some(_) => Ok(owners),
        None => Err(io::Error::other("the kernel lacks the module tcp_diag")),
    }
}

fn is_shortage(error: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(error),
        Some(Errno::MFILE | Errno::NFILE | Errno::NOBUFS | Errno::NOMEM)
    )
}

fn ipv4(address: SocketAddr) -> SocketAddrV4 {
    match address {
        SocketAddr::V4(address) => address,
        SocketAddr::V6(_) => unreachable!("the server has IPv4 sockets only"),
    }
}
